"""Revisions, which queue a change for the search index in the transaction that makes it.

Notes, messages and experience share one sequence of revisions for each agent.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum

from models import scopes
from models.db.events import Topic
from models.db.store import AgentTransaction, Store
from models.plumbing.pacing import paced
from models.scopes import Partition, View
from models.tables.agents import Scoped
from models.tables.conversations import Message
from models.tables.notes import Erasure, Note


class Source(IntEnum):
    """A table whose rows are searched. The numbers are stored."""

    NOTE = 0
    MESSAGE = 1
    EXPERIENCE = 2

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


def take(tx: AgentTransaction) -> int:
    """The next revision. Call `publish` once the rows that carry the new revisions are written."""
    tx.agent.revision += 1
    return int(tx.agent.revision)


async def insert(tx: AgentTransaction, rows: Sequence[Note] | Sequence[Message]) -> None:
    """Insert rows in the order of their new revisions, and give them their ids."""
    if len(rows) == 1:
        await rows[0].save()
        return
    await tx.store.insert(rows)
    query = f"SELECT revision, id FROM {rows[0]._meta.db_table} WHERE agent_id = ? AND revision >= ?"
    ids = {row[0]: row[1] for row in await tx.store.sql(query, tx.agent.id, rows[0].revision)}
    for row in rows:
        row.id = ids[row.revision]
        row._saved_in_db = True


async def publish(tx: AgentTransaction, source: Source, rows: Iterable[Scoped]) -> None:
    by_scope = defaultdict(list)
    for row in rows:
        by_scope[row.scope_id].append(row.id)
    await _publish(tx, source, by_scope)


async def _publish(tx: AgentTransaction, source: Source, by_scope: Mapping[int, list[int]]) -> None:
    sql, agent = tx.store.sql, tx.agent
    await sql("UPDATE agent SET revision = ? WHERE id = ?", agent.revision, agent.id)
    columns = dict.fromkeys(["revision", source.scope_column], agent.revision)
    update = f"UPDATE scope SET {''.join(f'{name} = ?, ' for name in columns)}pending = pending + ? WHERE id = ?"
    async for scope_id, ids in paced(by_scope.items()):
        await sql(update, *columns.values(), len(ids) or 1, scope_id)
        tx.emit(source.topic, ids if source is Source.NOTE else (), await scopes.name_in(tx, scope_id))


async def record_departures(tx: AgentTransaction, source: Source, rows: Sequence[Scoped]) -> None:
    """Call it before these rows are deleted, or moved to another scope."""
    await Erasure.bulk_create(
        [
            Erasure(agent_id=tx.agent.id, scope_id=row.scope_id, source=source, note_id=row.id, revision=take(tx))
            for row in rows
        ]
    )
    await publish(tx, source, rows)


async def delete_all(tx: AgentTransaction, source: Source, scope_id: int, column: str, value: int) -> None:
    """Delete the rows of one scope that have this value, however many they are."""
    sql, where = tx.store.sql, f"FROM {source.table} WHERE {column} = ?"
    searched = f"{where} AND revision > 0"
    await sql(
        f"""INSERT INTO erasure (agent_id, scope_id, source, note_id, revision)
        SELECT agent_id, scope_id, {source:d}, id, CAST(? AS BIGINT) + ROW_NUMBER() OVER () {searched}""",
        *(tx.agent.revision, value),
    )
    tx.agent.revision += (await sql(f"SELECT COUNT(*) {searched}", value))[0][0]
    await sql(f"DELETE {where}", value)
    await _publish(tx, source, {scope_id: []})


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
