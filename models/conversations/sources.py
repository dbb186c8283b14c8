"""What becomes of extracted notes when their source messages are erased."""

from models.db.ids import sql_list
from models.db.store import AgentTransaction
from models.notes import keyed, storage
from models.tables.notes import Note, NoteStatus


async def erase_notes(tx: AgentTransaction, column: str, value: int) -> None:
    """Call it before the messages with this value are deleted. It erases the notes that rest on them alone."""
    links = f"FROM note_source JOIN message ON message.id = message_id WHERE message.{column}"
    query = f"""SELECT * FROM note WHERE extracted AND id IN (SELECT note_id {links} = ?)
        AND NOT EXISTS (SELECT 1 {links} <> ? AND note_id = note.id)"""
    erased = {note.id: note for note in await tx.store.rows(Note, query, value, value)}
    if not erased:
        return
    query = f"SELECT * FROM note WHERE superseded_by_id IN ({sql_list(erased)})"
    older = [note for note in await tx.store.rows(Note, query) if note.id not in erased]
    for note in older:
        # If what replaced it has itself been replaced by a note that stays, it is still out of date.
        while note.superseded_by_id in erased:
            note.superseded_by_id = erased[note.superseded_by_id].superseded_by_id
        if note.superseded_by_id is None:
            storage.restore(note, NoteStatus.OPEN, note.reinforced_at)
    await storage.delete_notes(tx, list(erased.values()))
    await storage.write_notes(tx, older)
    await keyed.resolve(tx, older)
