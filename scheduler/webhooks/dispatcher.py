"""Claims the deliveries that are due, and sends them. Every process has one dispatcher."""

import asyncio
import logging
from collections import Counter
from functools import partial
from weakref import WeakValueDictionary

from yarl import URL

from models.db.events import Topic
from models.db.store import Store
from models.tables.webhooks import Webhook
from models.webhooks import outbox, registry
from models.webhooks.outbox import Claimed, Waiting
from scheduler.background import Poller
from scheduler.webhooks import message, transport
from scheduler.webhooks.addresses import WebhookConfig

log = logging.getLogger(__name__)

# There is no limit across URLs, because dead receivers could use it all up.
REQUESTS_PER_URL = 8


class Dispatcher(Poller):
    name = "Sending to webhooks"
    topics = (Topic.DELIVERIES,)

    def __init__(self, store: Store, config: WebhookConfig) -> None:
        super().__init__(store)
        self._post = partial(transport.post, now=store.now, private_hosts=config.webhook_private_hosts)
        # How many senders each webhook has, by its id.
        self._senders: Counter[int] = Counter()
        self._slots: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()

    async def test(self, webhook: Webhook, agent_name: str) -> str | None:
        """Send a test event, past the queue, and return why it failed. A receiver that takes it is switched on."""
        body = message.body("WEBHOOK_TEST", self._store.now(), agent_name)
        outcome = await self._post(URL(webhook.url), outbox.new_message_id(), body, webhook.secret)
        if not outcome.error:
            await registry.enable(self._store, webhook)
        return outcome.error

    async def _start_due(self) -> None:
        """Add senders for what is due, and set the timer for what is due next."""
        waiting = await outbox.waiting(self._store)
        now = self._store.now()
        for webhook in waiting:
            if webhook.next_attempt_at <= now:
                self._add_sender(webhook)
        if later := [webhook.next_attempt_at for webhook in waiting if webhook.next_attempt_at > now]:
            self._poll_after((min(later) - now).total_seconds())

    def _add_sender(self, webhook: Waiting) -> None:
        if self._senders[webhook.id] < REQUESTS_PER_URL and not self._closing:
            self._senders[webhook.id] += 1
            self._spawn(self._send_due(webhook))

    async def _send_due(self, webhook: Waiting) -> None:
        """Webhooks with the same URL take turns. A claim waits for its slot, so that no lease runs out in line."""
        slots = self._slots.setdefault(webhook.url, asyncio.Semaphore(REQUESTS_PER_URL))
        try:
            while True:
                async with slots:
                    if self._closing or not (claimed := await outbox.claim(self._store, webhook.id)):
                        break
                    self._add_sender(webhook)  # More may be due.
                    await self._attempt(webhook, claimed)
                    self._poll_soon()  # It sets the timer for a retry.
            if self._senders[webhook.id] == REQUESTS_PER_URL:
                self._poll_soon()  # A poll since the last claim could add no sender.
        finally:
            self._senders[webhook.id] -= 1

    async def _attempt(self, webhook: Waiting, claimed: Claimed) -> None:
        delivery = claimed.delivery
        ids = {"noteId": delivery.note_id, "reflectionId": delivery.reflection_id}
        body = message.body(delivery.event, delivery.created_at, claimed.agent_name, **ids)
        request = self._request(self._post(URL(webhook.url), delivery.message_id, body, claimed.secret))
        await asyncio.wait([request])
        if request.cancelled():
            await outbox.give_back(self._store, delivery)
            return
        outcome = request.result()
        if error := outcome.error:
            log.warning(
                "Attempt %d at %s of webhook %d failed. %s", delivery.attempts, delivery.message_id, webhook.id, error
            )
        if outcome.is_gone:
            await registry.disable(self._store, webhook.id, f"{error} The webhook was switched off.")
        else:
            await outbox.finish(self._store, delivery, error, outcome.retry_after)
