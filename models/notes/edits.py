"""Changing a stored note. Each edit reads the note again under its agent's lock, so racing edits both survive."""

from collections.abc import Awaitable, Callable
from copy import copy
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, TypeVar

from models import bounds, days, scopes
from models.db import idempotency, ids
from models.db.store import AgentTransaction, Store
from models.errors import invalid
from models.masking import masked
from models.notes import content, expiry, history, keyed, saving, sharing, storage
from models.tables.notes import ArchiveReason, Note, NoteKind, NoteOrigin, NoteStatus

T = TypeVar("T")

# Some fields of `Content`, and `reinforced_at`.
Changes = dict[str, Any]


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
    by_person: bool = False,
    by_model: bool = False,
) -> Updated:
    """Edit a note. With `restore`, an archived one gets its earlier status back, unless `changes` gives it another.

    So does an expired note whose end is put off or removed. A restored note loses an end that has passed.
    """

    async def work(tx: AgentTransaction, note: Note) -> Updated:
        tx.by_bound_key = by_bound_key
        storage.require_version(note, if_version)
        before = copy(note)
        await apply(tx, note, changes)
        is_extended = note.archive_reason is ArchiveReason.EXPIRED and before.expires_at != note.expires_at
        revives = restore or (is_extended and not note.has_expired(tx.now))
        if revives and note.status is NoteStatus.ARCHIVED and "status" not in changes:
            reinforced_at = note.reinforced_at if "reinforced_at" in changes else tx.now
            storage.restore(note, await history.status_before_archiving(note), reinforced_at)
        is_restored = before.status is NoteStatus.ARCHIVED and note.status is not NoteStatus.ARCHIVED
        if is_restored and note.has_expired(tx.now) and "expires_at" not in changes:
            note.expires_at = None
        note.rewritten |= by_person and note.text != before.text
        if vars(note) != vars(before):
            await storage.write_notes(tx, [note])
        await expiry.archive(tx, [note])
        archived = await sharing.take_effect(tx, [note]) if note.shared and not before.shared else []
        if note.status is not before.status:
            if successor := await _successor_in_force(before):
                await storage.supersede(tx, [(successor, note, tx.now)])
                archived.append(successor)
            archived += await keyed.resolve(tx, [note], restored=True)
            if by_model:
                keyed.spare_lessons(note, archived)
            archived += await saving.enforce_capacity(tx, [note])
        return Updated(note, archived)

    return await _edit(store, note, work)


def of_model(note: Note, changes: Changes, mask_secrets: bool) -> Changes:
    """The changes as they are stored when a model's tool makes them."""
    if changes.get("shared"):
        raise invalid("shared", "cannot be set to true by a model.")
    if mask_secrets and "text" in changes:
        return changes | {"text": masked(content.checked_text(note.kind, changes["text"]))}
    return changes


async def share(store: Store, target: Note, text: str | None, origin: NoteOrigin) -> Note:
    """Share an unscoped note itself, or a copy of a scope's. The copy has none of its tags, metadata or key."""
    if target.status is NoteStatus.ARCHIVED or target.has_expired(store.now()):
        raise invalid("id", "is an archived note, which no scope would read. Restore it first.")
    changes: Changes = {"shared": True} if text is None else {"shared": True, "text": text}
    if target.is_unscoped:
        return (await update(store, target, changes, by_person=True)).note

    async def work(tx: AgentTransaction) -> Note:
        note = await ids.reread(target)
        draft = replace(saving.Draft(kind=note.kind, **content.of(note) | changes), tags=(), metadata=None)
        [saved] = await saving.add(tx, [draft], origin, note.reflection_id)
        return saved.note

    return await store.write(target.agent_id, work)


async def reinforce(store: Store, note: Note) -> Note:
    async def work(tx: AgentTransaction, note: Note) -> Note:
        note.reinforced_at = tx.now
        await storage.write_notes(tx, [note])
        return note

    return await _edit(store, note, work)


async def rate(store: Store, lesson: Note, helpful: bool, idempotency_key: str | None) -> Note:
    async def work(tx: AgentTransaction, lesson: Note) -> Note:
        request = ["rate", lesson.id, helpful]
        return await idempotency.once_for_row(
            tx, idempotency_key, request, Note, lambda: add_rating(tx, lesson, helpful)
        )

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


async def _successor_in_force(archived: Note) -> Note | None:
    """The note that replaced this one in its scope, or that replaced its successor in turn."""
    note, met = archived, {archived.id}
    while note.superseded_by_id and note.superseded_by_id not in met:
        met.add(note.superseded_by_id)
        note = await Note.get(id=note.superseded_by_id)
    is_in_force = note.status is not NoteStatus.ARCHIVED and note.scope_id == archived.scope_id
    return note if is_in_force and note is not archived else None


async def _edit(store: Store, target: Note, work: Callable[[AgentTransaction, Note], Awaitable[T]]) -> T:
    async def in_its_scope(tx: AgentTransaction) -> T:
        note = await ids.reread(target)
        await expiry.archive(tx, [note])
        tx.scope_id = note.scope_id
        await scopes.touch(tx, note.scope_id)
        return await work(tx, note)

    return await store.write(target.agent_id, in_its_scope)


async def apply(tx: AgentTransaction, note: Note, changes: Changes) -> None:
    now, zone, due = tx.now, await scopes.zone_in(tx, note.scope_id), (note.due_at, note.due_is_date)
    if changes.get("shared") and not note.is_unscoped:
        raise invalid("shared", "cannot be true for a note in a scope. `noteShare` shares a copy of it.")
    given = {name: value for name, value in changes.items() if name not in ("status", "reinforced_at")}
    note.update_from_dict(content.columns(note.kind, given, zone))
    if due != (note.due_at, note.due_is_date):
        note.announced_at = note.overdue_at = None
    status = changes.get("status", note.status)
    if status is not note.status:
        _set_status(note, status, now)
    if "reinforced_at" in changes:
        note.reinforced_at = bounds.past(days.earliest(changes["reinforced_at"], zone), "reinforcedAt", now)


def _set_status(note: Note, status: NoteStatus, now: datetime) -> None:
    if status is NoteStatus.ARCHIVED:
        storage.archive(note, ArchiveReason.REQUESTED)
    elif note.status is NoteStatus.ARCHIVED:
        storage.restore(note, status, now)
    else:
        note.update_from_dict({"status": status, "settled_by_id": None})
        if status is not NoteStatus.OPEN:
            note.reinforced_at = now
