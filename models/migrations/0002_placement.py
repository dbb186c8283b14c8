from tortoise import fields, migrations
from tortoise.fields.base import OnDelete
from tortoise.indexes import Index
from tortoise.migrations import operations as ops


class Migration(migrations.Migration):
    dependencies = [("elysium", "0001_initial")]

    initial = False

    operations = [
        ops.CreateModel(
            name="Placement",
            fields=[
                ("id", fields.BigIntField(generated=True, primary_key=True, unique=True, db_index=True)),
                (
                    "index",
                    fields.ForeignKeyField(
                        "elysium.SearchIndex",
                        source_field="index_id",
                        db_constraint=True,
                        to_field="id",
                        related_name=False,
                        on_delete=OnDelete.CASCADE,
                    ),
                ),
                ("scope_id", fields.BigIntField()),
                ("placed_revision", fields.BigIntField()),
                ("revision", fields.BigIntField(default=0)),
            ],
            options={
                "table": "placement",
                "app": "elysium",
                "indexes": [Index(fields=["scope_id"]), Index(fields=["index_id"])],
                "pk_attr": "id",
            },
            bases=["Row"],
        ),
        ops.AddField(
            model_name="SearchIndex",
            name="erased_at",
            field=fields.DatetimeField(null=True, auto_now=False, auto_now_add=False),
        ),
        ops.AddField(
            model_name="SearchIndex",
            name="retired",
            field=fields.BooleanField(db_default=False),
        ),
        ops.AddField(
            model_name="SearchIndex",
            name="size",
            field=fields.BigIntField(db_default=0),
        ),
    ]
