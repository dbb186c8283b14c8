"""Listing and counting notes, at a cost that does not grow with the notes of other scopes, kinds, statuses or tags.

The indexes keep each combination of scope, kind and status in order, so a page is merged from the first rows of each. A
filter with tags reads `note_tag`, which is indexed in the same way, under the rarest of them. A list as of an
earlier moment also merges in the versions that have ended since. It has no index for tags or for strength.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from models.db import paging
from models.db.ids import sql_list
from models.db.paging import Order, Page
from models.db.store import Store
from models.notes import past
from models.notes.filters import NoteFilter, caseless_digest, tag_digest
from models.scopes import View, sql_for
from models.tables.notes import Note, NoteKind, NoteStatus

# To choose the rarest of several tags, the notes of each are counted up to here.
RARE = 1_000


class Condition(NamedTuple):
    sql: str
    values: Sequence[object] = ()


class Source(NamedTuple):
    """A table, its column with the note's id, and a filter's conditions other than scope, kind and status."""

    table: str
    id: str
    conditions: list[Condition]


async def page(store: Store, view: View, filter: NoteFilter, order: Order, first: int, after: str | None) -> Page[Note]:
    paging.check_size(first)
    tag, _ = await _rarest_tag(store, view, filter, RARE)
    comparison, direction = ("<", "DESC") if order.descending else (">", "ASC")
    position = Condition(order.column)
    if filter.as_of and order.column == "weight":
        position = Condition(past.weight(store), [filter.as_of])
    first_rows = f"ORDER BY position {direction}, note_id {direction} LIMIT {first + 1:d}"
    selects = []
    for table, id, conditions in _sources(filter, tag):
        if after is not None:
            beyond = f"({position.sql}, {id}) {comparison} (?, ?)"
            conditions.append(Condition(beyond, [*position.values, *order.position(after)]))
        in_order = filter.key is None and table != past.VERSIONS
        for group in _groups(view, filter, conditions) if in_order else [_where(view, filter, table, conditions)]:
            rows = f"SELECT {position.sql} AS position, {id} AS note_id FROM {table} WHERE {group.sql} {first_rows}"
            selects.append(Condition(f"SELECT * FROM ({rows}) AS one_group", [*position.values, *group.values]))
    if not selects:
        return Page([], False, order)
    union, values = _all(selects, " UNION ALL ")
    merged = f"({union} {first_rows}) AS page"
    if filter.as_of:
        positions = {id: at for at, id in await store.sql(f"SELECT * FROM {merged} {first_rows}", *values)}
        notes = await past.notes(store, list(positions)[:first], filter.as_of)
        for note in notes:
            if order.column == "weight":
                note.weight = positions[note.id]  # The cursor is made of it.
        return Page(notes, len(positions) > first, order)
    found = await store.rows(Note, f"SELECT note.* FROM {merged} JOIN note ON note.id = note_id {first_rows}", *values)
    return Page(found[:first], len(found) > first, order)


async def count(store: Store, view: View, filter: NoteFilter) -> int:
    limit = RARE
    # A count reads all the notes of the tag, so it pays to go on until the rarest is known.
    while (rarest := await _rarest_tag(store, view, filter, limit))[1] == limit:
        limit *= 10
    return await _count(store, view, filter, rarest[0])


async def ids(store: Store, view: View, filter: NoteFilter) -> list[int]:
    """The ids of all the notes that pass the filter."""
    rows, values = _select(view, filter, _sources(filter, (await _rarest_tag(store, view, filter, RARE))[0]))
    return [row[0] for row in await store.sql(rows, *values)]


async def changed_ids(store: Store, view: View, filter: NoteFilter) -> list[int]:
    """The ids of the notes that passed the filter at its moment, and have changed since."""
    rows, values = _select(view, filter, _sources(filter, None)[1:])
    return [row[0] for row in await store.sql(rows, *values)]


async def among(store: Store, view: View, filter: NoteFilter, ids: Iterable[int]) -> list[Note]:
    """Those of the notes with these ids that pass the filter."""
    where = _unindexed(_where(view, filter, "note", _source(filter, None).conditions))
    return await store.rows(Note, f"SELECT * FROM note WHERE id IN ({sql_list(ids)}) AND {where.sql}", *where.values)


async def _rarest_tag(store: Store, view: View, filter: NoteFilter, limit: int) -> tuple[str | None, int]:
    """The tag with the fewest notes, and how many up to `limit`. Nothing is counted unless there is a choice."""
    tags = filter.exact_tags if filter.key is None and not filter.as_of else ()
    if len(tags) < 2:
        return next(iter(tags), None), 0
    rarest = tags[0]
    for tag in tags:
        indexed = replace(
            filter, tags=[tag], any_tags=None, metadata=None, min_importance=None, pinned=None, origin=None
        )
        if (notes := await _count(store, view, indexed, tag, limit)) < limit:
            rarest, limit = tag, notes
    return rarest, limit


async def _count(store: Store, view: View, filter: NoteFilter, tag: str | None, limit: int | None = None) -> int:
    rows, values = _select(view, filter, _sources(filter, tag))
    rows += "" if limit is None else f" LIMIT {limit:d}"
    return int((await store.sql(f"SELECT COUNT(*) FROM ({rows}) AS found", *values))[0][0])


def _select(view: View, filter: NoteFilter, sources: Sequence[Source]) -> Condition:
    """A query for the ids of the notes that pass the filter."""
    parts = [(f"SELECT {id} FROM {table}", _where(view, filter, table, own)) for table, id, own in sources]
    return _all([Condition(f"{select} WHERE {where.sql}", where.values) for select, where in parts], " UNION ALL ")


def _sources(filter: NoteFilter, tag: str | None) -> list[Source]:
    if not filter.as_of:
        return [_source(filter, tag)]
    conditions, twice = _source(filter, None).conditions, [filter.as_of] * 2
    return [
        Source("note", "id", [Condition(past.UNCHANGED, twice), *conditions]),
        Source(past.VERSIONS, "id", [Condition(past.IN_FORCE, twice), *conditions]),
    ]


def _source(filter: NoteFilter, tag: str | None) -> Source:
    indexed = [] if filter.shared is None else [Condition("shared = ?", [filter.shared])]
    if filter.created_after:
        indexed.append(Condition("created_at >= ?", [filter.created_after]))
    if filter.created_before:
        indexed.append(Condition("created_at < ?", [filter.created_before]))
    column, digest = ("filter_digests", caseless_digest) if filter.ignore_tag_case else ("tag_digests", tag_digest)
    others = [_holds_any(column, [digest(one)]) for one in filter.tags if one != tag]
    others += [_holds_any("filter_digests", [entry]) for entry in filter.metadata_digests]
    if filter.any_tags is not None:
        others.append(_holds_any(column, list(map(digest, filter.any_tags))))
    if filter.min_importance is not None:
        others.append(Condition("importance >= ?", [filter.min_importance]))
    if filter.pinned is not None:
        others.append(Condition("pinned" if filter.pinned else "NOT pinned"))  # A partial index needs it spelled out.
    if filter.origin:
        others.append(Condition("origin = ?", [filter.origin.value]))
    if tag is None:
        return Source("note", "id", indexed + others)
    indexed.append(Condition("digest = ?", [tag_digest(tag)]))
    if others:
        # PostgreSQL may plan a join from either side, but it runs a scalar subquery for each row.
        sql, values = _all(others)
        indexed.append(Condition(f"(SELECT {sql} FROM note WHERE note.id = note_tag.note_id)", values))
    return Source("note_tag", "note_id", indexed)


def _groups(view: View, filter: NoteFilter, conditions: list[Condition]) -> list[Condition]:
    """The filter as one condition for each range that an index keeps in order."""
    ranges = [
        Condition(f"{part.column} = ? AND kind = '{kind}' AND status = '{status}' AND {part.condition}", [part.id])
        for part, kind, status in product(view.note_partitions, _kinds(filter), _statuses(filter))
        if not (part.present_only and status == NoteStatus.ARCHIVED)
    ]
    return [_all([one, *conditions]) for one in ranges]


def _where(view: View, filter: NoteFilter, table: str, conditions: list[Condition]) -> Condition:
    """The whole filter as one condition."""
    scopes = Condition(
        sql_for([part for part in view.note_partitions if table != past.VERSIONS or not part.present_only])
    )
    rest = [_among("kind", _kinds(filter)), _among("status", _statuses(filter)), *conditions]
    if filter.key is None:
        return _all([scopes, *rest])
    return _all([Condition("agent_id = ? AND key = ?", [view.agent.id, filter.key]), scopes, _unindexed(_all(rest))])


def _kinds(filter: NoteFilter) -> list[str]:
    return [kind.value for kind in NoteKind if filter.kinds is None or kind in filter.kinds]


def _statuses(filter: NoteFilter) -> list[str]:
    return [status.value for status in NoteStatus if status in filter.statuses]


def _among(column: str, values: Sequence[object]) -> Condition:
    return Condition(f"{column} IN ({', '.join('?' * len(values)) or 'NULL'})", values)


def _holds_any(column: str, digests: Sequence[str]) -> Condition:
    alternatives = " OR ".join([f"{column} LIKE ?"] * len(digests)) or "FALSE"
    return Condition(f"({alternatives})", [f"%{digest}%" for digest in digests])


def _all(conditions: Sequence[Condition], joiner: str = " AND ") -> Condition:
    return Condition(joiner.join(one.sql for one in conditions), [value for one in conditions for value in one.values])


def _unindexed(condition: Condition) -> Condition:
    """Inside CASE a condition cannot use an index, which leaves the database no choice but a better one."""
    return Condition(f"CASE WHEN {condition.sql} THEN TRUE END", condition.values)
