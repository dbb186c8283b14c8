from tortoise import fields, migrations
from tortoise.fields.base import OnDelete
from tortoise.indexes import Index
from tortoise.migrations import operations as ops

from models.tables.jobs import JobStatus

COUNT_UNREAD = "UPDATE conversation SET unread = (SELECT COUNT(*) FROM message WHERE conversation_id = conversation.id AND text <> '')"


class Migration(migrations.Migration):
    dependencies = [("elysium", "0006_messages")]

    initial = False

    operations = [
        ops.CreateModel(
            name="Extraction",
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
                (
                    "status",
                    fields.CharEnumField(
                        description="PENDING: PENDING\nRUNNING: RUNNING\nCOMPLETED: COMPLETED\nFAILED: FAILED",
                        enum_type=JobStatus,
                        max_length=32,
                    ),
                ),
                ("attempts", fields.IntField(default=0)),
                ("last_error", fields.TextField(null=True, unique=False)),
                ("due_at", fields.DatetimeField(auto_now=False, auto_now_add=False)),
                ("retry_at", fields.DatetimeField(null=True, auto_now=False, auto_now_add=False)),
                ("claimed_at", fields.DatetimeField(null=True, auto_now=False, auto_now_add=False)),
                ("claim_secret", fields.CharField(null=True, max_length=64)),
                ("expires_at", fields.DatetimeField(null=True, auto_now=False, auto_now_add=False)),
                ("ended_at", fields.DatetimeField(null=True, auto_now=False, auto_now_add=False)),
                ("shown", fields.TextField(null=True, unique=False)),
                ("scope_id", fields.BigIntField(db_default=0)),
                (
                    "conversation",
                    fields.ForeignKeyField(
                        "elysium.Conversation",
                        source_field="conversation_id",
                        db_constraint=True,
                        to_field="id",
                        related_name=False,
                        on_delete=OnDelete.CASCADE,
                    ),
                ),
                ("after_id", fields.BigIntField()),
                ("through_id", fields.BigIntField()),
                ("size", fields.IntField()),
                ("is_bulk", fields.BooleanField(default=False)),
                ("held", fields.BooleanField(default=False)),
                ("saved", fields.TextField(null=True, unique=False)),
            ],
            options={
                "table": "extraction",
                "app": "elysium",
                "indexes": [
                    Index(fields=["agent_id", "status", "is_bulk", "held", "due_at"]),
                    Index(fields=["conversation_id", "status"]),
                    Index(fields=["status", "retry_at"]),
                ],
                "pk_attr": "id",
            },
            bases=["Job", "Scoped"],
        ),
        ops.CreateModel(
            name="NoteSource",
            fields=[
                ("id", fields.BigIntField(generated=True, primary_key=True, unique=True, db_index=True)),
                (
                    "note",
                    fields.ForeignKeyField(
                        "elysium.Note",
                        source_field="note_id",
                        db_constraint=True,
                        to_field="id",
                        related_name=False,
                        on_delete=OnDelete.CASCADE,
                    ),
                ),
                (
                    "message",
                    fields.ForeignKeyField(
                        "elysium.Message",
                        source_field="message_id",
                        db_constraint=True,
                        to_field="id",
                        related_name=False,
                        on_delete=OnDelete.CASCADE,
                    ),
                ),
            ],
            options={
                "table": "note_source",
                "app": "elysium",
                "unique_together": (("note", "message"),),
                "indexes": [Index(fields=["message_id"])],
                "pk_attr": "id",
            },
            bases=["Row"],
        ),
        ops.AddField(
            model_name="Agent",
            name="extraction_completion_tokens",
            field=fields.BigIntField(default=0, db_default=0),
        ),
        ops.AddField(
            model_name="Agent",
            name="extraction_failures",
            field=fields.IntField(default=0, db_default=0),
        ),
        ops.AddField(
            model_name="Agent",
            name="extraction_prompt_tokens",
            field=fields.BigIntField(default=0, db_default=0),
        ),
        ops.AddField(
            model_name="Agent",
            name="extraction_retry_at",
            field=fields.DatetimeField(null=True, auto_now=False, auto_now_add=False),
        ),
        ops.AddField(
            model_name="Agent",
            name="extracts",
            field=fields.BooleanField(default=True, db_default=True),
        ),
        ops.AddField(
            model_name="Conversation",
            name="due_at",
            field=fields.DatetimeField(null=True, auto_now=False, auto_now_add=False),
        ),
        ops.AddField(
            model_name="Conversation",
            name="is_bulk",
            field=fields.BooleanField(default=False, db_default=False),
        ),
        ops.AddField(
            model_name="Conversation",
            name="queued_through",
            field=fields.BigIntField(default=0, db_default=0),
        ),
        ops.AddField(
            model_name="Conversation",
            name="unread",
            field=fields.IntField(default=0, db_default=0),
        ),
        ops.AddIndex(
            model_name="Conversation",
            index=Index(fields=["agent_id", "is_bulk", "due_at"]),
        ),
        ops.AddField(
            model_name="Installation",
            name="has_model",
            field=fields.BooleanField(default=False, db_default=False),
        ),
        ops.AddField(
            model_name="Note",
            name="extracted",
            field=fields.BooleanField(default=False, db_default=False),
        ),
        ops.RunSQL(COUNT_UNREAD),
        ops.RunSQL("UPDATE conversation SET due_at = last_active_at, is_bulk = TRUE WHERE unread > 0"),
    ]
