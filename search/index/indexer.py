"""Keeping the Meilisearch index equal to the database."""

import asyncio
import logging
import secrets
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from models.db.database import installation
from models.db.events import Event, Topic
from models.db.ids import sql_list
from models.db.store import Store, Transaction
from models.health import ComponentHealth
from models.tables.derived import IndexProgress, SearchIndex
from models.tables.notes import Erasure
from search import backlog
from search.backlog import RevisionRange
from search.index import documents
from search.index.client import Meili, MeiliError
from search.workers import Worker

log = logging.getLogger(__name__)

NOTES_PER_BATCH = 5_000
BATCHES_PER_SWEEP = 1_000
CHECK_SECONDS = 5


class Indexer:
    def __init__(self, store: Store, meili: Meili, *, sole_user: bool) -> None:
        self.worker = Worker("Indexing", self._step)
        # Whether the index has been compared with the database since the start.
        self.checked = False
        self._store = store
        self._meili = meili
        self._sole_user = sole_user
        self._prefix = ""
        # The name is kept until it is in use, so that failed attempts do not each leave an index behind.
        self._next_name = secrets.token_hex(4)

    def health(self) -> ComponentHealth:
        if self._meili.stalled:
            return ComponentHealth("down", "Meilisearch does not answer in time.")
        if problem := self.worker.problem:
            return ComponentHealth("down", problem)
        if not self.checked:
            return ComponentHealth("loading", "The index is being checked against the database.")
        return ComponentHealth("ok", "Meilisearch answers.")

    async def lag(self) -> int:
        index = await self._current()
        erased_agents = await self._store.sql("SELECT COUNT(*) AS n FROM erasure WHERE note_id IS NULL")
        return await backlog.lag(self._store, index.uid if index else "") + int(erased_agents[0]["n"])

    async def progress(self, agent_id: int) -> tuple[str, int]:
        """The name of the index in use, or "", and the last of this agent's revisions that it holds."""
        rows = await self._store.sql(
            """SELECT uid, COALESCE(p.revision, 0) FROM search_index
            LEFT JOIN index_progress p ON p.target = uid AND p.agent_id = ? WHERE format = ?""",
            *(agent_id, documents.FORMAT),
        )
        return (rows[0][0], rows[0][1]) if rows else ("", 0)

    async def _current(self) -> SearchIndex | None:
        return next(iter(await self._store.rows(SearchIndex, "SELECT * FROM search_index")), None)

    async def _step(self) -> bool:
        if self._meili.stalled:
            # Any answer ends the stall. This comes before the lock, which another process may hold for long.
            await self._meili.search([], CHECK_SECONDS)
        async with self._store.exclusive("indexer"):
            index, uncertain = await self._verified()
            if uncertain is not None:
                await self._write(index, [], uncertain)
            if not self.checked:
                self.checked = True
                self._store.events.publish(Event(Topic.INDEXED))
            await self._delete_erased_agents(index.uid)
            ranges, more = await backlog.take(self._store, index.uid, NOTES_PER_BATCH)
            if ranges:
                await self._write(index, ranges, [])
            return more

    async def _verified(self) -> tuple[SearchIndex, list[int] | None]:
        """Return an index that agrees with the database, and the notes of a batch that only the index recorded."""
        self._prefix = self._prefix or f"elysium-{(await installation()).token}-"
        index = await self._current()
        if index and index.format > documents.FORMAT:
            raise MeiliError("A newer version of the server has taken over the index. Upgrade this one.")
        if index and index.format == documents.FORMAT and index.uid.startswith(self._prefix):
            marker = await self._marker(index.uid)
            if marker and marker["batch"] == index.batches:
                return index, None
            if marker and marker["batch"] == index.batches + 1:
                return index, marker["touched"]
        return await self._replace(index), None

    async def _marker(self, uid: str) -> dict[str, Any] | None:
        try:
            [found] = await self._meili.search([documents.marker_query(uid)], CHECK_SECONDS)
        except MeiliError as error:
            # A write to a missing index creates one without settings, which cannot filter.
            if error.code in ("index_not_found", "invalid_search_filter"):
                return None
            raise
        return next(iter(found["hits"]), None)

    async def _replace(self, old: SearchIndex | None) -> SearchIndex:
        """Start an empty index under a new name, so that no process can mistake it for the full one that it knew."""
        index = SearchIndex(id=1, uid=self._prefix + self._next_name, format=documents.FORMAT, batches=0)
        # A shared Meilisearch may hold the indexes of other installations.
        for uid in await self._meili.index_names() if self._sole_user else [old.uid] if old else []:
            with suppress(MeiliError):
                await self._meili.delete_index(uid)
        await self._meili.configure_index(index.uid, documents.SETTINGS)
        await self._meili.update_documents(index.uid, [{"id": documents.MARKER, "agent": documents.MARKER, "batch": 0}])

        async def record(transaction: Transaction) -> None:
            if old:
                await IndexProgress.filter(target=old.uid).delete()
                await old.delete()
            await index.save(force_create=True)
            transaction.emit(Topic.INDEXED)

        await self._store.transact(record)
        self._next_name = secrets.token_hex(4)
        if old:
            log.warning("The search index was missing or did not match the database, and is being rebuilt")
        return index

    async def _delete_erased_agents(self, uid: str) -> None:
        rows = await self._store.sql("SELECT agent_id FROM erasure WHERE note_id IS NULL LIMIT 1000")
        if agents := [row["agent_id"] for row in rows]:
            await self._meili.delete_documents(uid, f"agent IN {agents}")
            await self._store.transact(lambda _: Erasure.filter(agent_id__in=agents).delete())

    async def _write(self, index: SearchIndex, ranges: Sequence[RevisionRange], uncertain: list[int]) -> None:
        notes = {note.id: note for span in ranges for note in span.notes}
        if uncertain:
            query = f"SELECT id, agent_id, revision, text FROM note WHERE id IN ({sql_list(uncertain)})"
            notes |= {row["id"]: backlog.QueuedNote(*row) for row in await self._store.sql(query)}
        erased = [id for id in uncertain if id not in notes]
        for span in ranges:
            if len(span.notes) < span.until - span.after:
                rows = await self._store.sql(
                    """SELECT note_id FROM erasure
                    WHERE agent_id = ? AND revision > ? AND revision <= ? AND note_id IS NOT NULL""",
                    *(span.agent_id, span.after, span.until),
                )
                erased += [row["note_id"] for row in rows]
        if erased:
            await self._meili.delete_documents(index.uid, f"id IN {erased}")
        batch = index.batches + 1
        marker = {"id": documents.MARKER, "batch": batch, "touched": [*notes, *erased]}
        analysed = await asyncio.to_thread(lambda: [documents.document(*note) for note in notes.values()])
        await self._meili.update_documents(index.uid, [*analysed, marker])

        async def record(transaction: Transaction) -> None:
            await self._store.sql("UPDATE search_index SET batches = ?", batch)
            await backlog.advance(self._store, index.uid, ranges)
            for span in ranges:
                transaction.emit(Topic.INDEXED, span.agent_id)

        await self._store.transact(record)
        index.batches = batch
        if batch % BATCHES_PER_SWEEP == 0:
            # Meilisearch would keep a million finished tasks.
            await self._meili.delete_finished_tasks(index.uid)
