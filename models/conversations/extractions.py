"""An extraction from its claim to its end. Agents and the server's own model go through these same rules."""

from collections.abc import Sequence
from datetime import timedelta, tzinfo
from itertools import accumulate
from zoneinfo import ZoneInfo

from tortoise.expressions import RawSQL
from tortoise.queryset import QuerySet

from models import leases
from models.conversations import backlog, queue
from models.db.events import Topic
from models.db.store import AgentTransaction, Store
from models.leases import Claim, Leases, Shown
from models.tables.conversations import Extraction, Message, MessageRole
from models.tables.jobs import JobStatus

BATCH_CHARACTERS = 12_000
# The most of one message that a model is shown.
WIDTHS = {MessageRole.USER: 8_000, MessageRole.ASSISTANT: 8_000, MessageRole.TOOL: 1_000, MessageRole.SYSTEM: 1_000}
LONGEST_PAUSE = timedelta(hours=1)

_WITHOUT_PAYLOAD = ("id", "role", "speaker", "created_at", "utc_offset", "text", "tool", "tool_input", "failed")


async def claim(
    store: Store, agent_id: int, idempotency_key: str | None = None, *, by_server: bool = False
) -> Extraction | None:
    """Take the next batch of messages. None when none is free to claim."""

    async def take(tx: AgentTransaction) -> Extraction | None:
        if tx.agent.extraction_announced_at:
            # A claim answers the last announcement, so whatever is left or comes back is announced again.
            await store.sql("UPDATE agent SET extraction_announced_at = NULL WHERE id = ?", agent_id)
        if extraction := await queue.first(tx, by_server):
            await split(extraction, await _first_batch(extraction))
            leases.start(tx, extraction, by_server)
            await extraction.save()
        return extraction

    return await LEASES.claim(store, agent_id, idempotency_key, "extraction claim", take)


async def messages(extraction: Extraction) -> list[Message]:
    """The messages of a batch that has been claimed, without their payloads."""
    return await within(extraction).only(*_WITHOUT_PAYLOAD)


async def earlier_messages(extraction: Extraction, count: int) -> list[Message]:
    """What was said just before the batch, the oldest first."""
    before = Message.filter(conversation_id=extraction.conversation_id, id__lte=extraction.after_id)
    spoken = before.filter(role__in=(MessageRole.USER, MessageRole.ASSISTANT), withdrawn=False).exclude(text="")
    return (await spoken.order_by("-id").limit(count).only(*_WITHOUT_PAYLOAD))[::-1]


def users_zone(batch: Sequence[Message], default: ZoneInfo) -> tzinfo:
    """Where "tomorrow" is read, in the assistant's replies too. A named zone that agrees knows when clocks change."""
    for message in batch:
        if message.role is MessageRole.USER and message.utc_offset is not None:
            own = message.zone(default)
            return default if own.utcoffset(None) == message.created_at.astimezone(default).utcoffset() else own
    return default


async def record_prompt(store: Store, claim: Claim, shown: Shown) -> None:
    """Record what a prompt showed. Only the last counts, so what a shorter one leaves out is not taken as read."""

    async def work(tx: AgentTransaction, extraction: Extraction) -> None:
        shown.record(extraction)
        await extraction.save(update_fields=["shown"])

    await LEASES.holding(store, claim, work)


async def interrupt(tx: AgentTransaction, scope_id: int | None = None) -> None:
    """End the attempts under way, in one scope or in all, so that no reply to their prompts is stored."""
    for extraction in await LEASES.running().filter(agent_id=tx.agent.id):
        if scope_id in (None, extraction.scope_id):
            await LEASES.give_back(tx, extraction)


def within(extraction: Extraction) -> QuerySet[Message]:
    span = Message.filter(
        conversation_id=extraction.conversation_id, id__gt=extraction.after_id, id__lte=extraction.through_id
    )
    return span.filter(withdrawn=False).exclude(text="").order_by("id")


async def _first_batch(extraction: Extraction) -> list[int]:
    measured = within(extraction).limit(backlog.BATCH_MESSAGES).annotate(length=RawSQL("LENGTH(text)"))
    rows = await measured.values_list("id", "role", "length")
    totals = accumulate(min(length, WIDTHS[role]) for _, role, length in rows)
    return [row[0] for row, total in zip(rows, totals, strict=True) if total <= BATCH_CHARACTERS]


async def split(extraction: Extraction, kept: Sequence[int]) -> None:
    """Cut the extraction down to its first messages, which have these ids, and make another of the rest."""
    if len(kept) < extraction.size:
        same = ("agent_id", "scope_id", "conversation_id", "through_id", "due_at", "is_bulk", "held")
        await Extraction.create(
            **{name: getattr(extraction, name) for name in same},
            status=JobStatus.PENDING,
            after_id=kept[-1],
            size=extraction.size - len(kept),
        )
        extraction.through_id, extraction.size = kept[-1], len(kept)


async def _announce(tx: AgentTransaction, extraction: Extraction) -> None:
    extraction.status, extraction.retry_at = JobStatus.PENDING, None
    await extraction.save()
    tx.emit(Topic.EXTRACTION_DUE)


async def put_off(tx: AgentTransaction, extraction: Extraction, error: str, wait: timedelta) -> Extraction:
    """End an attempt. The batch is tried again later or set aside, and no other waits for it."""
    leases.fail(tx, extraction, error, tx.now + leases.delay(extraction.attempts - 1, wait))
    await extraction.save()
    tx.emit(Topic.EXTRACTION_DUE)
    return extraction


async def _give_up(tx: AgentTransaction, extraction: Extraction, error: str, wait: timedelta) -> Extraction:
    """More failures in a row than one batch can have mean that the model is at fault, so all batches then wait."""
    agent = tx.agent
    # The calls that were under way when a pause began do not lengthen it.
    if (agent.extraction_retry_at or tx.now) <= tx.now:
        agent.extraction_failures += 1
        excess = agent.extraction_failures - leases.ATTEMPTS
        if excess > 0 or wait > leases.NO_WAIT:
            agent.extraction_retry_at = tx.now + min(leases.delay(max(excess - 1, 0), wait), max(wait, LONGEST_PAUSE))
        await agent.save(update_fields=["extraction_failures", "extraction_retry_at"])
    return await put_off(tx, extraction, error, wait)


LEASES = Leases(Extraction, _announce, _give_up)
