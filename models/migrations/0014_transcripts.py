import re

from tortoise import fields, migrations
from tortoise.indexes import Index
from tortoise.migrations import operations as ops
from tortoise.migrations.schema_editor.base import BaseSchemaEditor

from models.tables.notes import ArchiveReason, NoteOrigin

NUMBER = """UPDATE message SET position = numbered.number
    FROM (SELECT id, ROW_NUMBER() OVER (PARTITION BY conversation_id ORDER BY id) AS number FROM message) AS numbered
    WHERE numbered.id = message.id"""
RECORD_LAST = """UPDATE conversation
    SET last_position = (SELECT COALESCE(MAX(position), 0) FROM message WHERE conversation_id = conversation.id)"""
# The clients made a message's id of its place in the transcript and a digest.
DERIVED = re.compile(r"([0-9]{1,6}):[0-9a-f]{16}")


async def leave_holes(_: object, editor: BaseSchemaEditor) -> None:
    """A place that the derived ids skip is that of an erased message, which is to stay erased."""
    run, last = editor.client.execute_query, 0
    # The place that each conversation's next message would have.
    expected: dict[int, int] = {}
    select = "SELECT id, conversation_id, external_id FROM message WHERE role <> 'SYSTEM'"
    while rows := (await run(f"{select} AND id > {last:d} ORDER BY id LIMIT 10000"))[1]:
        for id, conversation, external_id in rows:
            usual = expected.get(conversation, 0)
            place = int(found[1]) if (found := DERIVED.fullmatch(external_id or "")) else usual
            if place > usual:
                later = f"conversation_id = {conversation:d} AND id >= {id:d}"
                await run(f"UPDATE message SET position = position + {place - usual:d} WHERE {later}")
            expected[conversation] = max(usual, place + 1)
        last = rows[-1][0]


class Described(ops.AlterField):
    """An enum has gained a value. The column stays as it is, since SQLite would rebuild its table."""

    async def database_forward(self, *_: object, **__: object) -> None:
        pass


class Migration(migrations.Migration):
    dependencies = [("elysium", "0013_one_path")]

    initial = False

    operations = [
        ops.AddField(
            model_name="Conversation",
            name="checkpoints",
            field=fields.TextField(null=True, unique=False),
        ),
        ops.AddField(
            model_name="Conversation",
            name="last_position",
            field=fields.BigIntField(default=0, db_default=0),
        ),
        ops.AddField(
            model_name="Experience",
            name="withdrawn",
            field=fields.BooleanField(default=False, db_default=False),
        ),
        ops.AddField(
            model_name="Message",
            name="listed_as",
            field=fields.TextField(null=True, unique=False),
        ),
        ops.AddField(
            model_name="Message",
            name="position",
            field=fields.FloatField(default=0, db_default=0),
        ),
        ops.AddField(
            model_name="Message",
            name="replaced",
            field=fields.BooleanField(default=False, db_default=False),
        ),
        ops.AddField(
            model_name="Message",
            name="utc_offset",
            field=fields.SmallIntField(null=True),
        ),
        ops.AddField(
            model_name="Message",
            name="withdrawn",
            field=fields.BooleanField(default=False, db_default=False),
        ),
        ops.AddIndex(
            model_name="Message",
            index=Index(fields=["conversation_id", "position", "id"]),
        ),
        *(
            Described(table, "archive_reason", fields.CharEnumField(ArchiveReason, max_length=32, null=True))
            for table in ("Note", "NoteVersion")
        ),
        Described("Note", "origin", fields.CharEnumField(NoteOrigin, max_length=32)),
        ops.RunSQL(NUMBER),
        ops.RunPython(leave_holes),
        ops.RunSQL(RECORD_LAST),
    ]
