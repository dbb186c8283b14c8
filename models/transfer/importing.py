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

Past = TypeVar("Past", ExperienceRecord, ReflectionRecord)


@dataclass
class Imported:
    now: datetime
    notes: int
    experience: int
    reflections: int
    known: int
    archived_lessons: int = 0
    loose_links: int = 0


async def add(store: Store, agent_id: int, values: Sequence[object], dry_run: bool) -> Imported:
    bounds.count(values, "records", bounds.BATCH)
    batch = bounds.each(partial(records.checked, now=store.now()), values)
    keys = await Keys.of_agent(agent_id)
    joins = [record for record in batch if isinstance(record, LinkRecord)]

    async def work(tx: AgentTransaction) -> Imported:
        fresh = await _new_notes(tx, keys, [r for r in batch if isinstance(r, NoteRecord)])
        lived = await _unknown(keys, Experience, [r for r in batch if isinstance(r, ExperienceRecord)])
        ended = await _unknown(keys, Reflection, [r for r in batch if isinstance(r, ReflectionRecord)])
        known = len(batch) - len(joins) - len(fresh) - len(lived) - len(ended)
        result = Imported(tx.now, len(fresh), len(lived), len(ended), known)
        if dry_run:
            return result

        await storage.write_notes(tx, fresh)
        await saving.enforce_capacity(tx, [note for note in fresh if note.kind is not NoteKind.LESSON])
        if any(note.kind is NoteKind.LESSON for note in fresh):
            # None is exempt, or each batch would push out the stronger lessons of the batch before.
            result.archived_lessons = len(await book.make_room(tx, []))
        if lived:
            await Experience.bulk_create([_row(Experience, tx, record) for record in lived])
            await experience.recount(tx)
        if ended:
            await Reflection.bulk_create([_row(Reflection, tx, record) for record in ended])
            tx.emit(Topic.REFLECTIONS)
        result.loose_links = await links.add(tx, keys, joins)
        return result

    return await store.write(agent_id, work)


async def _unknown(keys: Keys, table: type[Keyed], batch: Sequence[Past]) -> list[Past]:
    known = await keys.find(table, {record.key for record in batch})
    new: dict[str, Past] = {}
    for record in batch:
        if record.key not in known:
            new.setdefault(record.key, record)
    return list(new.values())


async def _new_notes(tx: AgentTransaction, keys: Keys, batch: Sequence[NoteRecord]) -> list[Note]:
    """A note without a key is also known if it repeats an open one. Imported notes of two dates are two, though."""
    keyed = [(record.key or record.content_key(), record, _note(tx, record)) for record in batch]
    known = set(await keys.find(Note, {key for key, _, _ in keyed}))
    repeatable = {note.fingerprint for _, record, note in keyed if record.can_repeat and not record.key}
    twins = await Note.filter(agent_id=tx.agent.id, fingerprint__in=repeatable) if repeatable else []
    held = {twin.fingerprint for twin in twins if twin.status is NoteStatus.OPEN}
    saved_here = {twin.fingerprint for twin in twins if twin.status is NoteStatus.OPEN and not twin.source_key}

    fresh = []
    for key, record, note in keyed:
        repeats = note.fingerprint in (saved_here if record.created_at else held)
        if key in known or (repeats and record.can_repeat and not record.key):
            continue
        note.source_key = key
        known.add(key)
        if record.can_repeat:
            held.add(note.fingerprint)
        fresh.append(note)
    return fresh


def _note(tx: AgentTransaction, record: NoteRecord) -> Note:
    draft = saving.Draft(
        record.kind,
        record.text,
        record.importance,
        record.status,
        record.tags,
        record.metadata,
        record.due_at,
        record.created_at,
    )
    note = saving.build(tx, draft, record.origin)
    note.helpful, note.harmful, note.version = record.helpful, record.harmful, record.version
    note.archive_reason = record.archive_reason or note.archive_reason
    note.updated_at = min(record.updated_at or note.updated_at, tx.now)
    note.reinforced_at = min(record.reinforced_at or note.reinforced_at, tx.now)
    note.fingerprint = storage.fingerprint(note)
    return note


Table = TypeVar("Table", Experience, Reflection)


def _row(table: type[Table], tx: AgentTransaction, record: ExperienceRecord | ReflectionRecord) -> Table:
    return table(agent_id=tx.agent.id, source_key=record.key, **record.model_dump(exclude={"type", "id", "key"}))
