from typing import Any

from tortoise import fields, migrations
from tortoise.indexes import Index
from tortoise.migrations import operations as ops

PROGRESS = ("period_started_at", "new_thoughts", "failures", "retry_at")
# What a model derived, a LangGraph item and an imported row that names a user stay private. The rest is shared.
AUDIENCES = [
    """UPDATE note SET shared = TRUE WHERE scope_id < 0 AND NOT extracted
    AND origin NOT IN ('REFLECTION', 'CLOSING_REFLECTION') AND SUBSTR(COALESCE(key, ''), 1, 10) <> 'langgraph:'
    AND NOT (origin = 'IMPORT' AND REPLACE(tags_json, '"user:', '') <> tags_json)""",
    # A successor keeps its predecessor's audience.
    """UPDATE note SET shared = FALSE WHERE id IN (WITH RECURSIVE private (id) AS (
        SELECT id FROM note WHERE scope_id < 0 AND NOT shared AND superseded_by_id IS NOT NULL
        UNION SELECT superseded_by_id FROM private JOIN note ON note.id = private.id
    ) SELECT id FROM private)""",
    *(
        f"UPDATE {table} SET shared = TRUE WHERE note_id IN (SELECT id FROM note WHERE shared)"
        for table in ("note_version", "note_tag")
    ),
]
REFLECTIONS = [
    "UPDATE reflection SET scope_id = -agent_id, unfinished_for = -unfinished_for",
    """UPDATE scope SET period_started_at = (SELECT period_started_at FROM agent WHERE id = scope.agent_id),
    new_thoughts = (SELECT COUNT(*) FROM experience WHERE scope_id = scope.id AND kind = 'THOUGHT' AND status <> 'DROPPED')
    WHERE id > 0""",
    f"""UPDATE scope SET ({", ".join(PROGRESS)}) = (SELECT {", ".join(PROGRESS)} FROM agent WHERE id = scope.agent_id),
    is_reflecting = EXISTS (SELECT 1 FROM reflection WHERE unfinished_for = scope.id) WHERE id < 0""",
]
PARTIAL_INDEXES = [
    "CREATE INDEX scope_not_reflecting ON scope (agent_id, new_thoughts) WHERE NOT is_reflecting",
    "CREATE INDEX note_yielding ON note (yields_to_id) WHERE yields_to_id IS NOT NULL",
    "CREATE INDEX note_by_sharing ON note (shared_position) WHERE shared_position IS NOT NULL",
]


class DropColumn(ops.RemoveField):
    """On SQLite `RemoveField` rebuilds the table, which loses its constraints."""

    async def database_forward(self, app_label: str, old_state: Any, new_state: Any, state_editor: Any = None) -> None:
        await state_editor.client.execute_query(f"ALTER TABLE {self.model_name.lower()} DROP COLUMN {self.name}")


def flag(model: str, name: str, **default: Any) -> ops.AddField:
    return ops.AddField(model_name=model, name=name, field=fields.BooleanField(db_default=False, **default))


class Migration(migrations.Migration):
    dependencies = [("elysium", "0010_disabled_webhooks")]

    initial = False

    operations = [
        flag("Agent", "trusts_scopes", default=False),
        flag("Agent", "scopes_reflect", default=True),
        flag("Note", "shared", default=False),
        flag("Note", "rewritten", default=False),
        flag("Note", "shared_by_default", default=False),
        flag("NoteVersion", "shared", default=False),
        flag("NoteVersion", "rewritten", default=False),
        flag("NoteTag", "shared"),
        flag("Experience", "studied_in_scope", default=False),
        flag("Scope", "is_reflecting", default=False),
        ops.AddField("Note", "yields_to_id", fields.BigIntField(null=True)),
        ops.AddField("Note", "shared_position", fields.BigIntField(null=True)),
        ops.AddField("Message", "thought_id", fields.BigIntField(null=True)),
        ops.AddField("Reflection", "scope_id", fields.BigIntField(db_default=0)),
        ops.AddField("Scope", "period_started_at", fields.DatetimeField(null=True)),
        ops.AddField("Scope", "new_thoughts", fields.IntField(db_default=0, default=0)),
        ops.AddField("Scope", "failures", fields.IntField(db_default=0, default=0)),
        ops.AddField("Scope", "retry_at", fields.DatetimeField(null=True)),
        ops.AddIndex("Experience", Index(fields=["scope_id", "studied_in_scope", "kind"])),
        ops.AddIndex("Reflection", Index(fields=["scope_id", "id"])),
        ops.AddIndex("Reflection", Index(fields=["status", "retry_at"])),
        ops.RunSQL(AUDIENCES + REFLECTIONS + PARTIAL_INDEXES),
        *(DropColumn("Agent", name) for name in PROGRESS),
    ]
