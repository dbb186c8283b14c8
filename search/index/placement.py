"""Which index holds which agent, as the database records it.

Meilisearch only hides a deleted document, and its words stay on the disk until the whole index is deleted. So there are
several indexes of bounded size, each of which is quick to replace. An index is replaced by retiring it: its agents are
placed a second time, the retired index serves each of them until the copy has caught up, and then it is deleted.

Only the indexer calls these functions, under its lock.
"""

from collections.abc import Sequence
from typing import NamedTuple

from models.db.ids import sql_list
from models.db.store import Store, Transaction
from models.tables.derived import IndexProgress, Placement, SearchIndex
from models.tables.notes import Erasure
from search.backlog import Queue, RevisionRange

# Sizes are in characters. Besides its text, a note takes as long to index as this many of them.
NOTE_OVERHEAD = 100
# About 40,000 notes of a sentence each. Meilisearch keeps at most 20 indexes open, and reopens the others on demand.
CAPACITY = 8_000_000
AGENTS_PER_ROUND = 500

_PLACED = "placement p JOIN search_index i ON i.id = p.index_id"


class Unplaced(NamedTuple):
    agent_id: int
    revision: int
    size: int
    # Whether a retired index holds it.
    moving: bool


class Behind(NamedTuple):
    """The queue of one placement. It is a `copy` if a retired index still serves the agent."""

    index_id: int
    queue: Queue
    copy: bool


async def indexes(store: Store) -> list[SearchIndex]:
    return await store.rows(SearchIndex, "SELECT * FROM search_index ORDER BY id")


async def progress(store: Store, agent_id: int, format: int) -> tuple[str, int]:
    """The index that has come furthest with this agent, and how far. Any index will do for one that is in none."""
    rows = await store.sql(
        """SELECT uid, COALESCE(p.revision, 0) FROM search_index i
        LEFT JOIN placement p ON p.index_id = i.id AND p.agent_id = ? WHERE format = ?
        ORDER BY COALESCE(p.revision, -1) DESC, retired, i.id DESC LIMIT 1""",
        *(agent_id, format),
    )
    return (rows[0][0], rows[0][1]) if rows else ("", 0)


async def lag(store: Store) -> int:
    """The changes that no index has, and the erased agents whose indexes are not marked yet. Copies do not count."""
    rows = await store.sql(
        """SELECT COALESCE(SUM(revision - COALESCE((SELECT MAX(p.revision) FROM placement p
            WHERE p.agent_id = agent.id), 0)), 0) + (SELECT COUNT(*) FROM placement
            WHERE agent_id NOT IN (SELECT id FROM agent)) FROM agent"""
    )
    return int(rows[0][0])


async def unplaced(store: Store) -> list[Unplaced]:
    """The agents that need an index, because they are new or because theirs is lost or retired."""
    agents = await store.sql(
        f"""SELECT id, revision, EXISTS (SELECT 1 FROM placement WHERE agent_id = agent.id) FROM agent
        WHERE revision > 0 AND NOT EXISTS (SELECT 1 FROM {_PLACED} WHERE p.agent_id = agent.id AND NOT i.retired)
        ORDER BY id LIMIT {AGENTS_PER_ROUND}"""
    )
    if not agents:
        return []
    rows = await store.sql(
        f"""SELECT agent_id, SUM(LENGTH(text) + {NOTE_OVERHEAD}) FROM note
        WHERE agent_id IN ({sql_list([agent[0] for agent in agents])}) GROUP BY agent_id"""
    )
    sizes = {row[0]: row[1] for row in rows}
    return [Unplaced(id, revision, sizes.get(id, NOTE_OVERHEAD), bool(moving)) for id, revision, moving in agents]


def has_room(index: SearchIndex, agent: Unplaced) -> bool:
    """An empty index takes an agent of any size. Nothing is copied into an index that will soon be retired itself."""
    if index.retired or (agent.moving and index.erased_at):
        return False
    return bool(not index.size or index.size + agent.size <= CAPACITY)


async def place(store: Store, choices: Sequence[tuple[Unplaced, SearchIndex]]) -> None:
    """This is committed before any note is sent, so an index never holds words that the database does not know of."""

    async def work(_: Transaction) -> None:
        await Placement.bulk_create(
            Placement(index_id=index.id, agent_id=agent.agent_id, placed_revision=agent.revision)
            for agent, index in choices
        )
        for index in {index for _, index in choices}:
            await index.save(update_fields=["size"])

    await store.transact(work)


async def behind(store: Store) -> list[Behind]:
    """The placements with work to do, oldest first. It also marks each index that is found to hold erased words.

    One query finds both, so no queue can pass an erasure that has not been marked.
    """
    rows = await store.sql(
        f"""SELECT p.id, p.index_id, p.agent_id, p.revision, agent.revision AS latest,
            EXISTS (SELECT 1 FROM placement older WHERE older.agent_id = p.agent_id AND older.id < p.id) AS copy,
            i.erased_at IS NULL AND EXISTS
                (SELECT 1 FROM erasure e WHERE e.agent_id = p.agent_id AND e.revision > p.placed_revision) AS erased
        FROM {_PLACED} LEFT JOIN agent ON agent.id = p.agent_id
        WHERE agent.id IS NULL OR agent.revision > p.revision ORDER BY p.id"""
    )

    async def mark(transaction: Transaction) -> None:
        await mark_erased(transaction, list(erased))
        await store.sql(f"DELETE FROM placement WHERE id IN ({sql_list(gone)})")

    gone = [row["id"] for row in rows if row["latest"] is None]
    if erased := {row["index_id"] for row in rows if row["erased"] or row["latest"] is None}:
        await store.transact(mark)
    return [
        Behind(row["index_id"], Queue(row["agent_id"], row["revision"], row["latest"]), bool(row["copy"]))
        for row in rows
        if row["latest"] is not None
    ]


async def mark_erased(transaction: Transaction, index_ids: Sequence[int]) -> None:
    """The time of the first erasure is kept, so later ones cannot put the replacement off."""
    await SearchIndex.filter(id__in=index_ids, erased_at__isnull=True).update(erased_at=transaction.now)


async def forget_erased_agents(store: Store) -> None:
    """Delete the records of erasure of agents that are gone. Their placements tell the indexer all that it needs."""
    if agents := [row[0] for row in await store.sql("SELECT agent_id FROM erasure WHERE note_id IS NULL LIMIT 1000")]:
        await store.transact(lambda _: Erasure.filter(agent_id__in=agents).delete())


async def advance(store: Store, index: SearchIndex, ranges: Sequence[RevisionRange]) -> None:
    """Record, in the caller's transaction, that the index took a batch of these ranges."""
    agents = sql_list([span.agent_id for span in ranges])
    cases = " ".join(f"WHEN {span.agent_id:d} THEN {span.until:d}" for span in ranges)
    where = f"WHERE index_id = {index.id:d} AND agent_id IN ({agents})"
    # Notes from before the placement were counted then. A rewritten note counts again, as its old words take room too.
    placed = {row[0]: row[1] for row in await store.sql(f"SELECT agent_id, placed_revision FROM placement {where}")}
    added = [note.text for span in ranges for note in span.notes if note.revision > placed[span.agent_id]]
    await store.sql(f"UPDATE placement SET revision = CASE agent_id {cases} END {where}")
    index.size += sum(map(len, added)) + NOTE_OVERHEAD * len(added)
    index.batches += 1
    await store.sql("UPDATE search_index SET batches = ?, size = ? WHERE id = ?", index.batches, index.size, index.id)


async def overgrown(store: Store, index: SearchIndex) -> bool:
    """Agents grow after they are placed. An index is split at twice its capacity, which keeps splits rare."""
    return bool(index.size > 2 * CAPACITY) and await Placement.filter(index_id=index.id).count() > 1


async def retire(store: Store, retiring: Sequence[SearchIndex]) -> None:
    ids = [index.id for index in retiring]
    await store.transact(lambda _: SearchIndex.filter(id__in=ids).update(retired=True))


async def vacated(store: Store) -> list[SearchIndex]:
    """Hand each agent over to its copy if that has caught up, and return the retired indexes that are left empty."""
    rows = await store.sql(
        f"""SELECT p.id FROM {_PLACED} JOIN placement copy ON copy.agent_id = p.agent_id AND copy.id > p.id
        WHERE i.retired AND copy.revision >= p.revision"""
    )
    if ids := [row[0] for row in rows]:
        await store.transact(lambda _: store.sql(f"DELETE FROM placement WHERE id IN ({sql_list(ids)})"))
    query = "SELECT * FROM search_index i WHERE retired AND NOT EXISTS (SELECT 1 FROM placement WHERE index_id = i.id)"
    return await store.rows(SearchIndex, query)


async def remove(store: Store, index: SearchIndex) -> None:
    """Its placements go with it."""

    async def work(_: Transaction) -> None:
        # An index of format 3 or older kept its progress beside the embedding model's.
        await IndexProgress.filter(target=index.uid).delete()
        await index.delete()

    await store.transact(work)
