"""Open promises: reading them, and announcing those that become overdue."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import NamedTuple
from zoneinfo import ZoneInfo

from models import bounds, scopes
from models.db.events import Topic
from models.db.ids import sql_list
from models.db.store import AgentTransaction, Store
from models.scopes import View
from models.tables.notes import Note, NoteKind, NoteStatus
from models.tables.webhooks import WebhookEvent
from models.webhooks import outbox

# All scopes together may hold any number. A longer list than this is refused, and is paged instead.
MAX_LISTED = 4 * bounds.OPEN_PROMISES

OPEN = "kind = 'PROMISE' AND status = 'OPEN'"

# A promise that is further overdue than this when it gets its deadline is history, as from an import.
NEWS_FOR = timedelta(days=1)
ANNOUNCED_PER_TICK = 5_000
ANNOUNCED_PER_WRITE = 100
# It takes the time. A partial index holds the promises that are yet to be announced, and no others.
_UNANNOUNCED = "overdue_at <= ? AND announced_at IS NULL"


class Counts(NamedTuple):
    open: int = 0
    overdue: int = 0


def by_urgency(promises: Iterable[Note], zone: ZoneInfo) -> list[Note]:
    """By deadline, so the overdue come first; those without one follow, the most important first."""

    def urgency(promise: Note) -> tuple[float, int, int]:
        deadline = promise.deadline(zone)
        return deadline.timestamp() if deadline else float("inf"), -promise.importance, promise.id

    return sorted(promises, key=urgency)


async def open_in(store: Store, view: View, first: int | None = None) -> list[Note]:
    """The open promises by deadline: the `first` of however many there are, or all."""
    query = f"""SELECT * FROM note WHERE {scopes.sql_for(view.note_partitions)} AND {OPEN}
        ORDER BY overdue_at NULLS LAST, importance DESC, id LIMIT ?"""
    found = await store.rows(Note, query, first or MAX_LISTED + 1)
    fix = "Page through `notes` with `allScopes` and the kind PROMISE."
    bounds.capacity(len(found), MAX_LISTED, "promises in one list", fix, "allScopes")
    return found


async def in_scopes(store: Store, agent_id: int, now: datetime) -> Counts:
    """Count those that are in a scope. The condition is that of a partial index, which alone is read."""
    query = f"""SELECT COUNT(*), COUNT(*) FILTER (WHERE overdue_at <= ?) FROM note
        WHERE agent_id = ? AND {OPEN} AND scope_id > 0"""
    return Counts(*(await store.sql(query, now, agent_id))[0])


def derive_deadline(note: Note, zone: ZoneInfo, now: datetime) -> None:
    is_open_promise = note.kind is NoteKind.PROMISE and note.status is NoteStatus.OPEN
    deadline = note.deadline(zone) if is_open_promise else None
    if deadline and deadline != note.overdue_at and deadline < now - NEWS_FOR:
        note.announced_at = deadline
    note.overdue_at = deadline


async def awaiting_announcement(store: Store) -> dict[int, list[int]]:
    """The ids of the promises that have become overdue, by agent."""
    by_agent: dict[int, list[int]] = {}
    query = f"SELECT agent_id, id FROM note WHERE {_UNANNOUNCED} ORDER BY overdue_at, id LIMIT {ANNOUNCED_PER_TICK}"
    for agent_id, note_id in await store.sql(query, store.now()):
        by_agent.setdefault(agent_id, []).append(note_id)
    return by_agent


async def announce(store: Store, agent_id: int, note_ids: Sequence[int]) -> None:
    """Tell subscribers and webhooks. Each promise is read again under the agent's lock, so only one process does."""

    async def work(batch: Sequence[int], tx: AgentTransaction) -> None:
        query = f"SELECT * FROM note WHERE id IN ({sql_list(batch)}) AND {_UNANNOUNCED} ORDER BY overdue_at, id"
        due = await store.rows(Note, query, tx.now)
        await store.sql(f"UPDATE note SET announced_at = ? WHERE id IN ({sql_list(note.id for note in due)})", tx.now)
        for note in due:
            tx.emit(Topic.PROMISE_DUE, [note.id], await scopes.name_in(tx, note.scope_id))
        await outbox.add(tx, WebhookEvent.PROMISE_DUE, due)

    for start in range(0, len(note_ids), ANNOUNCED_PER_WRITE):
        await store.write(agent_id, partial(work, note_ids[start : start + ANNOUNCED_PER_WRITE]))


async def announced(store: Store, agent_id: int | None, scope: str | None) -> tuple[int, ...]:
    """The ids of those that are overdue and still open: of one agent or of all, and as one scope sees them or all."""
    where = "TRUE" if agent_id is None else f"agent_id = {agent_id:d}"
    if scope is not None:
        where = f"scope_id IN (SELECT id FROM scope WHERE {where} AND name IN ('', ?))"
    query = f"SELECT id FROM note WHERE {where} AND {OPEN} AND announced_at IS NOT NULL ORDER BY overdue_at, id"
    return tuple(row[0] for row in await store.sql(query, *([] if scope is None else [scope])))
