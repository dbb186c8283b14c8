from typing import Any

from tortoise import fields, migrations
from tortoise.migrations import operations as ops

STATEMENTS = [
    """UPDATE change SET waiting = 1 WHERE NOT departed AND NOT EXISTS (
        SELECT 1 FROM document_vector v WHERE v.document_id = change.document_id AND v.digest = change.digest)""",
    # Any index may hold erased words, so each is replaced once. It serves until its copy is complete.
    "UPDATE placement SET erased_at = 0",
    "CREATE INDEX change_waiting ON change (scope_id, waiting, revision) WHERE waiting > 0",
    "CREATE INDEX placement_erased ON placement (index_id, erased_at) WHERE erased_at IS NOT NULL",
]


class DropErasedAt(ops.RemoveField):
    """On SQLite `RemoveField` rebuilds the table, which loses its constraints."""

    async def database_forward(self, app_label: str, old_state: Any, new_state: Any, state_editor: Any = None) -> None:
        await state_editor.client.execute_query("ALTER TABLE search_index DROP COLUMN erased_at")


class Migration(migrations.Migration):
    dependencies = [("elysium", "0014_transcripts")]

    initial = False

    operations = [
        ops.AddField(model_name="Change", name="waiting", field=fields.SmallIntField(db_default=0)),
        ops.AddField(model_name="Placement", name="erased_at", field=fields.BigIntField(null=True)),
        DropErasedAt(model_name="SearchIndex", name="erased_at"),
        ops.DeleteModel(name="IndexProgress"),
        ops.RunSQL(STATEMENTS),
    ]
