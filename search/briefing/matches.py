"""What matches a situation in the three tables, in order of worth. Worth is a match's points, and a bonus."""

from collections.abc import Container
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from models import bounds
from models.revisions import Source
from models.tables.conversations import MessageRole
from models.tables.reflections import Experience
from search.arrays import NO_ROWS, Floats, Mask, Rows
from search.briefing import standing
from search.briefing.entries import Entries
from search.briefing.layout import ENTRY_OVERHEAD, Entry
from search.passages import WIDTH
from search.pipeline import UNFILTERED, Retrieved, Search
from search.ranking.neighbours import SHORT_REPLY
from search.ranking.score import closest, level
from search.ranking.settings import DEFAULTS

# This many of the best matches are shown at twice the width.
WIDE_MATCHES = 3
MAX_TRIED = 5
# Failures come first, and leave some places to what worked.
MAX_FAILURES = 3

# Entries, each after its worth.
Rated = list[tuple[float, Entry]]


class Found(NamedTuple):
    """Rows of one table, the worthiest first."""

    rows: Rows = NO_ROWS
    worth: Floats = np.zeros(0)

    def fitting(self, retrieved: Retrieved, budget: int) -> "Found":
        """Keep a little more than the budget holds, since some rows turn out to be copies or are passed over."""
        sizes = np.minimum(retrieved.corpus["length"][self.rows], standing.width_for(budget)) + ENTRY_OVERHEAD
        count = min(int(np.searchsorted(np.cumsum(sizes), 1.4 * budget)) + 2, bounds.PAGE)
        return Found(self.rows[:count], self.worth[:count])

    def entries(self, entries: Entries, source: Source) -> Rated:
        worth = dict(zip(self.rows.tolist(), self.worth.tolist(), strict=True))
        return [(worth[row], entries.match(source, row)) for row, _ in entries.documents(source, self.rows)]


@dataclass(frozen=True)
class Matches:
    """`close_notes` and `close_sentences` must always be known. They need not pass the cut."""

    lessons: Rows
    notes: Found
    close_notes: Found
    tried: Found
    said: Found
    close_sentences: Found

    @classmethod
    async def find(
        cls, search: Search, retrieved: dict[Source, Retrieved], quotable: Mask, tried: Mask, budget: int
    ) -> "Matches":
        notes, messages = retrieved[Source.NOTE], retrieved[Source.MESSAGE]
        corpus = notes.corpus
        rows, _, points = await search.rank(notes, corpus.passing(UNFILTERED) & ~corpus["open_promise"], lenient=True)
        lesson = corpus["lesson"][rows]
        # Notes keep the order of a search, in which importance and recency count too.
        others = Found(rows[~lesson], np.sort(points[~lesson])[::-1] + DEFAULTS.note_bonus)
        return cls(
            rows[lesson],
            others.fitting(notes, budget),
            _close(notes, standing.always_known(corpus) & ~corpus["lesson"], budget),
            await _tried(search, retrieved[Source.EXPERIENCE], tried),
            (await _said(search, messages, quotable)).fitting(messages, budget),
            _close(messages, quotable & (messages.corpus["standing"] > 0), budget),
        )

    def rows(self, source: Source) -> Rows:
        """Return all the rows of the notes or of the messages."""
        if source is Source.NOTE:
            return np.concatenate([self.lessons, self.notes.rows, self.close_notes.rows])
        return np.concatenate([self.said.rows, self.close_sentences.rows])

    def by_worth(self, entries: Entries, shown: Container[str]) -> list[Entry]:
        """Make entries of all but the lessons. The best of each table come first, so that none crowds out another."""
        hits = self.tried.entries(entries, Source.EXPERIENCE)
        tried = [(worth, one) for worth, hit in hits for one in entries.with_pitfalls(hit)]
        tried, said = _each_turn_once(tried, self.said.entries(entries, Source.MESSAGE))
        tables = [self.notes.entries(entries, Source.NOTE), tried, said]
        rest = [*(pair for table in tables for pair in table[1:]), *self.close_notes.entries(entries, Source.NOTE)]
        for worth, whole in self.close_sentences.entries(entries, Source.MESSAGE):
            parts = standing.sentences_of(entries, np.array([whole.row]))
            rest += [(worth, whole if whole.length <= WIDTH else one) for one in parts if one.identity not in shown]
        groups = [table[0] for table in tables if table], rest
        ordered = [entry for group in groups for _, entry in sorted(group, key=lambda pair: -pair[0])]
        _stretch(ordered, said)
        return ordered


def _stretch(ordered: list[Entry], said: Rated) -> None:
    """Give the best matches more width."""
    for entry in ordered[:WIDE_MATCHES]:
        entry.stretch = 2
    # An answer of the assistant's that matches as well as anything is often a list, of which any item may be meant.
    answers = (pair for pair in said if getattr(pair[1].document, "role", None) is MessageRole.ASSISTANT)
    for worth, entry in islice(answers, 1):
        entry.stretch = 4 if worth + DEFAULTS.user_bonus >= said[0][0] - 1 else entry.stretch


def _close(retrieved: Retrieved, among: Mask, budget: int) -> Found:
    if not (retrieved.evidence and among.any()):
        return Found()
    rows, points = closest(retrieved.evidence, retrieved.corpus, among, DEFAULTS)
    # The standing sentences of the lowest priority are worth no more than any other words of the user.
    worth = points + np.where(retrieved.corpus["standing"][rows] == 1, DEFAULTS.user_bonus, DEFAULTS.known_bonus)
    order = np.argsort(-worth, kind="stable")
    return Found(rows[order], worth[order]).fitting(retrieved, budget // 2)


async def _tried(search: Search, retrieved: Retrieved, among: Mask) -> Found:
    corpus = retrieved.corpus
    rows, relevances, points = await search.rank(retrieved, among)
    # Of several attempts at the same thing, the latest says most about how it goes now.
    same = level(relevances)
    rows = rows[np.lexsort((-corpus["id"][rows] * same, -corpus["created"][rows] * same, ~same))]
    rows = rows[corpus.distinct(rows)][: 2 * MAX_TRIED]
    failures, others = rows[corpus["failed"][rows]], rows[~corpus["failed"][rows]]
    rows = np.concatenate([failures[: max(MAX_FAILURES, MAX_TRIED - len(others))], others])[:MAX_TRIED]
    return Found(rows, np.sort(points)[::-1][: len(rows)] + DEFAULTS.note_bonus * corpus["failed"][rows])


async def _said(search: Search, retrieved: Retrieved, among: Mask) -> Found:
    corpus = retrieved.corpus
    rows, _, points = await search.rank(retrieved, among, lenient=True)
    worth = points + DEFAULTS.user_bonus * corpus["by_user"][rows]
    order = np.lexsort((-rows, -worth))
    order = order[corpus.distinct(rows[order])]
    return Found(rows[order], worth[order])


def _each_turn_once(tried: Rated, said: Rated) -> tuple[Rated, Rated]:
    """A turn is often stored as messages and as a thought. It is shown as the thought only if that has an outcome."""
    texts = {entry.document.text for _, entry in said}
    turns = [(pair, turn) for pair in tried if isinstance(turn := pair[1].document, Experience)]
    turns = [(pair, turn) for pair, turn in turns if turn.succeeded is not None or not texts & {turn.text, turn.result}]
    # A short reply may be the same as a turn's, and answer another question.
    told = {turn.text for _, turn in turns} | {turn.result for _, turn in turns if len(turn.result or "") > SHORT_REPLY}
    replies = {(turn.text, turn.result) for _, turn in turns}
    said = [
        (worth, one)
        for worth, one in said
        if one.document.text not in told and (one.asked, one.document.text) not in replies
    ]
    return [pair for pair, _ in turns], said
