from tortoise import fields, migrations
from tortoise.fields.base import OnDelete
from tortoise.indexes import Index
from tortoise.migrations import operations as ops


class Migration(migrations.Migration):
    dependencies = [("elysium", "0018_pitfalls")]

    initial = False

    operations = [
        ops.AddField("Message", "removed_sentences", fields.TextField(null=True)),
        ops.RunSQL("CREATE INDEX message_with_removed ON message (scope_id) WHERE removed_sentences IS NOT NULL"),
        ops.CreateModel(
            name="Briefed",
            fields=[
                ("id", fields.BigIntField(generated=True, primary_key=True, unique=True, db_index=True)),
                (
                    "thought",
                    fields.ForeignKeyField(
                        "elysium.Experience",
                        source_field="thought_id",
                        db_constraint=True,
                        to_field="id",
                        related_name=False,
                        on_delete=OnDelete.CASCADE,
                    ),
                ),
                ("shown_at", fields.DatetimeField(auto_now=False, auto_now_add=False)),
                ("shown_json", fields.TextField(unique=False)),
            ],
            options={
                "table": "briefed",
                "app": "elysium",
                "indexes": [Index(fields=["thought_id"]), Index(fields=["shown_at"])],
                "pk_attr": "id",
            },
            bases=["Row"],
        ),
    ]
