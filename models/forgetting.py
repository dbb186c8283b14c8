"""Erasing a scope. It is one transaction, so a crash leaves either all of the scope or none of it."""

from dataclasses import dataclass

from tortoise.expressions import Subquery

from models import revisions, scopes
from models.db.events import Topic
from models.db.store import AgentTransaction, Store
from models.notes import edits
from models.reflections import claims, experience, wakeups
from models.revisions import Source
from models.scopes import UNWRITTEN, Partition, View
from models.tables.agents import ApiKey, Receipt, Scope
from models.tables.conversations import Conversation, Message
from models.tables.notes import Erasure, Learning, Note, NoteOrigin
from models.tables.reflections import Experience, Reflection, ReflectionStatus, StudiedScope


@dataclass(frozen=True)
class Erased:
    notes: int
    experience: int
    messages: int


async def count(scope_id: int) -> Erased:
    return Erased(*[await table.filter(scope_id=scope_id).count() for table in (Note, Experience, Message)])


async def erase_scope(store: Store, view: View) -> Erased:
    async def work(tx: AgentTransaction) -> Erased:
        await scopes.confirm_key(view)
        keys = ApiKey.filter(agent_id=tx.agent.id, scope=view.scope)
        if key_ids := [key.id for key in await keys]:
            await keys.delete()
            tx.emit(Topic.KEYS, key_ids)
        scope_id = await scopes.find(tx, view.scope)
        erased = await count(scope_id)
        if scope_id != UNWRITTEN:
            await _erase_conclusions(tx, scope_id)
            await experience.add_new_thoughts(
                tx, -await experience.new_thoughts(Partition(tx.agent.id, scope_id)).count()
            )
            for source in Source:
                await revisions.delete_all(tx, source, scope_id, "scope_id", scope_id)
            await Conversation.filter(scope_id=scope_id).delete()
            await Receipt.filter(scope_id=scope_id).delete()
            await Scope.filter(id=scope_id).delete()
            await Erasure.create(agent_id=tx.agent.id, scope_id=scope_id, note_id=None, revision=0)
        return erased

    return await store.erase(view.agent.id, work)


async def _erase_conclusions(tx: AgentTransaction, scope_id: int) -> None:
    """Erase the free text of the reflections that studied the scope, and end an attempt that is under way."""
    studied = StudiedScope.filter(scope_id=scope_id)
    if not await studied.exists():
        return
    running = await wakeups.unfinished(tx.agent.id)
    if (
        running
        and running.status is ReflectionStatus.RUNNING
        and await studied.filter(reflection_id=running.id).exists()
    ):
        await claims.LEASES.give_back(tx, running)
    reflections = Subquery(studied.values("reflection_id"))
    await Reflection.filter(id__in=reflections).update(closing=None, draft=None, last_error=None)
    fallbacks = Subquery(Learning.filter(reflection_id__in=reflections, from_closing=True).values("note_id"))
    for lesson in await Note.filter(id__in=fallbacks, origin=NoteOrigin.CLOSING_REFLECTION):
        await edits.delete(tx, lesson)
    tx.emit(Topic.REFLECTIONS)
