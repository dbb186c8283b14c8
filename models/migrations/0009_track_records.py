from tortoise import fields, migrations
from tortoise.fields.base import OnDelete
from tortoise.indexes import Index
from tortoise.migrations import operations as ops

OUTCOMES = "(%s, settled_at, id, succeeded) WHERE status = 'CONFIRMED' AND succeeded IS NOT NULL"
INDEXES = [f"CREATE INDEX {name}_outcome ON experience {OUTCOMES % f'{name}_id'}" for name in ("agent", "scope")]


class Migration(migrations.Migration):
    dependencies = [("elysium", "0008_webhooks")]

    initial = False

    operations = [
        ops.CreateModel(
            name="Showing",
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
                ("shown_at", fields.DatetimeField(auto_now=False, auto_now_add=False)),
                ("is_incidental", fields.BooleanField()),
                ("succeeded", fields.BooleanField(null=True)),
                ("credited_by", fields.BigIntField(null=True)),
                ("reinforced_from", fields.DatetimeField(null=True, auto_now=False, auto_now_add=False)),
                ("reinforced_to", fields.DatetimeField(null=True, auto_now=False, auto_now_add=False)),
            ],
            options={
                "table": "showing",
                "app": "elysium",
                "unique_together": (("thought", "note"),),
                "indexes": [Index(fields=["note_id", "reinforced_from"]), Index(fields=["shown_at"])],
                "pk_attr": "id",
            },
            bases=["Row"],
        ),
        ops.AddField(
            model_name="Experience",
            name="thought_id",
            field=fields.BigIntField(null=True),
        ),
        ops.AddField(
            model_name="Note",
            name="failed",
            field=fields.IntField(default=0, db_default=0),
        ),
        ops.AddField(
            model_name="Note",
            name="last_shown_at",
            field=fields.DatetimeField(null=True, auto_now=False, auto_now_add=False),
        ),
        ops.AddField(
            model_name="Note",
            name="incidental",
            field=fields.IntField(default=0, db_default=0),
        ),
        ops.AddField(
            model_name="Note",
            name="relearned",
            field=fields.IntField(default=0, db_default=0),
        ),
        ops.AddField(
            model_name="Note",
            name="shown",
            field=fields.IntField(default=0, db_default=0),
        ),
        ops.AddField(
            model_name="Note",
            name="succeeded",
            field=fields.IntField(default=0, db_default=0),
        ),
        *map(ops.RunSQL, INDEXES),
    ]
