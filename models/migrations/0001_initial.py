from tortoise import fields, migrations
from tortoise.fields.base import OnDelete
from tortoise.indexes import Index
from tortoise.migrations import operations as ops

from models.tables.agents import Role
from models.tables.notes import ArchiveReason, NoteKind, NoteOrigin, NoteStatus
from models.tables.reflections import ExperienceKind, ExperienceStatus, ReflectionStatus


class Migration(migrations.Migration):
    initial = True

    operations = [
        ops.CreateModel(
            name="Agent",
            fields=[
                ("id", fields.BigIntField(generated=True, primary_key=True, unique=True, db_index=True)),
                ("reflection_hours", fields.FloatField(null=True)),
                ("reflection_min_thoughts", fields.IntField(null=True)),
                ("name", fields.CharField(unique=True, max_length=64)),
                ("paused", fields.BooleanField(default=False)),
                ("self_reflects", fields.BooleanField(default=False)),
                ("created_at", fields.DatetimeField(auto_now=False, auto_now_add=False)),
                ("period_started_at", fields.DatetimeField(auto_now=False, auto_now_add=False)),
                ("new_thoughts", fields.IntField(default=0)),
                ("failures", fields.IntField(default=0)),
                ("retry_at", fields.DatetimeField(null=True, auto_now=False, auto_now_add=False)),
                ("revision", fields.BigIntField(default=0)),
            ],
            options={"table": "agent", "app": "elysium", "pk_attr": "id"},
            bases=["Timed"],
        ),
        ops.CreateModel(
            name="ApiKey",
            fields=[
                ("id", fields.BigIntField(generated=True, primary_key=True, unique=True, db_index=True)),
                ("name", fields.CharField(max_length=64)),
                (
                    "role",
                    fields.CharEnumField(
                        description="OPERATOR: OPERATOR\nAGENT: AGENT\nREADER: READER", enum_type=Role, max_length=32
                    ),
                ),
                (
                    "agent",
                    fields.ForeignKeyField(
                        "elysium.Agent",
                        source_field="agent_id",
                        null=True,
                        db_constraint=True,
                        to_field="id",
                        related_name=False,
                        on_delete=OnDelete.CASCADE,
                    ),
                ),
                ("digest", fields.CharField(unique=True, max_length=64)),
                ("from_environment", fields.BooleanField(default=False)),
                ("created_at", fields.DatetimeField(auto_now=False, auto_now_add=False)),
                ("revoked_at", fields.DatetimeField(null=True, auto_now=False, auto_now_add=False)),
            ],
            options={"table": "api_key", "app": "elysium", "indexes": [Index(fields=["agent_id"])], "pk_attr": "id"},
            bases=["Row"],
        ),
        ops.CreateModel(
            name="Erasure",
            fields=[
                ("id", fields.BigIntField(generated=True, primary_key=True, unique=True, db_index=True)),
                ("agent_id", fields.BigIntField()),
                ("note_id", fields.BigIntField(null=True)),
                ("revision", fields.BigIntField()),
            ],
            options={
                "table": "erasure",
                "app": "elysium",
                "indexes": [Index(fields=["agent_id", "revision"])],
                "pk_attr": "id",
            },
            bases=["Row"],
        ),
        ops.CreateModel(
            name="Experience",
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
                    "kind",
                    fields.CharEnumField(
                        description="THOUGHT: THOUGHT\nMOVE: MOVE\nEXPERIMENT: EXPERIMENT\nGOAL: GOAL",
                        enum_type=ExperienceKind,
                        max_length=32,
                    ),
                ),
                ("text", fields.TextField(unique=False)),
                (
                    "status",
                    fields.CharEnumField(
                        description="OPEN: OPEN\nCONFIRMED: CONFIRMED\nDROPPED: DROPPED",
                        enum_type=ExperienceStatus,
                        max_length=32,
                    ),
                ),
                ("succeeded", fields.BooleanField(null=True)),
                ("result", fields.TextField(null=True, unique=False)),
                ("created_at", fields.DatetimeField(auto_now=False, auto_now_add=False)),
                ("settled_at", fields.DatetimeField(null=True, auto_now=False, auto_now_add=False)),
                ("studied", fields.BooleanField(default=False)),
                ("source_key", fields.CharField(null=True, max_length=64)),
            ],
            options={
                "table": "experience",
                "app": "elysium",
                "unique_together": (("agent", "source_key"),),
                "indexes": [Index(fields=["agent_id", "id"]), Index(fields=["agent_id", "studied", "kind"])],
                "pk_attr": "id",
            },
            bases=["Owned"],
        ),
        ops.CreateModel(
            name="IndexProgress",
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
                ("target", fields.CharField(max_length=128)),
                ("revision", fields.BigIntField(default=0)),
            ],
            options={
                "table": "index_progress",
                "app": "elysium",
                "unique_together": (("agent", "target"),),
                "pk_attr": "id",
            },
            bases=["Owned"],
        ),
        ops.CreateModel(
            name="Installation",
            fields=[
                ("id", fields.BigIntField(generated=True, primary_key=True, unique=True, db_index=True)),
                ("reflection_hours", fields.FloatField(null=True)),
                ("reflection_min_thoughts", fields.IntField(null=True)),
                ("token", fields.CharField(max_length=32)),
            ],
            options={"table": "installation", "app": "elysium", "pk_attr": "id"},
            bases=["Timed"],
        ),
        ops.CreateModel(
            name="Limit",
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
                ("name", fields.CharField(max_length=64)),
                ("maximum", fields.TextField(unique=False)),
                ("unit", fields.CharField(null=True, max_length=64)),
            ],
            options={
                "table": "agent_limit",
                "app": "elysium",
                "unique_together": (("agent", "name"),),
                "pk_attr": "id",
            },
            bases=["Owned"],
        ),
        ops.CreateModel(
            name="LimitChange",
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
                ("name", fields.CharField(max_length=64)),
                ("before", fields.TextField(null=True, unique=False)),
                ("after", fields.TextField(null=True, unique=False)),
                ("unit", fields.CharField(null=True, max_length=64)),
                (
                    "key",
                    fields.ForeignKeyField(
                        "elysium.ApiKey",
                        source_field="key_id",
                        db_constraint=True,
                        to_field="id",
                        related_name=False,
                        on_delete=OnDelete.CASCADE,
                    ),
                ),
                ("created_at", fields.DatetimeField(auto_now=False, auto_now_add=False)),
            ],
            options={
                "table": "limit_change",
                "app": "elysium",
                "indexes": [Index(fields=["agent_id", "id"]), Index(fields=["key_id"])],
                "pk_attr": "id",
            },
            bases=["Owned"],
        ),
        ops.CreateModel(
            name="Receipt",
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
                ("key", fields.CharField(max_length=255)),
                ("digest", fields.CharField(max_length=64)),
                ("result", fields.TextField(unique=False)),
                ("created_at", fields.DatetimeField(db_index=True, auto_now=False, auto_now_add=False)),
            ],
            options={"table": "receipt", "app": "elysium", "unique_together": (("agent", "key"),), "pk_attr": "id"},
            bases=["Owned"],
        ),
        ops.CreateModel(
            name="Reflection",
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
                        enum_type=ReflectionStatus,
                        max_length=32,
                    ),
                ),
                ("unfinished_for", fields.BigIntField(null=True, unique=True)),
                ("attempts", fields.IntField(default=0)),
                ("last_error", fields.TextField(null=True, unique=False)),
                ("due_at", fields.DatetimeField(auto_now=False, auto_now_add=False)),
                ("retry_at", fields.DatetimeField(null=True, auto_now=False, auto_now_add=False)),
                ("claimed_at", fields.DatetimeField(null=True, auto_now=False, auto_now_add=False)),
                ("claim_secret", fields.CharField(null=True, max_length=64)),
                ("expires_at", fields.DatetimeField(null=True, auto_now=False, auto_now_add=False)),
                ("ended_at", fields.DatetimeField(null=True, auto_now=False, auto_now_add=False)),
                ("draft", fields.TextField(null=True, unique=False)),
                ("closing", fields.TextField(null=True, unique=False)),
                ("model", fields.TextField(null=True, unique=False)),
                ("prompt_tokens", fields.IntField(null=True)),
                ("completion_tokens", fields.IntField(null=True)),
                ("source_key", fields.CharField(null=True, max_length=64)),
            ],
            options={
                "table": "reflection",
                "app": "elysium",
                "unique_together": (("agent", "source_key"),),
                "indexes": [Index(fields=["agent_id", "id"]), Index(fields=["status", "due_at"])],
                "pk_attr": "id",
            },
            bases=["Owned"],
        ),
        ops.CreateModel(
            name="Note",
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
                    "kind",
                    fields.CharEnumField(
                        description="PROMISE: PROMISE\nPERSON: PERSON\nOUTCOME: OUTCOME\nWORLDVIEW: WORLDVIEW\nTHREAD: THREAD\nIDEA: IDEA\nLESSON: LESSON",
                        enum_type=NoteKind,
                        max_length=32,
                    ),
                ),
                ("text", fields.TextField(unique=False)),
                (
                    "status",
                    fields.CharEnumField(
                        description="OPEN: OPEN\nKEPT: KEPT\nBROKEN: BROKEN\nARCHIVED: ARCHIVED",
                        enum_type=NoteStatus,
                        max_length=32,
                    ),
                ),
                ("importance", fields.SmallIntField()),
                ("tags_json", fields.TextField(default="[]", unique=False)),
                ("metadata_json", fields.TextField(null=True, unique=False)),
                ("due_at", fields.DatetimeField(null=True, auto_now=False, auto_now_add=False)),
                (
                    "origin",
                    fields.CharEnumField(
                        description="AGENT: AGENT\nOPERATOR: OPERATOR\nIMPORT: IMPORT\nREFLECTION: REFLECTION\nCLOSING_REFLECTION: CLOSING_REFLECTION",
                        enum_type=NoteOrigin,
                        max_length=32,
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
                        on_delete=OnDelete.SET_NULL,
                    ),
                ),
                ("helpful", fields.IntField(default=0)),
                ("harmful", fields.IntField(default=0)),
                (
                    "archive_reason",
                    fields.CharEnumField(
                        null=True,
                        description="REQUESTED: REQUESTED\nBOOK_FULL: BOOK_FULL\nSUPERSEDED: SUPERSEDED",
                        enum_type=ArchiveReason,
                        max_length=32,
                    ),
                ),
                (
                    "superseded_by",
                    fields.ForeignKeyField(
                        "elysium.Note",
                        source_field="superseded_by_id",
                        null=True,
                        db_constraint=True,
                        to_field="id",
                        related_name=False,
                        on_delete=OnDelete.SET_NULL,
                    ),
                ),
                ("version", fields.IntField(default=1)),
                ("created_at", fields.DatetimeField(auto_now=False, auto_now_add=False)),
                ("updated_at", fields.DatetimeField(auto_now=False, auto_now_add=False)),
                ("reinforced_at", fields.DatetimeField(auto_now=False, auto_now_add=False)),
                ("source_key", fields.CharField(null=True, max_length=64)),
                ("fingerprint", fields.CharField(default="", max_length=64)),
                ("tag_digests", fields.TextField(default="", unique=False)),
                ("weight", fields.FloatField(default=0)),
                ("revision", fields.BigIntField(default=0)),
            ],
            options={
                "table": "note",
                "app": "elysium",
                "unique_together": (("agent", "source_key"),),
                "indexes": [
                    Index(fields=["agent_id", "id"]),
                    Index(fields=["agent_id", "kind", "status"]),
                    Index(fields=["agent_id", "kind", "created_at", "id"]),
                    Index(fields=["agent_id", "fingerprint"]),
                    Index(fields=["agent_id", "created_at", "id"]),
                    Index(fields=["agent_id", "weight", "id"]),
                    Index(fields=["agent_id", "revision"]),
                    Index(fields=["kind", "id"]),
                    Index(fields=["reflection_id"]),
                    Index(fields=["superseded_by_id"]),
                ],
                "pk_attr": "id",
            },
            bases=["Owned"],
        ),
        ops.CreateModel(
            name="Evidence",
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
            ],
            options={
                "table": "evidence",
                "app": "elysium",
                "unique_together": (("note", "experience"),),
                "indexes": [Index(fields=["experience_id"])],
                "pk_attr": "id",
            },
            bases=["Row"],
        ),
        ops.CreateModel(
            name="Learning",
            fields=[
                ("id", fields.BigIntField(generated=True, primary_key=True, unique=True, db_index=True)),
                (
                    "reflection",
                    fields.ForeignKeyField(
                        "elysium.Reflection",
                        source_field="reflection_id",
                        db_constraint=True,
                        to_field="id",
                        related_name=False,
                        on_delete=OnDelete.CASCADE,
                    ),
                ),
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
                ("from_closing", fields.BooleanField(default=False)),
            ],
            options={
                "table": "learning",
                "app": "elysium",
                "unique_together": (("reflection", "note"),),
                "indexes": [Index(fields=["note_id"])],
                "pk_attr": "id",
            },
            bases=["Row"],
        ),
        ops.CreateModel(
            name="SearchIndex",
            fields=[
                ("id", fields.BigIntField(generated=True, primary_key=True, unique=True, db_index=True)),
                ("uid", fields.CharField(max_length=128)),
                ("format", fields.IntField()),
                ("batches", fields.BigIntField(default=0)),
            ],
            options={"table": "search_index", "app": "elysium", "pk_attr": "id"},
            bases=["Row"],
        ),
        ops.CreateModel(
            name="Study",
            fields=[
                ("id", fields.BigIntField(generated=True, primary_key=True, unique=True, db_index=True)),
                (
                    "reflection",
                    fields.ForeignKeyField(
                        "elysium.Reflection",
                        source_field="reflection_id",
                        db_constraint=True,
                        to_field="id",
                        related_name=False,
                        on_delete=OnDelete.CASCADE,
                    ),
                ),
                (
                    "experience",
                    fields.ForeignKeyField(
                        "elysium.Experience",
                        source_field="experience_id",
                        db_constraint=True,
                        to_field="id",
                        related_name="studies",
                        on_delete=OnDelete.CASCADE,
                    ),
                ),
                ("closes", fields.BooleanField()),
            ],
            options={
                "table": "study",
                "app": "elysium",
                "unique_together": (("reflection", "experience"),),
                "indexes": [Index(fields=["experience_id"])],
                "pk_attr": "id",
            },
            bases=["Row"],
        ),
        ops.CreateModel(
            name="Vector",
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
                ("model", fields.CharField(max_length=128)),
                ("data", fields.BinaryField()),
            ],
            options={
                "table": "vector",
                "app": "elysium",
                "unique_together": (("note", "model"),),
                "indexes": [Index(fields=["agent_id", "id"])],
                "pk_attr": "id",
            },
            bases=["Owned"],
        ),
    ]
