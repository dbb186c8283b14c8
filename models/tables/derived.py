"""What search derives from notes. All of it can be made again."""

from tortoise import fields

from models.tables.agents import Owned
from models.tables.notes import Note


class IndexProgress(Owned):
    # How far the index has come through an agent's revisions. The notes past it are the queue of index writes.

    revision = fields.BigIntField(default=0)

    class Meta:
        table = "index_progress"
        unique_together = (("agent",),)


class Vector(Owned):
    note: fields.OneToOneRelation[Note] = fields.OneToOneField("elysium.Note", related_name=False)
    note_id: int
    model = fields.TextField()
    data = fields.BinaryField()

    class Meta:
        table = "vector"
        indexes = (("agent_id", "id"),)
