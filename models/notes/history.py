"""The earlier versions of notes. `models.notes.storage` keeps one before each edit, and they go with their note."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from tortoise.expressions import F

from models.db import ids
from models.db.store import AgentTransaction, Store
from models.plumbing.pacing import paced
from models.tables.notes import UNARCHIVED, Note, NoteStatus, NoteVersion, Versioned

VERSIONED = [name for name in Versioned._meta.fields_map if name != "id"]
COPIED = [*VERSIONED, "version"]
# A change to one of these makes a version. Reinforcements, ratings and links make none.
EDITED = [name for name in VERSIONED if name != "archive_reason" and not name.endswith("_digests")]


async def keep(tx: AgentTransaction, notes: Sequence[Note], backdated: Mapping[int, datetime]) -> None:
    """Keep what is stored of those notes that are about to be edited, and set their `changed_at`.

    An edit counts from now, unless `backdated` has a moment for the note's id.
    """
    by_id, versions = {note.id: note for note in notes}, []
    async for before in paced((await ids.found(Note, by_id)).values()):
        note = by_id[before.id]
        if any(getattr(note, name) != getattr(before, name) for name in EDITED):
            note.changed_at = moment = max(backdated.get(note.id, tx.now), note.created_at)
            versions.append(version_of(before, until=max(moment, before.since)))
            if moment < before.since:
                await end_by(note, moment)
    await tx.store.insert(versions)


def version_of(note: Note, **changed: Any) -> NoteVersion:
    """A row for what the note is now, apart from the columns that are given."""
    copied = {name: getattr(note, name) for name in (*COPIED, "agent_id", "scope_id", "since")}
    return NoteVersion(note_id=note.id, **(copied | changed))


async def end_by(note: Note, moment: datetime) -> None:
    """Cut the note's versions short. Those that began later stay in its history, with a period of no length."""
    overlapping = NoteVersion.filter(note_id=note.id, until__gt=moment)
    await overlapping.filter(since__lte=moment).update(until=moment)
    await overlapping.update(until=F("since"))


def superseded_from(old: Note, learned_at: datetime, recorded_at: datetime) -> datetime:
    """A note is out of date from when its successor was learned, unless that was before the note itself."""
    return learned_at if old.created_at <= learned_at <= recorded_at else recorded_at


async def status_before_archiving(note: Note) -> NoteStatus:
    """The last status that the note had while it was not archived. If it always was, that is OPEN."""
    version = await NoteVersion.filter(note_id=note.id, status__in=UNARCHIVED).order_by("-version").first()
    return version.status if version else NoteStatus.OPEN


async def of_notes(store: Store, note_ids: Sequence[int], last: int, before: int | None) -> list[list[NoteVersion]]:
    """For each note, the last versions with a number below `before`, the oldest first. The present one is included."""
    below = 2**31 - 1 if before is None else before
    present = await ids.found(Note, note_ids)
    found: dict[int, list[NoteVersion]] = {id: [] for id in note_ids}
    # The limit on the number leaves out a version that an edit adds between the two queries.
    if pages := [
        f"""SELECT * FROM (SELECT * FROM note_version WHERE note_id = {note.id:d}
        AND version < {min(below, note.version):d} ORDER BY version DESC LIMIT {last:d}) AS page"""
        for note in present.values()
        if note.changed_at
    ]:
        for version in await store.rows(NoteVersion, " UNION ALL ".join(pages)):
            found[version.note_id].append(version)
    for note in present.values():
        if note.version < below:
            found[note.id].append(version_of(note))
    return [sorted(found[id], key=lambda version: version.version)[-last:] for id in note_ids]
