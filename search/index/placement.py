"""Which index holds which scope, as the database records it. What has no scope counts as one scope of its agent.

Meilisearch only hides a deleted document, and its words stay on the disk until the whole index is deleted. So there are
several indexes of bounded size, each of which is quick to replace. An index is replaced by retiring it: its scopes are
placed a second time, the retired index serves each of them until the copy has caught up, and then it is deleted.

A scope is `pending` while any of this remains to be done, so the others cost nothing. An erasure marks its
scope's placements, and all else that changes them is the indexer, under its lock.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from models.db.ids import sql_list
from models.db.store import Store, Transaction
from models.revisions import OVERHEAD
from models.scopes import Partition
from models.tables.derived import Placement, SearchIndex
from search import queries
from search.backlog import Change, lock_agents
from search.index import documents

# In bytes: about 40,000 documents of a sentence each. Meilisearch keeps only 20 indexes open at a time.
CAPACITY = 8_000_000
SCOPES_PER_ROUND = 500


class Unplaced(NamedTuple):
    """A scope that needs an index. It is `moving` if a retired index holds it."""

    scope_id: int
    revision: int
    size: int
    moving: bool


class Behind(NamedTuple):
    """A placement with about `size` bytes to take. It is a `copy` if a retired index still serves the scope."""

    index_id: int
    agent_id: int
    scope_id: int
    revision: int
    placed_revision: int
    size: int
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
    """Whether it takes the scope. An empty index takes any."""
    return not index.retired and bool(not index.size or index.size + scope.size <= CAPACITY)


async def place(store: Store, choices: Sequence[tuple[Unplaced, SearchIndex]]) -> None:
    """Record placements before anything is sent, so that no index holds words that the database does not know of."""

    async def work(_: Transaction) -> None:
        # An erasure that is under way would not see the placement, and so leave it unmarked.
        await lock_agents(store, (scope.scope_id for scope, _ in choices))
        await Placement.bulk_create(
            Placement(index_id=index.id, scope_id=scope.scope_id, placed_revision=scope.revision)
            for scope, index in choices
        )
        for index in {index for _, index in choices}:
            await index.save(update_fields=["size"])

    await store.transact(work)


async def behind(store: Store) -> list[Behind]:
    return [Behind(*row) for row in await queries.run(store, "placements_behind")]


async def advance(store: Store, index: SearchIndex, changes: Sequence[Change], added: Sequence[Change]) -> None:
    """Record, in the caller's transaction, that the index took a batch of changes, and grew by those `added`."""
    reached, taken = {}, defaultdict[int, int](int)
    for change in changes:
        reached[change.scope_id] = change.revision
        taken[change.scope_id] += change.size + OVERHEAD
    await lock_agents(store, reached)
    await queries.run(store, "advance_placements", index=index.id, reached=reached, ids=list(reached))
    await queries.run(store, "reduce_pending", taken=taken)
    index.size += sum(change.size + OVERHEAD for change in added)
    index.batches += 2
    await index.save(update_fields=["batches", "size"])
    # Any other scope that is being written to stays pending, and waiting for it could deadlock.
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
        await store.transact(lambda _: _make_pending(store, [row[0] for row in scopes]))


async def release(store: Store, index: SearchIndex, *, deleted: bool) -> None:
    """Have the scopes of an index placed again. It is retired meanwhile, unless it has been deleted."""

    async def work(_: Transaction) -> None:
        held = await store.sql("SELECT scope_id FROM placement WHERE index_id = ?", index.id)
        await _make_pending(store, [row[0] for row in held])
        await (index.delete() if deleted else SearchIndex.filter(id=index.id).update(retired=True))

    await store.transact(work)


async def _make_pending(store: Store, scope_ids: Sequence[int]) -> None:
    await lock_agents(store, scope_ids)
    await store.sql(f"UPDATE scope SET pending = pending + 1 WHERE id IN ({sql_list(scope_ids)})")
