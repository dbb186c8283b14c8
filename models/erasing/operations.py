"""The erasures that a caller can ask for. Each is one transaction, so a crash leaves all of it or none."""

from dataclasses import dataclass

from models import revisions, scopes
from models.conversations import backlog, extractions, messages
from models.db import ids
from models.db.events import Topic
from models.db.store import AgentTransaction, Store
from models.erasing import derived
from models.notes import storage
from models.reflections import experience
from models.revisions import Source
from models.scopes import UNWRITTEN, Partition, View
from models.tables.agents import ApiKey, Receipt, Scope
from models.tables.conversations import Conversation, Message
from models.tables.notes import ArchiveReason, Note, NoteKind
from models.tables.pitfalls import Pitfall
from models.tables.reflections import Experience, Reflection


@dataclass(frozen=True)
class ScopeErased:
    existed: bool
    notes: int
    experience: int
    messages: int
    lessons_erased: list[int]
    lessons_to_review: list[int]


async def erase_note(store: Store, target: Note) -> None:
    """A lesson that was made of a closing text takes that text with it. What the note superseded stays archived."""

    async def work(tx: AgentTransaction) -> None:
        note = await ids.reread(target)
        await derived.interrupt_readers(tx, [note])
        closed = f"id IN (SELECT reflection_id FROM learning WHERE note_id = {note.id:d} AND from_closing)"
        if note.kind is NoteKind.LESSON:
            await derived.clear_conclusions(tx, closed)
        older = await Note.filter(superseded_by_id=note.id)
        for one in older:
            one.superseded_by_id = note.superseded_by_id
            one.archive_reason = ArchiveReason.SUPERSEDED if note.superseded_by_id else ArchiveReason.REQUESTED
        await storage.delete_notes(tx, [note])
        await storage.write_notes(tx, older, is_edit=False)

    await store.erase(target.agent_id, work)


async def erase_experience(store: Store, target: Experience) -> None:
    async def work(tx: AgentTransaction) -> None:
        await derived.erase_experience(tx, [await ids.reread(target)])

    await store.erase(target.agent_id, work)


async def erase_pitfall(store: Store, target: Pitfall) -> None:
    async def work(tx: AgentTransaction) -> None:
        await derived.erase_experience(tx, await derived.moves_of(target))
        # Its failures stay as messages, and no longer count for or against their action.
        failures = Message.filter(scope_id=target.scope_id, action=target.action, pitfall=target.key)
        await failures.update(action=None, pitfall=None, move_id=None, fixed_by=None)
        await target.delete()
        tx.emit(Topic.EXPERIENCE, scope=await scopes.name_in(tx, target.scope_id))

    await store.erase(target.agent_id, work)


async def erase_message(store: Store, target: Message) -> None:
    async def work(tx: AgentTransaction) -> None:
        await backlog.remove(store, [await ids.reread(target)])
        await _delete_messages(tx, target.scope_id, "id", target.id)
        if not await Message.exists(conversation_id=target.conversation_id):
            await Conversation.filter(id=target.conversation_id).delete()

    await store.erase(target.agent_id, work)


async def erase_conversation(store: Store, view: View, name: str) -> int:
    """Erase a conversation, and return how many messages it had."""

    async def work(tx: AgentTransaction) -> int:
        await scopes.confirm_key(view)
        conversation = await messages.find(store, await scopes.find(tx, view.scope), name)
        if conversation is None:
            return 0
        count = await Message.filter(conversation_id=conversation.id).count()
        await _delete_messages(tx, conversation.scope_id, "conversation_id", conversation.id)
        await conversation.delete()
        return count

    return await store.erase(view.agent.id, work)


async def erase_scope(store: Store, view: View, dry_run: bool) -> ScopeErased:
    async def work(tx: AgentTransaction) -> ScopeErased:
        await scopes.confirm_key(view)
        scope_id = await scopes.find(tx, view.scope)
        erased, lessons = await _survey(store, view, scope_id)
        keys = ApiKey.filter(agent_id=tx.agent.id, scope=view.scope)
        if key_ids := [key.id for key in await keys]:
            await keys.delete()
            tx.emit(Topic.KEYS, key_ids)
        if scope_id != UNWRITTEN:
            await derived.interrupt_reflections(tx, reflections := derived.reflections_since(tx.agent.id, scope_id))
            await derived.clear_conclusions(tx, reflections)
            await derived.erase_notes(tx, lessons)
            await experience.uncount_scope(tx, scope_id)
            for source in Source:
                await revisions.delete_all(tx, source, scope_id, "scope_id", scope_id)
            for table in (Conversation, Pitfall, Reflection, Receipt):
                await table.filter(scope_id=scope_id).delete()
            await revisions.record_erased(tx, Partition(tx.agent.id, scope_id))
            await Scope.filter(id=scope_id).delete()
        return erased

    return (await _survey(store, view, view.scope_id))[0] if dry_run else await store.erase(view.agent.id, work)


async def _survey(store: Store, view: View, scope_id: int) -> tuple[ScopeErased, list[Note]]:
    """Count what would go, and find the lessons that lose their source. A bound key is not told of those."""
    existed = scope_id != UNWRITTEN or await ApiKey.exists(agent_id=view.agent.id, scope=view.scope)
    notes, thoughts, said = [await table.filter(scope_id=scope_id).count() for table in (Note, Experience, Message)]
    private, related = await derived.lessons_of_scope(store, view.agent.id, scope_id)
    erased = [lesson.id for lesson in private if not lesson.rewritten]
    to_review = sorted({lesson.id for lesson in related}.difference(erased))
    if view.bound_key_id:
        erased, to_review = [], []
    return ScopeErased(existed, notes, thoughts, said, erased, to_review), private


async def _delete_messages(tx: AgentTransaction, scope_id: int, column: str, value: int) -> None:
    """Delete the messages that have this value, and all that came of them."""
    await extractions.interrupt(tx, scope_id)
    await derived.of_messages(tx, scope_id, f"message.{column} = {value:d}")
    await revisions.delete_all(tx, Source.MESSAGE, scope_id, column, value)
