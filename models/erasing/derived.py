"""The links from derived text to its sources. Derived text is erased with its last source, whatever its words are.

- An extracted note comes from the messages in `note_source`.
- A turn's thought comes from the messages that name it or, if none does, from a message with the same text.
- A failed call's move and its pitfall come from the messages that name them, and a fix from the calls that it spans.
- A reflection's lesson comes from the experience in `evidence`. One that cites none comes from all that its reflection
  studied, as the closing text does.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from models import revisions
from models.conversations import extractions
from models.db.events import Topic
from models.db.ids import sql_list
from models.db.store import AgentTransaction, Store
from models.leases import Claim, Shown
from models.notes import book, history, keyed, storage
from models.pitfalls import erasing as pitfalls
from models.reflections import claims, experience
from models.scopes import Partition
from models.tables.jobs import Job
from models.tables.notes import SETTLED, ArchiveReason, Note, NoteKind, NoteVersion
from models.tables.pitfalls import Pitfall
from models.tables.reflections import Experience, Reflection

# Texts are compared by their start, because a long message is shortened in its thought.
_SAME = "SUBSTR(TRIM({}, ' \t\r\n'), 1, 2000)"
_CITES = "SELECT 1 FROM evidence WHERE note_id = note.id"


@dataclass(frozen=True)
class Derived:
    """What goes with something that is erased."""

    notes: Sequence[Note] = ()
    experience: Sequence[Experience] = ()
    # A thought that only ends as a message did may be about something else, so it loses just its result.
    results: Sequence[Experience] = ()


async def from_messages(store: Store, scope_id: int, erased: str) -> Derived:
    """What comes directly from the messages that meet the SQL condition `erased`, and from no other."""
    links = "FROM note_source JOIN message ON message.id = message_id WHERE"
    query = f"""SELECT * FROM note WHERE extracted AND id IN (SELECT note_id {links} {erased})
        AND NOT EXISTS (SELECT 1 {links} NOT ({erased}) AND note_id = note.id)"""
    kept = f"FROM message WHERE scope_id = {scope_id:d} AND NOT ({erased})"
    said = _SAME.format("text")
    lost_texts = f"SELECT {said} FROM message WHERE {erased} AND text <> '' EXCEPT SELECT {said} {kept}"
    thoughts = f"SELECT * FROM experience WHERE scope_id = {scope_id:d} AND kind = 'THOUGHT'"
    unlinked = f"id NOT IN (SELECT thought_id {kept} AND thought_id IS NOT NULL)"
    named = f"id IN (SELECT thought_id FROM message WHERE {erased})"
    turns = await store.rows(Experience, f"{thoughts} AND ({named} OR ({said} IN ({lost_texts}) AND {unlinked}))")
    quoting = await store.rows(Experience, f"{thoughts} AND {_SAME.format('result')} IN ({lost_texts}) AND {unlinked}")
    failed_calls = f"SELECT move_id FROM message WHERE {erased}"
    moves = await store.rows(Experience, f"SELECT * FROM experience WHERE id IN ({failed_calls})")
    return Derived(await store.rows(Note, query), turns + moves, list(set(quoting).difference(turns)))


async def of_messages(tx: AgentTransaction, scope_id: int, erased: str) -> None:
    """Erase what came of the messages that meet the SQL condition `erased`, before those are deleted."""
    found = await from_messages(tx.store, scope_id, erased)
    await pitfalls.forget(tx, scope_id, erased)
    await erase_notes(tx, found.notes)
    await erase_experience(tx, found.experience)
    for thought in found.results:
        await experience.replace_result(tx, thought, None, is_erasure=True)


async def moves_of(pitfall: Pitfall) -> list[Experience]:
    return await Experience.filter(scope_id=pitfall.scope_id, pitfall=pitfall.key)


async def lessons_of_experience(store: Store, rows: Sequence[Experience]) -> list[Note]:
    """The lessons that rest on this experience alone, apart from the shared ones."""
    listed = sql_list(row.id for row in rows)
    drawn = "SELECT * FROM note WHERE origin IN ('REFLECTION', 'CLOSING_REFLECTION') AND NOT shared"
    emptied = f"SELECT id FROM reflection WHERE {_having_studied_only(rows)}"
    query = f"""{drawn} AND id IN (SELECT note_id FROM evidence WHERE experience_id IN ({listed}))
            AND NOT EXISTS ({_CITES} AND experience_id NOT IN ({listed}))
        UNION ALL {drawn} AND reflection_id IN ({emptied}) AND NOT EXISTS ({_CITES})"""
    return await store.rows(Note, query) if rows else []


async def erase_experience(tx: AgentTransaction, rows: Sequence[Experience]) -> None:
    """Delete the experience with the lessons and closing texts that rest on it alone, or that are being written."""
    if rows:
        await interrupt_reflections(tx, f"id IN ({_having_studied(rows)})")
        await erase_notes(tx, await lessons_of_experience(tx.store, rows))
        await clear_conclusions(tx, _having_studied_only(rows))
        await experience.delete(tx, rows)


def reflections_since(agent_id: int, scope_id: int) -> str:
    """SQL for the agent's reflections from the first that studied the scope. A later one can copy from the book."""
    first = f"SELECT MIN(reflection_id) FROM studied_scope WHERE scope_id = {scope_id:d}"
    return f"scope_id = {-agent_id:d} AND id >= ({first})"


async def lessons_of_scope(store: Store, agent_id: int, scope_id: int) -> tuple[list[Note], list[Note]]:
    """Of the lessons outside a scope, the private ones that are derived from it, and all that may be."""
    citing = f"""SELECT note_id FROM experience CROSS JOIN evidence
        WHERE experience.scope_id = {scope_id:d} AND experience_id = experience.id"""
    reflections = f"SELECT id FROM reflection WHERE scope_id = {scope_id:d} OR {reflections_since(agent_id, scope_id)}"
    related = f"""SELECT * FROM note WHERE scope_id + 0 <> {scope_id:d} AND id IN ({citing}
        UNION SELECT note_id FROM learning WHERE reflection_id IN ({reflections})
        UNION SELECT id FROM note WHERE reflection_id IN ({reflections}))"""
    studying = f"reflection_id IN (SELECT reflection_id FROM studied_scope WHERE scope_id = {scope_id:d})"
    private = f"scope_id + 0 < 0 AND NOT shared AND (id IN ({citing}) OR ({studying} AND NOT EXISTS ({_CITES})))"
    return await store.rows(Note, f"{related} AND {private} ORDER BY id"), await store.rows(Note, related)


async def outcome_for(store: Store, notes: Sequence[Note]) -> tuple[dict[int, Note], list[Note]]:
    """Of notes that lose their sources, those that are erased, by id, and the notes that they had replaced."""
    erased = {note.id: note for note in notes if not note.rewritten}
    query = f"SELECT * FROM note WHERE superseded_by_id IN ({sql_list(erased)})"
    return erased, [note for note in await store.rows(Note, query) if note.id not in erased] if erased else []


async def erase_notes(tx: AgentTransaction, notes: Sequence[Note]) -> None:
    """Erase notes that have lost their sources, and restore what they had replaced.

    One that a person has reworded stays, without its earlier wordings.
    """
    await interrupt_readers(tx, notes)
    for note in notes:
        if note.rewritten and await NoteVersion.filter(note_id=note.id, rewritten=False).delete():
            await revisions.record_erased(tx, Partition(tx.agent.id, note.scope_id))
    erased, older = await outcome_for(tx.store, notes)
    if not erased:
        return
    settled_at = {}
    for note in older:
        last = _last_successor(note, erased)
        await _take_the_place_of(note, last)
        if last.status in SETTLED:
            settled_at[note.id] = last.since
    await storage.delete_notes(tx, list(erased.values()))
    await storage.write_notes(tx, older, settled_at)
    await keyed.resolve(tx, older)
    for scope_id in {note.scope_id for note in older if note.kind is NoteKind.LESSON}:
        await book.make_room(tx, scope_id)


async def clear_conclusions(tx: AgentTransaction, reflections: str) -> None:
    """Clear the free text of the reflections that meet this SQL condition."""
    await tx.store.sql(f"UPDATE reflection SET closing = NULL, draft = NULL, last_error = NULL WHERE {reflections}")
    tx.emit(Topic.REFLECTIONS)


async def interrupt_reflections(tx: AgentTransaction, reflections: str) -> None:
    """End the attempts under way at the reflections that meet this SQL condition, so that no reply is stored."""
    query = f"SELECT * FROM reflection WHERE status = 'RUNNING' AND {reflections}"
    for running in await tx.store.rows(Reflection, query):
        running.draft = None
        await claims.LEASES.give_back(tx, running)


async def interrupt_readers(tx: AgentTransaction, notes: Sequence[Note]) -> None:
    """End the attempts whose prompts may have shown one of these notes, since a reply could bring it back."""
    running = "SELECT * FROM reflection WHERE status = 'RUNNING' AND agent_id + 0 = ?"
    for reflection in await tx.store.rows(Reflection, running, tx.agent.id):
        studied = [one for one in notes if one.kind is NoteKind.LESSON or one.status in SETTLED]
        own = [one for one in studied if reflection.is_unscoped or one.shared or one.scope_id == reflection.scope_id]
        if _has_read(reflection, own):
            await interrupt_reflections(tx, f"id = {reflection.id:d}")
    for extraction in await extractions.LEASES.running().filter(agent_id=tx.agent.id):
        if _has_read(extraction, [one for one in notes if one.scope_id == extraction.scope_id]):
            await extractions.LEASES.give_back(tx, extraction)


def _has_read(job: Job, notes: Sequence[Note]) -> bool:
    """The server's model records what its prompt showed only with its reply, so it may have read any of them."""
    return bool(notes and (Claim.on(job).server_id or Shown.to(job).notes & {note.id for note in notes}))


def comes_back(note: Note, erased: Mapping[int, Note]) -> bool:
    """Whether a superseded note is in force again once these notes are erased."""
    last = _last_successor(note, erased)
    return not last.superseded_by_id and last.archive_reason is not ArchiveReason.REQUESTED


def _last_successor(note: Note, erased: Mapping[int, Note]) -> Note:
    met = set()
    while successor := erased.get(note.superseded_by_id or 0):
        if successor.id in met:  # An import can link notes in a circle, which then ends here.
            note.superseded_by_id = None
        else:
            met.add((note := successor).id)
    return note


async def _take_the_place_of(note: Note, successor: Note) -> None:
    """Give a superseded note the status that it would have had without its successor."""
    if successor.superseded_by_id:
        note.superseded_by_id = successor.superseded_by_id
    elif successor.status in SETTLED:
        storage.restore(note, successor.status, successor.reinforced_at)
    else:
        storage.restore(note, await history.status_before_archiving(note), note.reinforced_at)
        if successor.archive_reason is ArchiveReason.REQUESTED:
            storage.archive(note, ArchiveReason.REQUESTED)


def _having_studied(rows: Sequence[Experience]) -> str:
    return f"SELECT reflection_id FROM study WHERE experience_id IN ({sql_list(row.id for row in rows)})"


def _having_studied_only(rows: Sequence[Experience]) -> str:
    others = f"experience_id NOT IN ({sql_list(row.id for row in rows)})"
    return f"""ended_at IS NOT NULL AND id IN ({_having_studied(rows)})
        AND NOT EXISTS (SELECT 1 FROM study WHERE reflection_id = reflection.id AND {others})"""
