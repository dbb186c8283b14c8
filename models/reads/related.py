"""Batch loaders, which read the related rows of many parents in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import replace
from enum import Enum
from typing import Any

from tortoise import Model

from models.db import ids
from models.db.paging import Children, Order
from models.db.store import Store
from models.tables.agents import Limit, LimitChange
from models.tables.conversations import Message, NoteSource
from models.tables.notes import Evidence, Learning, Note
from models.tables.reflections import Experience, ExperienceKind, ExperienceStatus, Reflection

Loader = Callable[[Sequence[int]], Awaitable[list[list[Any]]]]

LIMIT_CHANGES = Children(LimitChange, "limit_change AS t", "t.agent_id", Order("limitChanges"))
UNARCHIVED = "t.status <> 'ARCHIVED'"
MESSAGES = Children(Message, "message AS t", "t.conversation_id", Order("oldest", "position", descending=False))
MESSAGES_BACKWARDS = Children(Message, "message AS t", "t.conversation_id", Order("latest", "position"))


def starting_at(messages: Children[Message], conversation_id: int, id: int) -> Children[Message]:
    """The same list, without the messages that come before this one in its order."""
    # The nearest id stands in for a message that has been erased.
    comparison, direction = ("<=", "DESC") if messages.order.descending else (">=", "ASC")
    start = f"""SELECT position, id FROM message WHERE conversation_id = {conversation_id:d} AND id {comparison} {id:d}
        ORDER BY id {direction} LIMIT 1"""
    return replace(messages, condition=f"(t.position, t.id) {comparison} ({start})")


def notes(column: str, condition: str) -> Children[Note]:
    """For counting the notes of agents or of scopes, as `column` says."""
    return Children(Note, "note AS t", f"t.{column}", Order("notes"), condition)


def reflections(column: str) -> Children[Reflection]:
    return Children(Reflection, "reflection AS t", f"t.{column}", Order("reflections"))


def experience(
    column: str,
    kinds: Collection[ExperienceKind] | None,
    statuses: Collection[ExperienceStatus] | None,
    succeeded: bool | None,
) -> Children[Experience]:
    conditions = [_among("t.kind", kinds), _among("t.status", statuses)]
    conditions.append({None: "TRUE", True: "t.succeeded", False: "NOT t.succeeded"}[succeeded])
    return Children(Experience, "experience AS t", f"t.{column}", Order("experience"), " AND ".join(conditions))


def studied(scope_id: int | None) -> Children[Experience]:
    source = "study JOIN experience AS t ON t.id = study.experience_id"
    condition = "TRUE" if scope_id is None else f"t.scope_id = {scope_id:d}"
    return Children(Experience, source, "study.reflection_id", Order("studied", descending=False), condition)


def _by(table: type[Model], parent: str, order: str = "id", through: str = "") -> Loader:
    """Loads for each parent the rows that name it in the column `parent`, or what they link to `through`."""

    async def load(parents: Sequence[int]) -> list[list[Any]]:
        rows, groups = table.filter(**{f"{parent}__in": parents}).order_by(order), defaultdict(list)
        for row in await (rows.select_related(through) if through else rows):
            groups[getattr(row, parent)].append(getattr(row, through) if through else row)
        return [groups[id] for id in parents]

    return load


evidence = _by(Evidence, "note_id", "experience_id", through="experience")
sources = _by(NoteSource, "note_id", "message_id", through="message")
drawn_from = _by(NoteSource, "message_id", "note_id", through="note")
lessons = _by(Learning, "reflection_id", through="note")
superseded = _by(Note, "superseded_by_id")
yielding = _by(Note, "yields_to_id")
settled = _by(Note, "settled_by_id")
unfinished = _by(Reflection, "unfinished_for")
agent_limits = _by(Limit, "agent_id")


async def outdated(store: Store, message_ids: Sequence[int]) -> dict[int, bool]:
    """Find the messages with a superseded or expired note, and say of each whether all its notes are archived."""
    query = f"""SELECT message_id, COUNT(*) FILTER (WHERE status <> 'ARCHIVED') = 0
        FROM note_source JOIN note ON note.id = note_id WHERE message_id IN ({ids.sql_list(message_ids)})
        GROUP BY message_id HAVING COUNT(*) FILTER (WHERE archive_reason IN ('SUPERSEDED', 'EXPIRED')) > 0"""
    return {row[0]: bool(row[1]) for row in await store.sql(query)}


async def units_before(store: Store, change_ids: Sequence[int]) -> list[str | None]:
    """For each change to a limit, the unit that the change before it left."""
    earlier = """SELECT unit FROM limit_change WHERE agent_id = this.agent_id AND name = this.name AND id < this.id
        ORDER BY id DESC LIMIT 1"""
    rows = await store.sql(f"SELECT id, ({earlier}) FROM limit_change AS this WHERE id IN ({ids.sql_list(change_ids)})")
    units = {row[0]: row[1] for row in rows}
    return [units.get(id) for id in change_ids]


async def neighbours(store: Store, message_ids: Sequence[int], *, before: bool) -> list[Message | None]:
    """The message just before each of these in its conversation, or just after, that is not withdrawn."""
    comparison, direction = ("<", "DESC") if before else (">", "ASC")
    beside = f"""SELECT id FROM message WHERE conversation_id = this.conversation_id AND NOT withdrawn
        AND (position, id) {comparison} (this.position, this.id)
        ORDER BY position {direction}, id {direction} LIMIT 1"""
    rows = await store.sql(f"SELECT id, ({beside}) FROM message AS this WHERE id IN ({ids.sql_list(message_ids)})")
    neighbour = {row[0]: row[1] for row in rows if row[1]}
    found = await ids.found(Message, neighbour.values())
    return [found.get(neighbour.get(id, 0)) for id in message_ids]


def _among(column: str, members: Collection[Enum] | None) -> str:
    if members is None:
        return "TRUE"
    names = "".join(f", '{name}'" for name in sorted({member.name for member in members}))
    return f"{column} IN (''{names})"
