"""A query's way through search: parse, retrieve, cut, score and load."""

import asyncio
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from models.errors import Code, ServiceError
from models.notes.filters import NoteFilter
from models.tables.agents import Agent
from models.tables.notes import Note, NoteKind
from search.arrays import Floats, Mask, Rows
from search.corpus.cache import CorpusCache
from search.corpus.corpus import Corpus
from search.corpus.loader import NoteLoader
from search.index.lookup import Lookup
from search.ranking.cut import cut
from search.ranking.evidence import Evidence, TextMatches, features
from search.ranking.score import score
from search.ranking.settings import DEFAULTS, RankingSettings
from search.text.query import Query, parse_query
from search.vectors.embedder import Embedder

# Parsing a query of more characters than this would hold up the event loop.
LONG_QUERY = 2_000


@dataclass(frozen=True)
class Hit:
    note: Note
    relevance: float

    def score(self, now: datetime) -> float:
        return self.relevance * float(self.note.importance) * self.note.recency(now)


@dataclass(frozen=True)
class SearchResult:
    hits: list[Hit]
    degraded: bool


@dataclass(frozen=True)
class Ranked:
    """The matching rows in order, lessons first."""

    rows: Rows
    relevances: Floats
    degraded: bool


@dataclass(frozen=True)
class Pipeline:
    corpora: CorpusCache
    lookup: Lookup
    embedder: Embedder
    loader: NoteLoader
    settings: RankingSettings = DEFAULTS

    async def search(
        self, agent: Agent, text: str, filter: NoteFilter, first: int, now: datetime, typing: bool
    ) -> SearchResult:
        corpus = await self.corpora.current(agent.id, agent.revision)
        ranked = await self.rank(corpus, text, corpus.passing(filter), now, typing=typing)
        notes = await self.loader.load(corpus, ranked.rows[:first], filter)
        found = zip(corpus.ids(ranked.rows[:first]), ranked.relevances[:first].tolist(), strict=True)
        hits = [Hit(notes[id], relevance) for id, relevance in found if id in notes]
        hits.sort(key=lambda hit: (hit.note.kind is not NoteKind.LESSON, -hit.score(now)))
        return SearchResult(hits, ranked.degraded)

    async def rank(
        self, corpus: Corpus, text: str, eligible: Mask, now: datetime, *, lenient: bool = False, typing: bool = False
    ) -> Ranked:
        """Run every stage but the load, which a briefing does once for its matches and its other notes."""
        if len(text) < LONG_QUERY:
            query = parse_query(text, now, typing)
        else:
            query = await asyncio.to_thread(parse_query, text, now)
        evidence = await self._retrieve(corpus, text, query, len(eligible))
        measured = features(evidence, corpus, self.settings)
        kept = np.flatnonzero(eligible & cut(evidence, measured, corpus, self.settings, lenient=lenient))
        rows, relevances = score(evidence, measured, corpus, kept, self.settings, now.timestamp(), lenient=lenient)
        return Ranked(rows, relevances, not evidence.text.complete or bool(self.embedder.name and not corpus.model))

    async def _retrieve(self, corpus: Corpus, text: str, query: Query, size: int) -> Evidence:
        """The embedding model and Meilisearch work at the same time. Either can answer alone."""
        comparing = asyncio.get_running_loop().run_in_executor(None, _semantic_scores, corpus, text, size)
        matches = await self.lookup.matches(corpus, query.terms, size)
        semantic = await comparing
        if matches is None and (not corpus.model or (size and np.isnan(semantic).all())):
            message = "Search is unavailable: Meilisearch is out of reach. Nothing is lost; try again soon."
            raise ServiceError(Code.UNAVAILABLE, message)
        return Evidence(query, matches or TextMatches(), semantic, corpus.model.noise if corpus.model else 0)


def _semantic_scores(corpus: Corpus, text: str, size: int) -> Floats:
    if corpus.matrix and len(vectors := corpus.matrix.model.query(text)):
        return corpus.matrix.model.query_similarity(corpus.matrix.cosines(vectors, size))
    return np.full(size, np.nan)
