"""What search derives from its documents, which are notes, messages and experience."""

from tortoise import fields

from models.tables.agents import Owned, Row, reference


class Change(Row):
    # The last change to a document in a scope. The index, the vectors and the caches all catch up from this table.

    agent_id = fields.BigIntField()
    scope_id = fields.BigIntField()
    source = fields.SmallIntField(db_default=0)
    document_id = fields.BigIntField()
    revision = fields.BigIntField(db_default=0)
    # Whether the document was erased, or moved to another scope.
    departed = fields.BooleanField(db_default=True)
    # A checksum of its text, and its size in bytes.
    digest = fields.BigIntField(db_default=0)
    size = fields.IntField(db_default=0)
    # Its priority while it awaits embedding, and then 0. A migration adds a partial index of those that wait.
    waiting = fields.SmallIntField(db_default=0)

    class Meta:
        unique_together = (("document_id", "scope_id"),)
        indexes = (("agent_id", "revision"), ("scope_id", "revision"))


class SearchIndex(Row):
    # A Meilisearch index. `batches` goes up before and after each batch, and the index records it too.

    uid = fields.CharField(128)
    format = fields.IntField()
    batches = fields.BigIntField(default=0)
    # An estimate of the work of building it again.
    size = fields.BigIntField(db_default=0)
    # A retired index takes no more scopes, and is deleted once other indexes hold those that it has.
    retired = fields.BooleanField(db_default=False)

    class Meta:
        table = "search_index"


class Placement(Row):
    # An index holds a scope's documents up to `revision`. The changes past it are its queue.
    # The row outlives an erased scope, to tell which index has its words.

    index = reference("SearchIndex")
    index_id: int
    scope_id = fields.BigIntField()
    # The scope's revision when it was placed. What had been erased by then never reached this index.
    placed_revision = fields.BigIntField()
    revision = fields.BigIntField(default=0)
    # The Unix time of the scope's first erasure since it was placed. A migration adds a partial index of these.
    erased_at = fields.BigIntField(null=True)

    class Meta:
        indexes = (("scope_id",), ("index_id",))


class DocumentVector(Owned):
    # `data` holds one vector for each passage of the document, as little-endian 16-bit floats.
    # They count only while `digest` is that of the document's last change.

    document_id = fields.BigIntField()
    model = fields.CharField(128)
    digest = fields.BigIntField()
    data = fields.BinaryField()

    class Meta:
        table = "document_vector"
        unique_together = (("document_id", "model"),)
        indexes = (("agent_id",),)
