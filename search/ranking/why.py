"""Why a document is among the hits, in phrases for a person to read."""

import numpy as np

from search.ranking.evidence import Documents, Evidence
from search.ranking.neighbours import Neighbours
from search.ranking.settings import RankingSettings
from search.text.cues import Flag

MAX_WORDS = 8
_SPANS = {1: "day", 7: "week", **dict.fromkeys(range(28, 32), "month"), 365: "year", 366: "year"}


def why(
    evidence: Evidence, corpus: Documents, row: int, settings: RankingSettings, neighbours: Neighbours | None = None
) -> list[str]:
    query = evidence.query
    # Words come before fragments, and rare ones before common ones.
    held = [postings for postings in evidence.text.postings if row in postings.rows]
    held.sort(key=lambda postings: (-postings.term.weight, len(postings.rows)))
    words: dict[str, list[str]] = {"has": [], "has a word like": [], "mentions": []}
    for postings in held:
        term = postings.term
        listed = words["mentions" if term.text in query.dates else "has a word like" if postings.fuzzy else "has"]
        if term.weight >= 1 or not any(term.word in word for word in listed):
            listed.append(term.word)
    phrases = [f"{verb} {', '.join(listed[:MAX_WORDS])}" for verb, listed in words.items() if listed]
    if evidence.semantic[row] >= settings.cut * evidence.noise:
        phrases.append("close in meaning")
    created = corpus["created"][row]
    for period in query.periods:
        if period.start.timestamp() <= created < period.end.timestamp():
            phrases.append(f"from that {_SPANS.get((period.end - period.start).days, 'period')}")
            break
    if evidence.has(Flag.CHANGE, np.array([row]))[0]:
        phrases.append("reports a change")
    # A reply can be a hit for the sake of its question alone.
    if neighbours and neighbours.reply[row]:
        question = why(evidence, corpus, neighbours.previous[row], settings)
        if not phrases or set(question) - set(phrases):
            phrases.append("replies to a question that matches")
    return phrases
