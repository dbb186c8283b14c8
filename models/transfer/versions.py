"""Importing the history of notes."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from models import scopes
from models.db.ids import sql_list
from models.db.store import AgentTransaction
from models.notes import content, history, storage
from models.plumbing.pacing import paced
from models.tables.notes import Note, NoteStatus, NoteVersion
from models.transfer.identity import RecordKeys
from models.transfer.records import NoteVersionRecord


async def add(tx: AgentTransaction, keys: RecordKeys, records: Sequence[NoteVersionRecord]) -> int:
    """Store the versions that fill a gap in the history of an imported note. Returns how many have no note here.

    A note that was imported before may have been edited since, in both places. Its history here then stands.
    """
    if not records:
        return 0
    notes = await keys.referred_to(Note, {record.note for record in records})
    stored = await tx.store.sql(
        f"""SELECT note_id, version, since, until FROM note_version
        WHERE note_id IN ({sql_list(note.id for note in notes.values())})
        AND (until > ? AND since < ? OR version IN ({sql_list({record.version for record in records})}))""",
        *(min(record.since for record in records), max(record.until for record in records)),
    )
    taken = defaultdict(list)
    async for note_id, *period in paced(stored):
        taken[note_id].append(period)
    new = []
    async for record in paced(records):
        if (note := notes.get(record.note)) and note.source_key and _fits(record, note, taken[note.id]):
            taken[note.id].append([record.version, record.since, record.until])
            new.append(_row(record, note, await scopes.zone_in(tx, note.scope_id)))
    await tx.store.insert(new)
    return sum(record.note not in notes for record in records)


def estimated_change(note: Note) -> datetime | None:
    """When a note that was exported without its history stopped being open, if it seems to have."""
    if note.version == 1 or note.status is NoteStatus.OPEN:
        return None
    # Becoming kept or broken restarts the decay, and archiving is nearly always a note's last change.
    return max(note.updated_at if note.status is NoteStatus.ARCHIVED else note.reinforced_at, note.created_at)


async def add_estimates(tx: AgentTransaction, notes: Sequence[Note]) -> None:
    """Record that these notes were open until their estimated change."""
    before = {"status": NoteStatus.OPEN, "archive_reason": None, "estimated": True}
    estimates = [
        history.version_of(note, version=note.version - 1, since=note.created_at, until=note.since, **before)
        async for note in paced(notes)
    ]
    await tx.store.insert(estimates)


async def improve_estimate(note: Note, successor: Note) -> None:
    """Take the estimated moment at which a note was archived from its successor. The caller writes the note."""
    if await NoteVersion.exists(note_id=note.id, estimated=True, until=note.since):
        note.changed_at = history.superseded_from(note, successor.created_at, note.since)
        await history.end_by(note, note.changed_at)


def _fits(record: NoteVersionRecord, note: Note, taken: Sequence[Sequence[Any]]) -> bool:
    def overlaps(since: datetime, until: datetime) -> bool:
        return max(since, record.since) < min(until, record.until)

    return (
        note.changed_at is not None
        and record.version < note.version
        and record.since >= note.created_at
        and not overlaps(note.since, record.until)
        and not any(version == record.version or overlaps(since, until) for version, since, until in taken)
    )


def _row(record: NoteVersionRecord, note: Note, zone: ZoneInfo) -> NoteVersion:
    shared = note.is_unscoped and (note.shared if record.shared is None else record.shared)
    given = content.of(record) | {"shared": shared}
    own = record.model_dump(exclude={"type", "note", *given})
    version = history.version_of(note, **own, **content.columns(note.kind, given, zone))
    storage.derive_digests(version)
    return version
