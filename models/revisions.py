"""Recording each change to a document, in the transaction that makes it, for search to catch up with.

A document is a note, a message or an experience. Each change takes the next of its agent's revisions.
"""

import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from enum import IntEnum

from models import scopes
from models.db.events import Topic
from models.db.ids import sql_list
from models.db.store import AgentTransaction, Store
from models.plumbing.pacing import paced
from models.scopes import Partition, View
from models.tables.conversations import Message
from models.tables.notes import Note
from models.tables.reflections import Experience

Document = Note | Message | Experience
TABLES = (Note, Message, Experience)

CHANGES_PER_INSERT = 500
# Besides its text, a document takes as long to index as this many bytes.
OVERHEAD = 100
# Notes and the user's own words are embedded before replies, tools' output and experience.
FIRST, LATER = 2, 1
_RECORD = """INSERT INTO change (agent_id, scope_id, source, document_id, revision, departed, digest, size, waiting)
    {rows} ON CONFLICT (document_id, scope_id) DO UPDATE SET revision = excluded.revision,
    departed = excluded.departed, digest = excluded.digest, size = excluded.size, waiting = excluded.waiting"""


class Source(IntEnum):
    """A table of documents. The numbers are stored."""

    NOTE = 0
    MESSAGE = 1
    EXPERIENCE = 2

    @classmethod
    def of(cls, document: Document) -> "Source":
        return cls(TABLES.index(type(document)))

    @property
    def table(self) -> str:
        return self.name.lower()

    @property
    def topic(self) -> Topic:
        return (Topic.NOTES, Topic.MESSAGES, Topic.EXPERIENCE)[self]

    @property
    def scope_column(self) -> str:
        """The column of `scope` with a revision that no change to this table is past."""
        return "revision" if self is Source.NOTE else f"{self.table}_revision"

    def document_id(self, id: int) -> int:
        """Number a row of this table among those of all three. Dividing by three gives the row's own id back."""
        return id * len(Source) + self


def searched_text(text: str, speaker: str | None = None, result: str | None = None) -> str:
    """What is indexed and embedded: the text, after a message's speaker and before an experience's result."""
    return ("" if speaker is None else f"{speaker}: ") + text + ("" if result is None else f"\n{result}")


def text_of(document: Document) -> str:
    return searched_text(document.text, getattr(document, "heading", None), getattr(document, "result", None))


def take(tx: AgentTransaction) -> int:
    """Return the next revision. Call `publish` once the rows that carry the new revisions are written."""
    tx.agent.revision += 1
    return int(tx.agent.revision)


async def insert(tx: AgentTransaction, rows: Sequence[Document]) -> None:
    """Insert rows of one table in order, and give their ids to those that have a new revision."""
    if len(rows) == 1:
        await rows[0].save()
        return
    await tx.store.insert(rows)
    if revised := {row.revision: row for row in rows if row.revision}:
        query = f"SELECT revision, id FROM {rows[0]._meta.db_table} WHERE agent_id = ? AND revision >= ?"
        for revision, id in await tx.store.sql(query, tx.agent.id, min(revised)):
            if row := revised.get(revision):
                row.id, row._saved_in_db = id, True


async def publish(tx: AgentTransaction, source: Source, rows: Sequence[Document]) -> None:
    """Record that these rows were written. A vector of an earlier text no longer counts, since its digest differs."""
    changes = []
    async for row in paced(rows):
        text = text_of(row).encode()
        priority = FIRST if source is Source.NOTE or getattr(row, "role", None) == "USER" else LATER
        size = len(text) + len(getattr(row, "tags_json", ""))
        changes.append((row.revision, False, zlib.crc32(text), size, priority))
    await _record(tx, source, rows, changes)


async def record_departures(
    tx: AgentTransaction, source: Source, rows: Sequence[Document], *, moving: bool = False
) -> None:
    """Record that these rows are about to be deleted, which deletes their vectors, or to move to another scope."""
    if not moving:
        ids = sql_list(source.document_id(row.id) for row in rows)
        await tx.store.sql(f"DELETE FROM document_vector WHERE document_id IN ({ids})")
    await _mark_indexes(tx, sql_list({row.scope_id for row in rows}))
    await _record(tx, source, rows, [(take(tx), True, 0, 0, 0) for _ in rows])


async def delete_all(tx: AgentTransaction, source: Source, scope_id: int, column: str, value: int) -> None:
    """Delete the rows of one scope that have this value, with their vectors, however many they are."""
    sql, document_id = tx.store.sql, f"id * {len(Source)} + {source:d}"
    searched = f"FROM {source.table} WHERE {column} = ? AND revision > 0"
    revision = f"{tx.agent.revision:d} + ROW_NUMBER() OVER ()"
    departures = f"SELECT agent_id, scope_id, {source:d}, {document_id}, {revision}, TRUE, 0, 0, 0 {searched}"
    await _mark_indexes(tx, f"SELECT scope_id {searched}", value)
    await sql(_RECORD.format(rows=departures), value)
    tx.agent.revision += (await sql(f"SELECT COUNT(*) {searched}", value))[0][0]
    await sql(f"DELETE FROM document_vector WHERE document_id IN (SELECT {document_id} {searched})", value)
    await sql(f"DELETE FROM {source.table} WHERE {column} = ?", value)
    await _announce(tx, source, {scope_id: {}})


async def record_erased(tx: AgentTransaction, partition: Partition) -> None:
    """Record that a scope or a whole agent is about to be erased."""
    await _mark_indexes(tx, f"SELECT scope_id FROM change WHERE {partition.column} = ?", partition.id)
    if partition.scope_id is None:
        await tx.store.sql("DELETE FROM change WHERE agent_id = ?", partition.id)


async def of_view(store: Store, view: View, source: Source) -> dict[Partition, int]:
    """The partitions that hold the view's rows, each with a revision that its last change is not past."""
    agent = view.agent
    if view.all_scopes:
        has_scopes = "EXISTS (SELECT 1 FROM scope WHERE agent_id = agent.id AND name > '')"
        if rows := await store.sql(f"SELECT revision FROM agent WHERE id = ? AND {has_scopes}", agent.id):
            return {view.own: rows[0][0]}
        view = View.unscoped(agent)
    query = f"SELECT id, {source.scope_column} FROM scope WHERE id IN (?, ?)"
    found = {row[0]: row[1] for row in await store.sql(query, agent.unscoped_id, view.scope_id)}
    return {part: found.get(part.id, 0) for part in (view.note_partitions if source is Source.NOTE else [view.own])}


async def _mark_indexes(tx: AgentTransaction, scope_ids: str, *values: int) -> None:
    """Have the indexes of these scopes replaced. The first erasure's time stays, so later ones cannot put that off."""
    query = f"UPDATE placement SET erased_at = ? WHERE erased_at IS NULL AND scope_id IN ({scope_ids})"
    await tx.store.sql(query, int(tx.now.timestamp()), *values)


async def _record(
    tx: AgentTransaction, source: Source, rows: Sequence[Document], changes: Sequence[tuple[int, ...]]
) -> None:
    """Store each row's change, given its columns from `revision` on."""
    values, by_scope = [], defaultdict[int, dict[int, int]](dict)
    for row, change in zip(rows, changes, strict=True):
        values.append((tx.agent.id, row.scope_id, source.value, source.document_id(row.id), *change))
        by_scope[row.scope_id][row.id] = change[3] + OVERHEAD
    for start in range(0, len(values), CHANGES_PER_INSERT):
        page = values[start : start + CHANGES_PER_INSERT]
        query = _RECORD.format(rows="VALUES " + ", ".join(["(?, ?, ?, ?, ?, ?, ?, ?, ?)"] * len(page)))
        await tx.store.sql(query, *(value for row in page for value in row))
    await _announce(tx, source, by_scope)


async def _announce(tx: AgentTransaction, source: Source, by_scope: Mapping[int, Mapping[int, int]]) -> None:
    """Tell search and the subscribers of the rows that changed in each scope, given with their sizes."""
    sql, agent = tx.store.sql, tx.agent
    await sql("UPDATE agent SET revision = ? WHERE id = ?", agent.revision, agent.id)
    columns = dict.fromkeys(["revision", source.scope_column], agent.revision)
    update = f"UPDATE scope SET {''.join(f'{name} = ?, ' for name in columns)}pending = pending + ? WHERE id = ?"
    async for scope_id, sizes in paced(by_scope.items()):
        await sql(update, *columns.values(), sum(sizes.values()) or 1, scope_id)
        tx.emit(source.topic, list(sizes) if source is Source.NOTE else (), await scopes.name_in(tx, scope_id))
