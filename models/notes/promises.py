"""Reading open promises."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from models import bounds
from models.db import paging
from models.db.store import Store
from models.scopes import View
from models.tables.notes import Note

# All scopes together may hold any number. A longer list than this is refused, and is paged instead.
MAX_LISTED = 4 * bounds.OPEN_PROMISES

OPEN = "kind = 'PROMISE' AND status = 'OPEN'"


class Counts(NamedTuple):
    open: int = 0
    overdue: int = 0


def by_urgency(promises: Iterable[Note], zone: ZoneInfo) -> list[Note]:
    """By deadline, so the overdue come first; those without one follow, the most important first."""

    def urgency(promise: Note) -> tuple[float, int, int]:
        deadline = promise.deadline(zone)
        return deadline.timestamp() if deadline else float("inf"), -promise.importance, promise.id

    return sorted(promises, key=urgency)


async def open_in(store: Store, view: View) -> list[Note]:
    found = await _read(store, view, MAX_LISTED + 1)
    fix = "Page through `notes` with `allScopes` and the kind PROMISE."
    bounds.capacity(len(found), MAX_LISTED, "promises in one list", fix, "allScopes")
    return by_urgency(found, view.agent.zone)


async def most_urgent(store: Store, view: View, first: int) -> list[Note]:
    """The start of what `open_in` lists, however many there are."""
    paging.check_size(first)
    return await _read(store, view, first, "ORDER BY overdue_at NULLS LAST, importance DESC, id")


async def _read(store: Store, view: View, limit: int, order: str = "") -> list[Note]:
    ids = [part.id for part in view.with_shared]
    query = f"SELECT * FROM note WHERE {view.own.column} IN ({', '.join('?' * len(ids))}) AND {OPEN} {order} LIMIT ?"
    return await store.rows(Note, query, *ids, limit)


async def in_scopes(store: Store, agent_id: int, now: datetime) -> Counts:
    """Count those that are not shared. The condition is that of a partial index, which alone is read."""
    query = f"""SELECT COUNT(*), COUNT(*) FILTER (WHERE overdue_at <= ?) FROM note
        WHERE agent_id = ? AND {OPEN} AND scope_id > 0"""
    return Counts(*(await store.sql(query, now, agent_id))[0])
