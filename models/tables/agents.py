"""The installation, and its agents with their scopes, keys and limits."""

from datetime import datetime
from enum import auto
from typing import Any, Literal, cast
from zoneinfo import ZoneInfo

from tortoise import fields
from tortoise.models import Model

from models.errors import NameEnum

# The name under which an agent's unscoped rows are stored, as one more scope.
UNSCOPED = ""


def optional_text() -> fields.Field[str | None]:
    """A text column that may be null, which Tortoise's own annotation does not allow for."""
    return cast("fields.Field[str | None]", fields.TextField(null=True))


def reference(table: str, related_name: str | Literal[False] = False, **options: Any) -> Any:
    """A foreign key. Its row is deleted with the row that it names, unless `on_delete` says otherwise."""
    return fields.ForeignKeyField(f"elysium.{table}", related_name, **options)


class Row(Model):
    # Ids only grow and are never used again, so they serve as cursors.

    id: fields.Field[int] = fields.BigIntField(primary_key=True)

    class Meta:
        abstract = True


class Timed(Row):
    # Reflection timing. Null inherits from the next level.

    reflection_hours = fields.FloatField(null=True)
    reflection_min_thoughts = fields.IntField(null=True)

    class Meta:
        abstract = True


class Installation(Timed):
    # One row. `token` tells this database's search index from any other's.

    token = fields.CharField(32)
    # Whether the server had a language model when it last started.
    has_model = fields.BooleanField(db_default=False, default=False)


class Agent(Timed):
    # Every write to an agent's memory holds the lock on its row.

    name = fields.CharField(64, unique=True)
    paused = fields.BooleanField(default=False)
    self_reflects = fields.BooleanField(default=False)
    time_zone = fields.CharField(64, db_default="UTC", default="UTC")
    created_at = fields.DatetimeField()
    # Its scopes are all its owner's, so their calls read its private notes too.
    trusts_scopes = fields.BooleanField(db_default=False, default=False)
    # Agents that are older than this setting have it off, since it spends tokens.
    scopes_reflect = fields.BooleanField(db_default=False, default=True)
    extracts = fields.BooleanField(db_default=True, default=True)
    extraction_instructions = optional_text()
    # Messages and experience are deleted at this age.
    retention_days = fields.IntField(null=True)
    # None of its unarchived notes expires before this. Every request reads this row, and so knows when one has.
    next_expiry_at = fields.DatetimeField(null=True)
    # Failed attempts at extraction since the last success, and the end of the pause that they caused.
    extraction_failures = fields.IntField(db_default=0, default=0)
    extraction_retry_at = fields.DatetimeField(null=True)
    # What the server's model has used for extraction. Erasing messages does not lower it.
    extraction_prompt_tokens = fields.BigIntField(db_default=0, default=0)
    extraction_completion_tokens = fields.BigIntField(db_default=0, default=0)
    # The events that its webhooks want, separated by spaces. It spares a write from looking for webhooks.
    webhook_events = fields.CharField(255, db_default="", default="")
    # When its webhooks were last told that messages are due. A claim clears it.
    extraction_announced_at = fields.DatetimeField(null=True)
    # Counts changes to what is searched. Each changed row, and each erasure, carries the number of its change.
    revision = fields.BigIntField(default=0)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    def zone_or(self, scopes_own: str | None) -> ZoneInfo:
        return ZoneInfo(scopes_own or self.time_zone)

    @property
    def unscoped_id(self) -> int:
        return -self.id


class Owned(Row):
    agent = reference("Agent")
    agent_id: int

    class Meta:
        abstract = True


class Scope(Owned):
    # One end user, customer or repository. An agent's unscoped rows have a row too, with a negative id, which also
    # tracks the agent's own reflection. A migration adds a partial index of the scopes that are not reflecting.

    name = fields.CharField(200)
    # Without one it has its agent's.
    time_zone = fields.CharField(64, null=True)
    last_active_at = fields.DatetimeField()
    # The agent's revision at the last change in this scope, and about how many bytes await the search index.
    revision = fields.BigIntField(default=0)
    pending = fields.BigIntField(default=0)
    # The same revision for two of its tables alone. A search passes over those that are still 0.
    message_revision = fields.BigIntField(db_default=0)
    experience_revision = fields.BigIntField(db_default=0)
    # When its last reflection completed, or it was created, and the thoughts that none has studied.
    period_started_at: fields.Field[datetime] = fields.DatetimeField(null=True)  # type: ignore[assignment]
    new_thoughts = fields.IntField(db_default=0, default=0)
    # It has a reflection that is pending or running.
    is_reflecting = fields.BooleanField(db_default=False, default=False)
    # Failed attempts since the last completion, and the end of the delay that they caused.
    failures = fields.IntField(db_default=0, default=0)
    retry_at = fields.DatetimeField(null=True)

    class Meta:
        unique_together = (("agent", "name"),)
        indexes = (("pending",),)


class Scoped(Owned):
    scope_id: fields.Field[int] = fields.BigIntField(db_default=0)

    class Meta:
        abstract = True

    @property
    def is_unscoped(self) -> bool:
        return self.scope_id < 0


class Role(NameEnum):
    OPERATOR = auto()
    AGENT = auto()
    READER = auto()


class ApiKey(Row):
    name = fields.CharField(64)
    role = fields.CharEnumField(Role, max_length=32)
    agent = reference("Agent", null=True)
    agent_id: int | None
    digest = fields.CharField(64, unique=True)
    from_environment = fields.BooleanField(default=False)
    # The name of the scope that the key is bound to, which need not exist yet.
    scope = fields.CharField(200, null=True)
    may_erase = fields.BooleanField(db_default=False)
    created_at = fields.DatetimeField()
    revoked_at = fields.DatetimeField(null=True)
    # The idempotency key of the request that made it, after the id of the API key that sent the request.
    idempotency_key = optional_text()

    class Meta:
        table = "api_key"
        indexes = (("agent_id", "scope"),)

    @property
    def can_erase(self) -> bool:
        return self.role is Role.OPERATOR or self.may_erase


class Limit(Owned):
    # Amounts are decimal text, which both databases keep exactly.

    name = fields.CharField(64)
    maximum = fields.TextField()
    unit = fields.CharField(64, null=True)

    class Meta:
        table = "agent_limit"
        unique_together = (("agent", "name"),)


class LimitChange(Owned):
    name = fields.CharField(64)
    before = optional_text()
    after = optional_text()
    unit = fields.CharField(64, null=True)
    key = reference("ApiKey")
    key_id: int
    created_at = fields.DatetimeField()

    class Meta:
        table = "limit_change"
        indexes = (("agent_id", "id"), ("key_id",))


class Receipt(Scoped):
    # The first result under an idempotency key. It holds ids alone, so erased text cannot come back through it.

    key = fields.CharField(255)
    digest = fields.CharField(64)
    result = fields.TextField()
    created_at = fields.DatetimeField(db_index=True)

    class Meta:
        unique_together = (("agent", "key"),)
        indexes = (("scope_id",),)
