"""Writing and deleting rows of the note table. No other module does.

Each write takes the agent's next revision in the same transaction. That is what queues it for the search index.
"""

import hashlib
import json
import unicodedata
from collections.abc import Iterable
from datetime import datetime

from models import bounds, decay
from models.db.events import Topic
from models.db.ids import sql_list
from models.db.store import AgentTransaction
from models.notes.filters import tag_digest
from models.pacing import paced
from models.tables.notes import ArchiveReason, Erasure, Note, NoteKind, NoteStatus

# Tortoise converts the rows of one insert without yielding to the event loop.
ROWS_PER_INSERT = 100
# Cuts `tag_digests` into rows of `note_tag`, for an agent's notes in a range of revisions.
_DIGEST_LENGTH = len(tag_digest(""))
_INSERT_TAGS = f"""INSERT INTO note_tag (note_id, digest, agent_id, kind, status, created_at, weight)
    SELECT id, substr(tag_digests, column1, {_DIGEST_LENGTH}), agent_id, kind, status, created_at, weight
    FROM note CROSS JOIN (VALUES {", ".join(f"({1 + n * _DIGEST_LENGTH})" for n in range(bounds.TAGS))}) AS starts
    WHERE agent_id = ? AND revision BETWEEN ? AND ? AND column1 < length(tag_digests)"""


def fingerprint(note: Note) -> str:
    """Two notes have the same fingerprint if one repeats the other."""
    text = " ".join(unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", note.text).casefold()).split())
    due = note.due_at and note.due_at.timestamp()
    parts = [note.kind, text, due, sorted(note.tags), None if note.metadata == {} else note.metadata]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def archive(note: Note, reason: ArchiveReason) -> None:
    note.status, note.archive_reason = NoteStatus.ARCHIVED, reason


def restore(note: Note, status: NoteStatus, now: datetime) -> None:
    note.update_from_dict({"status": status, "archive_reason": None, "superseded_by_id": None, "reinforced_at": now})


async def write_notes(tx: AgentTransaction, notes: Iterable[Note]) -> None:
    """Insert the new notes, in order, and update the others."""
    new: list[Note] = []
    old: list[Note] = []
    had_tags: list[int] = []
    first_revision = tx.agent.revision + 1
    async for note in paced({id(note): note for note in notes}.values()):
        if note.pk and note.tag_digests:
            had_tags.append(note.id)
        tx.agent.revision += 1
        note.revision = tx.agent.revision
        note.fingerprint = fingerprint(note)
        note.tag_digests = "".join(map(tag_digest, note.tags))
        note.weight = decay.weight(note.base_strength, note.reinforced_at)
        (old if note.pk else new).append(note)
    async for note in paced(old):
        note.version += 1
        note.updated_at = tx.now
        await note.save(force_update=True)
    if new:
        await _insert(tx, new)
    if had_tags:
        await tx.transaction.store.sql(f"DELETE FROM note_tag WHERE note_id IN ({sql_list(had_tags)})")
    if any(note.tag_digests for note in new + old):
        await tx.transaction.store.sql(_INSERT_TAGS, tx.agent.id, first_revision, tx.agent.revision)
    if new or old:
        await _publish(tx, [note.id for note in new + old])


async def delete_note(tx: AgentTransaction, note: Note) -> None:
    """Delete the note, with its vector, its tags and its links."""
    tx.agent.revision += 1
    await Erasure.create(agent_id=note.agent_id, note_id=note.id, revision=tx.agent.revision)
    await note.delete()
    await _publish(tx, [note.id])


async def _insert(tx: AgentTransaction, notes: list[Note]) -> None:
    if any(note.kind is NoteKind.LESSON for note in notes):
        # Lessons then commit in the order of their ids, across all agents, so replay by id can skip none.
        await tx.transaction.serialize("lessons")
        tx.emit(Topic.LESSON_ADDED)
    if len(notes) == 1:
        await notes[0].save()
        return
    for start in range(0, len(notes), ROWS_PER_INSERT):
        await Note.bulk_create(notes[start : start + ROWS_PER_INSERT])
    query = "SELECT revision, id FROM note WHERE agent_id = ? AND revision >= ?"
    ids = {row[0]: row[1] for row in await tx.transaction.store.sql(query, tx.agent.id, notes[0].revision)}
    for note in notes:
        note.id = ids[note.revision]
        note._saved_in_db = True


async def _publish(tx: AgentTransaction, ids: list[int]) -> None:
    agent = tx.agent
    await tx.transaction.store.sql("UPDATE agent SET revision = ? WHERE id = ?", agent.revision, agent.id)
    tx.emit(Topic.NOTES, ids)
