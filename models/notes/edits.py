"""Changing a stored note. Each edit reads the note again under its agent's lock, so racing edits both survive."""

import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TypedDict, TypeVar

from tortoise.expressions import Subquery

from models import bounds, days, scopes
from models.db import idempotency
from models.db.events import Topic
from models.db.store import AgentTransaction, Store
from models.errors import invalid, not_found
from models.notes import history, keyed, saving, storage
from models.tables.derived import Vector
from models.tables.notes import ArchiveReason, Learning, Note, NoteKind, NoteStatus
from models.tables.reflections import Reflection

T = TypeVar("T")


class Changes(TypedDict, total=False):
    text: str
    importance: int
    status: NoteStatus
    tags: Sequence[str]
    metadata: object
    due_at: datetime | None
    reinforced_at: datetime


@dataclass(frozen=True)
class Updated:
    note: Note
    archived: list[Note]


async def update(
    store: Store,
    note: Note,
    changes: Changes,
    if_version: int | None = None,
    *,
    restore: bool = False,
    by_bound_key: bool = False,
) -> Updated:
    """With `restore`, an archived note gets its earlier status back, unless `changes` gives it another."""

    async def work(tx: AgentTransaction, note: Note) -> Updated:
        tx.by_bound_key = by_bound_key
        storage.require_version(note, if_version)
        before = dict(vars(note))
        if restore and note.status is NoteStatus.ARCHIVED and "status" not in changes:
            storage.restore(note, await history.status_before_archiving(note), tx.now)
        apply(note, changes, tx.now)
        if "reinforced_at" in changes:
            moment = days.earliest(changes["reinforced_at"], tx.agent.zone)
            note.reinforced_at = bounds.past(moment, "reinforcedAt", tx.now)
        if vars(note) != before:
            await storage.write_notes(tx, [note])
        if note.text != before["text"]:
            await Vector.filter(note_id=note.id).delete()
        if note.status == before["status"]:
            return Updated(note, [])
        superseded = await keyed.resolve(tx, [note], restored=True)
        return Updated(note, superseded + await saving.enforce_capacity(tx, [note]))

    return await _edit(store, note, work)


async def reinforce(store: Store, note: Note) -> Note:
    async def work(tx: AgentTransaction, note: Note) -> Note:
        note.reinforced_at = tx.now
        await storage.write_notes(tx, [note])
        return note

    return await _edit(store, note, work)


async def rate(store: Store, lesson: Note, helpful: bool, key: str | None = None) -> Note:
    async def work(tx: AgentTransaction, lesson: Note) -> Note:
        request = ["rate", lesson.id, helpful]
        return await idempotency.once_for_row(tx, key, request, Note, lambda: add_rating(tx, lesson, helpful))

    return await _edit(store, lesson, work)


async def add_rating(tx: AgentTransaction, lesson: Note, helpful: bool) -> Note:
    if lesson.kind is not NoteKind.LESSON:
        raise invalid("id", "is not a lesson, and only lessons are rated. Use `noteReinforce` for other notes.")
    if helpful:
        lesson.helpful += 1
        lesson.reinforced_at = tx.now
    else:
        lesson.harmful += 1
    await storage.write_notes(tx, [lesson])
    return lesson


async def erase(store: Store, note: Note) -> None:
    async def work(tx: AgentTransaction) -> None:
        await delete(tx, await _reread(note))

    await store.erase(note.agent_id, work)


async def delete(tx: AgentTransaction, note: Note) -> None:
    """A lesson that was made of a closing text takes that text with it."""
    sources = Learning.filter(note_id=note.id, from_closing=True).values("reflection_id")
    if await Reflection.filter(id__in=Subquery(sources)).update(closing=None, draft=None):
        tx.emit(Topic.REFLECTIONS)
    await storage.delete_notes(tx, [note])


async def _edit(store: Store, target: Note, work: Callable[[AgentTransaction, Note], Awaitable[T]]) -> T:
    async def in_its_scope(tx: AgentTransaction) -> T:
        note = await _reread(target)
        tx.scope_id = note.scope_id
        await scopes.touch(tx, note.scope_id)
        return await work(tx, note)

    return await store.write(target.agent_id, in_its_scope)


async def _reread(target: Note) -> Note:
    if note := await Note.get_or_none(id=target.id):
        return note
    raise not_found("note", "id")


def apply(note: Note, changes: Changes, now: datetime) -> None:
    if "text" in changes:
        note.text = saving.checked_text(note.kind, changes["text"])
    if "importance" in changes:
        note.importance = bounds.importance(changes["importance"])
    if "tags" in changes:
        note.tags_json = json.dumps(bounds.tags(changes["tags"]))
    if "metadata" in changes:
        note.metadata_json = bounds.metadata(changes["metadata"])
    if "due_at" in changes:
        due = changes["due_at"], isinstance(changes["due_at"], days.BareDate)
        if due != (note.due_at, note.due_is_date):
            note.due_at, note.due_is_date = due
            note.announced_at = note.overdue_at = None
    status = changes.get("status", note.status)
    if status is note.status:
        return
    if status is NoteStatus.ARCHIVED:
        storage.archive(note, ArchiveReason.REQUESTED)
    elif note.status is NoteStatus.ARCHIVED:
        storage.restore(note, status, now)
    else:
        note.status = status
        if status is not NoteStatus.OPEN:
            note.reinforced_at = now
