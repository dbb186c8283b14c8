"""What search derives from notes. All of it can be made again."""

from tortoise import fields

from models.tables.agents import Owned, Row
from models.tables.notes import Note


class SearchIndex(Row):
    # One row: the Meilisearch index in use. The index counts its batches too, so a difference can be detected.

    uid = fields.CharField(128)
    format = fields.IntField()
    batches = fields.BigIntField(default=0)

    class Meta:
        table = "search_index"


class IndexProgress(Owned):
    # How far `target`, an index or an embedding model, has come through an agent's revisions.
    # The notes past it are its queue.

    target = fields.CharField(128)
    revision = fields.BigIntField(default=0)

    class Meta:
        table = "index_progress"
        unique_together = (("agent", "target"),)


class Vector(Owned):
    # `data` holds one vector for each passage of the note, as little-endian 16-bit floats.

    note: fields.ForeignKeyRelation[Note] = fields.ForeignKeyField("elysium.Note", related_name=False)
    note_id: int
    model = fields.CharField(128)
    data = fields.BinaryField()

    class Meta:
        table = "vector"
        unique_together = (("note", "model"),)
        indexes = (("agent_id", "id"),)
