"""The queue of an index or an embedding model: the revisions of each scope or agent that it has not reached.

A note's transaction raises its agent's revision, so the work is queued with the write and cannot be lost.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

from models.db.ids import sql_list
from models.db.store import Store
from models.plumbing.pacing import offload, paced
from models.revisions import Source
from models.scopes import Partition
from search.sources import TAGS, TEXT

T = TypeVar("T")

# Finding the terms of this many characters takes about a millisecond.
LONG_TEXT = 1_000
# The text of one batch. Its terms make a request of a few megabytes at most, whatever the script.
BATCH_BYTES = 256 * 1024
# Notes are read in growing pages, so that few long ones are read only to find that the batch is full.
FIRST_PAGE, MAX_PAGE = 32, 256

_BEHIND = """
    FROM agent LEFT JOIN index_progress p ON p.agent_id = agent.id AND p.target = ?
    WHERE agent.revision > COALESCE(p.revision, 0)
"""


class QueuedNote(NamedTuple):
    source: Source
    id: int
    agent_id: int
    scope_id: int
    revision: int
    text: str
    tags_json: str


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
            size = min(limit, max(len(notes), FIRST_PAGE), MAX_PAGE)
            page = await _page(store, Queue(partition, notes[-1].revision if notes else after, until), size)
            for note in page:
                notes.append(note)
                limit, room = limit - 1, room - len(note.text.encode()) - len(note.tags_json)
                if not limit or room <= 0:
                    return [*ranges, RevisionRange(partition, after, note.revision, notes)], True
            if len(page) < size:
                break
        ranges.append(RevisionRange(partition, after, until, notes))
    return ranges, False


async def _page(store: Store, queue: Queue, size: int) -> list[QueuedNote]:
    first = f"WHERE {queue.partition.column} = ? AND revision > ? AND revision <= ? ORDER BY revision LIMIT ?"
    merged = " UNION ALL ".join(f"SELECT * FROM ({_select(source)} {first}) AS one_table" for source in Source)
    values = (queue.partition.id, queue.after, queue.until, size) * len(Source)
    return list(map(_queued, await store.sql(f"{merged} ORDER BY revision LIMIT ?", *values, size)))


def _select(source: Source) -> str:
    columns = f"{source:d} AS source, id, agent_id, scope_id, revision, {TEXT[source]} AS text, {TAGS[source]} AS tags"
    return f"SELECT {columns} FROM {source.table}"


def _queued(row: Sequence[Any]) -> QueuedNote:
    source, *others = row
    return QueuedNote(Source(source), *others)


async def analysed(notes: Sequence[QueuedNote], analyse: Callable[[QueuedNote], T]) -> list[T]:
    """Analyse each note's text without holding up the event loop."""
    return [await offload(analyse, one) if len(one.text) > LONG_TEXT else analyse(one) async for one in paced(notes)]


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


async def notes(store: Store, source: Source, ids: Sequence[int]) -> list[QueuedNote]:
    """Those of these notes that still exist, as they are now."""
    return list(map(_queued, await store.sql(f"{_select(source)} WHERE id IN ({sql_list(ids)})")))


async def texts(store: Store, source: Source, ids: Sequence[int]) -> dict[int, str]:
    """The current text of each of these notes that still exists."""
    return {note.id: note.text for note in await notes(store, source, ids)}
