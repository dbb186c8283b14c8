from tortoise import fields, migrations
from tortoise.fields.base import OnDelete
from tortoise.indexes import Index
from tortoise.migrations import operations as ops

# Only tool calls are in these, so other messages and experience cost nothing more to write.
INDEXES = {
    "conversation_call": "message (conversation_id, action, id) WHERE action IS NOT NULL",
    "scope_call": "message (scope_id, action, id) WHERE action IS NOT NULL",
    "agent_counted_call": "message (agent_id, created_at) WHERE pitfall IS NOT NULL AND move_id IS NULL",
    "scope_counted_call": "message (scope_id, created_at) WHERE pitfall IS NOT NULL AND move_id IS NULL",
    "thought_failed_call": "experience (thought_id) WHERE pitfall IS NOT NULL",
}


class Migration(migrations.Migration):
    dependencies = [("elysium", "0017_causes")]

    initial = False

    operations = [
        ops.CreateModel(
            name="Pitfall",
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
                ("scope_id", fields.BigIntField(db_default=0)),
                ("key", fields.CharField(max_length=32)),
                ("action", fields.TextField()),
                ("signature", fields.TextField()),
                ("failures", fields.IntField(default=0)),
                ("tool", fields.TextField()),
                ("input", fields.TextField()),
                ("error", fields.TextField()),
                ("last_failed_at", fields.DatetimeField()),
                ("fix", fields.TextField(null=True)),
                ("fixed_in", fields.BigIntField(null=True)),
                ("fix_actions", fields.TextField(default="")),
                ("fix_words", fields.TextField(default="")),
                ("is_routine", fields.BooleanField(default=False)),
                ("has_faded", fields.BooleanField(default=False)),
            ],
            options={
                "table": "pitfall",
                "app": "elysium",
                "unique_together": (("scope_id", "key"),),
                "indexes": [
                    Index(fields=["scope_id", "action", "last_failed_at"]),
                    Index(fields=["scope_id", "last_failed_at"]),
                    Index(fields=["agent_id", "key"]),
                ],
                "pk_attr": "id",
            },
            bases=["Scoped"],
        ),
        ops.AddField(
            model_name="Experience",
            name="pitfall",
            field=fields.CharField(null=True, max_length=32),
        ),
        ops.AddField(
            model_name="Message",
            name="action",
            field=fields.TextField(null=True),
        ),
        ops.AddField(
            model_name="Message",
            name="failed",
            field=fields.BooleanField(null=True),
        ),
        ops.AddField(
            model_name="Message",
            name="fixed_by",
            field=fields.BigIntField(null=True),
        ),
        ops.AddField(
            model_name="Message",
            name="move_id",
            field=fields.BigIntField(null=True),
        ),
        ops.AddField(
            model_name="Message",
            name="pitfall",
            field=fields.CharField(null=True, max_length=32),
        ),
        ops.AddField(
            model_name="Message",
            name="tool",
            field=fields.TextField(null=True),
        ),
        ops.AddField(
            model_name="Message",
            name="tool_input",
            field=fields.TextField(null=True),
        ),
        ops.RunSQL([f"CREATE INDEX {name} ON {columns}" for name, columns in INDEXES.items()]),
    ]
