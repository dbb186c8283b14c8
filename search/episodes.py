"""Searching what was said and what was done: messages and experience, by the same stages as notes.

They have no importance and do not decay, so they are ordered by relevance, and the newer first among equals.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import Generic, TypeVar

import numpy as np

from models.db.ids import sql_list
from models.db.store import Store
from models.notes.filters import NoteFilter
from models.revisions import Source
from models.scopes import View
from models.tables.conversations import Message
from models.tables.reflections import Experience
from search import backlog
from search.arrays import Floats, Mask, Rows
from search.corpus.corpus import Corpus
from search.pipeline import Parsed, Pipeline, Retrieved
from search.ranking.why import why

R = TypeVar("R", Message, Experience)
SOURCES = {Message: Source.MESSAGE, Experience: Source.EXPERIENCE}
# The reranker reads a reply after this much of the end of its question.
QUESTION_CHARACTERS = 160


@dataclass(frozen=True)
class Match(Generic[R]):
    row: R
    relevance: float
    why: Callable[[], list[str]]


@dataclass
class Episodes:
    """One query's search of both tables. It notes whether any part of the answer is `degraded`."""

    store: Store
    pipeline: Pipeline
    view: View
    parsed: Parsed
    now: datetime
    thorough: bool
    degraded: bool = field(default=False, init=False)

    async def search(self, table: type[R], filter: NoteFilter, first: int) -> list[Match[R]]:
        """Of the filter, only the times apply."""
        retrieved = await self.retrieve(table)
        rows, relevances = await self.rank(retrieved, retrieved.corpus.passing(filter))
        ids = retrieved.corpus.ids(rows[:first])
        relevance = dict(zip(ids, relevances.tolist(), strict=False))
        reasons = {id: partial(self._why, retrieved, row) for id, row in zip(ids, rows.tolist(), strict=False)}
        return [Match(row, relevance[row.id], reasons[row.id]) for row in await self.load(table, ids)]

    async def retrieve(self, table: type[R]) -> Retrieved:
        retrieved = await self.pipeline.retrieve(self.view, self.parsed, SOURCES[table])
        self.degraded |= retrieved.degraded
        return retrieved

    async def rank(self, retrieved: Retrieved, eligible: Mask) -> tuple[Rows, Floats]:
        corpus, pipeline = retrieved.corpus, self.pipeline
        rows, relevances = pipeline.rank(retrieved, eligible, self.now)

        async def read(positions: Rows) -> list[str]:
            return await self._texts(corpus, rows[positions])

        if self.thorough and len(rows):
            text, query = self.parsed.text, self.parsed.query
            relevances, degraded = await pipeline.reranker.rerank(text, query, relevances, read, pipeline.settings)
            self.degraded |= degraded
        order = np.lexsort((-corpus["id"][rows], -corpus["created"][rows], -relevances))
        return rows[order], relevances[order]

    async def load(self, table: type[R], ids: Sequence[int]) -> list[R]:
        """In the same order, without any that have just been erased."""
        query = f"SELECT * FROM {SOURCES[table].table} WHERE id IN ({sql_list(ids)})"
        found = {row.id: row for row in await self.store.rows(table, query)} if ids else {}
        return [found[id] for id in ids if id in found]

    def _why(self, retrieved: Retrieved, row: int) -> list[str]:
        """A reply can be a hit for the sake of its question alone."""
        corpus, evidence, settings = retrieved.corpus, retrieved.evidence, self.pipeline.settings
        phrases = why(evidence, corpus, row, settings) if evidence else []
        if evidence and (neighbours := corpus.neighbours) and neighbours.reply[row]:
            question = why(evidence, corpus, neighbours.previous[row], settings)
            if not phrases or set(question) - set(phrases):
                phrases.append("replies to a question that matches")
        return phrases

    async def _texts(self, corpus: Corpus, rows: Rows) -> list[str]:
        ids, questions = corpus.ids(rows), {}
        if neighbours := corpus.neighbours:
            replies = rows[neighbours.reply[rows]]
            questions = dict(zip(corpus.ids(replies), corpus.ids(neighbours.previous[replies]), strict=True))
        texts = await backlog.texts(self.store, corpus.source, [*ids, *questions.values()])
        asked = {id: texts.get(question, "")[-QUESTION_CHARACTERS:] for id, question in questions.items()}
        return [f"{asked.get(id, '')} {texts.get(id, '')}".strip() for id in ids]
