"""Writing and deleting rows of the note table. No other module does.

Each write takes the agent's next revision in the same transaction. That is what queues it for the search index.
"""

import hashlib
import json
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from models import bounds, days, decay, revisions, scopes
from models.db.events import Topic
from models.db.ids import sql_list
from models.db.store import AgentTransaction
from models.errors import Code, ServiceError
from models.notes import history, promises
from models.notes.filters import filter_digests, tag_digest
from models.plumbing.pacing import paced
from models.revisions import Source
from models.scopes import Partition
from models.tables.notes import ArchiveReason, Note, NoteKind, NoteStatus, NoteVersion, Versioned
from models.tables.webhooks import WebhookEvent
from models.webhooks import outbox

# Cuts `tag_digests` into rows of `note_tag`, for an agent's notes in a range of revisions.
_DIGEST_LENGTH = len(tag_digest(""))
_TAG_COLUMNS = "agent_id, scope_id, kind, status, shared, created_at, weight"
_INSERT_TAGS = f"""INSERT INTO note_tag (note_id, digest, {_TAG_COLUMNS})
    SELECT id, substr(tag_digests, column1, {_DIGEST_LENGTH}), {_TAG_COLUMNS}
    FROM note CROSS JOIN (VALUES {", ".join(f"({1 + n * _DIGEST_LENGTH})" for n in range(bounds.TAGS))}) AS starts
    WHERE agent_id = ? AND revision BETWEEN ? AND ? AND column1 < length(tag_digests)"""


def fingerprint(note: Note) -> str:
    """Two notes have the same fingerprint if one repeats the other."""
    text = " ".join(unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", note.text).casefold()).split())
    due = note.due_at and note.due_at.timestamp()
    parts = [note.kind, text, due, sorted(note.tags), None if note.metadata == {} else note.metadata]
    if note.key is not None:
        parts.append(note.key)
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def derive_digests(content: Versioned) -> None:
    content.tag_digests = "".join(map(tag_digest, content.tags))
    content.filter_digests = filter_digests(content.tags, content.metadata_json)


def archive(note: Note, reason: ArchiveReason) -> None:
    note.update_from_dict({"status": NoteStatus.ARCHIVED, "archive_reason": reason, "yields_to_id": None})


def restore(note: Note, status: NoteStatus, now: datetime) -> None:
    note.update_from_dict({"status": status, "archive_reason": None, "superseded_by_id": None, "reinforced_at": now})


def require_version(note: Note, version: int | None) -> None:
    if version is not None and version != note.version:
        message = f"The note is at version {note.version}, not {version}. Read it again, then retry."
        raise ServiceError(Code.CONFLICT, message, "ifVersion")


async def supersede(tx: AgentTransaction, replaced: Sequence[tuple[Note, Note, datetime]]) -> None:
    """Archive stored notes as superseded. Each comes with its successor, and the moment when that was learned."""
    for old, new, _ in replaced:
        archive(old, ArchiveReason.SUPERSEDED)
        old.superseded_by_id = new.id
    moments = {old.id: history.superseded_from(old, learned_at, tx.now) for old, _, learned_at in replaced}
    await write_notes(tx, (old for old, _, _ in replaced), moments)


async def write_notes(
    tx: AgentTransaction,
    notes: Iterable[Note],
    backdated: Mapping[int, datetime] | None = None,
    *,
    is_edit: bool = True,
) -> None:
    """Insert the new notes, in order, and update the others. `backdated` is as for `history.keep`.

    Unless the change is an edit, the notes keep their `version` and their time of update.
    """
    new: list[Note] = []
    old: list[Note] = []
    had_tags: list[int] = []
    first_revision = tx.agent.revision + 1
    async for note in paced({id(note): note for note in notes}.values()):
        if tx.by_bound_key and note.kind is NoteKind.LESSON:
            raise ServiceError(Code.FORBIDDEN, "A key that is bound to a scope cannot supersede a lesson.")
        if note.pk and note.tag_digests:
            had_tags.append(note.id)
        note.revision = revisions.take(tx)
        note.fingerprint = fingerprint(note)
        derive_digests(note)
        note.weight = decay.weight(note.base_strength, note.reinforced_at)
        promises.derive_deadline(note, await scopes.zone_in(tx, note.scope_id), tx.now)
        (old if note.pk else new).append(note)
    if old and is_edit:
        await history.keep(tx, old, backdated or {})
    async for note in paced(old):
        if is_edit:
            note.version += 1
            note.updated_at = tx.now
        await note.save(force_update=True)
    if new:
        await _insert(tx, new)
    if had_tags:
        await tx.store.sql(f"DELETE FROM note_tag WHERE note_id IN ({sql_list(had_tags)})")
    if any(note.tag_digests for note in new + old):
        await tx.store.sql(_INSERT_TAGS, tx.agent.id, first_revision, tx.agent.revision)
    if ends := [note.expires_at for note in new + old if note.expires_at and note.status is not NoteStatus.ARCHIVED]:
        sooner = "UPDATE agent SET next_expiry_at = ? WHERE id = ? AND (next_expiry_at IS NULL OR next_expiry_at > ?)"
        await tx.store.sql(sooner, min(ends), tx.agent.id, min(ends))
    if new or old:
        await revisions.publish(tx, Source.NOTE, new + old)


async def delete_notes(tx: AgentTransaction, notes: Sequence[Note]) -> None:
    """Delete the notes, with their versions, vectors, tags and links."""
    await revisions.record_departures(tx, Source.NOTE, notes)
    await tx.store.sql(f"DELETE FROM note WHERE id IN ({sql_list(note.id for note in notes)})")


async def move_notes(tx: AgentTransaction, notes: Sequence[Note], scope_id: int) -> None:
    await revisions.record_departures(tx, Source.NOTE, notes, moving=True)
    for note in notes:
        note.update_from_dict({"scope_id": scope_id, "shared": False, "shared_position": None, "yields_to_id": None})
    # The history moves too, so the move itself makes no version.
    await Note.filter(id__in=[note.id for note in notes]).update(shared=False)
    await NoteVersion.filter(note_id__in=[note.id for note in notes]).update(scope_id=scope_id, shared=False)
    await write_notes(tx, notes)


async def set_zone(tx: AgentTransaction, scope_id: int, zone: str | None) -> None:
    """Give a scope its own time zone, or with None the agent's."""
    tx.scope_zones[scope_id] = None if zone is None else days.checked_zone(zone)
    await tx.store.sql("UPDATE scope SET time_zone = ? WHERE id = ?", zone, scope_id)
    await move_deadlines(tx, Partition(tx.agent.id, scope_id))


async def move_deadlines(tx: AgentTransaction, partition: Partition) -> None:
    """After a time zone has changed, the due dates in it end at other moments."""
    query = f"""SELECT id, due_at, (SELECT time_zone FROM scope WHERE id = note.scope_id) FROM note
        WHERE {partition.column} = ? AND {promises.OPEN} AND due_is_date"""
    by_deadline = defaultdict(list)
    async for id, due_at, zone in paced(await tx.store.sql(query, partition.id)):
        by_deadline[days.end_of(due_at.date(), tx.agent.zone_or(zone))].append(id)
    async for deadline, ids in paced(by_deadline.items()):
        await tx.store.sql(f"UPDATE note SET overdue_at = ? WHERE id IN ({sql_list(ids)})", deadline)


async def _insert(tx: AgentTransaction, notes: list[Note]) -> None:
    if lessons := [note for note in notes if note.kind is NoteKind.LESSON]:
        # Lessons then commit in the order of their ids, across all agents, so replay by id can skip none.
        await tx.transaction.serialize("lessons")
        for scope_id in {note.scope_id for note in lessons}:
            tx.emit(Topic.LESSON_ADDED, scope=await scopes.name_in(tx, scope_id))
    await revisions.insert(tx, notes)
    await outbox.add(tx, WebhookEvent.LESSON_ADDED, [one for one in lessons if one.status is not NoteStatus.ARCHIVED])
