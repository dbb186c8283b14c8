"""What search derives from notes, messages and experience. All of it can be made again."""

from tortoise import fields

from models.tables.agents import Owned, Row
from models.tables.conversations import Message
from models.tables.notes import Note
from models.tables.reflections import Experience


class SearchIndex(Row):
    # A Meilisearch index. The index counts its batches too, so a difference can be detected.

    uid = fields.CharField(128)
    format = fields.IntField()
    batches = fields.BigIntField(default=0)
    # An estimate of the work of building it again.
    size = fields.BigIntField(db_default=0)
    # Since when its files have held the words of something that was erased.
    erased_at = fields.DatetimeField(null=True)
    # A retired index takes no more scopes, and is deleted once other indexes hold those that it has.
    retired = fields.BooleanField(db_default=False)

    class Meta:
        table = "search_index"


class Placement(Row):
    # An index holds a scope's notes up to `revision`. The notes past it are its queue.
    # The row outlives an erased scope, to tell which index has its words.

    index: fields.ForeignKeyRelation[SearchIndex] = fields.ForeignKeyField("elysium.SearchIndex", related_name=False)
    index_id: int
    scope_id = fields.BigIntField()
    # The scope's revision when it was placed. What had been erased by then never reached this index.
    placed_revision = fields.BigIntField()
    revision = fields.BigIntField(default=0)

    class Meta:
        table = "placement"
        indexes = (("scope_id",), ("index_id",))


class IndexProgress(Owned):
    # How far `target`, an embedding model, has come through an agent's revisions. The notes past it are its queue.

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


class MessageVector(Row):
    message: fields.ForeignKeyRelation[Message] = fields.ForeignKeyField("elysium.Message", related_name=False)
    agent_id = fields.BigIntField()
    model = fields.CharField(128)
    data = fields.BinaryField()

    class Meta:
        table = "message_vector"
        unique_together = (("message", "model"),)


class ExperienceVector(Row):
    experience: fields.ForeignKeyRelation[Experience] = fields.ForeignKeyField("elysium.Experience", related_name=False)
    agent_id = fields.BigIntField()
    model = fields.CharField(128)
    data = fields.BinaryField()

    class Meta:
        table = "experience_vector"
        unique_together = (("experience", "model"),)
