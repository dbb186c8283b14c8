"""Loading the embedding model, and keeping a vector in the database for every note."""

import asyncio
import logging
import os
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.util import find_spec

from models.db.ids import sql_list
from models.db.store import Store, Transaction
from models.health import ComponentHealth
from models.tables.derived import IndexProgress, Vector
from search import backlog
from search.backlog import RevisionRange
from search.vectors.model import Model, ModelError, load
from search.workers import Worker

log = logging.getLogger(__name__)

NOTES_PER_BATCH = 128
# The thread is released after this many characters, so that the server can stop without a long wait.
CHARACTERS_PER_TURN = 1_000
RELOAD_SECONDS = 60
# A search just after the start waits for a model that is only being read from the disk.
START_SECONDS = 3


class Embedder:
    def __init__(self, store: Store, name: str) -> None:
        self._off_reason = _off_reason(name)
        self.name = None if self._off_reason else name
        self.model: Model | None = None
        self.failure: str | None = None
        self.worker = Worker("Embedding", self._step)
        self._store = store
        self._thread = ThreadPoolExecutor(1, "embed", initializer=_lower_priority)
        self._load_attempted = asyncio.Event()
        self._startup_deadline = time.monotonic() + START_SECONDS
        self._dropped_other_models = False

    async def ready(self) -> Model | None:
        if self.name and not self._load_attempted.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(self._load_attempted.wait(), self._startup_deadline - time.monotonic())
        return self.model

    def health(self) -> ComponentHealth:
        if self._off_reason:
            return ComponentHealth("off", self._off_reason)
        if problem := self.failure or self.worker.problem:
            return ComponentHealth("down", problem)
        if not self.model:
            return ComponentHealth("loading", "The embedding model is loading. Until then search goes by words alone.")
        return ComponentHealth("ok", "The embedding model is loaded.")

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
            while self.name and not self.model:
                await self._load(self.name)
            if self.model:
                await self.worker.run()
        finally:
            self._thread.shutdown(wait=False)

    async def _load(self, name: str) -> None:
        loading = load(name)
        # It is polled, because the loading thread may outlive this event loop and so must not call into it.
        while not loading.done():
            await asyncio.sleep(0.02)
        self._load_attempted.set()
        if error := loading.exception():
            reason = str(error) if isinstance(error, ModelError) else f"loading it failed with {type(error).__name__}"
            if not self.failure:
                log.warning("Searching by words alone, without the model %s: %s", name, error)
            self.failure = f"Search goes by words alone, because {reason}. Check ELYSIUM_EMBEDDING_MODEL."
            await asyncio.sleep(RELOAD_SECONDS)
        else:
            self.model, self.failure = loading.result(), None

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


def _off_reason(name: str) -> str | None:
    """Why this process will never have a model. Searching by words alone is then normal, and not degraded."""
    if name.strip().lower() in ("", "none"):
        return "No embedding model is set, so search goes by words alone."
    if not find_spec("onnxruntime"):
        reason = (
            "Search goes by words alone, because onnxruntime is not installed. "
            "If it has no build for this Python, reinstall with Python 3.12."
        )
        log.warning(reason)
        return reason
    return None


def _lower_priority() -> None:
    """Requests come before the background's embedding. Only on Linux does this affect one thread and not all."""
    if sys.platform == "linux":
        os.nice(10)
