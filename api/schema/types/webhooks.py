"""Webhooks and their deliveries."""

from datetime import datetime

import strawberry

from api.schema.context import Info
from api.schema.fields import After, First, attribute, enum, output, returns
from api.schema.types.agents import Agent
from api.schema.types.connections import Connection, ConnectionPage
from api.schema.types.notes import Note
from api.schema.types.reflections import Reflection
from models.db.paging import Children, Order
from models.tables import agents as agent_tables
from models.tables import notes as note_tables
from models.tables import reflections
from models.tables import webhooks as tables
from models.tables.webhooks import DeliveryStatus, WebhookEvent
from models.webhooks import outbox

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

    @returns(Note | None)
    async def note(delivery: strawberry.Parent[tables.Delivery], info: Info) -> note_tables.Note | None:
        """That of `noteId`, as it is now."""
        return await info.context.row(note_tables.Note, delivery.note_id)

    @returns(Reflection | None)
    async def reflection(delivery: strawberry.Parent[tables.Delivery], info: Info) -> reflections.Reflection | None:
        """That of `reflectionId`, as it is now."""
        return await info.context.row(reflections.Reflection, delivery.reflection_id)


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

    @returns(Agent)
    async def agent(webhook: strawberry.Parent[tables.Webhook], info: Info) -> agent_tables.Agent:
        """The agent whose events it gets."""
        return await info.context.agent(webhook.agent_id)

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
