"""Which index holds which scope, as the database records it. What has no scope counts as one scope of its agent.

Meilisearch only hides a deleted document, and its words stay on the disk until the whole index is deleted. So there are
several indexes of bounded size, each of which is quick to replace. An index is replaced by retiring it: its scopes are
placed a second time, the retired index serves each of them until the copy has caught up, and then it is deleted.

A scope is `pending` while any of this remains to be done, so the others cost nothing. Only the indexer changes
placements, under its lock.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from models.db.ids import sql_list
from models.db.store import Store, Transaction
from models.scopes import Partition
from models.tables.derived import Placement, SearchIndex
from search import queries
from search.backlog import Change
from search.index import documents

# Sizes are in bytes. Besides its text, a document takes as long to index as this many of them.
OVERHEAD = 100
# About 40,000 documents of a sentence each. Meilisearch keeps at most 20 indexes open, and reopens others on demand.
CAPACITY = 8_000_000
SCOPES_PER_ROUND = 500


class Unplaced(NamedTuple):
    """A scope that needs an index. It is `moving` if a retired index holds it."""

    scope_id: int
    revision: int
    size: int
    moving: bool


class Behind(NamedTuple):
    """A placement with about `length` changes to take. It is a `copy` if a retired index still serves the scope."""

    index_id: int
    agent_id: int
    scope_id: int
    revision: int
    placed_revision: int
    length: int
    copy: bool


async def indexes(store: Store) -> list[SearchIndex]:
    return await store.rows(SearchIndex, "SELECT * FROM search_index ORDER BY id")


async def progress(store: Store, partition: Partition) -> tuple[dict[str, str], int]:
    """Return the indexes that hold a partition, each with a filter for it, and the revision that all have reached."""
    agent_id, scope_id = partition.agent_id, partition.scope_id
    if scope_id is None and (
        rows := await queries.run(store, "indexes_of_agent", agent=agent_id, format=documents.FORMAT)
    ):
        # A scope that is being copied is looked for only in its oldest index, since the other has only a part of it.
        moving = {scope_id: uid for uid, scope_id, _ in rows if scope_id}
        retired = defaultdict(list)
        for scope_id, uid in moving.items():
            retired[uid].append(scope_id)
        others = f"agent = {agent_id}" + (f" AND NOT scope IN {list(moving)}" if moving else "")
        filters = {uid: others for uid, scope_id, _ in rows if not scope_id}
        return filters | {uid: f"scope IN {scope_ids}" for uid, scope_ids in retired.items()}, rows[0][2]
    rows = await queries.run(store, "index_of_scope", scope=scope_id or 0, format=documents.FORMAT)
    return ({rows[0][0]: f"scope = {scope_id or 0}"}, rows[0][1]) if rows else ({}, 0)


async def unplaced(store: Store) -> list[Unplaced]:
    """Return some of the scopes that are new, or whose index is lost or retired."""
    rows = await queries.run(store, "unplaced_scopes", overhead=OVERHEAD, limit=SCOPES_PER_ROUND)
    return [Unplaced(*row) for row in rows]


def has_room(index: SearchIndex, scope: Unplaced) -> bool:
    """Whether it takes the scope. An empty index takes any, and one that will soon be retired takes no copy."""
    if index.retired or (scope.moving and index.erased_at):
        return False
    return bool(not index.size or index.size + scope.size <= CAPACITY)


async def place(store: Store, choices: Sequence[tuple[Unplaced, SearchIndex]]) -> None:
    """Record placements before anything is sent, so that no index holds words that the database does not know of."""

    async def work(_: Transaction) -> None:
        await Placement.bulk_create(
            Placement(index_id=index.id, scope_id=scope.scope_id, placed_revision=scope.revision)
            for scope, index in choices
        )
        for index in {index for _, index in choices}:
            await index.save(update_fields=["size"])

    await store.transact(work)


async def behind(store: Store) -> list[Behind]:
    """Return the placements with work to do. An index that holds erased words is marked, even if its queue is stuck."""
    rows = await queries.run(store, "placements_behind")
    if erased := {row["index_id"] for row in rows if row["erased"]}:
        await store.transact(lambda transaction: mark_erased(transaction, list(erased)))
    return [Behind(*row[:-1]) for row in rows]


async def mark_erased(transaction: Transaction, index_ids: Sequence[int]) -> None:
    """Mark indexes for replacement. The time of the first erasure is kept, so later ones cannot put that off."""
    await SearchIndex.filter(id__in=index_ids, erased_at__isnull=True).update(erased_at=transaction.now)


async def forget_erased_scopes(store: Store) -> None:
    """Mark the indexes that hold the words of scopes that are gone, and delete the records that told of them."""

    async def work(transaction: Transaction) -> None:
        held = await store.sql(f"SELECT DISTINCT index_id FROM placement WHERE scope_id IN ({gone})")
        await mark_erased(transaction, [row[0] for row in held])
        await store.sql(f"DELETE FROM placement WHERE scope_id IN ({gone})")
        await store.sql(f"DELETE FROM change WHERE document_id IS NULL AND scope_id IN ({gone})")

    while rows := await store.sql("SELECT scope_id FROM change WHERE document_id IS NULL LIMIT 1000"):
        gone = sql_list(row[0] for row in rows)
        await store.transact(work)


async def advance(store: Store, index: SearchIndex, changes: Sequence[Change], added: Sequence[Change]) -> None:
    """Record, in the caller's transaction, that the index took a batch of changes, and grew by those `added`."""
    reached = {change.scope_id: change.revision for change in changes}
    await queries.run(store, "advance_placements", index=index.id, reached=reached, ids=list(reached))
    index.size += sum(change.size + OVERHEAD for change in added)
    index.batches += 1
    await store.sql("UPDATE search_index SET batches = ?, size = ? WHERE id = ?", index.batches, index.size, index.id)
    # A scope that is being written to stays pending, and waiting for it could deadlock.
    await queries.run(store, "clear_pending", unless_locked="FOR NO KEY UPDATE SKIP LOCKED" if store.cluster else "")


async def overgrown(index: SearchIndex) -> bool:
    """Whether its scopes have grown so far that it must be split. Twice its capacity keeps splits rare."""
    return bool(index.size > 2 * CAPACITY) and await Placement.filter(index_id=index.id).count() > 1


async def vacated(store: Store) -> list[SearchIndex]:
    """Hand each scope over to its copy if that has caught up, and return the retired indexes that are left empty."""
    if ids := [row[0] for row in await queries.run(store, "replaced_placements")]:
        await store.transact(lambda _: store.sql(f"DELETE FROM placement WHERE id IN ({sql_list(ids)})"))
    query = "SELECT * FROM search_index i WHERE retired AND NOT EXISTS (SELECT 1 FROM placement WHERE index_id = i.id)"
    return await store.rows(SearchIndex, query)


async def queue_overlooked(store: Store) -> None:
    """Have every scope placed that no index holds, whatever the reason."""
    if scopes := await queries.run(store, "overlooked_scopes"):
        await store.transact(lambda _: _make_pending(store, scopes))


async def release(store: Store, index: SearchIndex, *, deleted: bool) -> None:
    """Have the scopes of an index placed again. It is retired meanwhile, unless it has been deleted."""

    async def work(_: Transaction) -> None:
        await _make_pending(store, await queries.run(store, "scopes_of_index", index=index.id))
        await (index.delete() if deleted else SearchIndex.filter(id=index.id).update(retired=True))

    await store.transact(work)


async def _make_pending(store: Store, scopes: Sequence[Any]) -> None:
    if store.cluster:
        await queries.run(store, "lock_agents", ids=list({row["agent_id"] for row in scopes}))
    await store.sql(f"UPDATE scope SET pending = pending + 1 WHERE id IN ({sql_list(row['id'] for row in scopes)})")
