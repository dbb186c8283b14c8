"""The queue of an index or an embedding model: the revisions of each agent that it has not reached.

A note's transaction raises its agent's revision, so the work is queued with the write and cannot be lost.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from models.db.ids import sql_list
from models.db.store import Store

_BEHIND = """
    FROM agent LEFT JOIN index_progress p ON p.agent_id = agent.id AND p.target = ?
    WHERE agent.revision > COALESCE(p.revision, 0)
"""


class QueuedNote(NamedTuple):
    id: int
    agent_id: int
    revision: int
    text: str


@dataclass(frozen=True)
class RevisionRange:
    """One agent's revisions after `after` and up to `until`, with the notes that still carry one of them."""

    agent_id: int
    after: int
    until: int
    notes: list[QueuedNote]


async def lag(store: Store, target: str) -> int:
    rows = await store.sql(f"SELECT SUM(agent.revision - COALESCE(p.revision, 0)) AS lag {_BEHIND}", target)
    return int(rows[0]["lag"] or 0)


async def take(store: Store, target: str, limit: int) -> tuple[list[RevisionRange], bool]:
    """Return up to `limit` notes, and whether more may wait. Short queues go first, so an import delays nobody."""
    behind = await store.sql(
        f"""SELECT agent.id, agent.revision, COALESCE(p.revision, 0) AS reached {_BEHIND}
        ORDER BY agent.revision - COALESCE(p.revision, 0) LIMIT ?""",
        target,
        limit,
    )
    ranges = []
    for agent_id, revision, after in behind:
        notes = await store.sql(
            """SELECT id, agent_id, revision, text FROM note WHERE agent_id = ? AND revision > ? AND revision <= ?
            ORDER BY revision LIMIT ?""",
            *(agent_id, after, revision, limit),
        )
        until = notes[-1]["revision"] if len(notes) == limit else revision
        ranges.append(RevisionRange(agent_id, after, until, [QueuedNote(*note) for note in notes]))
        limit -= len(notes)
        if not limit:
            break
    return ranges, not limit


async def advance(store: Store, target: str, ranges: Sequence[RevisionRange]) -> None:
    """Record, in the caller's transaction, that these ranges are done. An agent that was erased is skipped."""
    for span in ranges:
        await store.sql(
            """INSERT INTO index_progress (agent_id, target, revision)
            SELECT id, CAST(? AS TEXT), CAST(? AS BIGINT) FROM agent WHERE id = ?
            ON CONFLICT (agent_id, target) DO UPDATE SET revision = excluded.revision""",
            *(target, span.until, span.agent_id),
        )


async def texts(store: Store, ids: Sequence[int]) -> dict[int, str]:
    """The current text of each of these notes that still exists."""
    rows = await store.sql(f"SELECT id, text FROM note WHERE id IN ({sql_list(ids)})")
    return {row["id"]: row["text"] for row in rows}
