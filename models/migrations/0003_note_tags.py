from tortoise import fields, migrations
from tortoise.fields.base import OnDelete
from tortoise.indexes import Index
from tortoise.migrations import operations as ops

# A note has up to 32 tags, and `tag_digests` holds 18 characters for each.
FILL = f"""INSERT INTO note_tag (note_id, digest, agent_id, kind, status, created_at, weight)
    SELECT id, substr(tag_digests, column1, 18), agent_id, kind, status, created_at, weight
    FROM note CROSS JOIN (VALUES {", ".join(f"({1 + n * 18})" for n in range(32))}) AS starts
    WHERE tag_digests <> '' AND column1 < length(tag_digests)"""


class Migration(migrations.Migration):
    dependencies = [("elysium", "0002_placement")]

    initial = False

    operations = [
        ops.CreateModel(
            name="NoteTag",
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
                ("digest", fields.CharField(max_length=18)),
                ("agent_id", fields.BigIntField()),
                ("kind", fields.CharField(max_length=32)),
                ("status", fields.CharField(max_length=32)),
                ("created_at", fields.DatetimeField(auto_now=False, auto_now_add=False)),
                ("weight", fields.FloatField()),
            ],
            options={
                "table": "note_tag",
                "app": "elysium",
                "indexes": [
                    Index(fields=["agent_id", "digest", "kind", "status", "created_at", "note_id"]),
                    Index(fields=["agent_id", "digest", "kind", "status", "weight", "note_id"]),
                    Index(fields=["note_id"]),
                ],
                "pk_attr": "id",
            },
            bases=["Row"],
        ),
        ops.RemoveIndex(
            model_name="Note",
            name=None,
            fields=["agent_id", "kind", "status"],
        ),
        ops.RemoveIndex(
            model_name="Note",
            name=None,
            fields=["agent_id", "kind", "created_at", "id"],
        ),
        ops.RemoveIndex(
            model_name="Note",
            name=None,
            fields=["agent_id", "created_at", "id"],
        ),
        ops.RemoveIndex(
            model_name="Note",
            name=None,
            fields=["agent_id", "weight", "id"],
        ),
        ops.AddIndex(
            model_name="Note",
            index=Index(fields=["agent_id", "kind", "status", "created_at", "id"]),
        ),
        ops.AddIndex(
            model_name="Note",
            index=Index(fields=["agent_id", "kind", "status", "weight", "id"]),
        ),
        ops.RunSQL(FILL),
    ]
