"""Which index holds which scope, as the database records it. What an agent shares counts as one scope.

Meilisearch only hides a deleted document, and its words stay on the disk until the whole index is deleted. So there are
several indexes of bounded size, each of which is quick to replace. An index is replaced by retiring it: its scopes are
placed a second time, the retired index serves each of them until the copy has caught up, and then it is deleted.

A scope is `pending` while any of this remains to be done, so the others cost nothing. Only the indexer changes
placements, under its lock.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from models.db.ids import sql_list
from models.db.store import Store, Transaction
from models.revisions import Source
from models.scopes import Partition
from models.tables.derived import IndexProgress, Placement, SearchIndex
from search.backlog import Queue, RevisionRange
from search.sources import TEXT

# Sizes are in characters. Besides its text, a note takes as long to index as this many of them.
NOTE_OVERHEAD = 100
# About 40,000 notes of a sentence each. Meilisearch keeps at most 20 indexes open, and reopens the others on demand.
CAPACITY = 8_000_000
SCOPES_PER_ROUND = 500

_PLACED = "placement p JOIN search_index i ON i.id = p.index_id"
_IS_PLACED = f"EXISTS (SELECT 1 FROM {_PLACED} WHERE p.scope_id = scope.id AND NOT i.retired)"
# The revision up to which the index that serves a scope holds it.
_INDEXED = "COALESCE((SELECT p.revision FROM placement p WHERE p.scope_id = scope.id ORDER BY p.id LIMIT 1), 0)"
_UNINDEXED = f"WHERE scope_id = scope.id AND revision > {_INDEXED}"
_CHANGES = ["erasure", *(source.table for source in Source)]


class Unplaced(NamedTuple):
    scope_id: int
    revision: int
    size: int
    # Whether a retired index holds it.
    moving: bool


class Behind(NamedTuple):
    """The queue of one placement and its rough length. It is a `copy` if a retired index still serves the scope."""

    index_id: int
    queue: Queue
    length: int
    copy: bool


class Progress(NamedTuple):
    """The indexes that hold a partition, each with a filter for its notes, and the revision that all have reached."""

    indexes: dict[str, str]
    revision: int


async def indexes(store: Store) -> list[SearchIndex]:
    return await store.rows(SearchIndex, "SELECT * FROM search_index ORDER BY id")


async def progress(store: Store, partition: Partition, format: int) -> Progress:
    """For one scope it is the index that has come furthest. Any index will do for a scope that is in none."""
    if partition.scope_id is None:
        return await _progress_of_agent(store, partition.agent_id, format)
    # With `+ 0` the placements are found by their scope, and not among all those of each index.
    rows = await store.sql(
        """SELECT uid, COALESCE(p.revision, 0) FROM search_index i
        LEFT JOIN placement p ON p.index_id + 0 = i.id AND p.scope_id = ? WHERE format = ?
        ORDER BY COALESCE(p.revision, -1) DESC, retired, i.id DESC LIMIT 1""",
        *(partition.scope_id, format),
    )
    return Progress({rows[0][0]: f"scope = {partition.scope_id}"}, rows[0][1]) if rows else Progress({}, 0)


async def _progress_of_agent(store: Store, agent_id: int, format: int) -> Progress:
    pending = f"FROM scope WHERE pending > 0 AND agent_id = {agent_id:d}"
    # For each table, the revision before its first change that the index lacks.
    indexed = (f"(SELECT MIN((SELECT MIN(revision) FROM {table} {_UNINDEXED})) - 1 {pending})" for table in _CHANGES)
    # It is one statement, so that the revisions are those of the same placements as the indexes.
    rows = await store.sql(
        f"""SELECT uid, CASE WHEN retired THEN scope.id END,
            (SELECT revision FROM agent WHERE id = {agent_id:d}), {", ".join(indexed)}
        FROM {_PLACED} JOIN scope ON scope.id = p.scope_id
        WHERE agent_id = ? AND format = ? GROUP BY 1, 2 ORDER BY MIN(p.id) DESC""",
        *(agent_id, format),
    )
    if not rows:
        return await progress(store, Partition(agent_id, 0), format)
    # A scope that is being copied is looked for only in its oldest index, since the other has only a part of it.
    moving = {scope_id: uid for uid, scope_id, *_ in rows if scope_id}
    retired = defaultdict(list)
    for scope_id, uid in moving.items():
        retired[uid].append(scope_id)
    others = f"agent = {agent_id}" + (f" AND NOT scope IN {list(moving)}" if moving else "")
    filters = {uid: others for uid, scope_id, *_ in rows if not scope_id}
    filters |= {uid: f"scope IN {scope_ids}" for uid, scope_ids in retired.items()}
    return Progress(filters, min(revision for revision in rows[0][2:] if revision is not None))


async def lag(store: Store) -> int:
    """The changes that no index has, and the erased scopes whose indexes are not marked yet. Copies do not count."""
    changes = " + ".join(f"(SELECT COUNT(*) FROM {table} {_UNINDEXED})" for table in _CHANGES)
    rows = await store.sql(
        f"""SELECT COALESCE(SUM({changes}), 0) + (SELECT COUNT(*) FROM erasure WHERE note_id IS NULL)
        FROM scope WHERE pending > 0"""
    )
    return int(rows[0][0])


async def unplaced(store: Store) -> list[Unplaced]:
    """The scopes that need an index, because they are new or because theirs is lost or retired."""
    sizes = " + ".join(
        f"""(SELECT COALESCE(SUM(LENGTH({TEXT[source]}) + {NOTE_OVERHEAD}), 0) FROM {source.table}
        WHERE scope_id = waiting.id AND revision > 0)"""
        for source in Source
    )
    rows = await store.sql(
        f"""SELECT id, revision, {sizes}, EXISTS (SELECT 1 FROM placement WHERE scope_id = waiting.id)
        FROM (SELECT id, revision FROM scope WHERE pending > 0 AND NOT {_IS_PLACED} LIMIT {SCOPES_PER_ROUND}) AS waiting
        ORDER BY ABS(id)"""
    )
    return [Unplaced(id, revision, size or NOTE_OVERHEAD, bool(moving)) for id, revision, size, moving in rows]


def has_room(index: SearchIndex, scope: Unplaced) -> bool:
    """An empty index takes a scope of any size. Nothing is copied into an index that will soon be retired itself."""
    if index.retired or (scope.moving and index.erased_at):
        return False
    return bool(not index.size or index.size + scope.size <= CAPACITY)


async def place(store: Store, choices: Sequence[tuple[Unplaced, SearchIndex]]) -> None:
    """This is committed before any note is sent, so an index never holds words that the database does not know of."""

    async def work(_: Transaction) -> None:
        await Placement.bulk_create(
            Placement(index_id=index.id, scope_id=scope.scope_id, placed_revision=scope.revision)
            for scope, index in choices
        )
        for index in {index for _, index in choices}:
            await index.save(update_fields=["size"])

    await store.transact(work)


async def behind(store: Store) -> list[Behind]:
    """The placements with work to do, oldest first. It also marks each index that is found to hold erased words.

    One query finds both, so no queue can pass an erasure that has not been marked.
    """
    # CROSS JOIN makes SQLite start from the pending scopes.
    rows = await store.sql(
        """SELECT p.index_id, scope.agent_id, scope.id, p.revision, scope.revision AS latest, pending,
            EXISTS (SELECT 1 FROM placement older WHERE older.scope_id = scope.id AND older.id < p.id) AS copy,
            (SELECT erased_at IS NULL FROM search_index WHERE id = p.index_id) AND EXISTS
                (SELECT 1 FROM erasure e WHERE e.scope_id = scope.id AND e.revision > p.placed_revision) AS erased
        FROM scope CROSS JOIN placement p WHERE pending > 0 AND p.scope_id = scope.id AND scope.revision > p.revision
        ORDER BY p.id"""
    )
    if erased := {row["index_id"] for row in rows if row["erased"]}:
        await store.transact(lambda transaction: mark_erased(transaction, list(erased)))
    return [
        Behind(index_id, Queue(Partition(agent_id, scope_id), after, until), pending, bool(copy))
        for index_id, agent_id, scope_id, after, until, pending, copy, _ in rows
    ]


async def mark_erased(transaction: Transaction, index_ids: Sequence[int]) -> None:
    """The time of the first erasure is kept, so later ones cannot put the replacement off."""
    await SearchIndex.filter(id__in=index_ids, erased_at__isnull=True).update(erased_at=transaction.now)


async def forget_erased_scopes(store: Store) -> None:
    """Mark the indexes that hold the words of scopes that are gone, and delete the records that told of them."""

    async def work(transaction: Transaction) -> None:
        held = await store.sql(f"SELECT DISTINCT index_id FROM placement WHERE scope_id IN ({gone})")
        await mark_erased(transaction, [row[0] for row in held])
        await store.sql(f"DELETE FROM placement WHERE scope_id IN ({gone})")
        await store.sql(f"DELETE FROM erasure WHERE note_id IS NULL AND scope_id IN ({gone})")

    while rows := await store.sql("SELECT scope_id FROM erasure WHERE note_id IS NULL LIMIT 1000"):
        gone = sql_list(row[0] for row in rows)
        await store.transact(work)


async def advance(store: Store, index: SearchIndex, ranges: Sequence[RevisionRange]) -> None:
    """Record, in the caller's transaction, that the index took a batch of these ranges."""
    cases = " ".join(f"WHEN {span.partition.id:d} THEN {span.until:d}" for span in ranges)
    # With `+ 0` the rows are found by their scopes, and not among all those of the index.
    where = f"WHERE index_id + 0 = {index.id:d} AND scope_id IN ({sql_list(span.partition.id for span in ranges)})"
    # Notes from before the placement were counted then. A rewritten note counts again, as its old words take room too.
    placed = {row[0]: row[1] for row in await store.sql(f"SELECT scope_id, placed_revision FROM placement {where}")}
    added = [note.text for span in ranges for note in span.notes if note.revision > placed[note.scope_id]]
    await store.sql(f"UPDATE placement SET revision = CASE scope_id {cases} END {where}")
    index.size += sum(map(len, added)) + NOTE_OVERHEAD * len(added)
    index.batches += 1
    await store.sql("UPDATE search_index SET batches = ?, size = ? WHERE id = ?", index.batches, index.size, index.id)
    # A scope that is being written to stays pending, and waiting for it could deadlock.
    await store.sql(
        f"""UPDATE scope SET pending = 0 WHERE id IN (SELECT id FROM scope WHERE pending > 0 AND {_IS_PLACED}
        AND NOT EXISTS (SELECT 1 FROM placement p WHERE p.scope_id = scope.id AND p.revision < scope.revision)
        {"FOR NO KEY UPDATE SKIP LOCKED" if store.cluster else ""})"""
    )


async def overgrown(store: Store, index: SearchIndex) -> bool:
    """Scopes grow after they are placed. An index is split at twice its capacity, which keeps splits rare."""
    return bool(index.size > 2 * CAPACITY) and await Placement.filter(index_id=index.id).count() > 1


async def queue_unplaced(store: Store) -> None:
    """Make each scope pending that has something to search and no index, as after a restore."""
    unplaced = f"pending = 0 AND revision > 0 AND NOT {_IS_PLACED}"
    if await store.sql(f"SELECT 1 FROM scope WHERE {unplaced} LIMIT 1"):
        await store.transact(lambda _: _make_pending(store, unplaced))


async def retire(store: Store, index: SearchIndex) -> None:
    async def work(_: Transaction) -> None:
        await _requeue(store, index)
        await SearchIndex.filter(id=index.id).update(retired=True)

    await store.transact(work)


async def vacated(store: Store) -> list[SearchIndex]:
    """Hand each scope over to its copy if that has caught up, and return the retired indexes that are left empty."""
    rows = await store.sql(
        """SELECT p.id FROM placement p JOIN placement copy ON copy.scope_id = p.scope_id AND copy.id > p.id
        WHERE p.index_id IN (SELECT id FROM search_index WHERE retired) AND copy.revision >= p.revision"""
    )
    if ids := [row[0] for row in rows]:
        await store.transact(lambda _: store.sql(f"DELETE FROM placement WHERE id IN ({sql_list(ids)})"))
    query = "SELECT * FROM search_index i WHERE retired AND NOT EXISTS (SELECT 1 FROM placement WHERE index_id = i.id)"
    return await store.rows(SearchIndex, query)


async def remove(store: Store, index: SearchIndex) -> None:
    """Its placements go with it."""

    async def work(_: Transaction) -> None:
        await _requeue(store, index)
        # An index of format 3 or older kept its progress beside the embedding model's.
        await IndexProgress.filter(target=index.uid).delete()
        await index.delete()

    await store.transact(work)


async def _requeue(store: Store, index: SearchIndex) -> None:
    """Make the scopes of an index pending, so that they are placed again."""
    await _make_pending(store, f"id IN (SELECT scope_id FROM placement WHERE index_id = {index.id:d})")


async def _make_pending(store: Store, held: str) -> None:
    if store.cluster:
        # Writers lock their agent before any of its scopes, so this order cannot deadlock with theirs.
        agents = f"SELECT agent_id FROM scope WHERE {held}"
        await store.sql(f"SELECT id FROM agent WHERE id IN ({agents}) ORDER BY id FOR SHARE")
    await store.sql(f"UPDATE scope SET pending = pending + 1 WHERE {held}")
