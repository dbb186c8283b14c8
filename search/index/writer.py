"""Writing to one Meilisearch index, and checking it against the database.

Both count two for each batch. The database counts the first before it sends the batch, so after a crash the index is
one ahead or behind, and the batch is sent again. Any greater difference means that one is an older copy.
"""

import secrets
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress

from models.db.events import Topic
from models.db.store import Store, Transaction
from models.tables.derived import SearchIndex
from search import backlog
from search.backlog import Change
from search.index import documents, placement
from search.index.client import Meili, MeiliError, NoAnswerError
from search.workers import WorkerError

BATCHES_PER_SWEEP = 200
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
        """Create an index under a new name, so that no process can mistake it for a full one that it knew."""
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
        """Delete an index. Its row goes last, so a crash in between leaves the deletion to be done again."""
        await self._meili.delete_index(index.uid)
        await placement.release(self._store, index, deleted=True)
        with suppress(MeiliError):
            await self._meili.delete_finished_tasks(index.uid)

    async def verify(self, index: SearchIndex) -> bool:
        """Whether the index agrees with the database."""
        taken = await self._batches(index)
        if taken is None or abs(taken - index.batches) > 1:
            return False
        index.batches = taken
        return True

    async def write(self, index: SearchIndex, changes: Sequence[Change], placed: Mapping[int, int]) -> None:
        """Send a batch. `placed` has the revision at which each scope came to the index."""
        scopes = {change.document_id: change.scope_id for change in changes if not change.departed}
        # A document that has moved on since is left to the index of its new scope.
        found = [
            one for one in await backlog.contents(self._store, list(scopes)) if one.scope_id == scopes[one.document_id]
        ]
        # What left a scope before it was placed never reached this index, and what it held then has been counted.
        since_placed = [change for change in changes if change.revision > placed[change.scope_id]]
        erased = defaultdict(list)
        for change in since_placed:
            if change.departed:
                erased[change.scope_id].append(change.document_id)
        try:
            analysed = await backlog.analysed(found, documents.document)
        except Exception as error:
            raise BatchRefusedError(f"Analysing it failed with {type(error).__name__}.") from None
        count = "UPDATE search_index SET batches = ? WHERE id = ?"
        await self._store.transact(lambda _: self._store.sql(count, index.batches + 1, index.id))
        try:
            if erased:
                # A note that has moved may already be here under its new scope.
                gone = " OR ".join(f"(scope = {scope_id} AND id IN {ids})" for scope_id, ids in erased.items())
                await self._meili.delete_documents(index.uid, gone)
            await self._meili.update_documents(
                index.uid, [*analysed, {"id": documents.MARKER, "batch": index.batches + 2}]
            )
        except MeiliError as error:
            # The batch is to blame if the index still answers and is unchanged.
            if error.code not in SYSTEM_CODES and await self._batches(index) == index.batches:
                dropped = "Meilisearch dropped the request, as it may one that is past its payload limit."
                raise BatchRefusedError(dropped if isinstance(error, NoAnswerError) else str(error)) from None
            raise

        async def record(transaction: Transaction) -> None:
            # A rewritten document counts again, as its old words take room too.
            await placement.advance(self._store, index, changes, [one for one in since_placed if not one.departed])
            for agent_id in {change.agent_id for change in changes}:
                transaction.emit(Topic.INDEXED, agent_id)

        await self._store.transact(record)
        if index.batches % BATCHES_PER_SWEEP == 0:
            # Meilisearch would keep a million finished tasks.
            await self._meili.delete_finished_tasks(index.uid)

    async def _batches(self, index: SearchIndex) -> int | None:
        """Return the index's own count, or None if it is missing or has been emptied."""
        try:
            [found] = await self._meili.search([documents.marker_query(index.uid)], CHECK_SECONDS)
        except MeiliError as error:
            # A write to a missing index creates one without settings, which cannot filter.
            if error.code in ("index_not_found", "invalid_search_filter"):
                return None
            raise
        return next((hit["batch"] for hit in found["hits"]), None)
