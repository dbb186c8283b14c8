"""The queue of an index or an embedding model: the revisions of each agent that it has not reached.

A note's transaction raises its agent's revision, so the work is queued with the write and cannot be lost.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from models.db.store import Store

_BEHIND = """
    FROM agent LEFT JOIN index_progress p ON p.agent_id = agent.id AND p.target = ?
    WHERE agent.revision > COALESCE(p.revision, 0)
"""


@dataclass(frozen=True)
class RevisionRange:
    """One agent's revisions past `after` and up to `until`, with the text, by id, of the notes that carry them."""

    agent_id: int
    after: int
    until: int
    texts: dict[int, str]


async def lag(store: Store, target: str) -> int:
    rows = await store.sql(f"SELECT SUM(agent.revision - COALESCE(p.revision, 0)) AS lag {_BEHIND}", target)
    return int(rows[0]["lag"] or 0)


async def take(store: Store, target: str, most: int) -> tuple[list[RevisionRange], bool]:
    """Up to `most` revisions, and whether more may wait. Short queues go first, so an import holds nobody up."""
    behind = await store.sql(
        f"""SELECT agent.id, agent.revision, COALESCE(p.revision, 0) AS reached {_BEHIND}
        ORDER BY agent.revision - COALESCE(p.revision, 0) LIMIT ?""",
        target,
        most,
    )
    ranges = []
    for agent_id, revision, after in behind:
        notes = await store.sql(
            """SELECT id, text, revision FROM note WHERE agent_id = ? AND revision > ? AND revision <= ?
            ORDER BY revision LIMIT ?""",
            *(agent_id, after, revision, most),
        )
        until = notes[-1]["revision"] if len(notes) == most else revision
        ranges.append(RevisionRange(agent_id, after, until, {note["id"]: note["text"] for note in notes}))
        most -= len(notes)
        if not most:
            break
    return ranges, not most


async def advance(store: Store, target: str, ranges: Sequence[RevisionRange]) -> None:
    """Record, in the caller's transaction, that these are done. An agent erased meanwhile is passed over."""
    for span in ranges:
        await store.sql(
            """INSERT INTO index_progress (agent_id, target, revision)
            SELECT id, CAST(? AS TEXT), CAST(? AS BIGINT) FROM agent WHERE id = ?
            ON CONFLICT (agent_id, target) DO UPDATE SET revision = excluded.revision""",
            *(target, span.until, span.agent_id),
        )


async def texts(store: Store, ids: Sequence[int]) -> dict[int, str]:
    """The present text of those of these notes that still exist."""
    rows = await store.sql(f"SELECT id, text FROM note WHERE id IN ({listed(ids)})")
    return {row["id"]: row["text"] for row in rows}


def listed(ids: Sequence[int]) -> str:
    """Ids for SQL's IN, which takes only so many parameters, and no empty list."""
    return ",".join(f"{id:d}" for id in ids) or "NULL"
