from tortoise import fields, migrations
from tortoise.migrations import operations as ops

STATEMENTS = [
    "CREATE INDEX note_by_settling ON note (settled_by_id) WHERE settled_by_id IS NOT NULL",
    """UPDATE conversation SET last_active_at = COALESCE(
    (SELECT MAX(created_at) FROM message WHERE conversation_id = conversation.id), last_active_at)""",
]


class Migration(migrations.Migration):
    dependencies = [("elysium", "0016_pins_and_zones")]

    initial = False

    operations = [
        ops.AddField("ApiKey", "idempotency_key", fields.TextField(null=True, unique=False)),
        ops.AddField("Note", "settled_by_id", fields.BigIntField(null=True)),
        ops.AddField("Reflection", "by_hand", fields.BooleanField(db_default=False, default=False)),
        ops.AddField("Webhook", "tested_at", fields.DatetimeField(null=True)),
        ops.RunSQL(STATEMENTS),
    ]
