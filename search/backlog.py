"""The queue of an index or an embedding model: the revisions of each scope or agent that it has not reached.

A note's transaction raises its agent's revision, so the work is queued with the write and cannot be lost.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from models.db.ids import sql_list
from models.db.store import Store
from models.scopes import Partition

# The text of one batch. Its terms make a request of a few megabytes at most, whatever the script.
BATCH_BYTES = 256 * 1024
# Notes are read in pages, so that few are read only to find that the batch is full.
PAGE = 256

_BEHIND = """
    FROM agent LEFT JOIN index_progress p ON p.agent_id = agent.id AND p.target = ?
    WHERE agent.revision > COALESCE(p.revision, 0)
"""


class QueuedNote(NamedTuple):
    id: int
    agent_id: int
    scope_id: int
    revision: int
    text: str


class Queue(NamedTuple):
    """A partition's revisions after `after` and up to `until`."""

    partition: Partition
    after: int
    until: int


@dataclass(frozen=True)
class RevisionRange:
    """A partition's revisions after `after` and up to `until`, with the notes that still carry one of them."""

    partition: Partition
    after: int
    until: int
    notes: list[QueuedNote]


async def lag(store: Store, target: str) -> int:
    rows = await store.sql(f"SELECT SUM(agent.revision - COALESCE(p.revision, 0)) AS lag {_BEHIND}", target)
    return int(rows[0]["lag"] or 0)


async def reached(store: Store, target: str, agent_id: int) -> int:
    rows = await store.sql("SELECT revision FROM index_progress WHERE agent_id = ? AND target = ?", agent_id, target)
    return int(rows[0][0]) if rows else 0


async def take(store: Store, target: str, limit: int) -> tuple[list[RevisionRange], bool]:
    """Return the next batch, and whether more may wait. Short queues go first, so an import delays nobody."""
    behind = await store.sql(
        f"""SELECT agent.id, COALESCE(p.revision, 0) AS reached, agent.revision {_BEHIND}
        ORDER BY agent.revision - COALESCE(p.revision, 0) LIMIT ?""",
        target,
        limit,
    )
    ranges, more = await read(store, [Queue(Partition(id), after, until) for id, after, until in behind], limit)
    return ranges, more or len(behind) == limit


async def read(store: Store, queues: Sequence[Queue], limit: int) -> tuple[list[RevisionRange], bool]:
    """Fill a batch from the queues in order, to `limit` notes or BATCH_BYTES. Returns it, and whether it is full."""
    ranges: list[RevisionRange] = []
    room = BATCH_BYTES
    for partition, after, until in queues:
        notes: list[QueuedNote] = []
        while True:
            page = await store.sql(
                f"""SELECT id, agent_id, scope_id, revision, text FROM note
                WHERE {partition.column} = ? AND revision > ? AND revision <= ? ORDER BY revision LIMIT ?""",
                *(partition.id, notes[-1].revision if notes else after, until, min(limit, PAGE)),
            )
            for row in page:
                notes.append(note := QueuedNote(*row))
                limit, room = limit - 1, room - len(note.text.encode())
                if not limit or room <= 0:
                    return [*ranges, RevisionRange(partition, after, note.revision, notes)], True
            if len(page) < PAGE:
                break
        ranges.append(RevisionRange(partition, after, until, notes))
    return ranges, False


def halves(ranges: Sequence[RevisionRange]) -> list[Sequence[RevisionRange]]:
    """Split a batch in two. Returns nothing once it is a single note with no revision before it, or has no note."""
    if len(ranges) > 1:
        return [ranges[: len(ranges) // 2], ranges[len(ranges) // 2 :]]
    [span] = ranges
    half = len(span.notes) // 2
    if not span.notes or (middle := span.notes[half].revision - 1) == span.after:
        return []
    return [
        [replace(span, until=middle, notes=span.notes[:half])],
        [replace(span, after=middle, notes=span.notes[half:])],
    ]


async def advance(store: Store, target: str, ranges: Sequence[RevisionRange]) -> None:
    """Record, in the caller's transaction, that these ranges are done. An agent that was erased is skipped."""
    cases = " ".join(f"WHEN {span.partition.id:d} THEN {span.until:d}" for span in ranges)
    await store.sql(
        f"""INSERT INTO index_progress (agent_id, target, revision)
        SELECT id, CAST(? AS TEXT), CASE id {cases} END FROM agent
        WHERE id IN ({sql_list([span.partition.id for span in ranges])})
        ON CONFLICT (agent_id, target) DO UPDATE SET revision = excluded.revision""",
        target,
    )


async def texts(store: Store, ids: Sequence[int]) -> dict[int, str]:
    """The current text of each of these notes that still exists."""
    rows = await store.sql(f"SELECT id, text FROM note WHERE id IN ({sql_list(ids)})")
    return {row["id"]: row["text"] for row in rows}
