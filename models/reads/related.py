"""Batch loaders, which read the related rows of many parents in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from enum import Enum
from typing import TypeVar

from models.db import ids
from models.db.paging import Children, Order
from models.db.store import Store
from models.tables.agents import Limit, LimitChange
from models.tables.conversations import Message, NoteSource
from models.tables.notes import Evidence, Learning, Note
from models.tables.reflections import Experience, ExperienceKind, ExperienceStatus, Reflection

T = TypeVar("T")
U = TypeVar("U")

LIMIT_CHANGES = Children(LimitChange, "limit_change AS t", "t.agent_id", Order("limitChanges"))
UNARCHIVED = "t.status <> 'ARCHIVED'"
MESSAGES = Children(Message, "message AS t", "t.conversation_id", Order("messages", descending=False))
MESSAGES_BACKWARDS = Children(Message, "message AS t", "t.conversation_id", Order("latestMessages"))


def starting_at(messages: Children[Message], id: int) -> Children[Message]:
    """The same list, without the messages that come before this one in its order."""
    return replace(messages, condition=f"t.id {'<=' if messages.order.descending else '>='} {id:d}")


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


async def evidence(note_ids: Sequence[int]) -> list[list[Experience]]:
    links = await Evidence.filter(note_id__in=note_ids).select_related("experience").order_by("experience_id")
    return _grouped(note_ids, links, lambda link: (link.note_id, link.experience))


async def sources(note_ids: Sequence[int]) -> list[list[Message]]:
    links = await NoteSource.filter(note_id__in=note_ids).select_related("message").order_by("message_id")
    return _grouped(note_ids, links, lambda link: (link.note_id, link.message))


async def drawn_from(message_ids: Sequence[int]) -> list[list[Note]]:
    links = await NoteSource.filter(message_id__in=message_ids).select_related("note").order_by("note_id")
    return _grouped(message_ids, links, lambda link: (link.message_id, link.note))


async def lessons(reflection_ids: Sequence[int]) -> list[list[Note]]:
    links = await Learning.filter(reflection_id__in=reflection_ids).select_related("note").order_by("id")
    return _grouped(reflection_ids, links, lambda link: (link.reflection_id, link.note))


async def superseded(note_ids: Sequence[int]) -> list[list[Note]]:
    notes = await Note.filter(superseded_by_id__in=note_ids).order_by("id")
    return _grouped(note_ids, notes, lambda note: (note.superseded_by_id, note))


async def agent_limits(agent_ids: Sequence[int]) -> list[list[Limit]]:
    limits = sorted(await Limit.filter(agent_id__in=agent_ids), key=lambda limit: limit.name)
    return _grouped(agent_ids, limits, lambda limit: (limit.agent_id, limit))


async def units_before(store: Store, change_ids: Sequence[int]) -> list[str | None]:
    """For each change to a limit, the unit that the change before it left."""
    earlier = """SELECT unit FROM limit_change WHERE agent_id = this.agent_id AND name = this.name AND id < this.id
        ORDER BY id DESC LIMIT 1"""
    rows = await store.sql(f"SELECT id, ({earlier}) FROM limit_change AS this WHERE id IN ({ids.sql_list(change_ids)})")
    units = {row[0]: row[1] for row in rows}
    return [units.get(id) for id in change_ids]


async def unfinished(scope_ids: Sequence[int]) -> list[Reflection | None]:
    found = {reflection.scope_id: reflection for reflection in await Reflection.filter(unfinished_for__in=scope_ids)}
    return [found.get(scope_id) for scope_id in scope_ids]


async def yielding(note_ids: Sequence[int]) -> list[list[Note]]:
    notes = await Note.filter(yields_to_id__in=note_ids).order_by("id")
    return _grouped(note_ids, notes, lambda note: (note.yields_to_id, note))


async def neighbours(store: Store, message_ids: Sequence[int], *, before: bool) -> list[Message | None]:
    """The message just before each of these in its conversation, or just after."""
    pick, comparison = ("MAX", "<") if before else ("MIN", ">")
    beside = f"SELECT {pick}(id) FROM message WHERE conversation_id = this.conversation_id AND id {comparison} this.id"
    rows = await store.sql(f"SELECT id, ({beside}) FROM message AS this WHERE id IN ({ids.sql_list(message_ids)})")
    neighbour = {row[0]: row[1] for row in rows if row[1]}
    found = await ids.found(Message, neighbour.values())
    return [found.get(neighbour.get(id, 0)) for id in message_ids]


def _among(column: str, members: Collection[Enum] | None) -> str:
    if members is None:
        return "TRUE"
    names = "".join(f", '{name}'" for name in sorted({member.name for member in members}))
    return f"{column} IN (''{names})"


def _grouped(parents: Sequence[int], rows: Iterable[T], split: Callable[[T], tuple[int | None, U]]) -> list[list[U]]:
    groups: dict[int | None, list[U]] = defaultdict(list)
    for parent, child in map(split, rows):
        groups[parent].append(child)
    return [groups[parent] for parent in parents]
