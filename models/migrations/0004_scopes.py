import json

from tortoise import fields, migrations
from tortoise.fields.base import OnDelete
from tortoise.indexes import Index
from tortoise.migrations import operations as ops
from tortoise.migrations.schema_editor.base import BaseSchemaEditor

from models.notes.filters import filter_digests

# All that exists becomes shared. The search index is built anew, so it need not hear of earlier erasures.
SHARE = [
    """INSERT INTO scope (id, agent_id, name, last_active_at, revision, pending)
    SELECT -id, id, '', created_at, revision, revision FROM agent""",
    *(f"UPDATE {table} SET scope_id = -agent_id" for table in ("note", "note_tag", "experience", "receipt")),
    "DELETE FROM erasure",
]
PARTIAL_INDEXES = [
    "CREATE INDEX note_by_key ON note (agent_id, key, scope_id) WHERE key IS NOT NULL",
    """CREATE INDEX open_promise_in_scope ON note (agent_id, kind, status, scope_id, due_at)
    WHERE kind = 'PROMISE' AND status = 'OPEN' AND scope_id > 0""",
]


async def derive_filter_digests(_: object, editor: BaseSchemaEditor) -> None:
    client, last = editor.client, 0
    values = ("?", "?") if client.capabilities.dialect == "sqlite" else ("$1", "$2")
    update = "UPDATE note SET filter_digests = {} WHERE id = {}".format(*values)
    select = "SELECT id, tags_json, metadata_json FROM note WHERE (tags_json <> '[]' OR metadata_json IS NOT NULL)"
    while rows := (await client.execute_query(f"{select} AND id > {last:d} ORDER BY id LIMIT 1000"))[1]:
        for id, tags, metadata in rows:
            await client.execute_query(update, [filter_digests(json.loads(tags), metadata), id])
        last = rows[-1][0]


class Migration(migrations.Migration):
    dependencies = [("elysium", "0003_note_tags")]

    initial = False

    operations = [
        ops.CreateModel(
            name="Scope",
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
                ("name", fields.CharField(max_length=200)),
                ("last_active_at", fields.DatetimeField(auto_now=False, auto_now_add=False)),
                ("revision", fields.BigIntField(default=0)),
                ("pending", fields.BigIntField(default=0)),
            ],
            options={
                "table": "scope",
                "app": "elysium",
                "unique_together": (("agent", "name"),),
                "indexes": [Index(fields=["pending"])],
                "pk_attr": "id",
            },
            bases=["Owned"],
        ),
        ops.CreateModel(
            name="StudiedScope",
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
                    "scope",
                    fields.ForeignKeyField(
                        "elysium.Scope",
                        source_field="scope_id",
                        db_constraint=True,
                        to_field="id",
                        related_name=False,
                        on_delete=OnDelete.CASCADE,
                    ),
                ),
            ],
            options={
                "table": "studied_scope",
                "app": "elysium",
                "unique_together": (("reflection", "scope"),),
                "indexes": [Index(fields=["scope_id"])],
                "pk_attr": "id",
            },
            bases=["Row"],
        ),
        ops.RemoveIndex(
            model_name="ApiKey",
            name=None,
            fields=["agent_id"],
        ),
        ops.AddField(
            model_name="ApiKey",
            name="may_erase",
            field=fields.BooleanField(db_default=False),
        ),
        ops.AddField(
            model_name="ApiKey",
            name="scope",
            field=fields.CharField(null=True, max_length=200),
        ),
        ops.AddIndex(
            model_name="ApiKey",
            index=Index(fields=["agent_id", "scope"]),
        ),
        ops.AddField(
            model_name="Erasure",
            name="scope_id",
            field=fields.BigIntField(db_default=0),
        ),
        ops.AddIndex(
            model_name="Erasure",
            index=Index(fields=["scope_id", "revision"]),
        ),
        ops.AddIndex(
            model_name="Erasure",
            index=Index(fields=["note_id"]),
        ),
        ops.AddField(
            model_name="Experience",
            name="scope_id",
            field=fields.BigIntField(db_default=0),
        ),
        ops.AddIndex(
            model_name="Experience",
            index=Index(fields=["scope_id", "id"]),
        ),
        ops.RemoveIndex(
            model_name="Note",
            name=None,
            fields=["agent_id", "fingerprint"],
        ),
        ops.AddField(
            model_name="Note",
            name="filter_digests",
            field=fields.TextField(db_default="", unique=False),
        ),
        ops.AddField(
            model_name="Note",
            name="key",
            field=fields.TextField(null=True, unique=False),
        ),
        ops.AddField(
            model_name="Note",
            name="scope_id",
            field=fields.BigIntField(db_default=0),
        ),
        ops.AddIndex(
            model_name="Note",
            index=Index(fields=["scope_id", "kind", "status", "created_at", "id"]),
        ),
        ops.AddIndex(
            model_name="Note",
            index=Index(fields=["scope_id", "kind", "status", "weight", "id"]),
        ),
        ops.AddIndex(
            model_name="Note",
            index=Index(fields=["scope_id", "fingerprint"]),
        ),
        ops.AddIndex(
            model_name="Note",
            index=Index(fields=["scope_id", "revision"]),
        ),
        ops.AddField(
            model_name="NoteTag",
            name="scope_id",
            field=fields.BigIntField(db_default=0),
        ),
        ops.AddIndex(
            model_name="NoteTag",
            index=Index(fields=["scope_id", "digest", "kind", "status", "created_at", "note_id"]),
        ),
        ops.AddIndex(
            model_name="NoteTag",
            index=Index(fields=["scope_id", "digest", "kind", "status", "weight", "note_id"]),
        ),
        ops.AddField(
            model_name="Receipt",
            name="scope_id",
            field=fields.BigIntField(db_default=0),
        ),
        ops.AddIndex(
            model_name="Receipt",
            index=Index(fields=["scope_id"]),
        ),
        ops.AddField(
            model_name="Reflection",
            name="shown",
            field=fields.TextField(null=True, unique=False),
        ),
        *map(ops.RunSQL, SHARE + PARTIAL_INDEXES),
        ops.RunPython(derive_filter_digests),
    ]
