from tortoise import fields, migrations
from tortoise.fields.base import OnDelete
from tortoise.indexes import Index
from tortoise.migrations import operations as ops

from models.tables.conversations import MessageRole

# Experience that exists is queued for search under revisions past its agent's, except thoughts that were only opened.
QUEUE_EXPERIENCE = [
    """UPDATE experience SET revision = id + (SELECT revision FROM agent WHERE agent.id = experience.agent_id)
    WHERE kind <> 'THOUGHT' OR status <> 'OPEN' OR succeeded IS NOT NULL OR result <> '' """,
    "UPDATE scope SET experience_revision = COALESCE((SELECT MAX(revision) FROM experience WHERE scope_id = scope.id), 0)",
    "UPDATE scope SET revision = experience_revision, pending = pending + 1 WHERE experience_revision > 0",
    """UPDATE agent SET revision = (SELECT MAX(revision) FROM scope WHERE agent_id = agent.id)
    WHERE id IN (SELECT agent_id FROM scope WHERE experience_revision > 0)""",
]
OPEN_GOALS = "CREATE INDEX open_goal ON experience (scope_id, status, id) WHERE status = 'OPEN' AND kind IN ('GOAL', 'EXPERIMENT')"


class Migration(migrations.Migration):
    dependencies = [("elysium", "0005_history")]

    initial = False

    operations = [
        ops.CreateModel(
            name="Conversation",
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
                ("name", fields.CharField(max_length=255)),
                ("last_active_at", fields.DatetimeField(auto_now=False, auto_now_add=False)),
            ],
            options={
                "table": "conversation",
                "app": "elysium",
                "unique_together": (("scope_id", "name"),),
                "indexes": [
                    Index(fields=["agent_id", "last_active_at", "id"]),
                    Index(fields=["scope_id", "last_active_at", "id"]),
                ],
                "pk_attr": "id",
            },
            bases=["Scoped"],
        ),
        ops.CreateModel(
            name="ExperienceVector",
            fields=[
                ("id", fields.BigIntField(generated=True, primary_key=True, unique=True, db_index=True)),
                (
                    "experience",
                    fields.ForeignKeyField(
                        "elysium.Experience",
                        source_field="experience_id",
                        db_constraint=True,
                        to_field="id",
                        related_name=False,
                        on_delete=OnDelete.CASCADE,
                    ),
                ),
                ("agent_id", fields.BigIntField()),
                ("model", fields.CharField(max_length=128)),
                ("data", fields.BinaryField()),
            ],
            options={
                "table": "experience_vector",
                "app": "elysium",
                "unique_together": (("experience", "model"),),
                "pk_attr": "id",
            },
            bases=["Row"],
        ),
        ops.CreateModel(
            name="Message",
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
                (
                    "role",
                    fields.CharEnumField(
                        description="USER: USER\nASSISTANT: ASSISTANT\nTOOL: TOOL\nSYSTEM: SYSTEM",
                        enum_type=MessageRole,
                        max_length=32,
                    ),
                ),
                ("speaker", fields.TextField(null=True, unique=False)),
                ("created_at", fields.DatetimeField(auto_now=False, auto_now_add=False)),
                ("external_id", fields.TextField(null=True, unique=False)),
                ("source_key", fields.CharField(null=True, max_length=64)),
                ("revision", fields.BigIntField(default=0)),
                ("text", fields.TextField(unique=False)),
                ("payload_json", fields.TextField(null=True, unique=False)),
            ],
            options={
                "table": "message",
                "app": "elysium",
                "unique_together": (("conversation", "external_id"), ("agent", "source_key")),
                "indexes": [
                    Index(fields=["conversation_id", "id"]),
                    Index(fields=["agent_id", "revision"]),
                    Index(fields=["scope_id", "revision"]),
                ],
                "pk_attr": "id",
            },
            bases=["Scoped"],
        ),
        ops.CreateModel(
            name="MessageVector",
            fields=[
                ("id", fields.BigIntField(generated=True, primary_key=True, unique=True, db_index=True)),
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
                ("agent_id", fields.BigIntField()),
                ("model", fields.CharField(max_length=128)),
                ("data", fields.BinaryField()),
            ],
            options={
                "table": "message_vector",
                "app": "elysium",
                "unique_together": (("message", "model"),),
                "pk_attr": "id",
            },
            bases=["Row"],
        ),
        ops.AddField(
            model_name="Erasure",
            name="source",
            field=fields.SmallIntField(db_default=0),
        ),
        ops.AddField(
            model_name="Experience",
            name="revision",
            field=fields.BigIntField(db_default=0),
        ),
        ops.AddIndex(
            model_name="Experience",
            index=Index(fields=["agent_id", "revision"]),
        ),
        ops.AddIndex(
            model_name="Experience",
            index=Index(fields=["scope_id", "revision"]),
        ),
        ops.AddField(
            model_name="Scope",
            name="experience_revision",
            field=fields.BigIntField(db_default=0),
        ),
        ops.AddField(
            model_name="Scope",
            name="message_revision",
            field=fields.BigIntField(db_default=0),
        ),
        *map(ops.RunSQL, [*QUEUE_EXPERIENCE, OPEN_GOALS]),
    ]
