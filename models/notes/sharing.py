"""What follows when a private note becomes shared."""

from collections.abc import Collection, Sequence

from models.db.events import Topic
from models.db.ids import sql_list
from models.db.store import AgentTransaction, Store
from models.notes import storage
from models.tables.agents import UNSCOPED
from models.tables.notes import Note, NoteKind, NoteStatus


async def yielding_to(store: Store, note_ids: Collection[int]) -> list[Note]:
    """The shared notes that stay in force until one of these private notes is shared."""
    query = f"""SELECT * FROM note WHERE yields_to_id IN ({sql_list(note_ids)}) AND status <> 'ARCHIVED' ORDER BY id"""
    return await store.rows(Note, query) if note_ids else []


async def take_effect(tx: AgentTransaction, notes: Sequence[Note]) -> list[Note]:
    """Announce notes that have just become shared, and let them replace the notes that waited. Returns those."""
    live = [note for note in notes if note.status is not NoteStatus.ARCHIVED]
    for note in live:
        if note.kind is NoteKind.LESSON:
            await _announce(tx, note)
    return await replace_now(tx, live)


async def replace_all_now(tx: AgentTransaction) -> None:
    """Once an agent trusts its scopes, they read its private notes, so nothing has to wait for sharing."""
    query = """SELECT * FROM note WHERE status <> 'ARCHIVED'
        AND id IN (SELECT yields_to_id FROM note WHERE yields_to_id IS NOT NULL AND scope_id + 0 = ?)"""
    await replace_now(tx, await tx.store.rows(Note, query, tx.agent.unscoped_id))


async def replace_now(tx: AgentTransaction, successors: Sequence[Note]) -> list[Note]:
    by_id = {note.id: note for note in successors}
    replaced = [(old, by_id[old.yields_to_id]) for old in await yielding_to(tx.store, by_id)]
    await storage.supersede(tx, [(old, new, tx.now) for old, new in replaced])
    for old, new in replaced:
        if old.key is not None and new.key is None:
            new.key = old.key
            await storage.write_notes(tx, [new], is_edit=False)
    return [old for old, _ in replaced]


async def _announce(tx: AgentTransaction, lesson: Note) -> None:
    """Subscribers follow lessons by id, so the sharing takes an id of its own, past that of every lesson so far."""
    await tx.transaction.serialize("lessons")
    next_id = (
        "SELECT nextval(pg_get_serial_sequence('note', 'id'))"
        if tx.store.cluster
        else "UPDATE sqlite_sequence SET seq = seq + 1 WHERE name = 'note' RETURNING seq"
    )
    lesson.shared_position = (await tx.store.sql(next_id))[0][0]
    await lesson.save(update_fields=["shared_position"])
    tx.emit(Topic.LESSON_ADDED, scope=UNSCOPED)
