from tortoise import fields, migrations
from tortoise.fields.base import OnDelete
from tortoise.indexes import Index
from tortoise.migrations import operations as ops

from models.tables.webhooks import DeliveryStatus, WebhookEvent

# The promises that are overdue at the upgrade are not announced.
ANNOUNCEMENTS = [
    "UPDATE note SET announced_at = overdue_at WHERE overdue_at < CURRENT_TIMESTAMP",
    "DROP INDEX note_by_overdue_at",
    "CREATE INDEX unannounced_promise ON note (overdue_at, id) WHERE overdue_at IS NOT NULL AND announced_at IS NULL",
]


class Migration(migrations.Migration):
    dependencies = [("elysium", "0007_extraction")]

    initial = False

    operations = [
        ops.CreateModel(
            name="Webhook",
            fields=[
                ("id", fields.BigIntField(generated=True, primary_key=True, unique=True, db_index=True)),
                (
                    "agent",
                    fields.ForeignKeyField(
                        "elysium.Agent",
                        source_field="agent_id",
                        db_constraint=True,
                        to_field="id",
                        related_name=False,
                        on_delete=OnDelete.CASCADE,
                    ),
                ),
                ("url", fields.TextField(unique=False)),
                ("event_names", fields.TextField(unique=False)),
                ("secret", fields.CharField(max_length=64)),
                ("created_at", fields.DatetimeField(auto_now=False, auto_now_add=False)),
            ],
            options={"table": "webhook", "app": "elysium", "indexes": [Index(fields=["agent_id"])], "pk_attr": "id"},
            bases=["Owned"],
        ),
        ops.CreateModel(
            name="Delivery",
            fields=[
                ("id", fields.BigIntField(generated=True, primary_key=True, unique=True, db_index=True)),
                (
                    "webhook",
                    fields.ForeignKeyField(
                        "elysium.Webhook",
                        source_field="webhook_id",
                        db_constraint=True,
                        to_field="id",
                        related_name=False,
                        on_delete=OnDelete.CASCADE,
                    ),
                ),
                ("message_id", fields.CharField(max_length=64)),
                (
                    "event",
                    fields.CharEnumField(
                        description="LESSON_ADDED: LESSON_ADDED\nREFLECTION_DUE: REFLECTION_DUE\nPROMISE_DUE: PROMISE_DUE\nEXTRACTION_DUE: EXTRACTION_DUE",
                        enum_type=WebhookEvent,
                        max_length=32,
                    ),
                ),
                (
                    "note",
                    fields.ForeignKeyField(
                        "elysium.Note",
                        source_field="note_id",
                        null=True,
                        db_constraint=True,
                        to_field="id",
                        related_name=False,
                        on_delete=OnDelete.CASCADE,
                    ),
                ),
                (
                    "reflection",
                    fields.ForeignKeyField(
                        "elysium.Reflection",
                        source_field="reflection_id",
                        null=True,
                        db_constraint=True,
                        to_field="id",
                        related_name=False,
                        on_delete=OnDelete.CASCADE,
                    ),
                ),
                ("created_at", fields.DatetimeField(auto_now=False, auto_now_add=False)),
                (
                    "status",
                    fields.CharEnumField(
                        description="PENDING: PENDING\nDELIVERED: DELIVERED\nFAILED: FAILED",
                        enum_type=DeliveryStatus,
                        max_length=32,
                    ),
                ),
                ("attempts", fields.IntField(default=0)),
                ("next_attempt_at", fields.DatetimeField(null=True, auto_now=False, auto_now_add=False)),
                ("last_attempt_at", fields.DatetimeField(null=True, auto_now=False, auto_now_add=False)),
                ("last_error", fields.TextField(null=True, unique=False)),
            ],
            options={
                "table": "delivery",
                "app": "elysium",
                "indexes": [
                    Index(fields=["webhook_id", "id"]),
                    Index(fields=["webhook_id", "next_attempt_at", "id"]),
                    Index(fields=["webhook_id", "last_attempt_at", "id"]),
                    Index(fields=["status", "last_attempt_at"]),
                    Index(fields=["note_id"]),
                    Index(fields=["reflection_id"]),
                ],
                "pk_attr": "id",
            },
            bases=["Row"],
        ),
        ops.AddField(
            model_name="Agent",
            name="extraction_announced_at",
            field=fields.DatetimeField(null=True, auto_now=False, auto_now_add=False),
        ),
        ops.AddField(
            model_name="Agent",
            name="webhook_events",
            field=fields.CharField(default="", db_default="", max_length=255),
        ),
        ops.AddField(
            model_name="Note",
            name="announced_at",
            field=fields.DatetimeField(null=True, auto_now=False, auto_now_add=False),
        ),
        *map(ops.RunSQL, ANNOUNCEMENTS),
    ]
