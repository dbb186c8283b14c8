"""Loading the embedding model, and keeping a vector in the database for every note."""

import asyncio
import os
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from models.db.ids import sql_list
from models.db.store import Store, Transaction
from models.health import ComponentHealth
from models.tables.derived import IndexProgress, Vector
from search import backlog
from search.backlog import RevisionRange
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
        rows = await self._store.sql("SELECT DISTINCT model FROM vector WHERE model <> ?", name)

        async def drop(_: Transaction) -> None:
            others = [row["model"] for row in rows]
            await IndexProgress.filter(target__in=others).delete()
            await Vector.filter(model__in=others).delete()

        if rows:
            await self._store.transact(drop)

    async def _embed_and_store(self, model: Model, ranges: Sequence[RevisionRange]) -> None:
        store = self._store
        texts = {note.id: note.text for span in ranges for note in span.notes}
        query = f"SELECT note_id FROM vector WHERE model = ? AND note_id IN ({sql_list(list(texts))})"
        for row in await store.sql(query, model.name):
            del texts[row["note_id"]]
        packed = dict(zip(texts, await self._embed(model, list(texts.values())), strict=True))

        async def record(_: Transaction) -> None:
            if store.cluster:
                # With the agents locked, no text can change between the comparison and the commit.
                agents = sql_list([span.partition.agent_id for span in ranges])
                await store.sql(f"SELECT id FROM agent WHERE id IN ({agents}) ORDER BY id FOR SHARE")
            current = await backlog.texts(store, list(texts))
            rows = [
                (note.agent_id, note.id, model.name, packed[note.id])
                for span in ranges
                for note in span.notes
                if current.get(note.id) == note.text
            ]
            if rows:
                await store.sql(
                    f"""INSERT INTO vector (agent_id, note_id, model, data)
                    VALUES {",".join(["(?, ?, ?, ?)"] * len(rows))} ON CONFLICT DO NOTHING""",
                    *(value for row in rows for value in row),
                )
            await backlog.advance(store, model.name, ranges)

        await store.transact(record)


def _lower_priority() -> None:
    """Requests come before the background's embedding. Only on Linux does this affect one thread and not all."""
    if sys.platform == "linux":
        os.nice(10)
