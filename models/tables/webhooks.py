"""Webhooks, and the queue of their deliveries."""

from enum import auto

from tortoise import fields

from models.errors import NameEnum
from models.tables.agents import Owned, Row, optional_text, reference


class WebhookEvent(NameEnum):
    LESSON_ADDED = auto()
    REFLECTION_DUE = auto()
    PROMISE_DUE = auto()
    EXTRACTION_DUE = auto()


class DeliveryStatus(NameEnum):
    PENDING = auto()
    DELIVERED = auto()
    FAILED = auto()


class Webhook(Owned):
    url = fields.TextField()
    # Separated by spaces.
    event_names = fields.TextField()
    # Signing needs the secret itself, so it cannot be stored as a hash.
    secret = fields.CharField(64)
    created_at = fields.DatetimeField()
    # Nothing is queued for it while this is set.
    disabled_at = fields.DatetimeField(null=True)
    # When a test last succeeded.
    tested_at = fields.DatetimeField(null=True)

    class Meta:
        indexes = (("agent_id",),)

    @property
    def events(self) -> list[WebhookEvent]:
        return [WebhookEvent(name) for name in self.event_names.split()]


class Delivery(Row):
    # One event for one webhook. It holds ids alone, and is erased with the note that it tells of.

    webhook = reference("Webhook")
    webhook_id: int
    # The `webhook-id` header. It is random, because a database restored from a backup may give out an id again.
    message_id = fields.CharField(64)
    event = fields.CharEnumField(WebhookEvent, max_length=32)
    note = reference("Note", null=True)
    note_id: int | None
    reflection = reference("Reflection", null=True)
    reflection_id: int | None
    created_at = fields.DatetimeField()
    status = fields.CharEnumField(DeliveryStatus, max_length=32)
    attempts = fields.IntField(default=0)
    # Set while it is pending. During an attempt, it is the end of that attempt's lease.
    next_attempt_at = fields.DatetimeField(null=True)
    # When the last attempt ended, and why it failed.
    last_attempt_at = fields.DatetimeField(null=True)
    last_error = optional_text()

    class Meta:
        indexes = (
            ("webhook_id", "id"),
            ("webhook_id", "next_attempt_at", "id"),
            ("webhook_id", "last_attempt_at", "id"),
            ("status", "last_attempt_at"),
            ("note_id",),
            ("reflection_id",),
        )
