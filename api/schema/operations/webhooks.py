"""Webhooks and their deliveries: listing, creating, testing and removing them."""

from datetime import datetime
from types import SimpleNamespace
from typing import Annotated

import strawberry

from api.schema.context import Info
from api.schema.fields import After, AgentName, First, IdempotencyKey, argument, attribute, enum, output, returns
from api.schema.types.connections import Connection, ConnectionPage
from api.schema.types.links import LazyNote, LazyReflection, link, owner
from models import bounds
from models.agents.access import Access
from models.db.paging import Children, Order
from models.tables import webhooks as tables
from models.tables.webhooks import DeliveryStatus, WebhookEvent
from models.webhooks import outbox, registry

WebhookId = Annotated[strawberry.ID, argument("The webhook's id.")]
DELIVERIES = Children(tables.Delivery, "delivery AS t", "t.webhook_id", Order("deliveries"))

enum(
    WebhookEvent,
    "What a webhook can be told of.",
    LESSON_ADDED="A new lesson was saved, in any scope.",
    REFLECTION_DUE="A reflection is free to claim.",
    PROMISE_DUE="An open promise has become overdue, in any scope.",
    EXTRACTION_DUE="Messages have fallen due for `extractionClaim`.",
)
enum(
    DeliveryStatus,
    "How far a delivery has come.",
    name="WebhookDeliveryStatus",
    PENDING="It is being sent, or waits for its next attempt.",
    DELIVERED="The receiver answered with a status from 200 to 299.",
    FAILED="All ten attempts failed, or the webhook was switched off.",
)


@output
class WebhookDelivery:
    """One event for one webhook. It is kept for seven days after its last attempt."""

    message_id: strawberry.ID = attribute("The `webhook-id` header, which is the same in every attempt.", name="id")
    event: WebhookEvent = attribute("What happened.")
    note_id: strawberry.ID | None = attribute("The lesson or the promise that it tells of.")
    reflection_id: strawberry.ID | None = attribute("The reflection that it tells of.")
    created_at: datetime = attribute("When the event happened.")
    status: DeliveryStatus = attribute("How far it has come.")
    attempts: int = attribute("How many attempts have begun.")
    last_attempt_at: datetime | None = attribute("When the last attempt ended.")
    next_attempt_at: datetime | None = attribute("When it is tried next; null unless it is pending.")
    last_error: str | None = attribute("Why the last attempt failed; null if it did not.")
    note = link(LazyNote, "note_id", "That of `noteId`, as it is now.")
    reflection = link(LazyReflection, "reflection_id", "That of `reflectionId`, as it is now.")


@output
class Webhook:
    """An address that is sent a signed POST for each of an agent's events. Its secret is not shown again."""

    id: strawberry.ID = attribute("Pass it to `webhookRemove`.")
    url: str = attribute("Where the events are sent.")
    events: list[WebhookEvent] = attribute("What it is told of.")
    created_at: datetime = attribute("When it was made.")
    disabled_at: datetime | None = attribute(
        "When its receiver answered 410 Gone, which switched it off until `webhookTest` succeeds; null while it is on."
    )
    agent = owner("The agent whose events it gets.")

    @returns(str | None, cost=100)
    async def last_error(webhook: strawberry.Parent[tables.Webhook]) -> str | None:
        """Why the latest attempt at any of its deliveries failed; null if it or a later test succeeded."""
        return await outbox.last_error(webhook)

    @returns(Connection[WebhookDelivery])
    async def deliveries(
        webhook: strawberry.Parent[tables.Webhook], info: Info, first: First = 20, after: After = None
    ) -> ConnectionPage:
        """Its deliveries, the newest first."""
        return await ConnectionPage.nested(info.context, DELIVERIES, webhook.id, first, after)


@output
class WebhookCreated:
    """A new webhook. `secret` is shown only here."""

    webhook: Webhook = attribute("The webhook.")
    secret: str = attribute("Give it to a Standard Webhooks library, to verify what arrives.")


@output
class WebhookTested:
    """What came of a test event."""

    error: str | None = attribute("Why it failed; null if the receiver took it.")


class Queries:
    @returns(list[Webhook], items=bounds.WEBHOOKS)
    async def webhooks(info: Info, agent: AgentName = None) -> list[tables.Webhook]:
        """An agent's webhooks, the oldest first. Operator keys only."""
        owner = await _authorised(info).agent(agent)
        return await tables.Webhook.filter(agent_id=owner.id).order_by("id")

    @returns(Webhook | None)
    async def webhook(info: Info, id: WebhookId) -> tables.Webhook | None:
        """One webhook, or null if there is none with this id. Operator keys only."""
        return await _authorised(info).find(tables.Webhook, id)


class Mutations:
    @returns(WebhookCreated)
    async def webhook_create(
        info: Info,
        *,
        agent: AgentName = None,
        url: Annotated[
            str, argument("An HTTP or HTTPS address. It must be public, or in ELYSIUM_WEBHOOK_PRIVATE_HOSTS.")
        ],
        events: Annotated[list[WebhookEvent], argument("What to send: at least one.")],
        idempotency_key: IdempotencyKey = None,
    ) -> SimpleNamespace:
        """Makes a webhook, of which an agent has up to 10. A reflection or an extraction that is already due is
        announced to it. Operator keys only."""
        owner = await _authorised(info).agent(agent)
        webhook = await registry.create(info.context.store, owner.id, url, events, idempotency_key)
        return SimpleNamespace(webhook=webhook, secret=webhook.secret)

    @returns(WebhookTested)
    async def webhook_test(info: Info, id: WebhookId) -> SimpleNamespace:
        """Sends one signed `webhook.test` event, and waits up to 15 seconds for the answer. It is not retried, nor
        listed among the deliveries. If it succeeds, a webhook that is off is switched on. Operator keys only."""
        webhook = await _authorised(info).get(tables.Webhook, id)
        agent = await info.context.agent(webhook.agent_id)
        return SimpleNamespace(error=await info.context.services.dispatcher.test(webhook, agent.name))

    @returns(strawberry.ID)
    async def webhook_remove(info: Info, id: WebhookId) -> int:
        """Removes a webhook with its deliveries, sent or not, and returns its id. Operator keys only."""
        webhook = await _authorised(info).get(tables.Webhook, id)
        await registry.remove(info.context.store, webhook)
        return webhook.id


def _authorised(info: Info) -> Access:
    """A webhook hears of every scope, so only an operator who is not confined to one may manage it."""
    access = info.context.access
    access.require_operator()
    access.require_unconfined("manage webhooks")
    return access
