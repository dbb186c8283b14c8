"""Creating webhooks, switching them off and on, and removing them."""

import base64
import secrets
from collections.abc import Collection
from contextlib import suppress

from yarl import URL

from models import bounds
from models.db import idempotency
from models.db.events import Topic
from models.db.store import AgentTransaction, Store
from models.errors import invalid, not_found
from models.tables.reflections import Reflection, ReflectionStatus
from models.tables.webhooks import Webhook, WebhookEvent
from models.webhooks import outbox

SECRET_PREFIX = "whsec_"
SECRET_BYTES = 32


async def create(store: Store, agent_id: int, url: str, events: Collection[WebhookEvent], key: str | None) -> Webhook:
    url = _checked_url(url)
    if not events:
        raise invalid("events", "is empty. Name at least one event.")

    async def add(tx: AgentTransaction) -> Webhook:
        count = await Webhook.filter(agent_id=agent_id).count()
        bounds.capacity(count + 1, bounds.WEBHOOKS, "webhooks of an agent", "Remove one first.")
        webhook = await Webhook.create(
            agent_id=agent_id,
            url=url,
            event_names=" ".join(event for event in WebhookEvent if event in events),
            secret=SECRET_PREFIX + base64.b64encode(secrets.token_bytes(SECRET_BYTES)).decode(),
            created_at=tx.now,
        )
        await _start(tx, webhook)
        return webhook

    request = ["webhook", url, sorted(events)]
    return await store.write(agent_id, lambda tx: idempotency.once_for_row(tx, key, request, Webhook, lambda: add(tx)))


async def disable(store: Store, webhook_id: int, reason: str) -> None:
    """Its pending deliveries fail with this reason."""

    async def work(tx: AgentTransaction) -> None:
        await Webhook.filter(id=webhook_id, disabled_at=None).update(disabled_at=tx.now)
        await outbox.give_up(tx, webhook_id, reason)
        await _update_agent(tx)

    if webhook := await Webhook.get_or_none(id=webhook_id):
        await store.write(webhook.agent_id, work)


async def enable(store: Store, webhook: Webhook) -> None:
    """Call it when a test has succeeded. Earlier failures then say nothing of the receiver."""

    async def work(tx: AgentTransaction) -> None:
        await Webhook.filter(id=webhook.id).update(tested_at=tx.now)
        if await Webhook.filter(id=webhook.id, disabled_at__isnull=False).update(disabled_at=None):
            await _start(tx, webhook)

    await store.write(webhook.agent_id, work)


async def remove(store: Store, webhook: Webhook) -> None:
    """Its deliveries go with it, including those that are pending."""

    async def work(tx: AgentTransaction) -> None:
        if not await Webhook.filter(id=webhook.id).delete():
            raise not_found("webhook", "id")
        await _update_agent(tx)

    await store.write(webhook.agent_id, work)


async def _start(tx: AgentTransaction, webhook: Webhook) -> None:
    """Work that is already due is announced too, since no more may fall due until that is done."""
    if WebhookEvent.EXTRACTION_DUE in webhook.events:
        tx.agent.update_from_dict({"extraction_announced_at": None})
    await _update_agent(tx)
    free = Reflection.filter(agent_id=tx.agent.id, status=ReflectionStatus.PENDING, retry_at=None)
    await outbox.add(tx, WebhookEvent.REFLECTION_DUE, await free, only_to=webhook)


async def _update_agent(tx: AgentTransaction) -> None:
    enabled = await Webhook.filter(agent_id=tx.agent.id, disabled_at=None)
    wanted = {event for webhook in enabled for event in webhook.events}
    tx.agent.webhook_events = " ".join(sorted(wanted))
    await tx.agent.save(update_fields=["webhook_events", "extraction_announced_at"])
    tx.emit(Topic.SETTINGS)


def _checked_url(text: str) -> str:
    """Where it leads is checked at each connection, because a name's address can change."""
    text = bounds.label(text.strip(), "url", bounds.URL)
    with suppress(ValueError):
        url = URL(text)
        if url.user is not None or url.password is not None:
            raise invalid("url", "holds a user name or a password. Leave them out, and verify the signature instead.")
        if url.scheme in ("http", "https") and url.host and url.port and " " not in text:
            return text
    raise invalid("url", "must be an address such as https://example.com/hooks/memory.")
