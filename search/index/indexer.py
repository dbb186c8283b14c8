"""Keeping the Meilisearch index equal to the database.

The index holds each note's terms and its agent, and nothing else: filters and ranking read the corpus.
"""

import asyncio
import logging
import secrets
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from models.db.database import installation
from models.db.events import Event, Topic
from models.db.store import Store, Transaction
from models.tables.derived import IndexProgress, SearchIndex
from models.tables.notes import Erasure
from search import backlog
from search.backlog import RevisionRange
from search.index.client import Meili, MeiliError
from search.text.terms import note_terms
from search.workers import Worker

log = logging.getLogger(__name__)

# Raise it with any change to the documents, the settings or the terms: every installation then rebuilds its index.
FORMAT = 2
SETTINGS = {
    "searchableAttributes": ["terms"],
    "filterableAttributes": ["agent", "id"],
    "displayedAttributes": ["id", "batch", "touched"],
    "rankingRules": ["words"],
    "faceting": {"maxValuesPerFacet": 2**31},
}
NOTES_PER_BATCH = 5_000
BATCHES_PER_SWEEP = 1_000
CHECK_SECONDS = 5
# The id, and the agent, of the one document that is no note. It tells which batch the index took last.
# Its agent is written once, at the start, and so is missing from an index that has been emptied since.
MARK = 0


class Indexer:
    def __init__(self, store: Store, meili: Meili, *, sole_user: bool) -> None:
        self.worker = Worker("Indexing", self._step)
        self.checked = False
        self._store = store
        self._meili = meili
        self._sole_user = sole_user
        self._prefix = ""
        # Kept until it is in use, so that failed attempts do not each leave an index behind.
        self._next_name = secrets.token_hex(4)

    async def lag(self) -> int:
        index = await self._current()
        erased_agents = await self._store.sql("SELECT COUNT(*) AS n FROM erasure WHERE note_id IS NULL")
        return await backlog.lag(self._store, index.uid if index else "") + int(erased_agents[0]["n"])

    async def reached(self, agent_id: int) -> tuple[str, int]:
        """The index in use, and the last of this agent's revisions that it holds. No index has the name ""."""
        rows = await self._store.sql(
            """SELECT uid, COALESCE(p.revision, 0) FROM search_index
            LEFT JOIN index_progress p ON p.target = uid AND p.agent_id = ? WHERE format = ?""",
            *(agent_id, FORMAT),
        )
        return (rows[0][0], rows[0][1]) if rows else ("", 0)

    async def _current(self) -> SearchIndex | None:
        return next(iter(await self._store.rows(SearchIndex, "SELECT * FROM search_index")), None)

    async def _step(self) -> bool:
        if self._meili.stalled:
            # Outside the lock, which another process may hold for long: searches here wait for this sign of life.
            await self._meili.call("GET", "/health")
        async with self._store.exclusive("indexer"):
            index, doubtful = await self._verified()
            if doubtful is not None:
                await self._write(index, [], doubtful)
            if not self.checked:
                self.checked = True
                self._store.events.publish(Event(Topic.INDEXED))
            await self._forget_erased_agents(index.uid)
            ranges, more = await backlog.take(self._store, index.uid, NOTES_PER_BATCH)
            if ranges:
                await self._write(index, ranges, [])
            return more

    async def _verified(self) -> tuple[SearchIndex, list[int] | None]:
        """An index that agrees with the database, and the notes of a batch that it took but the database did not."""
        self._prefix = self._prefix or f"elysium-{(await installation()).token}-"
        index = await self._current()
        if index and index.format > FORMAT:
            raise MeiliError("A newer version of the server has taken over the index. Upgrade this one.")
        if index and index.format == FORMAT and index.uid.startswith(self._prefix):
            mark = await self._mark(index.uid)
            if mark and mark["batch"] == index.batches:
                return index, None
            if mark and mark["batch"] == index.batches + 1:
                return index, mark["touched"]
        return await self._replace(index), None

    async def _mark(self, uid: str) -> dict[str, Any] | None:
        try:
            [found] = await self._meili.search([mark_query(uid)], CHECK_SECONDS)
        except MeiliError as error:
            # A write to a missing index makes one without settings, which cannot filter.
            if error.code in ("index_not_found", "invalid_search_filter"):
                return None
            raise
        return next(iter(found["hits"]), None)

    async def _replace(self, old: SearchIndex | None) -> SearchIndex:
        """Start an empty index under a new name, so that no process can take it for the full one that it knew."""
        index = SearchIndex(id=1, uid=self._prefix + self._next_name, format=FORMAT, batches=0)
        for uid in await self._leftovers(old):
            with suppress(MeiliError):
                await self._meili.write("DELETE", f"/indexes/{uid}")
        await self._meili.write("PATCH", f"/indexes/{index.uid}/settings", SETTINGS)
        await self._add(index.uid, [{"id": MARK, "agent": MARK, "batch": 0}])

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

    async def _leftovers(self, old: SearchIndex | None) -> list[str]:
        """A shared Meilisearch may hold the indexes of other installations."""
        if not self._sole_user:
            return [old.uid] if old else []
        return [index["uid"] for index in (await self._meili.call("GET", "/indexes?limit=100"))["results"]]

    async def _forget_erased_agents(self, uid: str) -> None:
        rows = await self._store.sql("SELECT agent_id FROM erasure WHERE note_id IS NULL LIMIT 1000")
        if agents := [row["agent_id"] for row in rows]:
            await self._meili.write("POST", f"/indexes/{uid}/documents/delete", {"filter": f"agent IN {agents}"})
            await self._store.transact(lambda _: Erasure.filter(agent_id__in=agents).delete())

    async def _write(self, index: SearchIndex, ranges: Sequence[RevisionRange], doubtful: list[int]) -> None:
        notes = {id: (span.agent_id, text) for span in ranges for id, text in span.texts.items()}
        if doubtful:
            query = f"SELECT id, agent_id, text FROM note WHERE id IN ({backlog.listed(doubtful)})"
            notes |= {id: (agent_id, text) for id, agent_id, text in await self._store.sql(query)}
        gone = [id for id in doubtful if id not in notes]
        for span in ranges:
            if len(span.texts) < span.until - span.after:
                erased = await self._store.sql(
                    """SELECT note_id FROM erasure
                    WHERE agent_id = ? AND revision > ? AND revision <= ? AND note_id IS NOT NULL""",
                    *(span.agent_id, span.after, span.until),
                )
                gone += [row["note_id"] for row in erased]
        if gone:
            await self._meili.write("POST", f"/indexes/{index.uid}/documents/delete-batch", gone)
        batch = index.batches + 1
        mark = {"id": MARK, "batch": batch, "touched": [*notes, *gone]}
        await self._add(index.uid, [*await asyncio.to_thread(_documents, notes), mark])

        async def record(transaction: Transaction) -> None:
            await self._store.sql("UPDATE search_index SET batches = ?", batch)
            await backlog.advance(self._store, index.uid, ranges)
            for span in ranges:
                transaction.emit(Topic.INDEXED, span.agent_id)

        await self._store.transact(record)
        index.batches = batch
        if batch % BATCHES_PER_SWEEP == 0:
            # Meilisearch keeps a million finished tasks.
            await self._meili.call("DELETE", f"/tasks?indexUids={index.uid}&statuses=succeeded,failed")

    async def _add(self, uid: str, documents: list[dict[str, Any]]) -> None:
        # PUT keeps the fields that it does not name.
        await self._meili.write("PUT", f"/indexes/{uid}/documents?primaryKey=id", documents)


def mark_query(uid: str) -> dict[str, Any]:
    return {"indexUid": uid, "filter": f"agent = {MARK}"}


def _documents(notes: dict[int, tuple[int, str]]) -> list[dict[str, Any]]:
    return [{"id": id, "agent": agent_id, "terms": note_terms(text)} for id, (agent_id, text) in notes.items()]
