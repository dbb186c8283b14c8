"""Saving notes: repeats, superseding, evidence, and the bounds on what an agent holds."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import auto
from typing import Any
from zoneinfo import ZoneInfo

from models import bounds, days, scopes
from models.db import idempotency, ids
from models.db.store import AgentTransaction, Store
from models.errors import NameEnum, invalid
from models.masking import masked
from models.notes import book, content, expiry, history, keyed, sharing, storage
from models.notes.content import Content, checked_text
from models.plumbing.pacing import paced
from models.scopes import View
from models.tables.agents import Scoped
from models.tables.notes import REFLECTED, ArchiveReason, Evidence, Note, NoteKind, NoteOrigin, NoteStatus
from models.tables.reflections import Experience


@dataclass(frozen=True, kw_only=True)
class Draft(Content):
    """A note as its author gives it."""

    kind: NoteKind
    created_at: datetime | None = None
    supersedes: Sequence[str] = ()
    evidence: Sequence[str] = ()
    key: str | None = None
    # The version at which each note in `supersedes` must be.
    if_version: int | None = None


class SaveOutcome(NameEnum):
    ADDED = auto()
    REINFORCED = auto()


@dataclass
class Saved:
    note: Note
    outcome: SaveOutcome
    archived: list[Note] = field(default_factory=list)


def build(tx: AgentTransaction, draft: Draft, origin: NoteOrigin, zone: ZoneInfo) -> Note:
    """Check the draft, and make its row without storing it."""
    bounds.count(draft.supersedes, "supersedes", bounds.LINKS)
    bounds.count(draft.evidence, "evidence", bounds.LINKS)
    if draft.evidence and draft.kind is not NoteKind.LESSON:
        raise invalid("evidence", "is only for a lesson.")
    if draft.if_version is not None and not draft.supersedes:
        raise invalid("ifVersion", "needs a note in `supersedes`.")
    if draft.shared and tx.scope_id != tx.agent.unscoped_id:
        raise invalid("shared", "is for a note without a scope. Leave out one of the two, or use `noteShare`.")
    created_at = bounds.past(days.earliest(draft.created_at or tx.now, zone), "createdAt", tx.now)
    return Note(
        agent_id=tx.agent.id,
        scope_id=tx.scope_id,
        kind=draft.kind,
        **content.columns(draft.kind, content.of(draft), zone),
        key=None if draft.key is None else bounds.note_key(draft.key),
        origin=origin,
        archive_reason=ArchiveReason.REQUESTED if draft.status is NoteStatus.ARCHIVED else None,
        created_at=created_at,
        updated_at=tx.now,
        reinforced_at=created_at,
    )


def without_secrets(draft: Draft) -> Draft:
    return replace(draft, text=masked(checked_text(draft.kind, draft.text)))


async def save(
    store: Store,
    view: View,
    drafts: Sequence[Draft],
    origin: NoteOrigin,
    idempotency_key: str | None = None,
    *,
    by_model: bool = False,
    mask_secrets: bool = False,
) -> list[Saved]:
    """Save in the view's scope. Only a model's secrets are masked: a program or a person may mean to keep one."""
    bounds.count(drafts, "notes", bounds.BATCH)
    if view.scope and not drafts:
        return []  # A write would create the scope.
    stored = drafts
    if by_model and mask_secrets:
        stored = await bounds.each(without_secrets, drafts)
    return await scopes.write(
        store, view, lambda tx: once(tx, idempotency_key, drafts, lambda: add(tx, stored, origin, by_model=by_model))
    )


async def add(
    tx: AgentTransaction,
    drafts: Sequence[Draft],
    origin: NoteOrigin,
    reflection_id: int | None = None,
    extracted: bool = False,
    by_model: bool = False,
) -> list[Saved]:
    """Save the drafts in the transaction's scope as if one by one, with a fixed number of queries."""
    zone = await scopes.zone_in(tx, tx.scope_id)
    new_notes = await bounds.each(lambda draft: build(tx, draft, origin, zone), drafts)
    is_derived = extracted or origin in REFLECTED
    if (is_derived or by_model) and any(draft.shared for draft in drafts):
        raise invalid("shared", "cannot be true for what a reflection or a model writes. Use `noteShare` afterwards.")

    def in_scope(row: Scoped) -> bool:
        return row.scope_id == tx.scope_id

    def citable(row: Experience) -> bool:
        # An unscoped lesson may rest on the experience of any scope.
        return row.agent_id == tx.agent.id if tx.scope_id == tx.agent.unscoped_id else in_scope(row)

    older = await ids.named(Note, (id for draft in drafts for id in draft.supersedes), "supersedes", in_scope)
    evidence = await ids.named(Experience, (id for draft in drafts for id in draft.evidence), "evidence", citable)
    # Each stored note is one object here, however many ways lead to it.
    loaded = {note.id: note for note in older.values()}
    holders = {note.key: loaded.setdefault(note.id, note) for note in await keyed.holders(tx, new_notes)}
    known = await _repeated(tx, new_notes, loaded)
    were_private = [note for note in known.values() if note.is_private]
    private_ids = [note.id for note in loaded.values() if note.is_private]
    yielding = [loaded.setdefault(note.id, note) for note in await sharing.yielding_to(tx.store, private_ids)]
    # While some scope cannot read a private note, that note leaves in force the shared ones that it would replace.
    must_wait = (yielding or (is_derived and any(note.shared for note in loaded.values()))) and (
        await scopes.has_untrusted(tx.store, tx.agent)
    )

    results: list[Saved] = []
    # These are archived only once all are stored, so that one which this batch adds has a version before that too.
    superseded: dict[int, tuple[Note, Note, datetime]] = {}
    waiting: list[tuple[Note, Note]] = []
    for draft, note in zip(drafts, new_notes, strict=True):
        named = [loaded[older[id].id] for id in draft.supersedes]
        for old in named:
            storage.require_version(old, draft.if_version)
        takes_key = note.key is not None and note.status is not NoteStatus.ARCHIVED
        holder = [holders[note.key]] if takes_key and note.key in holders else []
        if by_model:
            keyed.spare_lessons(note, holder)
        replaced = named + holder
        note.reflection_id, note.extracted = reflection_id, extracted
        note.shared = note.is_unscoped and not is_derived and _is_shared(draft, replaced, by_model)
        results.append(result := _merge_repeat(note, known))
        if draft.shared is not None and not is_derived:
            result.note.shared = note.shared
        note.pinned = any(old.pinned for old in (result.note, *replaced)) if draft.pinned is None else draft.pinned
        result.note.pinned = note.pinned
        if any(old is result.note for old in named):
            _correct(result.note, note)
        replaced = [old for old in replaced if old is not result.note]
        inherited = [old for old in yielding if any(old.yields_to_id == one.pk for one in replaced)]
        for old in replaced + inherited:
            if must_wait and old.shared and not result.note.shared and (is_derived or old in inherited):
                waiting.append((old, result.note))
                if takes_key and old.key == note.key:
                    result.note.key, takes_key = None, False
            elif old.archive_reason is not ArchiveReason.SUPERSEDED and id(old) not in superseded:
                if old.status is not NoteStatus.ARCHIVED:
                    result.archived.append(old)
                if known.get(old.fingerprint) is old:
                    del known[old.fingerprint]
                superseded[id(old)] = old, result.note, note.created_at
        if takes_key:
            holders[note.key] = result.note

    await storage.write_notes(tx, (result.note for result in results))
    await storage.supersede(tx, list(superseded.values()))
    await expiry.archive(tx, (result.note for result in results))
    for old, successor in waiting:
        old.yields_to_id = successor.id
        await old.save(update_fields=["yields_to_id"])
    for result in results:
        if result.note.shared and result.note in were_private:
            were_private.remove(result.note)
            result.archived += await sharing.take_effect(tx, [result.note])
    cited = {(r.note.id, evidence[id].id) for r, draft in zip(results, drafts, strict=True) for id in draft.evidence}
    if cited:
        links = [Evidence(note_id=note_id, experience_id=experience_id) for note_id, experience_id in sorted(cited)]
        await Evidence.bulk_create(links, ignore_conflicts=True)
    _assign_evictions(results, await enforce_capacity(tx, [result.note for result in results]))
    return results


async def enforce_capacity(tx: AgentTransaction, notes: Collection[Note]) -> list[Note]:
    """Enforce the agent's capacities now that `notes` are stored. Returns the lessons that were evicted."""
    promises = [note for note in notes if note.kind is NoteKind.PROMISE and note.status is NoteStatus.OPEN]
    for scope_id in {note.scope_id for note in promises}:
        count = await Note.filter(scope_id=scope_id, kind=NoteKind.PROMISE, status=NoteStatus.OPEN).count()
        what = "open promises of an agent" if scope_id == tx.agent.unscoped_id else "open promises of a scope"
        bounds.capacity(count, bounds.OPEN_PROMISES, what, "Mark some as kept or broken, or archive them.")
    lessons = [note for note in notes if note.kind is NoteKind.LESSON and note.status is not NoteStatus.ARCHIVED]
    books = {lesson.scope_id for lesson in lessons}
    return [evicted for scope_id in books for evicted in await book.make_room(tx, scope_id, lessons)]


async def admit(tx: AgentTransaction, notes: Collection[Note]) -> int:
    """Apply the rules of keys and capacities to imported or moved notes. Returns how many lessons were evicted.

    Unlike saved lessons these are not protected, or each batch would push out the stronger ones of the batch before.
    """
    await keyed.resolve(tx, notes)
    await enforce_capacity(tx, [note for note in notes if note.kind is not NoteKind.LESSON])
    books = {note.scope_id for note in notes if note.kind is NoteKind.LESSON}
    return sum([len(await book.make_room(tx, scope_id)) for scope_id in books])


async def once(
    tx: AgentTransaction, idempotency_key: str | None, request: object, work: Callable[[], Awaitable[list[Saved]]]
) -> list[Saved]:
    """Run a save under an idempotency key."""

    async def replay_all(stored: Any) -> list[Saved]:
        if len(results := await replay(stored)) < len(stored):
            raise idempotency.erased()
        return results

    return await idempotency.once(tx, idempotency_key, request, work, receipt, replay_all, "saved notes")


def receipt(results: Sequence[Saved]) -> Any:
    return [[result.note.id, result.outcome, [note.id for note in result.archived]] for result in results]


async def replay(stored: Any) -> list[Saved]:
    """The results that a receipt was made of, without the notes that have since been erased."""
    rows = await ids.found(Note, (id for note_id, _, archived in stored for id in (note_id, *archived)))
    return [
        Saved(rows[note_id], SaveOutcome(outcome), [rows[id] for id in archived if id in rows])
        for note_id, outcome, archived in stored
        if note_id in rows
    ]


def _is_shared(draft: Draft, replaced: Sequence[Note], by_model: bool) -> bool:
    """The audience of an unscoped note that is saved directly. A successor keeps that of its predecessors."""
    if draft.shared is not None:
        return draft.shared
    return all(old.shared for old in replaced) if replaced else not by_model


def _can_repeat(note: Note) -> bool:
    """Whether it merges with its like. Outcomes never do, since two events that read alike are still two."""
    evicted = note.archive_reason is ArchiveReason.BOOK_FULL
    return note.kind is not NoteKind.OUTCOME and (note.status is NoteStatus.OPEN or evicted)


async def _repeated(tx: AgentTransaction, new_notes: Sequence[Note], loaded: dict[int, Note]) -> dict[str, Note]:
    """The stored notes that `new_notes` repeat, by fingerprint. An open one is preferred to an evicted one."""
    candidates = [note for note in new_notes if _can_repeat(note)]
    if not candidates:
        return {}
    async for note in paced(candidates):
        note.fingerprint = storage.fingerprint(note)
    query = f"SELECT * FROM note WHERE scope_id = ? AND fingerprint IN ({', '.join('?' * len(candidates))})"
    stored = await tx.store.rows(Note, query, tx.scope_id, *(note.fingerprint for note in candidates))
    stored.sort(key=lambda note: (note.status is NoteStatus.OPEN, note.id))
    return {note.fingerprint: loaded.get(note.id, note) for note in stored if _can_repeat(note)}


def _merge_repeat(note: Note, known: dict[str, Note]) -> Saved:
    if not _can_repeat(note):
        return Saved(note, SaveOutcome.ADDED)
    existing = known.get(note.fingerprint)
    if existing is None or not _can_repeat(existing):
        known[note.fingerprint] = note
        return Saved(note, SaveOutcome.ADDED)
    if note.reinforced_at >= existing.created_at:
        # Case matters in a branch's name or a password, so the later spelling may be a correction.
        existing.text = note.text
    existing.relearned += existing.archive_reason is ArchiveReason.BOOK_FULL
    storage.restore(existing, NoteStatus.OPEN, max(existing.reinforced_at, note.reinforced_at))
    existing.importance = max(existing.importance, note.importance)
    existing.due_is_date |= note.due_is_date
    existing.expires_at = note.expires_at or existing.expires_at
    existing.extracted &= note.extracted
    existing.shared |= note.shared
    return Saved(existing, SaveOutcome.REINFORCED)


def _correct(existing: Note, repeat: Note) -> None:
    """A repeat that supersedes the note which it repeats is a correction, so every difference counts."""
    existing.update_from_dict(
        {name: getattr(repeat, name) for name in history.EDITED if name not in ("shared", "rewritten")}
    )


def _assign_evictions(results: Sequence[Saved], evicted: Sequence[Note]) -> None:
    """The last lessons of a batch are the ones that overfilled the book: each gets one eviction, the weakest first."""
    entered = [result for result in results if result.note.kind is NoteKind.LESSON]
    entered.sort(key=lambda result: result.outcome is SaveOutcome.ADDED)
    for result, lesson in zip(reversed(entered), evicted, strict=False):
        result.archived.append(lesson)
