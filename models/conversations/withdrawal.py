"""Withdrawing messages. They are kept and can be listed, but are not searched, quoted or extracted."""

from collections.abc import Sequence

from models import revisions
from models.conversations import backlog
from models.db.ids import sql_list
from models.db.store import AgentTransaction
from models.notes import history, keyed, storage
from models.reflections import experience
from models.revisions import Source
from models.tables.conversations import Message
from models.tables.notes import ArchiveReason, Note, NoteStatus


async def withdraw(
    tx: AgentTransaction, messages: Sequence[Message], *, replaced: bool = False, keep_notes: bool = False
) -> None:
    """Withdraw messages of one scope. Their turns' thoughts leave search too, and notes that rest on them alone are
    archived. If they were `replaced`, they count as never said, so what they had superseded or settled is restored."""
    if live := [message for message in messages if not message.withdrawn]:
        await backlog.uncount(tx.store, live)
    for message in live:
        # The row keeps its stored revision, which is its place in an export.
        message.withdrawn, message.revision = True, revisions.take(tx)
    if messages:
        query = f"UPDATE message SET withdrawn = TRUE, replaced = replaced OR {replaced} WHERE id IN "
        await tx.store.sql(f"{query}({sql_list(message.id for message in messages)})")
    if live:
        await revisions.publish(tx, Source.MESSAGE, live)
        await experience.withdraw(tx, {message.thought_id for message in live if message.thought_id})
    if live and replaced:
        await _reopen_promises(tx, live)
    if live and not keep_notes:
        await _archive_notes(tx, live, replaced)


async def _reopen_promises(tx: AgentTransaction, messages: Sequence[Message]) -> None:
    """One that was kept or broken, and has been archived since, stays so."""
    for note in await Note.filter(settled_by_id__in=[message.id for message in messages], superseded_by_id=None):
        if note.status is not NoteStatus.ARCHIVED or await history.status_before_archiving(note) is NoteStatus.OPEN:
            note.update_from_dict({"status": NoteStatus.OPEN, "archive_reason": None, "settled_by_id": None})
            await storage.write_notes(tx, [note])


async def _archive_notes(tx: AgentTransaction, messages: Sequence[Message], restore: bool) -> None:
    """Archive the notes that these messages leave without a live source. One that a person has reworded stays."""
    query = f"""SELECT * FROM note WHERE extracted AND NOT rewritten AND status <> 'ARCHIVED'
        AND id IN (SELECT note_id FROM note_source WHERE message_id IN ({sql_list(one.id for one in messages)}))
        AND NOT EXISTS (SELECT 1 FROM note_source JOIN message ON message.id = message_id
            WHERE note_id = note.id AND NOT withdrawn)"""
    if not (notes := await tx.store.rows(Note, query)):
        return
    for note in notes:
        storage.archive(note, ArchiveReason.WITHDRAWN)
    await storage.write_notes(tx, notes)
    if restore and (older := await Note.filter(superseded_by_id__in=[note.id for note in notes])):
        for note in older:
            storage.restore(note, await history.status_before_archiving(note), note.reinforced_at)
        await storage.write_notes(tx, older)
        await keyed.resolve(tx, older)
        # A restored note may rest on withdrawn messages as well.
        links = f"SELECT message_id FROM note_source WHERE note_id IN ({sql_list(note.id for note in older)})"
        if gone := await tx.store.rows(Message, f"SELECT * FROM message WHERE withdrawn AND id IN ({links})"):
            await _archive_notes(tx, gone, restore)
