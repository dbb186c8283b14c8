from tortoise import fields, migrations
from tortoise.indexes import Index
from tortoise.migrations import operations as ops

PARTIAL_INDEXES = [
    "CREATE INDEX note_pinned ON note (scope_id, kind, status, created_at, id) WHERE pinned",
    "CREATE INDEX note_expiring ON note (agent_id, expires_at) WHERE expires_at IS NOT NULL AND status <> 'ARCHIVED'",
]


class Migration(migrations.Migration):
    dependencies = [("elysium", "0015_queues")]

    initial = False

    operations = [
        ops.AddField("Note", "pinned", fields.BooleanField(db_default=False, default=False)),
        ops.AddField("Note", "expires_at", fields.DatetimeField(null=True)),
        ops.AddField("NoteVersion", "pinned", fields.BooleanField(db_default=False, default=False)),
        ops.AddField("NoteVersion", "expires_at", fields.DatetimeField(null=True)),
        ops.AddField("Agent", "next_expiry_at", fields.DatetimeField(null=True)),
        ops.AddField("Agent", "extraction_instructions", fields.TextField(null=True)),
        ops.AddField("Agent", "retention_days", fields.IntField(null=True)),
        ops.AddField("Scope", "time_zone", fields.CharField(64, null=True)),
        ops.AddIndex("Message", Index(fields=["agent_id", "created_at"])),
        ops.AddIndex("Experience", Index(fields=["agent_id", "created_at"])),
        ops.RunSQL(PARTIAL_INDEXES),
    ]
