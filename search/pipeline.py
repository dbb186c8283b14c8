"""A query's way through search: parse, retrieve, cut, score, rerank and load."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime
from functools import partial

import numpy as np

from models.errors import Code, ServiceError
from models.notes.filters import NoteFilter
from models.plumbing.pacing import in_thread, offload
from models.revisions import Source
from models.scopes import View
from models.tables.notes import Note, NoteKind
from search.arrays import NO_ROWS, Floats, Mask, Rows
from search.corpus.cache import CorpusCache
from search.corpus.corpus import Corpus
from search.corpus.loader import NoteLoader
from search.index.lookup import Lookup, new_deadline
from search.ranking.evidence import Evidence, TextMatches
from search.ranking.score import first_page, log_prior, rank
from search.ranking.settings import DEFAULTS, RankingSettings
from search.ranking.why import why
from search.reranker import Reranker
from search.text.query import Query, parse_query
from search.vectors.embedder import Embedder
from search.vectors.model import Model, Vectors

# Parsing a query of more characters than this would hold up the event loop, and embedding many would take every core.
LONG_QUERY = 2_000


@dataclass(frozen=True)
class Hit:
    note: Note
    relevance: float
    # It is worked out only for a caller who asks.
    why: Callable[[], list[str]]

    def score(self, now: datetime) -> float:
        return self.relevance * float(self.note.importance) * self.note.recency(now)


@dataclass(frozen=True)
class SearchResult:
    hits: list[Hit]
    degraded: bool


@dataclass(frozen=True)
class Parsed:
    """A query, with its vectors on their way. It serves the search of every table."""

    text: str
    query: Query
    model: Model | None
    vectors: Awaitable[Vectors] | None
    deadline: float


@dataclass(frozen=True)
class Retrieved:
    """`evidence` is None if there is no query, or no answer."""

    corpus: Corpus
    evidence: Evidence | None
    degraded: bool


@dataclass(frozen=True)
class Pipeline:
    corpora: CorpusCache
    lookup: Lookup
    embedder: Embedder
    reranker: Reranker
    loader: NoteLoader
    settings: RankingSettings = DEFAULTS

    async def search(
        self, view: View, parsed: Parsed, filter: NoteFilter, first: int, now: datetime, thorough: bool
    ) -> SearchResult:
        retrieved = await self.retrieve(view, parsed, as_of=filter.as_of)
        if not retrieved.evidence:
            message = "Search is unavailable: Meilisearch is out of reach. Nothing is lost; try again soon."
            raise ServiceError(Code.UNAVAILABLE, message)
        corpus = retrieved.corpus
        rows, relevances = self.rank(retrieved, await self.loader.eligible(corpus, filter), now)
        degraded = retrieved.degraded
        if thorough:
            rows, relevances, degraded = await self.rerank(retrieved, parsed.text, rows, relevances, filter, now)
        page = first_page(corpus["lesson"][rows], first)
        notes = await self.loader.load(corpus, rows[page], filter)
        hits = [
            Hit(notes[id], relevance, partial(why, retrieved.evidence, corpus, row, self.settings))
            for id, row, relevance in zip(corpus.ids(rows[page]), rows[page], relevances[page].tolist(), strict=True)
            if id in notes
        ]
        hits.sort(key=lambda hit: (hit.note.kind is not NoteKind.LESSON, -hit.score(now)))
        return SearchResult(hits, degraded)

    async def parse(self, text: str, now: datetime, typing: bool = False) -> Parsed:
        model, long = await self.embedder.ready(), len(text) >= LONG_QUERY
        vectors = None
        if model:
            vectors = asyncio.create_task(offload(model.query, text)) if long else in_thread(model.query, text)
        query = await offload(parse_query, text, now) if long else parse_query(text, now, typing)
        return Parsed(text, query, model, vectors, new_deadline())

    async def retrieve(
        self, view: View, parsed: Parsed | None, source: Source = Source.NOTE, as_of: datetime | None = None
    ) -> Retrieved:
        """Gather evidence. The model and Meilisearch work at once, and either can answer alone."""
        model = parsed.model if parsed else await self.embedder.ready()
        corpus = await self.corpora.current(view, model, source)
        if not parsed or (source is not Source.NOTE and not corpus.count):
            return Retrieved(corpus, None, degraded=False)
        query, embedding = parsed.query, parsed.vectors
        embedding_notes = self.corpora.embed_pending(corpus)
        if as_of:
            corpus = await self.corpora.as_of(corpus, as_of)
        matches = await self.lookup.matches(corpus, query.terms, query.flags, parsed.deadline)
        if embedding_notes:
            await asyncio.shield(embedding_notes)
        semantic = np.full(corpus.size, np.nan, np.float32)
        if model and embedding and len(vectors := await embedding):
            semantic = model.query_similarity(await corpus.cosines(vectors))
        if matches is None and (not model or (corpus.size and np.isnan(semantic).all())):
            return Retrieved(corpus, None, degraded=True)
        evidence = Evidence(query, matches or TextMatches(), semantic, model.noise if model else 0)
        complete = evidence.text.complete and corpus.complete
        return Retrieved(corpus, evidence, not complete or bool(self.embedder.name and not model))

    def rank(self, retrieved: Retrieved, eligible: Mask, now: datetime, lenient: bool = False) -> tuple[Rows, Floats]:
        """Cut and score. Returns the matching rows in order, lessons first, and their relevances."""
        corpus, evidence = retrieved.corpus, retrieved.evidence
        if not evidence:
            return NO_ROWS, np.zeros(0)
        return rank(
            evidence, corpus, eligible, self.settings, now.timestamp(), lenient=lenient, neighbours=corpus.neighbours
        )

    async def rerank(
        self, retrieved: Retrieved, text: str, rows: Rows, relevances: Floats, filter: NoteFilter, now: datetime
    ) -> tuple[Rows, Floats, bool]:
        """Return what `rank` did in the reranker's order, and whether the answer is degraded."""
        corpus, evidence = retrieved.corpus, retrieved.evidence
        # The reranker reads texts, and cannot see that a promise is over.
        has_both = corpus["open_promise"][rows].any() and corpus["settled_promise"][rows].any()
        if not evidence or (evidence.query.asks_what_is_outstanding and has_both):
            return rows, relevances, retrieved.degraded

        async def read(positions: Rows) -> list[str]:
            notes = await self.loader.load(corpus, rows[positions], filter)
            return [notes[id].text if id in notes else "" for id in corpus.ids(rows[positions])]

        rescored, degraded = await self.reranker.rerank(text, evidence.query, relevances, read, self.settings)
        if rescored is not relevances:
            order = np.lexsort((-np.log(rescored) - log_prior(corpus, rows, now.timestamp()), ~corpus["lesson"][rows]))
            rows, relevances = rows[order], rescored[order]
        return rows, relevances, retrieved.degraded or degraded
