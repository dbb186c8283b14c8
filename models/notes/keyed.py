"""Notes with a key. A scope has at most one unarchived note for each key."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from models.db.store import AgentTransaction
from models.notes import storage
from models.tables.notes import Note, NoteStatus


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


def newness(note: Note) -> Any:
    return note.created_at, note.id


async def resolve(tx: AgentTransaction, notes: Iterable[Note], rank: Callable[[Note], Any] = newness) -> None:
    """After these notes were stored other than by a save, let the highest in rank supersede the others of its key."""
    loaded = {note.id: note for note in notes}
    winners: dict[tuple[int, str | None], Note] = {}
    superseded = []
    for stored in sorted(await holders(tx, loaded.values()), key=rank, reverse=True):
        note = loaded.get(stored.id, stored)
        if (winner := winners.setdefault((note.scope_id, note.key), note)) is not note:
            storage.supersede(note, winner)
            superseded.append(note)
    await storage.write_notes(tx, superseded)
