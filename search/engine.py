"""Search as the rest of the server sees it."""

import asyncio
from collections import OrderedDict
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np

from models import bounds
from models.db.events import Event, Topic
from models.db.store import Store
from models.errors import Code, ServiceError
from models.notes.filters import NoteFilter
from models.tables.agents import Agent
from models.tables.notes import Note, NoteKind
from search import backlog, ranking
from search.config import SearchConfig
from search.corpus import AWAITED, Corpora, Corpus
from search.index.client import Meili, open_meili
from search.index.indexer import Indexer
from search.index.lookup import Lookup
from search.index.process import open_child
from search.ranking import Floats, Mask, Rows
from search.text.query import read_query
from search.text.terms import query_terms
from search.vectors.embedder import Embedder
from search.workers import running

# Up to so many new notes a search embeds itself, in about a second. Of a longer queue it takes only the newest few,
# and finds the others by their words.
FRESH_NOTES = 256
NEWEST_SHARE = 16
# Reading a longer one would hold up the event loop.
LONG_QUERY = 2_000
HELD_NOTES = 4_096
SIMILAR_NOTES = 5
SIMILAR_MEANING = 0.6
SIMILAR_TERMS = 0.5


@dataclass(frozen=True)
class Hit:
    note: Note
    relevance: float

    def score(self, now: datetime) -> float:
        return self.relevance * float(self.note.importance) * self.note.recency(now)


@dataclass(frozen=True)
class Found:
    hits: list[Hit]
    degraded: bool


@dataclass(frozen=True)
class Ranked:
    rows: Rows
    relevances: Floats
    degraded: bool


@dataclass(frozen=True)
class ComponentHealth:
    """`state` is "ok", "loading", "off" or "down"."""

    state: str
    detail: str


@dataclass(frozen=True)
class SearchHealth:
    index: ComponentHealth
    embedding: ComponentHealth
    index_lag: int
    embedding_lag: int
    settled: bool


class Engine:
    def __init__(self, store: Store, config: SearchConfig, meili: Meili) -> None:
        self.store = store
        self.meili = meili
        self.indexer = Indexer(store, meili, sole_user=not config.meili_url)
        self.embedder = Embedder(store, config.embedding_model)
        self.corpora = Corpora(store, config.search_cache_mb * 2**20)
        self._lookup = Lookup(store, meili, self.indexer)
        self._notes: OrderedDict[int, Note] = OrderedDict()
        # One request may ask for the similar notes of a thousand, which must not take every thread and connection.
        self._comparing = asyncio.Semaphore(2)

    async def search(self, agent: Agent, query: str, filter: NoteFilter, first: int, typing: bool = False) -> Found:
        bounds.text(query, "query", bounds.LONG_TEXT)
        bounds.between(first, "first", 1, bounds.PAGE)
        now = self.store.now()
        corpus = await self.corpus(agent.id, agent.revision)
        ranked = await self.rank(corpus, query, corpus.passing(filter), now, first, typing=typing)
        notes = await self.notes(corpus, ranked.rows, filter)
        hits = [
            Hit(note, relevance)
            for id, relevance in zip(corpus["id"][ranked.rows].tolist(), ranked.relevances.tolist(), strict=True)
            if (note := notes.get(id))
        ]
        hits.sort(key=lambda hit: (hit.note.kind is not NoteKind.LESSON, -hit.score(now)))
        return Found(hits, ranked.degraded)

    async def rank(
        self,
        corpus: Corpus,
        text: str,
        eligible: Mask,
        now: datetime,
        first: int,
        *,
        lenient: bool = False,
        typing: bool = False,
    ) -> Ranked:
        """The best matches among the `eligible` rows, lessons first."""
        size = len(eligible)
        # Started first, on a thread, so that the model and Meilisearch work at the same time.
        measuring = asyncio.get_running_loop().run_in_executor(None, _meaning, corpus, text, size)
        asked = (
            read_query(text, now, typing) if len(text) < LONG_QUERY else await asyncio.to_thread(read_query, text, now)
        )
        holders, complete = await self._lookup.holders(corpus, asked.terms, size)
        meaning = await measuring
        if holders is None and (not corpus.model or (size and np.isnan(meaning).all())):
            raise ServiceError(
                Code.UNAVAILABLE, "Search is unavailable: Meilisearch is out of reach. Nothing is lost; try again soon."
            )
        evidence = ranking.Evidence(asked, holders or [], meaning, corpus.model.noise if corpus.model else 0)
        rows, relevances = ranking.rank(evidence, corpus, eligible, now.timestamp(), first, lenient=lenient)
        return Ranked(rows, relevances, not complete or bool(self.embedder.name and not corpus.model))

    async def similar(self, note: Note) -> list[Note]:
        """The unarchived notes that say nearly the same, or perhaps the opposite, the closest first."""
        async with self._comparing:
            latest = await self.store.sql("SELECT revision FROM agent WHERE id = ?", note.agent_id)
            corpus = await self.corpus(note.agent_id, latest[0]["revision"] if latest else 0, 2 * bounds.BATCH)
            eligible = corpus.passing(NoteFilter()) & (corpus["id"] != note.id)
            rows = await self._alike_in_meaning(corpus, note, eligible)
            if rows is None:
                rows = await self._alike_in_terms(corpus, note, eligible)
            notes = await self.notes(corpus, rows[:SIMILAR_NOTES], NoteFilter())
            return [notes[id] for id in corpus["id"][rows[:SIMILAR_NOTES]].tolist() if id in notes]

    async def health(self) -> SearchHealth:
        index_lag, embedding_lag = await self.indexer.lag(), await self.embedder.lag()
        index, embedding = self._index_health(), self._embedding_health()
        settled = index.state == "ok" and embedding.state != "loading" and not index_lag and not embedding_lag
        return SearchHealth(index, embedding, index_lag, embedding_lag, settled)

    def notice(self, event: Event) -> None:
        if event.topic in (Topic.NOTES, Topic.AGENTS):
            self.indexer.worker.wake()
            self.embedder.worker.wake()

    def _index_health(self) -> ComponentHealth:
        if self.meili.stalled:
            return ComponentHealth("down", "Meilisearch does not answer in time.")
        if problem := self.indexer.worker.problem:
            return ComponentHealth("down", problem)
        if not self.indexer.checked:
            return ComponentHealth("loading", "The index is being checked against the database.")
        return ComponentHealth("ok", "Meilisearch answers.")

    def _embedding_health(self) -> ComponentHealth:
        embedder = self.embedder
        if not embedder.name:
            return ComponentHealth("off", "No embedding model is set, so search goes by words alone.")
        if problem := embedder.failure or embedder.worker.problem:
            return ComponentHealth("down", problem)
        if not embedder.model:
            return ComponentHealth("loading", "The embedding model is loading. Until then search goes by words alone.")
        return ComponentHealth("ok", "The embedding model is loaded.")

    async def corpus(self, agent_id: int, revision: int, most_to_embed: int = FRESH_NOTES) -> Corpus:
        model = await self.embedder.ready()
        corpus = await self.corpora.current(agent_id, revision, model)
        if model and len(awaited := np.flatnonzero(corpus["passage"] == AWAITED)):
            most = most_to_embed if len(awaited) <= most_to_embed else most_to_embed // NEWEST_SHARE
            newest = awaited[np.argsort(corpus["written"][awaited])[-most:]]
            texts = await backlog.texts(self.store, corpus["id"][newest].tolist())
            packed = await self.embedder.embed(model, list(texts.values()))
            rows = corpus.rows(list(texts))
            unchanged = corpus["digest"][rows] == [hash(text) for text in texts.values()]
            corpus.add_vectors(np.where(unchanged, rows, -1), packed)
        return corpus

    async def notes(self, corpus: Corpus, rows: Rows, filter: NoteFilter) -> dict[int, Note]:
        """The notes in these rows by id, but for any that were erased or left the filter meanwhile."""
        rows = rows[corpus.passing(filter, rows)]
        revisions = dict(zip(corpus["id"][rows].tolist(), corpus["revision"][rows].tolist(), strict=True))
        held = self._notes
        notes = {id: held[id] for id, revision in revisions.items() if id in held and held[id].revision == revision}
        if missing := [id for id in revisions if id not in notes]:
            read = await self.store.rows(Note, f"SELECT * FROM note WHERE id IN ({backlog.listed(missing)})")
            if any(note.revision != revisions[note.id] for note in read):
                read = await filter.notes(corpus.agent_id).filter(id__in=missing)
            notes |= {note.id: note for note in read}
        for id, note in notes.items():
            held[id] = note
            held.move_to_end(id)
        while len(held) > HELD_NOTES:
            held.popitem(last=False)
        return notes

    async def _alike_in_meaning(self, corpus: Corpus, note: Note, eligible: Mask) -> Rows | None:
        if not corpus.space:
            return None
        model = corpus.space.model
        vectors = model.unpack((await self.embedder.embed(model, [note.text]))[0])
        if not len(vectors):
            return None
        likeness = model.likeness(await asyncio.to_thread(corpus.space.cosines, vectors[:1], len(eligible)))
        rows = np.flatnonzero(eligible & (likeness >= SIMILAR_MEANING))
        return rows[np.argsort(-likeness[rows], kind="stable")]

    async def _alike_in_terms(self, corpus: Corpus, note: Note, eligible: Mask) -> Rows:
        terms = query_terms(note.text)
        holders, _ = await self._lookup.holders(corpus, terms, len(eligible))
        shared = np.zeros(len(eligible))
        for held in holders or []:
            shared[held.rows] += not held.misspelt
        # Of the longer note's terms, going by length.
        shares = shared / max(len(terms), 1) * np.minimum(len(note.text.encode()) / corpus["length"][: len(shared)], 1)
        rows = np.flatnonzero(eligible & (shares >= SIMILAR_TERMS))
        return rows[np.argsort(-shares[rows], kind="stable")]


def _meaning(corpus: Corpus, text: str, size: int) -> Floats:
    if corpus.space and len(vectors := corpus.space.model.query(text)):
        return corpus.space.model.meaning(corpus.space.cosines(vectors, size))
    return np.full(size, np.nan)


@asynccontextmanager
async def open_engine(store: Store, config: SearchConfig, data_dir: Path) -> AsyncIterator[Engine]:
    key = config.meili_key.get_secret_value() if config.meili_key else None
    connection = open_meili(config.meili_url, key) if config.meili_url else open_child(data_dir / "meilisearch")
    async with AsyncExitStack() as stack:
        engine = Engine(store, config, await stack.enter_async_context(connection))
        stack.enter_context(store.events.watching(engine.notice))
        await stack.enter_async_context(running(engine.indexer.worker.run()))
        await stack.enter_async_context(running(engine.embedder.run()))
        yield engine
