"""Notes with a key. A scope has at most one unarchived note for each key."""

from collections import defaultdict
from collections.abc import Iterable

from models.db.store import AgentTransaction
from models.errors import Code, ServiceError
from models.notes import storage
from models.tables.notes import Note, NoteKind, NoteStatus


async def holders(tx: AgentTransaction, notes: Iterable[Note]) -> list[Note]:
    """The stored, unarchived notes that have the scope and the key of one of these."""
    keys = defaultdict(set)
    for note in notes:
        if note.key is not None and note.status is not NoteStatus.ARCHIVED:
            keys[note.scope_id].add(note.key)
    found = []
    for scope_id, wanted in keys.items():
        query = f"""SELECT * FROM note WHERE agent_id = ? AND key IN ({", ".join("?" * len(wanted))})
            AND scope_id = ? AND status <> 'ARCHIVED'"""
        found += await tx.store.rows(Note, query, tx.agent.id, *wanted, scope_id)
    return found


def spare_lessons(note: Note, replaced: Iterable[Note]) -> None:
    """Refuse a model's fact that would archive a lesson which the model has not named."""
    if note.kind is not NoteKind.LESSON and any(old.kind is NoteKind.LESSON for old in replaced):
        raise ServiceError(Code.CONFLICT, "That would archive a lesson. Save the note with another key or none.", "key")


async def resolve(tx: AgentTransaction, notes: Iterable[Note], restored: bool = False) -> list[Note]:
    """After these notes were stored other than by a save, let one note of each key supersede the others.

    The newest wins, from when it was learned. A restored note wins whatever its age, from now. Returns the losers.
    """
    loaded = {note.id: note for note in notes}
    rivals = await holders(tx, loaded.values())
    winners: dict[tuple[int, str | None], Note] = {}
    superseded = []
    for stored in sorted(rivals, key=lambda one: (restored and one.id in loaded, one.created_at, one.id), reverse=True):
        note = loaded.get(stored.id, stored)
        if (winner := winners.setdefault((note.scope_id, note.key), note)) is not note:
            superseded.append((note, winner, tx.now if restored else winner.created_at))
    await storage.supersede(tx, superseded)
    return [note for note, _, _ in superseded]
