"""A query's way through search, for any of the three tables: parse, retrieve, rank, rerank and load."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from models.errors import Code, ServiceError
from models.notes.filters import NoteFilter
from models.plumbing import tracing
from models.plumbing.pacing import in_thread, offload
from models.revisions import Document, Source, text_of
from models.scopes import View
from models.tables.notes import Note, NoteKind
from search.arrays import NO_ROWS, Floats, Mask, Rows
from search.backlog import LONG_TEXT
from search.corpus.cache import CorpusCache
from search.corpus.corpus import Corpus
from search.corpus.loader import Loader
from search.corpus.segment import PENDING
from search.index.lookup import Lookup, new_deadline
from search.passages import Needles, Passages, needles_for
from search.ranking.evidence import Evidence, TextMatches
from search.ranking.score import Ranking, first_page, log_prior, rank
from search.ranking.settings import DEFAULTS
from search.ranking.why import why
from search.reranker import Reranker
from search.text.query import Query, parse_query
from search.vectors.embedder import Embedder
from search.vectors.model import Vectors

T = TypeVar("T")
D = TypeVar("D", bound=Document)

# Parsing a query of more characters than this would hold up the event loop, and embedding many would take every core.
LONG_QUERY = 2_000
# The reranker reads a reply after this much of the end of its question.
QUESTION_CHARACTERS = 160
UNFILTERED = NoteFilter()
NO_VECTORS: Vectors = np.zeros((0, 0), np.float32)


class Pipeline(NamedTuple):
    """The parts that all searches share."""

    corpora: CorpusCache
    lookup: Lookup
    embedder: Embedder
    reranker: Reranker
    loader: Loader


@dataclass(frozen=True)
class Retrieved:
    """One table's documents, and the query's vectors. `evidence` is None if there is no query, or no answer."""

    corpus: Corpus
    evidence: Evidence | None = None
    vectors: Vectors = field(default_factory=lambda: NO_VECTORS)

    def why(self, rows: Rows) -> list[list[str]]:
        assert self.evidence
        return why(self.evidence, self.corpus, rows, DEFAULTS, self.corpus.neighbours)

    def passages(self, row: int) -> Passages:
        similarities = self.corpus.passage_similarities(row, self.vectors)
        return Passages(self._needles, similarities, self.corpus.model)

    @cached_property
    def _needles(self) -> Needles:
        assert self.evidence
        return needles_for(self.evidence, self.corpus)


@dataclass(frozen=True)
class Hit(Generic[D]):
    """A document that matched. Why and where it did are worked out only for a caller who asks."""

    document: D
    relevance: float
    _retrieved: Retrieved
    _row: int

    def score(self: "Hit[Note]", now: datetime) -> float:
        return self.relevance * float(self.document.importance) * self.document.recency(now)

    def why(self) -> list[str]:
        return self._retrieved.why(np.array([self._row]))[0]

    async def passage(self) -> str:
        return await self._read(self._retrieved.passages(self._row).best, None)

    async def excerpt(self, width: int | None) -> D:
        return await self._read(self._retrieved.passages(self._row).excerpt, width)

    async def _read(self, find: Callable[[D, int | None], T], width: int | None) -> T:
        is_long = len(text_of(self.document)) > LONG_TEXT
        return await offload(find, self.document, width) if is_long else find(self.document, width)


@dataclass
class Search:
    """One query in one view. It is parsed and embedded once, and records whether any of its answers is `degraded`."""

    pipeline: Pipeline
    view: View
    now: datetime
    thorough: bool
    text: str
    degraded: bool = False

    async def retrieve(
        self, sources: Iterable[Source], as_of: datetime | None = None, typing: bool = False
    ) -> dict[Source, Retrieved]:
        """Gather the evidence in these tables. The model and Meilisearch work at once, and either can answer alone."""
        text, long, query, embedding = self.text, len(self.text) >= LONG_QUERY, None, None
        if (model := await self.pipeline.embedder.ready()) and text:
            embedding = asyncio.create_task(offload(model.query, text)) if long else in_thread(model.query, text)
        if text:
            query = await offload(parse_query, text, self.now) if long else parse_query(text, self.now, typing)
        with tracing.span("search.corpus"):
            found = {one: Retrieved(await self.pipeline.corpora.current(self.view, model, one)) for one in sources}
        if query:
            searched = [one.corpus for source, one in found.items() if source is Source.NOTE or one.corpus.count]
            with tracing.span("search.index"):
                await self.pipeline.lookup.prefetch(searched, query.terms, query.flags, deadline := new_deadline())
            for corpus in searched:
                found[corpus.source] = await self._gather(corpus, query, embedding, deadline, as_of)
        return found

    async def rank(
        self, retrieved: Retrieved, eligible: Mask, filter: NoteFilter = UNFILTERED, lenient: bool = False
    ) -> Ranking:
        """Cut, score and, if the search is thorough, rerank.

        Lessons come first. Messages and experience do not decay, so the newer comes first only among equals.
        """
        corpus, evidence, now = retrieved.corpus, retrieved.evidence, self.now.timestamp()
        if not evidence:
            return Ranking(NO_ROWS, np.zeros(0), np.zeros(0))
        with tracing.span("search.rank"):
            ranking = rank(evidence, corpus, eligible, DEFAULTS, now, lenient=lenient, neighbours=corpus.neighbours)
        rows, ranked, points = ranking
        relevances = await self._rerank(corpus, evidence.query, rows, ranked, filter) if self.thorough else ranked
        if corpus.source is not Source.NOTE:
            order = np.lexsort((-corpus["id"][rows], -corpus["created"][rows], -relevances))
        elif relevances is not ranked:
            order = np.lexsort((-np.log(relevances) - log_prior(corpus, rows, now), ~corpus["lesson"][rows]))
        else:
            return ranking
        points = points + np.log(relevances / ranked) / DEFAULTS.gap_penalty
        return Ranking(rows[order], relevances[order], points[order])

    async def load(self, corpus: Corpus, rows: Rows, filter: NoteFilter = UNFILTERED) -> list[Any]:
        """Return the documents of these rows in order, without any that have just gone."""
        loaded = await self.pipeline.loader.load(corpus, rows, filter)
        return [loaded[id] for id in corpus.ids(rows) if id in loaded]

    async def hits(self, retrieved: Retrieved, filter: NoteFilter, first: int) -> list[Hit[Any]]:
        """Return the best matches. To messages and experience, only the filter's times apply."""
        corpus, are_notes = retrieved.corpus, retrieved.corpus.source is Source.NOTE
        if are_notes and not retrieved.evidence:
            message = "Search is unavailable: Meilisearch is out of reach. Nothing is lost; try again soon."
            raise ServiceError(Code.UNAVAILABLE, message)
        rows, relevances, _ = await self.rank(retrieved, await self.pipeline.loader.eligible(corpus, filter), filter)
        # An operator who searches all scopes wants to know everyone who said it.
        if corpus.source is Source.MESSAGE and not self.view.all_scopes:
            rows, relevances = rows[distinct := corpus.distinct(rows)], relevances[distinct]
        page = first_page(corpus["lesson"][rows], first)
        loaded = await self.pipeline.loader.load(corpus, rows[page], filter)
        found = zip(corpus.ids(rows[page]), relevances[page].tolist(), rows[page].tolist(), strict=True)
        hits = [Hit(loaded[id], relevance, retrieved, row) for id, relevance, row in found if id in loaded]
        if are_notes:
            hits.sort(key=lambda hit: (hit.document.kind is not NoteKind.LESSON, -hit.score(self.now)))
        return hits

    async def _gather(
        self,
        corpus: Corpus,
        query: Query,
        embedding: Awaitable[Vectors] | None,
        deadline: float,
        as_of: datetime | None,
    ) -> Retrieved:
        model, pending = corpus.model, self.pipeline.corpora.embed_pending(corpus)
        if as_of and corpus.source is Source.NOTE:
            corpus = await self.pipeline.corpora.as_of(corpus, as_of)
        with tracing.span("search.terms"):
            matches = await self.pipeline.lookup.matches(corpus, query.terms, query.flags, deadline)
        with tracing.span("search.meaning"):
            if pending:
                await asyncio.shield(pending)
            semantic = np.full(corpus.size, np.nan, np.float32)
            vectors = await embedding if embedding else NO_VECTORS
            if model and len(vectors):
                semantic = model.query_similarity(await corpus.cosines(vectors))
        lacks_model = bool(self.pipeline.embedder.name and not model)
        lacks_vectors = bool(model and (corpus["passage"] == PENDING).any())
        self.degraded |= lacks_model or lacks_vectors or not (matches and matches.complete and corpus.complete)
        if matches is None and (not model or (corpus.size and np.isnan(semantic).all())):
            return Retrieved(corpus)
        return Retrieved(
            corpus, Evidence(query, matches or TextMatches(), semantic, model.noise if model else 0), vectors
        )

    async def _rerank(self, corpus: Corpus, query: Query, rows: Rows, relevances: Floats, filter: NoteFilter) -> Floats:
        # The reranker reads texts, and cannot see that a promise is over.
        has_both = corpus["open_promise"][rows].any() and corpus["settled_promise"][rows].any()
        if query.asks_what_is_outstanding and has_both:
            return relevances

        async def read(positions: Rows) -> list[str]:
            best = rows[positions]
            replies = best[corpus["reply"][best]]
            questions = dict(zip(corpus.ids(replies), corpus.ids(corpus["previous"][replies]), strict=True))
            loaded = await self.load(corpus, np.concatenate([best, corpus["previous"][replies]]), filter)
            texts = {document.id: text_of(document) for document in loaded}
            asked = {id: texts.get(question, "")[-QUESTION_CHARACTERS:] for id, question in questions.items()}
            return [f"{asked.get(id, '')} {texts.get(id, '')}".strip() for id in corpus.ids(best)]

        with tracing.span("search.rerank"):
            rescored, degraded = await self.pipeline.reranker.rerank(self.text, query, relevances, read, DEFAULTS)
        self.degraded |= degraded
        return rescored
