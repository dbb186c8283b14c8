"""Loading the embedding model, and keeping the vectors of every document in the database.

Scopes take turns by bytes, so a large import holds up no other scope. Within one, `waiting_changes` gives the order.
"""

import asyncio
import os
import sys
from concurrent.futures import ThreadPoolExecutor

from models.db.ids import sql_list
from models.db.store import Store, Transaction
from models.plumbing.health import ComponentHealth
from models.revisions import OVERHEAD
from search import backlog, queries
from search.vectors.loading import ModelLoader, Role
from search.vectors.model import Model
from search.workers import Worker

# A batch takes under a second, which is how long another scope's new documents may wait behind it.
BATCH_BYTES = 24 * 1024
ROLE = Role("embedding model", "ELYSIUM_EMBEDDING_MODEL", "search goes by words alone")


class Embedder(ModelLoader[Model]):
    def __init__(self, store: Store, name: str) -> None:
        super().__init__(Model, name, ROLE)
        self.worker = Worker("Embedding", self._step)
        self._store = store
        self._thread = ThreadPoolExecutor(1, "embed", initializer=_lower_priority)
        self._dropped_other_models = False
        # For each scope that waits, the bytes that it has been served. A newcomer starts level with the least.
        self._served: dict[int, int] = {}

    def health(self) -> ComponentHealth:
        return ComponentHealth("down", self.worker.problem) if self.worker.problem else super().health()

    async def lag(self) -> int:
        """How many documents await a vector. Until they are queued, those that have another model's count too."""
        if not self.model:
            return 0
        others = "SELECT COUNT(*) FROM document_vector WHERE model <> ?"
        stale = 0 if self._dropped_other_models else (await self._store.sql(others, self.model.name))[0][0]
        return int(stale + (await self._store.sql("SELECT COUNT(*) FROM change WHERE waiting > 0"))[0][0])

    async def run(self) -> None:
        try:
            await self.load()
            if self.model:
                await self.worker.run()
        finally:
            self._thread.shutdown(wait=False)

    async def _step(self, _urgent: bool) -> bool:
        store, model = self._store, self.model
        assert model
        async with store.exclusive("embedder"):
            # This is done only at the start, so that processes with different models do not keep undoing each other.
            if not self._dropped_other_models and await store.sql(
                "SELECT 1 FROM document_vector WHERE model <> ? LIMIT 1", model.name
            ):
                await store.transact(lambda _: self._drop_other_models(model))
            self._dropped_other_models = True
            ids, more = await self._next_batch()
            if ids:
                await self._embed(model, ids)
            return more

    async def _drop_other_models(self, model: Model) -> None:
        await backlog.lock_agents(self._store, (row[0] for row in await self._store.sql("SELECT -id FROM agent")))
        await queries.run(self._store, "requeue_other_models", model=model.name)
        await self._store.sql("DELETE FROM document_vector WHERE model <> ?", model.name)

    async def _next_batch(self) -> tuple[list[int], bool]:
        """Return the documents to embed next, and whether they fill a batch. Among equals a newcomer goes first."""
        waiting = {row[0] for row in await queries.run(self._store, "waiting_scopes")}
        known = {scope: size for scope, size in self._served.items() if scope in waiting}
        least = min(known.values(), default=0)
        self._served = served = dict.fromkeys(waiting - known.keys(), least) | known
        ids, room = [], BATCH_BYTES
        for scope in sorted(served, key=served.__getitem__):
            for id, size in await queries.run(self._store, "waiting_changes", scope=scope, limit=room // OVERHEAD + 1):
                ids.append(id)
                served[scope] += size + OVERHEAD
                if (room := room - size - OVERHEAD) <= 0:
                    return ids, True
        return ids, False

    async def _embed(self, model: Model, ids: list[int]) -> None:
        """Store the vectors of those documents whose text is new."""
        store, found = self._store, await backlog.contents(self._store, ids)
        embedded = {row[0] for row in await queries.run(store, "vectors", ids=ids, model=model.name)}
        new = [one for one in found if one.document_id not in embedded]
        loop = asyncio.get_running_loop()
        packed = await asyncio.gather(*(loop.run_in_executor(self._thread, model.document, *one.parts) for one in new))

        async def record(_: Transaction) -> None:
            await backlog.lock_agents(store, {one.scope_id for one in found})
            # A document that was erased meanwhile must get no vector. One that was edited goes on waiting.
            revisions = {one.document_id: one.revision for one in found}
            done = {id: change for change, id in await queries.run(store, "unchanged", ids=ids, revisions=revisions)}
            await store.sql(f"UPDATE change SET waiting = 0 WHERE id IN ({sql_list(done.values())})")
            rows = [
                (one.agent_id, one.document_id, model.name, one.digest, data)
                for one, data in zip(new, packed, strict=True)
                if one.document_id in done
            ]
            if rows:
                # A new vector takes a new id, by which a segment finds those that have arrived.
                await store.sql(
                    f"DELETE FROM document_vector WHERE document_id IN ({sql_list(row[1] for row in rows)})"
                )
                await store.sql(
                    f"""INSERT INTO document_vector (agent_id, document_id, model, digest, data)
                    VALUES {", ".join(["(?, ?, ?, ?, ?)"] * len(rows))}""",
                    *(value for row in rows for value in row),
                )

        if found:
            await store.transact(record)


def _lower_priority() -> None:
    """Let requests come before the background's embedding. Only on Linux does this affect one thread and not all."""
    if sys.platform == "linux":
        os.nice(10)
