"""Keyset pagination: a cursor names a position in an order, so pages do not shift as rows arrive."""

import base64
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Generic, TypeVar

from tortoise.expressions import Q
from tortoise.queryset import QuerySet

from models import bounds
from models.db.store import Store
from models.errors import invalid
from models.tables.agents import Row

R = TypeVar("R", bound=Row)

# One parent's rows that follow a cursor. Several of these are joined by UNION ALL.
_PAGE_OF_CHILDREN = """SELECT * FROM (
    SELECT t.*, {rows.parent} AS parent FROM {rows.source} WHERE {rows.parent} = ? AND {rows.condition} {past_cursor}
    ORDER BY t.{rows.order.column} {direction}, t.id {direction} LIMIT {limit:d}
) AS page"""
# The number of rows of each parent that has any.
_COUNTS_OF_CHILDREN = """SELECT {rows.parent}, COUNT(*) FROM {rows.source}
    WHERE {rows.parent} IN ({parents}) AND {rows.condition} GROUP BY {rows.parent}"""


@dataclass(frozen=True)
class Order:
    """An order by `column` and then by id. `name` stops a cursor of one list from being used in another."""

    name: str
    column: str = "id"
    descending: bool = True

    def cursor(self, row: Row) -> str:
        position = json.dumps([self.name, getattr(row, self.column), row.id], default=datetime.isoformat)
        return base64.urlsafe_b64encode(position.encode()).decode()

    def position(self, cursor: str) -> tuple[Any, int]:
        try:
            name, value, id = json.loads(base64.urlsafe_b64decode(cursor[:4000]))
            if name == self.name and type(id) is int and 0 < id < 2**63:
                return self._value(value, id), id
        except (ValueError, TypeError, OverflowError, RecursionError):
            pass
        raise invalid("after", "is not a cursor of this list. Pass the `endCursor` of its previous page.")

    def _value(self, value: Any, id: int) -> object:
        if self.column == "id":
            return id
        if self.column.endswith("_at"):
            return datetime.fromisoformat(value).astimezone(UTC)
        if self.column in ("weight", "position") and math.isfinite(value):
            return float(value)
        if self.column == "name" and type(value) is str and value.isprintable() and len(value) <= bounds.SCOPE:
            return value
        raise ValueError(value)


@dataclass(frozen=True)
class Page(Generic[R]):
    rows: Sequence[R]
    has_next: bool
    order: Order


def check_size(first: int) -> None:
    bounds.between(first, "first", 1, bounds.PAGE)


async def page(rows: QuerySet[R], order: Order, first: int, after: str | None) -> Page[R]:
    check_size(first)
    sign, comparison = ("-", "lt") if order.descending else ("", "gt")
    if after is not None:
        value, id = order.position(after)
        past: dict[str, Any] = {f"{order.column}__{comparison}": value, f"id__{comparison}": id}
        rows = rows.filter(Q(join_type="OR", **past), **{f"{order.column}__{comparison}e": value})
    found = await rows.order_by(*dict.fromkeys([sign + order.column, sign + "id"])).limit(first + 1)
    return Page(found[:first], len(found) > first, order)


@dataclass(frozen=True)
class Children(Generic[R]):
    """The rows of `table`, called `t` in `source`, that belong to a parent. Many parents are read in one query.

    The column of their order holds numbers.
    """

    table: type[R]
    source: str
    parent: str
    order: Order
    condition: str = "TRUE"

    async def pages(self, store: Store, parents: Sequence[int], first: int, after: str | None) -> list[Page[R]]:
        check_size(first)
        comparison, direction = ("<", "DESC") if self.order.descending else (">", "ASC")
        column = self.order.column
        rest = "" if after is None else f"AND (t.{column}, t.id) {comparison} {self.order.position(after)}"
        query = _PAGE_OF_CHILDREN.format(rows=self, past_cursor=rest, direction=direction, limit=first + 1)
        found: dict[int, list[R]] = {parent: [] for parent in parents}
        for record in await store.sql(" UNION ALL ".join([query] * len(found)), *found):
            found[record["parent"]].append(self.table._init_from_db(**record))
        for rows in found.values():
            rows.sort(key=lambda row: (getattr(row, column), row.id), reverse=self.order.descending)
        return [Page(found[parent][:first], len(found[parent]) > first, self.order) for parent in parents]

    async def counts(self, store: Store, parents: Sequence[int]) -> list[int]:
        query = _COUNTS_OF_CHILDREN.format(rows=self, parents=", ".join("?" * len(parents)))
        counts = {row[0]: row[1] for row in await store.sql(query, *parents)}
        return [counts.get(parent, 0) for parent in parents]
