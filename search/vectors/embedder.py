"""Loading the embedding model, and keeping the vectors of every document in the database."""

import asyncio
import os
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from models.db.ids import sql_list
from models.db.store import Store, Transaction
from models.plumbing.health import ComponentHealth
from models.scopes import Partition
from search import backlog, queries
from search.backlog import Change
from search.vectors.loading import ModelLoader, Role
from search.vectors.model import Model
from search.workers import Worker

# A batch takes a second or so, which is how long another agent's new documents may wait behind it.
CHANGES_PER_BATCH = 256
BATCH_BYTES = 32 * 1024
ROLE = Role("embedding model", "ELYSIUM_EMBEDDING_MODEL", "search goes by words alone")


class Embedder(ModelLoader[Model]):
    def __init__(self, store: Store, name: str) -> None:
        super().__init__(Model, name, ROLE)
        self.worker = Worker("Embedding", self._step)
        self._store = store
        self._thread = ThreadPoolExecutor(1, "embed", initializer=_lower_priority)
        self._dropped_other_models = False

    def health(self) -> ComponentHealth:
        return ComponentHealth("down", self.worker.problem) if self.worker.problem else super().health()

    async def lag(self) -> int:
        return int((await queries.run(self._store, "embedding_lag", model=self.model.name))[0][0]) if self.model else 0

    async def run(self) -> None:
        try:
            await self.load()
            if self.model:
                await self.worker.run()
        finally:
            self._thread.shutdown(wait=False)

    async def _step(self) -> bool:
        store, model = self._store, self.model
        assert model
        async with store.exclusive("embedder"):
            # This is done only at the start, so that processes with different models do not keep undoing each other.
            if not self._dropped_other_models and await store.sql(
                "SELECT 1 FROM index_progress WHERE target <> ? LIMIT 1", model.name
            ):
                await store.transact(lambda _: self._drop_other_models(model))
            self._dropped_other_models = True
            agents = await queries.run(store, "embedding_queues", model=model.name, limit=CHANGES_PER_BATCH)
            queues = [(Partition(id), reached) for id, reached in agents]
            batch, more = await backlog.read(store, queues, CHANGES_PER_BATCH, BATCH_BYTES)
            if changes := [change for queue in batch for change in queue]:
                await self._embed(model, changes)
            return more

    async def _drop_other_models(self, model: Model) -> None:
        await self._store.sql("DELETE FROM index_progress WHERE target <> ?", model.name)
        await self._store.sql("DELETE FROM document_vector WHERE model <> ?", model.name)

    async def _embed(self, model: Model, changes: Sequence[Change]) -> None:
        """Store the vectors of those documents whose text is new."""
        store, loop, ids = self._store, asyncio.get_running_loop(), [change.document_id for change in changes]
        embedded = {row[0] for row in await queries.run(store, "vectors", ids=ids, model=model.name)}
        found = await backlog.contents(store, [id for id in ids if id not in embedded])
        packed = await asyncio.gather(*(loop.run_in_executor(self._thread, model.document, one.text) for one in found))

        async def record(_: Transaction) -> None:
            reached = {change.agent_id: change.revision for change in changes}
            if store.cluster:
                await queries.run(store, "lock_agents", ids=list(reached))
            # A document that was erased meanwhile must get no vector. One that was edited is in the queue again.
            query = f"SELECT document_id FROM change WHERE document_id IN ({sql_list(ids)}) AND NOT departed"
            present = {row[0] for row in await store.sql(query)}
            rows = [
                (one.agent_id, one.document_id, model.name, one.digest, data)
                for one, data in zip(found, packed, strict=True)
                if one.document_id in present
            ]
            if rows:
                await store.sql(
                    f"""INSERT INTO document_vector (agent_id, document_id, model, digest, data)
                    VALUES {", ".join(["(?, ?, ?, ?, ?)"] * len(rows))}
                    ON CONFLICT (document_id, model) DO UPDATE SET digest = excluded.digest, data = excluded.data""",
                    *(value for row in rows for value in row),
                )
            await queries.run(store, "advance_embedding", model=model.name, reached=reached)

        await store.transact(record)


def _lower_priority() -> None:
    """Let requests come before the background's embedding. Only on Linux does this affect one thread and not all."""
    if sys.platform == "linux":
        os.nice(10)
