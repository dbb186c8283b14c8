"""Writing to one Meilisearch index, and checking it against the database. Both count the batches that it took."""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from models.db.events import Topic
from models.db.ids import sql_list
from models.db.store import Store, Transaction
from models.pacing import paced
from models.tables.derived import SearchIndex
from search.backlog import RevisionRange
from search.index import documents, placement
from search.index.client import Meili, MeiliError, NoAnswerError
from search.workers import WorkerError

BATCHES_PER_SWEEP = 1_000
CHECK_SECONDS = 5
# These failures are the machine's, so a smaller batch would fare no better.
SYSTEM_CODES = ("no_space_left_on_device", "io_error", "too_many_open_files")


class BatchRefusedError(WorkerError):
    """Meilisearch works, but this batch could not be indexed."""


class Writer:
    def __init__(self, store: Store, meili: Meili) -> None:
        self._store = store
        self._meili = meili
        # The name is kept until it is in use, so that failed attempts do not each leave an index behind.
        self._next_name = secrets.token_hex(4)

    async def create(self, prefix: str) -> SearchIndex:
        """No name is used twice, so that no process can mistake an empty index for a full one that it knew."""
        index = SearchIndex(uid=prefix + self._next_name, format=documents.FORMAT, size=0, retired=False)
        await self._meili.configure_index(index.uid, documents.SETTINGS)
        await self._meili.update_documents(index.uid, [{"id": documents.MARKER, "agent": documents.MARKER, "batch": 0}])
        # A commit that fails may only have lost its reply.
        self._next_name = secrets.token_hex(4)

        async def record(transaction: Transaction) -> None:
            await index.save()
            transaction.emit(Topic.INDEXED)

        await self._store.transact(record)
        return index

    async def delete(self, index: SearchIndex) -> None:
        """The row goes last, so a crash in between leaves the deletion to be done again."""
        await self._meili.delete_index(index.uid)
        await placement.remove(self._store, index)
        with suppress(MeiliError):
            await self._meili.delete_finished_tasks(index.uid)

    async def verify(self, index: SearchIndex) -> bool:
        """Whether the index agrees with the database."""
        marker = await self._marker(index)
        if marker and marker["batch"] == index.batches + 1:
            return await self._accept(index, marker["touched"])
        return bool(marker and marker["batch"] == index.batches)

    async def write(self, index: SearchIndex, ranges: Sequence[RevisionRange]) -> None:
        notes = [note for span in ranges for note in span.notes]
        erased = [id for span in ranges for id in await self._erased(index, span)]
        try:
            analysed = [documents.document(*note) async for note in paced(notes)]
        except Exception as error:
            raise BatchRefusedError(f"Analysing it failed with {type(error).__name__}.") from None
        batch = index.batches + 1
        marker = {"id": documents.MARKER, "batch": batch, "touched": [*(note.id for note in notes), *erased]}
        try:
            if erased:
                await self._meili.delete_documents(index.uid, f"id IN {erased}")
            await self._meili.update_documents(index.uid, [*analysed, marker])
        except MeiliError as error:
            await self._raise_if_refused(index, error)
            raise

        async def record(transaction: Transaction) -> None:
            await placement.advance(self._store, index, ranges)
            for span in ranges:
                transaction.emit(Topic.INDEXED, span.agent_id)

        await self._store.transact(record)
        if batch % BATCHES_PER_SWEEP == 0:
            # Meilisearch would keep a million finished tasks.
            await self._meili.delete_finished_tasks(index.uid)

    async def _erased(self, index: SearchIndex, span: RevisionRange) -> list[int]:
        """The notes erased in this range, except those that were gone before the agent came to this index."""
        if len(span.notes) == span.until - span.after:
            return []
        rows = await self._store.sql(
            """SELECT note_id FROM erasure e JOIN placement p ON p.agent_id = e.agent_id AND p.index_id = ?
            WHERE e.agent_id = ? AND e.revision > ? AND e.revision <= ?
                AND e.revision > p.placed_revision AND note_id IS NOT NULL""",
            *(index.id, span.agent_id, span.after, span.until),
        )
        return [row["note_id"] for row in rows]

    async def _raise_if_refused(self, index: SearchIndex, error: MeiliError) -> None:
        """A failed write is the batch's fault if the index still answers and is unchanged."""
        if error.code in SYSTEM_CODES:
            return
        marker = await self._marker(index)
        if marker and marker["batch"] == index.batches:
            dropped = "Meilisearch dropped the request, as it may one that is past its payload limit."
            raise BatchRefusedError(dropped if isinstance(error, NoAnswerError) else str(error))

    async def _accept(self, index: SearchIndex, touched: list[int]) -> bool:
        """Count a batch that only the index recorded. After a crash its notes are still queued, and are sent again."""
        rows = await self._store.sql(
            f"""SELECT note.id, note.revision > p.revision AS queued
            FROM note JOIN placement p ON p.agent_id = note.agent_id AND p.index_id = ?
            WHERE note.id IN ({sql_list(touched)})""",
            index.id,
        )
        if not all(row["queued"] for row in rows):
            return False  # The database has been put back to an older copy.
        if unknown := sorted(set(touched) - {row["id"] for row in rows}):
            await self._meili.delete_documents(index.uid, f"id IN {unknown}")

        async def record(transaction: Transaction) -> None:
            await self._store.sql("UPDATE search_index SET batches = batches + 1 WHERE id = ?", index.id)
            if unknown:
                await placement.mark_erased(transaction, [index.id])

        await self._store.transact(record)
        index.batches += 1
        return True

    async def _marker(self, index: SearchIndex) -> dict[str, Any] | None:
        try:
            [found] = await self._meili.search([documents.marker_query(index.uid)], CHECK_SECONDS)
        except MeiliError as error:
            # A write to a missing index creates one without settings, which cannot filter.
            if error.code in ("index_not_found", "invalid_search_filter"):
                return None
            raise
        return next(iter(found["hits"]), None)
