"""Listing and counting an agent's notes, at a cost that does not grow with the notes that the filter leaves out.

The indexes keep each combination of kind and status in order, so a page is merged from the first rows of each. A filter
with tags reads `note_tag`, which is indexed in the same way, under the rarest of them.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import product

from models.db import paging
from models.db.ids import sql_list
from models.db.paging import Order, Page
from models.db.store import Store
from models.notes.filters import NoteFilter, tag_digest
from models.tables.notes import Note, NoteKind, NoteStatus

# To choose the rarest of several tags, the notes of each are counted up to here.
RARE = 1_000

# A condition in SQL, followed by its values.
Condition = tuple[str, *tuple[object, ...]]


async def page(
    store: Store, agent_id: int, filter: NoteFilter, order: Order, first: int, after: str | None
) -> Page[Note]:
    paging.check_size(first)
    tag, _ = await _rarest_tag(store, agent_id, filter, RARE)
    table, id, conditions = _source(agent_id, filter, tag)
    comparison, direction = ("<", "DESC") if order.descending else (">", "ASC")
    if after is not None:
        conditions.append((f"({order.column}, {id}) {comparison} (?, ?)", *order.position(after)))
    where, values = _where(conditions)
    first_rows = f"ORDER BY position {direction}, note_id {direction} LIMIT {first + 1:d}"
    groups = [
        f"SELECT * FROM (SELECT {order.column} AS position, {id} AS note_id FROM {table} "
        f"WHERE kind = '{kind}' AND status = '{status}' AND {where} {first_rows}) AS one_group"
        for kind, status in product(_kinds(filter), _statuses(filter))
    ]
    if not groups:
        return Page([], False, order)
    query = (
        f"SELECT note.* FROM ({' UNION ALL '.join(groups)} {first_rows}) AS page "
        f"JOIN note ON note.id = note_id {first_rows}"
    )
    found = await store.rows(Note, query, *values * len(groups))
    return Page(found[:first], len(found) > first, order)


async def count(store: Store, agent_id: int, filter: NoteFilter) -> int:
    limit = RARE
    # A count reads all the notes of the tag, so it pays to go on until the rarest is known.
    while (rarest := await _rarest_tag(store, agent_id, filter, limit))[1] == limit:
        limit *= 10
    return await _count(store, agent_id, filter, rarest[0])


async def among(store: Store, agent_id: int, filter: NoteFilter, ids: Iterable[int]) -> list[Note]:
    """Those of the notes with these ids that pass the filter."""
    where, values = _where([*_source(agent_id, filter, None)[2], _in_groups(filter)])
    # Inside CASE the filter cannot use an index, so the notes are found by their ids.
    query = f"SELECT * FROM note WHERE id IN ({sql_list(ids)}) AND CASE WHEN {where} THEN TRUE END"
    return await store.rows(Note, query, *values)


async def _rarest_tag(store: Store, agent_id: int, filter: NoteFilter, limit: int) -> tuple[str | None, int]:
    """The tag with the fewest notes, and how many up to `limit`. Nothing is counted unless there is a choice."""
    if len(filter.tags) < 2:
        return next(iter(filter.tags), None), 0
    rarest = filter.tags[0]
    for tag in filter.tags:
        notes = await _count(store, agent_id, replace(filter, tags=[tag], min_importance=None), tag, limit)
        if notes < limit:
            rarest, limit = tag, notes
    return rarest, limit


async def _count(store: Store, agent_id: int, filter: NoteFilter, tag: str | None, limit: int | None = None) -> int:
    table, _, conditions = _source(agent_id, filter, tag)
    where, values = _where([*conditions, _in_groups(filter)])
    rows = f"SELECT 1 FROM {table} WHERE {where}" + ("" if limit is None else f" LIMIT {limit:d}")
    return int((await store.sql(f"SELECT COUNT(*) FROM ({rows}) AS found", *values))[0][0])


def _source(agent_id: int, filter: NoteFilter, tag: str | None) -> tuple[str, str, list[Condition]]:
    """The table to read, its column with the note's id, and the filter's conditions other than kind and status."""
    indexed: list[Condition] = [("agent_id = ?", agent_id)]
    if filter.created_after:
        indexed.append(("created_at >= ?", filter.created_after))
    if filter.created_before:
        indexed.append(("created_at < ?", filter.created_before))
    others: list[Condition] = [("tag_digests LIKE ?", f"%{tag_digest(one)}%") for one in filter.tags if one != tag]
    if filter.min_importance is not None:
        others.append(("importance >= ?", filter.min_importance))
    if tag is None:
        return "note", "id", indexed + others
    indexed.append(("digest = ?", tag_digest(tag)))
    if others:
        # PostgreSQL may plan a join from either side, but it runs a scalar subquery for each row.
        where, values = _where(others)
        indexed.append((f"(SELECT {where} FROM note WHERE note.id = note_tag.note_id)", *values))
    return "note_tag", "note_id", indexed


def _in_groups(filter: NoteFilter) -> Condition:
    kinds, statuses = _kinds(filter), _statuses(filter)
    if not (kinds and statuses):
        return ("FALSE",)
    condition = f"kind IN ({', '.join('?' * len(kinds))}) AND status IN ({', '.join('?' * len(statuses))})"
    values: tuple[object, ...] = (*kinds, *statuses)
    return (condition, *values)


def _kinds(filter: NoteFilter) -> list[str]:
    return [kind.value for kind in NoteKind if filter.kinds is None or kind in filter.kinds]


def _statuses(filter: NoteFilter) -> list[str]:
    return [status.value for status in NoteStatus if status in filter.statuses]


def _where(conditions: list[Condition]) -> tuple[str, list[object]]:
    return " AND ".join(one[0] for one in conditions), [value for one in conditions for value in one[1:]]
