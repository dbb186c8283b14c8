"""The messages that await extraction: counting them as they come and go, holding them back, and retrying them.

New messages are only counted, on their conversation's row. They become an `Extraction` when they are claimed or held.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from tortoise.expressions import F
from tortoise.queryset import QuerySet

from models.db.database import installation
from models.db.events import Topic
from models.db.ids import sql_list
from models.db.store import AgentTransaction, Store
from models.errors import not_found
from models.tables.agents import Installation
from models.tables.conversations import Conversation, Extraction, Message
from models.tables.jobs import JobStatus

QUIET = timedelta(minutes=1)
DUE_MESSAGES = 20
BATCH_MESSAGES = 40
# A message that is this old when it arrives is history, and gives way to live conversations.
LIVE_FOR = timedelta(hours=1)


@dataclass(frozen=True)
class Counts:
    """How many messages await extraction."""

    waiting: int
    held: int
    set_aside: int


def add(tx: AgentTransaction, conversation: Conversation, messages: Sequence[Message]) -> None:
    """Count the new messages that have text, which a tool call has not. The caller writes the conversation's row."""
    before = conversation.unread
    conversation.unread += sum(bool(message.text) for message in messages)
    if not (messages and conversation.unread):
        return
    conversation.due_at = tx.now if conversation.unread >= DUE_MESSAGES else tx.now + QUIET
    conversation.is_bulk = conversation.unread > BATCH_MESSAGES or messages[-1].created_at < tx.now - LIVE_FOR
    if before < DUE_MESSAGES <= conversation.unread:
        tx.emit(Topic.EXTRACTION_DUE)


async def remove(store: Store, messages: Sequence[Message]) -> None:
    """Stop counting messages that are about to be deleted, and clear the errors that may quote them from a prompt."""
    await uncount(store, messages)
    failed = Extraction.filter(conversation_id__in={one.conversation_id for one in messages}, last_error__isnull=False)
    await failed.update(last_error="The error was erased with a message.")


async def uncount(store: Store, messages: Sequence[Message]) -> None:
    """Take those of the messages that await extraction out of the counts."""
    waiting = await unextracted(store, messages)
    for message in (one for one in messages if one.id in waiting):
        extractions = Extraction.filter(conversation_id=message.conversation_id)
        covering = extractions.filter(after_id__lt=message.id, through_id__gte=message.id)
        await covering.update(size=F("size") - 1)
        await covering.filter(size=0).delete()
        unqueued = Conversation.filter(id=message.conversation_id, queued_through__lt=message.id)
        await unqueued.update(unread=F("unread") - 1)
        await unqueued.filter(unread=0).update(due_at=None)


async def enqueue(tx: AgentTransaction, column: str, value: int) -> None:
    """Make an extraction of the unread messages of each conversation that has this value."""
    last = "(SELECT MAX(id) FROM message WHERE conversation_id = conversation.id)"
    where = f"WHERE {column} = ? AND due_at IS NOT NULL"
    await tx.store.sql(
        f"""INSERT INTO extraction
            (agent_id, scope_id, conversation_id, after_id, through_id, size, due_at, is_bulk, held, status, attempts)
        SELECT agent_id, scope_id, id, queued_through, {last}, unread, due_at, is_bulk, FALSE, 'PENDING', 0
        FROM conversation {where} ORDER BY id""",
        value,
    )
    await tx.store.sql(f"UPDATE conversation SET queued_through = {last}, unread = 0, due_at = NULL {where}", value)


async def hold(tx: AgentTransaction) -> None:
    """Keep the server's model from all that the agent has waiting, since nobody has agreed to pay for it."""
    await enqueue(tx, "agent_id", tx.agent.id)
    await _pending(tx.agent.id).update(held=True, is_bulk=True)


async def pass_over(tx: AgentTransaction, first: Message, for_good: bool) -> None:
    """Drop or hold the unread messages of a conversation, which start with this one."""
    await enqueue(tx, "id", first.conversation_id)
    theirs = Extraction.filter(conversation_id=first.conversation_id, through_id__gte=first.id)
    await (theirs.delete() if for_good else theirs.update(held=True, is_bulk=True))


async def hold_if_model_is_new(store: Store, has_model: bool) -> None:
    """At a start with a model after one without, hold all that waits. A crash halfway only repeats this."""
    if has_model == (await installation()).has_model:
        return
    if has_model:
        for row in await store.sql("SELECT DISTINCT agent_id FROM conversation"):
            await store.write(row[0], hold)
    await store.transact(lambda _: Installation.all().update(has_model=has_model))


async def release(store: Store, agent_id: int) -> int:
    """Let the server's model read what was held. Returns how many messages that is."""

    async def work(tx: AgentTransaction) -> int:
        held = (await counts(store, agent_id)).held
        await _pending(agent_id).filter(held=True).update(held=False)
        tx.emit(Topic.EXTRACTION_DUE)
        return held

    return await store.write(agent_id, work)


async def retry(store: Store, agent_id: int, extraction_id: int | None) -> int:
    """Give new attempts to one batch that was set aside or to all, and end every delay. Returns how many batches."""

    async def work(tx: AgentTransaction) -> int:
        batches = set_aside(agent_id) if extraction_id is None else set_aside(agent_id).filter(id=extraction_id)
        count = await batches.update(status=JobStatus.PENDING, attempts=0, ended_at=None, held=False)
        if extraction_id is not None and not count:
            raise not_found("batch that is set aside", "batch")
        await _pending(agent_id).filter(retry_at__isnull=False).update(retry_at=None)
        await resume(tx)
        return count

    return await store.write(agent_id, work)


async def resume(tx: AgentTransaction) -> None:
    """End the agent's run of failures, and any pause that it caused."""
    agent = tx.agent
    agent.extraction_failures, agent.extraction_retry_at = 0, None
    await agent.save(update_fields=["extraction_failures", "extraction_retry_at"])
    tx.emit(Topic.EXTRACTION_DUE)


def set_aside(agent_id: int) -> QuerySet[Extraction]:
    return Extraction.filter(agent_id=agent_id, status=JobStatus.FAILED)


async def counts(store: Store, agent_id: int) -> Counts:
    def total(condition: str) -> str:
        return f"(SELECT COALESCE(SUM(size), 0) FROM extraction WHERE agent_id = agent.id AND {condition})"

    unread = "(SELECT COALESCE(SUM(unread), 0) FROM conversation WHERE agent_id = agent.id AND due_at IS NOT NULL)"
    waiting = total("status IN ('PENDING', 'RUNNING') AND NOT held")
    held, failed = total("status IN ('PENDING', 'RUNNING') AND held"), total("status = 'FAILED'")
    rows = await store.sql(f"SELECT {unread} + {waiting}, {held}, {failed} FROM agent WHERE id = ?", agent_id)
    return Counts(*(rows[0] if rows else (0, 0, 0)))


async def unextracted(store: Store, messages: Sequence[Message]) -> set[int]:
    """The ids of those that are waiting, held or set aside."""
    query = f"""SELECT message.id FROM message JOIN conversation ON conversation.id = message.conversation_id
        WHERE message.id IN ({sql_list(message.id for message in messages if message.text)})
        AND NOT withdrawn AND (message.id > queued_through OR EXISTS (SELECT 1 FROM extraction
            WHERE conversation_id = conversation.id
            AND status IN ('PENDING', 'RUNNING', 'FAILED') AND after_id < message.id AND through_id >= message.id))"""
    return {row[0] for row in await store.sql(query)}


async def last_error(agent_id: int) -> str | None:
    """The latest error of the batches that are being retried."""
    retried = Extraction.filter(agent_id=agent_id, status__in=(JobStatus.PENDING, JobStatus.RUNNING))
    latest = await retried.filter(last_error__isnull=False).order_by("-claimed_at").first()
    return latest.last_error if latest else None


def _pending(agent_id: int) -> QuerySet[Extraction]:
    return Extraction.filter(agent_id=agent_id, status=JobStatus.PENDING)
