"""Search as the rest of the server sees it: its operations, its background workers and its health."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from models import bounds
from models.db.events import Event, Topic
from models.db.store import Store
from models.notes.filters import NoteFilter
from models.plumbing.health import ComponentHealth
from models.plumbing.pacing import offload
from models.reads import progress
from models.revisions import Source
from models.scopes import View
from models.tables.conversations import Message
from models.tables.notes import Note
from models.tables.reflections import Experience
from search.briefing.composer import Briefing, Request, compose
from search.briefing.standing import listed_sentences
from search.config import SearchConfig
from search.corpus.cache import CorpusCache
from search.corpus.loader import Loader
from search.grounding import is_grounded
from search.index.client import Meili
from search.index.indexer import Indexer
from search.index.lookup import Lookup
from search.pipeline import Hit, Pipeline, Search
from search.repeats import repeated_failures
from search.reranker import Reranker
from search.similar import closest_notes, similar_notes
from search.vectors.embedder import Embedder
from search.workers import running

# To ask for health this often within this time is to wait for it.
POLLS, POLLING_SECONDS = 3, 8


@dataclass(frozen=True)
class Results:
    hits: list[Hit[Note]]
    messages: list[Hit[Message]]
    experience: list[Hit[Experience]]
    degraded: bool


@dataclass(frozen=True)
class SearchHealth:
    index: ComponentHealth
    embedding: ComponentHealth
    reranker: ComponentHealth
    index_lag: int
    embedding_lag: int
    settled: bool
    clean_by: datetime | None = None


class Engine:
    def __init__(self, store: Store, config: SearchConfig, meili: Meili) -> None:
        self.store = store
        self.meili = meili
        self.indexer = Indexer(store, meili, sole_user=not config.meili_url)
        self.embedder = Embedder(store, config.embedding_model)
        self.reranker = Reranker(config.reranker)
        self.corpora = CorpusCache(store, config.search_cache_mb * 2**20)
        lookup = Lookup(store, meili, self.indexer)
        self._pipeline = Pipeline(self.corpora, lookup, self.embedder, self.reranker, Loader(store))
        # One request may ask for the similar notes of a thousand notes. It must not take every thread and connection.
        self._similar_slots = asyncio.Semaphore(2)
        self._asked = deque([(0.0, 0)] * POLLS, POLLS)

    async def search(
        self,
        view: View,
        query: str,
        filter: NoteFilter,
        first: int,
        typing: bool = False,
        thorough: bool = False,
        sources: Collection[Source] = (Source.NOTE,),
    ) -> Results:
        bounds.text(query, "query", bounds.LONG_TEXT)
        bounds.between(first, "first", 1, bounds.PAGE)
        now = (filter.as_of or self.store.now()).astimezone(view.zone)
        search = Search(self._pipeline, view, now, thorough, query)
        found = await search.retrieve(sorted(sources), filter.as_of, typing)
        notes, said, done = [await search.hits(found[one], filter, first) if one in found else [] for one in Source]
        return Results(notes, said, done, search.degraded)

    async def briefing(self, view: View, request: Request) -> Briefing:
        return await compose(self.store, self._pipeline, view, request)

    async def standing_sentences(self, view: View, first: int) -> list[tuple[str, Message]]:
        return await listed_sentences(Search(self._pipeline, view, self.store.now(), False, ""), first)

    async def similar(self, view: View, note: Note) -> list[Note]:
        async with self._similar_slots:
            return await similar_notes(self._pipeline, view, note)

    async def closest(self, view: View, texts: Sequence[str], filter: NoteFilter, count: int) -> list[list[int]]:
        return await closest_notes(self._pipeline, view, texts, filter, count)

    async def is_grounded(self, claim: str, evidence: Sequence[str]) -> bool:
        return bool(evidence) and await offload(is_grounded, await self.embedder.ready(), claim, evidence)

    async def weeks(self, view: View, last: int) -> list[progress.Week]:
        weeks = await progress.count(self.store, view, last)
        for moment in await repeated_failures(self.store, await self.embedder.ready(), view.own, weeks.bounds[0]):
            if week := weeks.at(moment):
                week.repeated_failures += 1
        return weeks.all

    async def health(self) -> SearchHealth:
        index_lag, embedding_lag = await self.indexer.lag(), await self.embedder.lag()
        if embedding_lag:
            self.embedder.worker.hurry()
        # Whoever keeps asking, and writes nothing, is waiting for `settled`. A monitor must not cut batches short.
        self._asked.append((time.monotonic(), index_lag))
        if 0 < index_lag <= self._asked[0][1] and time.monotonic() - self._asked[0][0] < POLLING_SECONDS:
            self.indexer.worker.hurry()
        index, embedding, reranker = self.indexer.health(), self.embedder.health(), self.reranker.health()
        loading = "loading" in (embedding.state, reranker.state)
        settled = index.state == "ok" and not loading and not index_lag and not embedding_lag
        return SearchHealth(
            index, embedding, reranker, index_lag, embedding_lag, settled, await self.indexer.clean_by()
        )

    @asynccontextmanager
    async def working(self) -> AsyncIterator[Self]:
        with self.store.events.watching(self._wake_workers):
            async with running(self.indexer.worker.run()), running(self.embedder.run()), running(self.reranker.load()):
                yield self

    def _wake_workers(self, event: Event) -> None:
        if event.topic in (Topic.NOTES, Topic.MESSAGES, Topic.EXPERIENCE, Topic.AGENTS):
            self.embedder.worker.wake()
