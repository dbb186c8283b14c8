"""Listing, creating, testing and removing webhooks."""

from types import SimpleNamespace
from typing import Annotated

import strawberry

from api.schema.context import Info
from api.schema.fields import AgentName, IdempotencyKey, argument, returns
from api.schema.types.webhooks import Webhook, WebhookCreated, WebhookTested
from models import bounds
from models.agents.access import Access
from models.tables import webhooks as tables
from models.tables.webhooks import WebhookEvent
from models.webhooks import registry

WebhookId = Annotated[strawberry.ID, argument("The webhook's id.")]


@strawberry.type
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


@strawberry.type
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
    """A webhook hears of every scope."""
    access = info.context.access
    access.require_operator()
    access.require_unconfined("manage webhooks")
    return access
