from tortoise import fields, migrations
from tortoise.fields.base import OnDelete
from tortoise.indexes import Index
from tortoise.migrations import operations as ops

# Each table, its number, its vectors, and the size of what is searched in it.
SOURCES = [
    ("note", 0, "vector", "LENGTH(text) + LENGTH(tags_json)"),
    ("message", 1, "message_vector", "LENGTH(text) + COALESCE(LENGTH(speaker), 0)"),
    ("experience", 2, "experience_vector", "LENGTH(text) + COALESCE(LENGTH(result), 0)"),
]
# The changes and the vectors both get the digest 0, so a vector counts until its document next changes.
COPY = [
    *(
        f"""INSERT INTO change (agent_id, scope_id, source, document_id, revision, departed, size)
        SELECT agent_id, scope_id, {source}, 3 * id + {source}, revision, FALSE, {size} FROM {table} WHERE revision > 0"""
        for table, source, _, size in SOURCES
    ),
    # A note that left a scope and came back is there already.
    """INSERT INTO change (agent_id, scope_id, source, document_id, revision)
    SELECT agent_id, scope_id, source, 3 * note_id + source, MAX(revision) FROM erasure WHERE note_id IS NOT NULL
    GROUP BY agent_id, scope_id, source, note_id ON CONFLICT DO NOTHING""",
    *(
        f"""INSERT INTO document_vector (agent_id, document_id, model, digest, data)
        SELECT agent_id, 3 * {table}_id + {source}, model, 0, data FROM {vectors}"""
        for table, source, vectors, _ in SOURCES
    ),
    # The first indexes kept their progress beside the embedding model's.
    "DELETE FROM index_progress WHERE target IN (SELECT uid FROM search_index)",
]


class Migration(migrations.Migration):
    dependencies = [("elysium", "0012_receipt_kinds")]

    initial = False

    operations = [
        ops.CreateModel(
            name="Change",
            fields=[
                ("id", fields.BigIntField(generated=True, primary_key=True, unique=True, db_index=True)),
                ("agent_id", fields.BigIntField()),
                ("scope_id", fields.BigIntField()),
                ("source", fields.SmallIntField(db_default=0)),
                ("document_id", fields.BigIntField()),
                ("revision", fields.BigIntField(db_default=0)),
                ("departed", fields.BooleanField(db_default=True)),
                ("digest", fields.BigIntField(db_default=0)),
                ("size", fields.IntField(db_default=0)),
            ],
            options={
                "table": "change",
                "app": "elysium",
                "unique_together": (("document_id", "scope_id"),),
                "indexes": [Index(fields=["agent_id", "revision"]), Index(fields=["scope_id", "revision"])],
                "pk_attr": "id",
            },
            bases=["Row"],
        ),
        ops.CreateModel(
            name="DocumentVector",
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
                ("document_id", fields.BigIntField()),
                ("model", fields.CharField(max_length=128)),
                ("digest", fields.BigIntField()),
                ("data", fields.BinaryField()),
            ],
            options={
                "table": "document_vector",
                "app": "elysium",
                "unique_together": (("document_id", "model"),),
                "indexes": [Index(fields=["agent_id"])],
                "pk_attr": "id",
            },
            bases=["Owned"],
        ),
        ops.RunSQL(COPY),
        ops.DeleteModel(name="Erasure"),
        ops.DeleteModel(name="ExperienceVector"),
        ops.DeleteModel(name="MessageVector"),
        ops.DeleteModel(name="Vector"),
    ]
