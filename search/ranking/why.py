"""Why a document is among the hits, in phrases for a person to read."""

from collections.abc import Iterable
from itertools import compress

import numpy as np

from search.arrays import Rows
from search.ranking.evidence import Documents, Evidence, Postings
from search.ranking.neighbours import Neighbours
from search.ranking.settings import RankingSettings
from search.text.cues import Flag
from search.text.query import Query

MAX_WORDS = 8
_SPANS = {1: "day", 7: "week", **dict.fromkeys(range(28, 32), "month"), 365: "year", 366: "year"}


def why(
    evidence: Evidence, corpus: Documents, rows: Rows, settings: RankingSettings, neighbours: Neighbours | None = None
) -> list[list[str]]:
    """Return the phrases for each of the rows."""
    found = _phrases(evidence, corpus, rows, settings)
    if neighbours and len(replies := np.flatnonzero(neighbours.reply[rows])):
        questions = _phrases(evidence, corpus, neighbours.previous[rows[replies]], settings)
        # A reply can be a hit for the sake of its question alone.
        for phrases, question in zip((found[at] for at in replies), questions, strict=True):
            if not phrases or set(question) - set(phrases):
                phrases.append("replies to a question that matches")
    return found


def _phrases(evidence: Evidence, corpus: Documents, rows: Rows, settings: RankingSettings) -> list[list[str]]:
    found = [_words(evidence.query, compress(evidence.text.postings, held)) for held in evidence.held(rows).tolist()]
    created, applies = corpus["created"][rows], {}
    applies["close in meaning"] = evidence.semantic[rows] >= settings.cut * evidence.noise
    for period in evidence.query.periods:
        phrase = f"from that {_SPANS.get((period.end - period.start).days, 'period')}"
        applies[phrase] = applies.get(phrase, False) | period.holds(created)
    applies["reports a change"] = evidence.has(Flag.CHANGE, rows)
    for phrase, mask in applies.items():
        for phrases in compress(found, mask):
            phrases.append(phrase)
    return found


def _words(query: Query, held: Iterable[Postings]) -> list[str]:
    words: dict[str, list[str]] = {"has": [], "has a word like": [], "mentions": []}
    # Words come before fragments, and rare ones before common ones.
    for postings in sorted(held, key=lambda postings: (-postings.term.weight, len(postings.rows))):
        term = postings.term
        listed = words["mentions" if term.text in query.dates else "has a word like" if postings.fuzzy else "has"]
        if term.weight >= 1 or not any(term.word in word for word in listed):
            listed.append(term.word)
    return [f"{verb} {', '.join(listed[:MAX_WORDS])}" for verb, listed in words.items() if listed]
