"""Importing a batch of records. It only adds: what the agent holds already is left as it is."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any, TypeVar

from models import bounds, days, scopes
from models.agents.access import Access
from models.conversations import messages
from models.db.events import Topic
from models.db.store import AgentTransaction
from models.masking import masked
from models.notes import content, saving, storage
from models.pitfalls import errors, learning
from models.plumbing.pacing import paced
from models.reflections import experience
from models.scopes import View
from models.tables.agents import UNSCOPED, Scope
from models.tables.notes import Note, NoteStatus
from models.tables.pitfalls import Pitfall
from models.tables.reflections import Experience, Reflection, StudiedScope
from models.transfer import checks, conversations, links, records, versions
from models.transfer.identity import Keyed, RecordKeys, qualified
from models.transfer.records import ExperienceRecord, MessageRecord, NoteRecord, Record, ReflectionRecord

HistoryRecord = TypeVar("HistoryRecord", ExperienceRecord, ReflectionRecord)
Table = TypeVar("Table", Experience, Reflection)
R = TypeVar("R")
# The zones that scopes have of their own, by name.
Zones = dict[str, str | None]
# The fields of a record that say which it is, and that are no columns of its row.
_IDENTITY = {"type", "id", "key", "scope"}


@dataclass(frozen=True)
class ImportedScope:
    name: str
    notes: int
    experience: int
    messages: int


@dataclass
class Imported:
    now: datetime
    notes: int
    experience: int
    messages: int
    reflections: int
    known: int
    skipped_reflections: int
    scopes: list[ImportedScope]
    archived_lessons: int = 0
    loose_links: int = 0
    time_zone: str | None = None


async def add(access: Access, view: View, values: Sequence[object], dry_run: bool, *, mask_secrets: bool) -> Imported:
    store = access.store
    bounds.count(values, "records", bounds.BATCH)
    zones = await _scope_zones(view, values)
    check = partial(_checked, access, view, zones, mask_secrets)
    batch = await bounds.each(check, values, is_slow=lambda one: isinstance(one, dict) and bool(one.get("payload")))
    keys = await RecordKeys.of_agent(store, view.agent.id)

    def of_type(wanted: type[R]) -> list[R]:
        return [record for record in batch if isinstance(record, wanted)]

    # The agent's reflections span all scopes, so an import into a scope leaves them out.
    reflections = [one for one in of_type(ReflectionRecord) if not access.is_bound and (one.scope or not view.scope)]
    studied_scopes = [] if view.scope else of_type(records.StudiedScopeRecord)
    drafts = [record.draft for record in of_type(MessageRecord)]
    prepared = await messages.prepare(store, view, drafts, mask_secrets=mask_secrets)

    async def work(tx: AgentTransaction) -> Imported:
        await scopes.confirm_key(view)
        tx.by_bound_key = access.is_bound
        # An agent that holds nothing, and whose zone has not been set, takes that of the export.
        adopts = access.is_operator and not view.scope and tx.agent.time_zone == "UTC" and not tx.agent.revision
        zone = next((one.name for one in of_type(records.TimeZoneRecord) if adopts and not one.scope), None)
        new_notes = await _new_notes(tx, keys, zones, of_type(NoteRecord))
        new_experience = await _unknown(keys, Experience, of_type(ExperienceRecord))
        new_reflections = await _unknown(keys, Reflection, reflections)
        new_chats = await conversations.unknown(tx, keys, of_type(MessageRecord), prepared, dry_run)
        message_scopes = [scope for (scope, _), rows in new_chats.items() for _ in rows]
        counts = len(new_notes), len(new_experience), len(message_scopes), len(new_reflections)
        skipped = len(of_type(ReflectionRecord)) - len(reflections)
        known = len(of_type(records.ScopedRecord)) - len(of_type(records.PitfallRecord)) - skipped - sum(counts)
        by_scope = _by_scope([one.scope for one, _ in new_notes], [one.scope for one in new_experience], message_scopes)
        result = Imported(tx.now, *counts, known, skipped, by_scope, time_zone=zone)
        if dry_run:
            return result

        if zone:
            await tx.agent.update_from_dict({"time_zone": zone}).save(update_fields=["time_zone"])
            tx.emit(Topic.SETTINGS)
        times = [(note.updated_at, record.scope or UNSCOPED) for record, note in new_notes]
        times += [(record.settled_at or record.created_at, record.scope or UNSCOPED) for record in new_experience]
        times += [(record.due_at, record.scope or UNSCOPED) for record in new_reflections]
        last_written = {scope: moment for moment, scope in sorted(times)}
        scope_ids = {name: await scopes.enter(tx, name, moment) for name, moment in last_written.items()}
        for record, note in new_notes:
            note.scope_id = scope_ids[record.scope or UNSCOPED]
        await storage.write_notes(tx, notes := [note for _, note in new_notes])
        await versions.add_estimates(tx, [note for record, note in new_notes if note.changed_at and not record.since])
        result.archived_lessons = await saving.admit(tx, notes)
        if new_experience:
            await experience.add_all(tx, [_row(Experience, tx, one, scope_ids) for one in new_experience])
        await conversations.add(tx, keys, new_chats)
        await _store_pitfalls(tx, of_type(records.PitfallRecord))
        if new_reflections:
            await Reflection.bulk_create([_row(Reflection, tx, record, scope_ids) for record in new_reflections])
            tx.emit(Topic.REFLECTIONS)
        result.loose_links = await versions.add(tx, keys, of_type(records.NoteVersionRecord))
        result.loose_links += await links.add(tx, keys, of_type(records.LinkRecord), by_operator=access.is_operator)
        await _store_studied_scopes(tx, keys, studied_scopes)
        for one in of_type(records.TimeZoneRecord):
            if one.scope and view.scope in (UNSCOPED, one.scope):
                scope_id = await scopes.find(tx, one.scope) or await scopes.enter(tx, one.scope)
                await storage.set_zone(tx, scope_id, tx.scope_zones.get(scope_id) or one.name)
        return result

    return await store.write(view.agent.id, work)


def _by_scope(*new: Sequence[str | None]) -> list[ImportedScope]:
    """Count what is new in each scope, given the scope of each new note, of each experience, and of each message."""
    counts = [Counter(filter(None, names)) for names in new]
    return [ImportedScope(name, *(count[name] for count in counts)) for name in sorted(set().union(*counts))]


async def _scope_zones(view: View, values: Sequence[object]) -> Zones:
    """The time zones of the scopes that the records name, before those are checked."""
    names = {name for name in map(_scope_of, values) if name.isprintable()} | {view.scope}
    return {one.name: one.time_zone for one in await Scope.filter(agent_id=view.agent.id, name__in=names)}


def _scope_of(value: object) -> str:
    return str((isinstance(value, dict) and value.get("scope")) or UNSCOPED)[: bounds.SCOPE]


def _checked(access: Access, view: View, zones: Zones, mask_secrets: bool, value: object) -> Record:
    zone = view.agent.zone_or(zones.get(view.scope or _scope_of(value)))
    record = checks.checked(value, access.store.now(), zone)
    if not access.is_operator:
        checks.drop_privileged(record)
    checks.place(record, view.scope)
    if isinstance(record, NoteRecord):
        access.require_may_save([record.kind])
    elif isinstance(record, ExperienceRecord) and mask_secrets:
        record.text, record.result = masked(record.text), record.result and masked(record.result)
    return record


async def _unknown(keys: RecordKeys, table: type[Keyed], batch: Sequence[HistoryRecord]) -> list[HistoryRecord]:
    first = {record.key: record for record in reversed(batch)}
    known = await keys.find(table, first)
    return [record for record in batch if first[record.key] is record and record.key not in known]


async def _new_notes(
    tx: AgentTransaction, keys: RecordKeys, zones: Zones, batch: Sequence[NoteRecord]
) -> list[tuple[NoteRecord, Note]]:
    """Build the notes that are new.

    A record without a key is also skipped if it repeats an open note, unless that was imported with another date.
    """
    candidates = [
        (qualified(record.key or record.content_key(), record.scope or UNSCOPED), record, _note(tx, zones, record))
        async for record in paced(batch)
    ]
    known = set(await keys.find(Note, {key for key, _, _ in candidates}))
    fingerprints = defaultdict(set)
    for _, record, note in candidates:
        if record.can_repeat and not record.key:
            fingerprints[record.scope].add(note.fingerprint)
    open_notes, saved_here = set(), set()
    async for scope, wanted in paced(fingerprints.items()):
        held = await Note.filter(scope_id=await scopes.find(tx, scope or UNSCOPED), fingerprint__in=wanted)
        open_notes |= {(scope, one.fingerprint) for one in held if one.status is NoteStatus.OPEN}
        saved_here |= {(scope, one.fingerprint) for one in held if one.status is NoteStatus.OPEN and not one.source_key}

    new_notes = []
    for key, record, note in candidates:
        wording = record.scope, note.fingerprint
        repeats = record.can_repeat and wording in (saved_here if record.created_at else open_notes)
        if key in known or (repeats and not record.key):
            continue
        note.source_key = key
        known.add(key)
        if record.can_repeat:
            open_notes.add(wording)
        new_notes.append((record, note))
    return new_notes


async def _store_pitfalls(tx: AgentTransaction, batch: Sequence[records.PitfallRecord]) -> None:
    """A pitfall that the messages gave already gains only the failures and the fix that they no longer tell of."""
    async for record in paced(batch):
        scope_id = await scopes.enter(tx, record.scope or UNSCOPED, record.last_failed_at)
        pitfall_key = errors.pitfall_key(record.action, record.signature)
        if pitfall := await learning.find(tx.store, scope_id, pitfall_key):
            pitfall.failures = max(pitfall.failures, record.failures)
            if not pitfall.fix:
                pitfall.update_from_dict(record.model_dump(include={"fix", "fix_actions", "fix_words", "is_routine"}))
        else:
            fields = record.model_dump(exclude=_IDENTITY)
            pitfall = Pitfall(agent_id=tx.agent.id, scope_id=scope_id, key=pitfall_key, **fields)
        await pitfall.save()


async def _store_studied_scopes(
    tx: AgentTransaction, keys: RecordKeys, batch: Sequence[records.StudiedScopeRecord]
) -> None:
    reflections = await keys.find(Reflection, {record.reflection for record in batch})
    rows = []
    async for record in paced(batch):
        if (reflection := reflections.get(record.reflection)) and reflection.source_key:
            # Being studied does not make a scope active.
            if (scope_id := await scopes.find(tx, record.scope)) == scopes.UNWRITTEN:
                scope_id = await scopes.enter(tx, record.scope, reflection.due_at)
            rows.append(StudiedScope(reflection_id=reflection.id, scope_id=scope_id))
    await StudiedScope.bulk_create(rows, ignore_conflicts=True)


def _note(tx: AgentTransaction, zones: Zones, record: NoteRecord) -> Note:
    zone = tx.agent.zone_or(zones.get(record.scope or UNSCOPED))

    def past(time: datetime | None) -> datetime | None:
        return time and min(days.earliest(time, zone), tx.now)

    given: dict[str, Any] = content.of(record) | {"shared": record.is_shared}
    note = saving.build(tx, saving.Draft(kind=record.kind, key=record.note_key, **given), record.origin, zone)
    note.created_at = note.reinforced_at = past(record.created_at) or tx.now
    # Every other field that the record gives is the column of the same name.
    for name in NoteRecord.model_fields.keys() - {*_IDENTITY, "note_key", "since", *given}:
        if (value := getattr(record, name)) is not None:
            setattr(note, name, past(value) if isinstance(value, datetime) else value)
    note.shared_by_default = note.shared and record.shared is None
    since = past(record.since)
    note.changed_at = max(since, note.created_at) if since else versions.estimated_change(note)
    note.fingerprint = storage.fingerprint(note)
    return note


def _row(table: type[Table], tx: AgentTransaction, record: records.ScopedRecord, scope_ids: dict[str, int]) -> Table:
    fields = record.model_dump(exclude=_IDENTITY)
    return table(agent_id=tx.agent.id, scope_id=scope_ids[record.scope or UNSCOPED], source_key=record.key, **fields)
