"""The queue of deliveries. Each is written in its event's transaction, and attempted until it succeeds or runs out."""

import logging
import secrets
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from models.db.events import Topic
from models.db.store import AgentTransaction, Store, Transaction
from models.plumbing.pacing import paced
from models.tables.notes import Note
from models.tables.reflections import Reflection
from models.tables.webhooks import Delivery, DeliveryStatus, Webhook, WebhookEvent

log = logging.getLogger(__name__)

# The wait after each failed attempt, as the Standard Webhooks specification suggests.
RETRY_DELAYS = (
    timedelta(seconds=5),
    *(timedelta(minutes=minutes) for minutes in (5, 30)),
    *(timedelta(hours=hours) for hours in (2, 5, 10, 14, 20, 24)),
)
# An attempt that has not ended by then is taken to have died with its process.
LEASE = timedelta(minutes=1)
KEPT_FOR = timedelta(days=7)
# A webhook keeps this many pending deliveries however old they are, so that an outage of the server loses none.
KEPT_PENDING = 10_000


class Waiting(NamedTuple):
    """A webhook that has pending deliveries."""

    id: int
    url: str
    next_attempt_at: datetime


class Claimed(NamedTuple):
    """A delivery under lease, with what it takes to send it."""

    delivery: Delivery
    agent_name: str
    secret: str


def new_message_id() -> str:
    return f"msg_{secrets.token_hex(16)}"


async def add(
    tx: AgentTransaction,
    event: WebhookEvent,
    subjects: Sequence[Note | Reflection | None] = (None,),
    only_to: Webhook | None = None,
) -> None:
    """Queue an event about each subject. If no webhook of the agent wants the event, this runs no query."""
    if not subjects or event not in tx.agent.webhook_events.split():
        return
    webhooks = [only_to] if only_to else await Webhook.filter(agent_id=tx.agent.id, disabled_at=None)
    deliveries = [
        Delivery(
            webhook_id=webhook.id,
            message_id=new_message_id(),
            event=event,
            note_id=subject.id if isinstance(subject, Note) else None,
            reflection_id=subject.id if isinstance(subject, Reflection) else None,
            created_at=tx.now,
            status=DeliveryStatus.PENDING,
            next_attempt_at=tx.now,
        )
        for webhook in webhooks
        if event in webhook.events
        async for subject in paced(subjects)
    ]
    await tx.store.insert(deliveries)
    tx.emit(Topic.DELIVERIES)


async def waiting(store: Store) -> list[Waiting]:
    """It reads one index entry for each webhook, however long the queue is."""
    query = f"""SELECT webhook.id, url, next_attempt_at FROM webhook
        JOIN delivery ON delivery.id = ({_first_of("webhook.id", "IS NOT NULL")})"""
    return [Waiting(*row) for row in await store.sql(query)]


async def claim(store: Store, webhook_id: int) -> Claimed | None:
    """Start an attempt at the webhook's delivery that has been due the longest. Other processes then pass over it."""

    async def work(transaction: Transaction) -> Claimed | None:
        first = _first_of("?", "<= ?") + (" FOR UPDATE SKIP LOCKED" if store.cluster else "")
        query = f"""SELECT agent.name, secret, delivery.id FROM delivery JOIN webhook ON webhook.id = webhook_id
            JOIN agent ON agent.id = agent_id WHERE delivery.id = ({first})"""
        for agent_name, secret, delivery_id in await store.sql(query, webhook_id, transaction.now):
            lease = "UPDATE delivery SET attempts = attempts + 1, next_attempt_at = ? WHERE id = ?"
            await store.sql(lease, transaction.now + LEASE, delivery_id)
            [delivery] = await store.rows(Delivery, "SELECT * FROM delivery WHERE id = ?", delivery_id)
            return Claimed(delivery, agent_name, secret)
        return None

    return await store.transact(work)


async def finish(store: Store, delivery: Delivery, error: str | None, retry_after: timedelta) -> None:
    """Record how an attempt ended. The receiver can ask for a longer wait, but not for a shorter one."""
    now, status, next_attempt_at = store.now(), DeliveryStatus.DELIVERED, None
    if error and delivery.attempts <= len(RETRY_DELAYS):
        status, next_attempt_at = DeliveryStatus.PENDING, now + max(RETRY_DELAYS[delivery.attempts - 1], retry_after)
    elif error:
        status = DeliveryStatus.FAILED
    await _release(
        store, delivery, status=status, next_attempt_at=next_attempt_at, last_attempt_at=now, last_error=error
    )


async def give_back(store: Store, delivery: Delivery) -> None:
    """End an attempt that the server cut short, as at shutdown. It does not count."""
    await _release(store, delivery, attempts=delivery.attempts - 1, next_attempt_at=store.now())


async def give_up(tx: AgentTransaction, webhook_id: int, error: str) -> None:
    """Mark all of a webhook's pending deliveries as failed."""
    pending = Delivery.filter(webhook_id=webhook_id, status=DeliveryStatus.PENDING)
    await pending.update(status=DeliveryStatus.FAILED, next_attempt_at=None, last_attempt_at=tx.now, last_error=error)


async def last_error(webhook: Webhook) -> str | None:
    attempted = Delivery.filter(webhook_id=webhook.id, last_attempt_at__isnull=False)
    if webhook.tested_at and not webhook.disabled_at:
        attempted = attempted.filter(last_attempt_at__gt=webhook.tested_at)
    latest = await attempted.order_by("-last_attempt_at", "-id").first()
    return latest.last_error if latest else None


async def prune(store: Store) -> None:
    """Remove old records, and bound the queue of a receiver so slow that its deliveries never use up their attempts."""
    week_ago = store.now() - KEPT_FOR
    ended = (DeliveryStatus.DELIVERED, DeliveryStatus.FAILED)
    old = Delivery.filter(status__in=ended, last_attempt_at__lt=week_ago)
    if await old.exists():
        await store.transact(lambda _: old.delete())
    long_queues = """SELECT webhook_id FROM delivery WHERE status = 'PENDING'
        GROUP BY webhook_id HAVING COUNT(*) > ? AND MIN(created_at) < ?"""
    for (webhook_id,) in await store.sql(long_queues, KEPT_PENDING, week_ago):
        await _shorten(store, webhook_id, week_ago)


async def _shorten(store: Store, webhook_id: int, before: datetime) -> None:
    pending = Delivery.filter(webhook_id=webhook_id, status=DeliveryStatus.PENDING)
    if first_surplus := await pending.order_by("-id").offset(KEPT_PENDING).first():
        surplus = pending.filter(id__lte=first_surplus.id, created_at__lt=before)
        dropped = await store.transact(lambda _: surplus.delete())
        log.warning("Webhook %d is over a week behind, so its %d oldest deliveries were dropped.", webhook_id, dropped)


def _first_of(webhook_id: str, due: str) -> str:
    return f"""SELECT id FROM delivery WHERE webhook_id = {webhook_id} AND next_attempt_at {due}
        ORDER BY next_attempt_at, id LIMIT 1"""


async def _release(store: Store, delivery: Delivery, **changes: object) -> None:
    """It changes nothing if the delivery was given up, or if the lease ran out and another attempt has begun."""
    leased = Delivery.filter(id=delivery.id, attempts=delivery.attempts, status=DeliveryStatus.PENDING)
    await store.transact(lambda _: leased.update(**changes))
