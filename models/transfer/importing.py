"""Importing a batch of records. It only adds: what the agent holds already is left as it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import TypeVar

from models import bounds
from models.db.events import Topic
from models.db.store import AgentTransaction, Store
from models.notes import book, saving, storage
from models.reflections import experience
from models.tables.notes import Note, NoteKind, NoteStatus
from models.tables.reflections import Experience, Reflection
from models.transfer import links, records
from models.transfer.identity import Keyed, Keys
from models.transfer.records import ExperienceRecord, LinkRecord, NoteRecord, ReflectionRecord

HistoryRecord = TypeVar("HistoryRecord", ExperienceRecord, ReflectionRecord)
Table = TypeVar("Table", Experience, Reflection)


@dataclass
class Imported:
    now: datetime
    notes: int
    experience: int
    reflections: int
    known: int
    archived_lessons: int = 0
    loose_links: int = 0


async def add(store: Store, agent_id: int, values: Sequence[object], dry_run: bool, *, by_operator: bool) -> Imported:
    bounds.count(values, "records", bounds.BATCH)
    batch = await bounds.each(partial(records.checked, now=store.now()), values)
    if not by_operator:
        for record in batch:
            record.drop_privileged()
    keys = await Keys.of_agent(agent_id)
    link_records = [record for record in batch if isinstance(record, LinkRecord)]

    async def work(tx: AgentTransaction) -> Imported:
        new_notes = await _new_notes(tx, keys, [r for r in batch if isinstance(r, NoteRecord)])
        new_experience = await _unknown(keys, Experience, [r for r in batch if isinstance(r, ExperienceRecord)])
        new_reflections = await _unknown(keys, Reflection, [r for r in batch if isinstance(r, ReflectionRecord)])
        known = len(batch) - len(link_records) - len(new_notes) - len(new_experience) - len(new_reflections)
        result = Imported(tx.now, len(new_notes), len(new_experience), len(new_reflections), known)
        if dry_run:
            return result

        await storage.write_notes(tx, new_notes)
        await saving.enforce_capacity(tx, [note for note in new_notes if note.kind is not NoteKind.LESSON])
        if any(note.kind is NoteKind.LESSON for note in new_notes):
            # New lessons are not protected, or each batch would push out the stronger lessons of the one before.
            result.archived_lessons = len(await book.make_room(tx, []))
        if new_experience:
            await Experience.bulk_create([_row(Experience, tx, record) for record in new_experience])
            await experience.recount(tx)
        if new_reflections:
            await Reflection.bulk_create([_row(Reflection, tx, record) for record in new_reflections])
            tx.emit(Topic.REFLECTIONS)
        result.loose_links = await links.add(tx, keys, link_records, by_operator=by_operator)
        return result

    return await store.write(agent_id, work)


async def _unknown(keys: Keys, table: type[Keyed], batch: Sequence[HistoryRecord]) -> list[HistoryRecord]:
    known = await keys.find(table, {record.key for record in batch})
    new: dict[str, HistoryRecord] = {}
    for record in batch:
        if record.key not in known:
            new.setdefault(record.key, record)
    return list(new.values())


async def _new_notes(tx: AgentTransaction, keys: Keys, batch: Sequence[NoteRecord]) -> list[Note]:
    """A note without a key is also skipped if it repeats an open note, unless that was imported with another date."""
    keyed = [(record.key or record.content_key(), record, _note(tx, record)) for record in batch]
    stored = set(await keys.find(Note, {one for key, record, _ in keyed for one in (key, *record.former_keys)}))
    known = set(stored)
    repeatable = {note.fingerprint for _, record, note in keyed if record.can_repeat and not record.key}
    duplicates = await Note.filter(agent_id=tx.agent.id, fingerprint__in=repeatable) if repeatable else []
    open_notes = {other.fingerprint for other in duplicates if other.status is NoteStatus.OPEN}
    saved_here = {other.fingerprint for other in duplicates if other.status is NoteStatus.OPEN and not other.source_key}

    new_notes = []
    for key, record, note in keyed:
        repeats = record.can_repeat and note.fingerprint in (saved_here if record.created_at else open_notes)
        if key in known or stored.intersection(record.former_keys) or (repeats and not record.key):
            continue
        note.source_key = key
        known.add(key)
        if record.can_repeat:
            open_notes.add(note.fingerprint)
        new_notes.append(note)
    return new_notes


def _note(tx: AgentTransaction, record: NoteRecord) -> Note:
    fields = ("kind", "text", "importance", "status", "tags", "metadata", "due_at", "created_at")
    note = saving.build(tx, saving.Draft(**{name: getattr(record, name) for name in fields}), record.origin)
    note.helpful, note.harmful, note.version = record.helpful, record.harmful, record.version
    note.archive_reason = record.archive_reason or note.archive_reason
    note.updated_at = min(record.updated_at or note.updated_at, tx.now)
    note.reinforced_at = min(record.reinforced_at or note.reinforced_at, tx.now)
    note.fingerprint = storage.fingerprint(note)
    return note


def _row(table: type[Table], tx: AgentTransaction, record: ExperienceRecord | ReflectionRecord) -> Table:
    return table(agent_id=tx.agent.id, source_key=record.key, **record.model_dump(exclude={"type", "id", "key"}))
