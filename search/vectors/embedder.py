"""Loading the embedding model, and keeping a vector in the database for every note."""

import asyncio
import os
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from models.db.ids import sql_list
from models.db.store import Store, Transaction
from models.plumbing.health import ComponentHealth
from models.revisions import Source
from models.tables.derived import IndexProgress
from search import backlog
from search.backlog import QueuedNote, RevisionRange
from search.sources import VECTORS
from search.vectors.loading import Loader, Role
from search.vectors.model import Model
from search.workers import Worker

NOTES_PER_BATCH = 128
# The thread is released after this many characters, so that the server can stop without a long wait.
CHARACTERS_PER_TURN = 1_000
ROLE = Role("embedding model", "ELYSIUM_EMBEDDING_MODEL", "search goes by words alone")


class Embedder(Loader[Model]):
    def __init__(self, store: Store, name: str) -> None:
        super().__init__(Model, name, ROLE)
        self.worker = Worker("Embedding", self._step)
        self._store = store
        self._thread = ThreadPoolExecutor(1, "embed", initializer=_lower_priority)
        self._dropped_other_models = False

    def health(self) -> ComponentHealth:
        return ComponentHealth("down", self.worker.problem) if self.worker.problem else super().health()

    async def lag(self) -> int:
        return await backlog.lag(self._store, self.model.name) if self.model else 0

    async def _embed(self, model: Model, texts: Sequence[str]) -> list[bytes]:
        waiting, packed = list(reversed(texts)), list[bytes]()

        def embed_some() -> None:
            budget = CHARACTERS_PER_TURN
            while waiting and budget > 0:
                budget -= len(waiting[-1])
                packed.append(model.note(waiting.pop()))

        while waiting:
            await asyncio.get_running_loop().run_in_executor(self._thread, embed_some)
        return packed

    async def run(self) -> None:
        try:
            await self.load()
            if self.model:
                await self.worker.run()
        finally:
            self._thread.shutdown(wait=False)

    async def _step(self) -> bool:
        assert self.model
        name = self.model.name
        async with self._store.exclusive("embedder"):
            if not self._dropped_other_models:
                await self._drop_other_models(name)
                self._dropped_other_models = True
            ranges, more = await backlog.take(self._store, name, NOTES_PER_BATCH)
            if ranges:
                await self._embed_and_store(self.model, ranges)
            return more

    async def _drop_other_models(self, name: str) -> None:
        """This runs only at the start, so that processes with different models do not keep undoing each other."""
        store = self._store
        query = " UNION ".join(f"SELECT model FROM {table} WHERE model <> ?" for table in VECTORS.values())

        async def drop(_: Transaction) -> None:
            await IndexProgress.filter(target__in=others).delete()
            for table in VECTORS.values():
                await store.sql(f"DELETE FROM {table} WHERE model <> ?", name)

        if others := [row["model"] for row in await store.sql(query, *[name] * len(VECTORS))]:
            await store.transact(drop)

    async def _embed_and_store(self, model: Model, ranges: Sequence[RevisionRange]) -> None:
        store = self._store
        queued = [note for span in ranges for note in span.notes]
        notes = [note for source in Source for note in await self._without_vector(model, source, queued)]
        packed = dict(zip(notes, await self._embed(model, [note.text for note in notes]), strict=True))

        async def record(_: Transaction) -> None:
            if store.cluster:
                # With the agents locked, no text can change between the comparison and the commit.
                agents = sql_list([span.partition.agent_id for span in ranges])
                await store.sql(f"SELECT id FROM agent WHERE id IN ({agents}) ORDER BY id FOR SHARE")
            for source in {note.source for note in notes}:
                await self._store_vectors(
                    model, source, {note: packed[note] for note in notes if note.source is source}
                )
            await backlog.advance(store, model.name, ranges)

        await store.transact(record)

    async def _without_vector(self, model: Model, source: Source, queued: Sequence[QueuedNote]) -> list[QueuedNote]:
        notes, column = {note.id: note for note in queued if note.source is source}, f"{source.table}_id"
        query = f"SELECT {column} FROM {VECTORS[source]} WHERE model = ? AND {column} IN ({sql_list(notes)})"
        embedded = {row[0] for row in await self._store.sql(query, model.name)} if notes else set()
        return [note for id, note in notes.items() if id not in embedded]

    async def _store_vectors(self, model: Model, source: Source, packed: Mapping[QueuedNote, bytes]) -> None:
        """Leave out the notes that have been edited or erased meanwhile."""
        current = await backlog.texts(self._store, source, [note.id for note in packed])
        rows = [
            (one.agent_id, one.id, model.name, data) for one, data in packed.items() if current.get(one.id) == one.text
        ]
        if rows:
            await self._store.sql(
                f"""INSERT INTO {VECTORS[source]} (agent_id, {source.table}_id, model, data)
                VALUES {",".join(["(?, ?, ?, ?)"] * len(rows))} ON CONFLICT DO NOTHING""",
                *(value for row in rows for value in row),
            )


def _lower_priority() -> None:
    """Requests come before the background's embedding. Only on Linux does this affect one thread and not all."""
    if sys.platform == "linux":
        os.nice(10)
