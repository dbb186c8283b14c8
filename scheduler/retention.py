"""Deleting the messages and experience that are older than an agent's `retentionDays`.

Unlike an erasure, it leaves what was drawn from them.
"""

from collections.abc import Sequence
from datetime import timedelta

from tortoise.expressions import Q

from models import revisions
from models.conversations import backlog
from models.db.ids import sql_list
from models.db.store import AgentTransaction, Store
from models.notes import saving
from models.reads import related
from models.reflections import experience
from models.revisions import Source
from models.tables.agents import Agent
from models.tables.conversations import Message, MessageRole
from models.tables.notes import NoteKind, NoteOrigin
from models.tables.reflections import Experience, ExperienceKind, ExperienceStatus
from search.text import statements

ROWS_PER_WRITE = 100
WRITES_PER_TICK = 50


async def enforce(store: Store, agent: Agent) -> None:
    """Delete what is too old, except open goals. The age limit moves by whole hours, as each deletion cleans files."""
    cut = store.now().replace(minute=0, second=0, microsecond=0) - timedelta(days=agent.retention_days or 0)
    old = Q(agent_id=agent.id, created_at__lt=cut)
    said = Message.filter(old)
    is_over = Q(kind__not=ExperienceKind.GOAL) | Q(status__not=ExperienceStatus.OPEN)
    done = Experience.filter(old, is_over, Q(settled_at=None) | Q(settled_at__lt=cut))

    async def work(tx: AgentTransaction) -> bool:
        if tx.agent.retention_days != agent.retention_days:
            return False
        columns = Message._meta.fields_db_projection.keys() - {"payload_json"}
        if messages := await said.order_by("created_at").limit(ROWS_PER_WRITE).only(*columns):
            await _keep_standing_sentences(tx, messages)
            await _delete_messages(tx, messages)
        if rows := await done.limit(ROWS_PER_WRITE):
            await experience.delete(tx, rows)
        return ROWS_PER_WRITE in (len(messages), len(rows))

    for _ in range(WRITES_PER_TICK if await said.exists() or await done.exists() else 0):
        if not await store.erase(agent.id, work):
            break


async def _keep_standing_sentences(tx: AgentTransaction, messages: Sequence[Message]) -> None:
    """Save the standing sentences of these messages as notes, so that briefings go on showing them as before."""
    outdated = await related.outdated(tx.store, [message.id for message in messages])
    for message in messages:
        if message.role is MessageRole.USER and not message.withdrawn and not outdated.get(message.id):
            sentences, priority = statements.standing(message.text, message.removed_sentences)
            if sentences:
                tx.scope_id, text = message.scope_id, f"{message.speaker or 'The user'} said: {' '.join(sentences)}"
                draft = saving.Draft(
                    kind=NoteKind.PERSON, text=text, importance=priority, created_at=message.created_at
                )
                await saving.add(tx, [draft], NoteOrigin.STANDING_SENTENCE, extracted=True)


async def _delete_messages(tx: AgentTransaction, messages: Sequence[Message]) -> None:
    conversations = {one.conversation_id for one in messages}
    await backlog.remove(tx.store, messages)
    await revisions.record_departures(tx, Source.MESSAGE, messages)
    await tx.store.sql(f"DELETE FROM message WHERE id IN ({sql_list(message.id for message in messages)})")
    await tx.store.sql(
        f"""DELETE FROM conversation WHERE id IN ({sql_list(conversations)})
        AND NOT EXISTS (SELECT 1 FROM message WHERE conversation_id = conversation.id)"""
    )
