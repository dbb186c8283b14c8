"""Writing to one Meilisearch index, and checking it against the database. Both count the batches that it took."""

import secrets
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

from models.db.events import Topic
from models.db.ids import sql_list
from models.db.store import Store, Transaction
from models.revisions import Source
from models.tables.derived import SearchIndex
from search import backlog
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
        erased = await self._erased(index, ranges)
        try:
            analysed = await backlog.analysed(notes, documents.document)
        except Exception as error:
            raise BatchRefusedError(f"Analysing it failed with {type(error).__name__}.") from None
        batch = index.batches + 1
        marker = {
            "id": documents.MARKER,
            "batch": batch,
            "touched": [*(document["id"] for document in analysed), *chain(*erased.values())],
        }
        try:
            if erased:
                # A note that has moved may already be here under its new scope.
                gone = " OR ".join(f"(scope = {scope_id} AND id IN {ids})" for scope_id, ids in erased.items())
                await self._meili.delete_documents(index.uid, gone)
            await self._meili.update_documents(index.uid, [*analysed, marker])
        except MeiliError as error:
            await self._raise_if_refused(index, error)
            raise

        async def record(transaction: Transaction) -> None:
            await placement.advance(self._store, index, ranges)
            for span in ranges:
                transaction.emit(Topic.INDEXED, span.partition.agent_id)

        await self._store.transact(record)
        if batch % BATCHES_PER_SWEEP == 0:
            # Meilisearch would keep a million finished tasks.
            await self._meili.delete_finished_tasks(index.uid)

    async def _erased(self, index: SearchIndex, ranges: Sequence[RevisionRange]) -> dict[int, list[int]]:
        """The documents that left each scope in its range, except those gone before it came to this index."""
        spans = {span.partition.id: span for span in ranges}
        rows = await self._store.sql(
            f"""SELECT e.scope_id, e.revision, source, note_id
            FROM placement p JOIN erasure e ON e.scope_id = p.scope_id
            WHERE p.scope_id IN ({sql_list(spans)}) AND p.index_id + 0 = ?
                AND e.revision > p.revision AND e.revision > p.placed_revision""",
            index.id,
        )
        erased = defaultdict(list)
        for scope_id, revision, source, id in rows:
            if revision <= spans[scope_id].until:
                erased[scope_id].append(documents.document_id(Source(source), id))
        return erased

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
        queued: dict[int, bool] = {}
        for source in Source:
            ids = sql_list(id for its_source, id in map(documents.row_of, touched) if its_source is source)
            rows = await self._store.sql(
                f"""SELECT note.id, note.revision > p.revision FROM {source.table} AS note
                JOIN placement p ON p.scope_id = note.scope_id AND p.index_id = ? WHERE note.id IN ({ids})""",
                index.id,
            )
            queued |= {documents.document_id(source, row[0]): row[1] for row in rows}
        if not all(queued.values()):
            return False  # The database has been put back to an older copy.
        if unknown := sorted(set(touched) - set(queued)):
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
