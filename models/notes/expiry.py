"""Archiving notes as they expire. A request does it before it reads, and the tick for agents that nobody reads."""

from collections.abc import Iterable

from models.db.outages import despite_full_disk
from models.db.store import AgentTransaction, Store
from models.notes import history, storage
from models.tables.agents import Agent
from models.tables.notes import ArchiveReason, Note, NoteStatus

NOTES_PER_WRITE = 100
# The condition of a partial index.
_EXPIRING = "FROM note WHERE agent_id = ? AND expires_at IS NOT NULL AND status <> 'ARCHIVED'"


async def catch_up(store: Store, agent: Agent) -> None:
    """Archive all of the agent's notes that have expired. It makes no query unless one has."""

    async def work(tx: AgentTransaction) -> bool:
        query = f"SELECT * {_EXPIRING} AND expires_at <= ? LIMIT {NOTES_PER_WRITE}"
        await archive(tx, notes := await store.rows(Note, query, agent.id, tx.now))
        query = f"UPDATE agent SET next_expiry_at = (SELECT MIN(expires_at) {_EXPIRING}) WHERE id = ?"
        await store.sql(query, agent.id, agent.id)
        return len(notes) == NOTES_PER_WRITE

    if agent.next_expiry_at and agent.next_expiry_at <= store.now():
        with despite_full_disk():
            while await store.write(agent.id, work):
                pass


async def archive(tx: AgentTransaction, notes: Iterable[Note]) -> None:
    """Archive those of these stored notes that have expired, as of their end or of the edit that gave it to them."""
    if ended := {one.id: one for one in notes if one.has_expired(tx.now) and one.status is not NoteStatus.ARCHIVED}:
        moments = {id: max(note.expires_at or tx.now, note.since) for id, note in ended.items()}
        for note in ended.values():
            storage.archive(note, ArchiveReason.EXPIRED)
            note.version, note.updated_at = note.version + 1, max(note.updated_at, moments[note.id])
        await history.keep(tx, [*ended.values()], moments)
        await storage.write_notes(tx, ended.values(), is_edit=False)
