from tortoise import fields, migrations
from tortoise.fields.base import OnDelete
from tortoise.indexes import Index
from tortoise.migrations import operations as ops

from models.tables.notes import ArchiveReason, NoteStatus

# What exists has no versions. A note that has changed and is not open is taken to have been open until it became kept
# or broken, which restarts its decay, or until it was archived: when its successor was learned, or at its last change.
ESTIMATE = [
    """UPDATE note SET changed_at = COALESCE(
        (SELECT newer.created_at FROM note AS newer
        WHERE newer.id = note.superseded_by_id AND newer.created_at BETWEEN note.created_at AND note.updated_at),
        CASE WHEN status = 'ARCHIVED' THEN updated_at ELSE reinforced_at END
    ) WHERE version > 1 AND status <> 'OPEN'""",
    "UPDATE note SET changed_at = created_at WHERE changed_at < created_at",
    """INSERT INTO note_version (note_id, agent_id, scope_id, version, since, until, estimated, text, status,
        importance, tags_json, metadata_json, due_at, due_is_date, tag_digests, filter_digests)
    SELECT id, agent_id, scope_id, version - 1, created_at, changed_at, TRUE, text, 'OPEN',
        importance, tags_json, metadata_json, due_at, due_is_date, tag_digests, filter_digests
    FROM note WHERE changed_at IS NOT NULL ORDER BY id""",
]
OVERDUE = [
    "UPDATE note SET overdue_at = due_at WHERE kind = 'PROMISE' AND status = 'OPEN'",
    "CREATE INDEX note_by_overdue_at ON note (overdue_at) WHERE overdue_at IS NOT NULL",
    "DROP INDEX open_promise_in_scope",
    """CREATE INDEX open_promise_in_scope ON note (agent_id, kind, status, scope_id, overdue_at)
    WHERE kind = 'PROMISE' AND status = 'OPEN' AND scope_id > 0""",
]


class Migration(migrations.Migration):
    dependencies = [("elysium", "0004_scopes")]

    initial = False

    operations = [
        ops.CreateModel(
            name="NoteVersion",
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
                ("agent_id", fields.BigIntField()),
                ("scope_id", fields.BigIntField()),
                ("version", fields.IntField()),
                ("since", fields.DatetimeField(auto_now=False, auto_now_add=False)),
                ("until", fields.DatetimeField(auto_now=False, auto_now_add=False)),
                ("estimated", fields.BooleanField(default=False)),
                ("text", fields.TextField(unique=False)),
                (
                    "status",
                    fields.CharEnumField(
                        description="OPEN: OPEN\nKEPT: KEPT\nBROKEN: BROKEN\nARCHIVED: ARCHIVED",
                        enum_type=NoteStatus,
                        max_length=32,
                    ),
                ),
                (
                    "archive_reason",
                    fields.CharEnumField(
                        null=True,
                        description="REQUESTED: REQUESTED\nBOOK_FULL: BOOK_FULL\nSUPERSEDED: SUPERSEDED",
                        enum_type=ArchiveReason,
                        max_length=32,
                    ),
                ),
                ("importance", fields.SmallIntField()),
                ("tags_json", fields.TextField(default="[]", unique=False)),
                ("metadata_json", fields.TextField(null=True, unique=False)),
                ("due_at", fields.DatetimeField(null=True, auto_now=False, auto_now_add=False)),
                ("due_is_date", fields.BooleanField(default=False, db_default=False)),
                ("tag_digests", fields.TextField(default="", unique=False)),
                ("filter_digests", fields.TextField(db_default="", unique=False)),
            ],
            options={
                "table": "note_version",
                "app": "elysium",
                "unique_together": (("note", "version"),),
                "indexes": [Index(fields=["agent_id", "until"]), Index(fields=["scope_id", "until"])],
                "pk_attr": "id",
            },
            bases=["Content"],
        ),
        ops.AddField(
            model_name="Agent",
            name="time_zone",
            field=fields.CharField(default="UTC", db_default="UTC", max_length=64),
        ),
        ops.AddField(
            model_name="Note",
            name="changed_at",
            field=fields.DatetimeField(null=True, auto_now=False, auto_now_add=False),
        ),
        ops.AddField(
            model_name="Note",
            name="due_is_date",
            field=fields.BooleanField(default=False, db_default=False),
        ),
        ops.AddField(
            model_name="Note",
            name="overdue_at",
            field=fields.DatetimeField(null=True, auto_now=False, auto_now_add=False),
        ),
        *map(ops.RunSQL, ESTIMATE + OVERDUE),
    ]
