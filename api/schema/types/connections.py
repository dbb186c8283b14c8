"""Pages in Relay's shape, with `nodes` beside `edges`."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, Generic, TypeVar

import strawberry
from tortoise.queryset import QuerySet

from api.schema.context import Context
from api.schema.fields import attribute, output, returns
from models.db import paging
from models.db.paging import Children, Order, Page
from models.tables.agents import Row

Node = TypeVar("Node")


@dataclass(frozen=True)
class ConnectionPage:
    """What a resolver returns for a connection."""

    page: Page[Any]
    count: Callable[[], Awaitable[int]]
    has_previous: bool

    @classmethod
    async def of(cls, rows: QuerySet[Any], order: Order, first: int, after: str | None) -> "ConnectionPage":
        return cls(await paging.page(rows, order, first, after), rows.count, after is not None)

    @classmethod
    async def nested(
        cls, context: Context, children: Children[Any], parent: int, first: int, after: str | None
    ) -> "ConnectionPage":
        """A connection on each item of a list, loaded for all the parents in one query."""
        page = await context.load(Children.pages, parent, children, context.store, first=first, after=after)
        return cls(page, lambda: count(context, children, parent), after is not None)


def count(context: Context, children: Children[Any], parent: int) -> Awaitable[int]:
    return context.load(Children.counts, parent, children, context.store)


@output
class PageInfo:
    """The position of a page in its list."""

    has_next_page: bool = attribute("Whether more follows `endCursor`.")
    has_previous_page: bool = attribute("Whether this page was asked for with `after`.")
    start_cursor: str | None = attribute("The cursor of the first item; null on an empty page.")
    end_cursor: str | None = attribute("Pass it as `after` for the next page; null on an empty page.")


@output
class Edge(Generic[Node]):
    """An item and its place in the list."""

    cursor: str = attribute("Pass it as `after` for what follows this item.")
    node: Node = attribute("The item.")


@output
class Connection(Generic[Node]):
    """One page of a list. Pages do not shift when items are added."""

    @returns(list[Node], items="first")
    def nodes(connection: strawberry.Parent[ConnectionPage]) -> Sequence[Row]:
        """The items."""
        return connection.page.rows

    @returns(list[Edge[Node]], items="first")
    def edges(connection: strawberry.Parent[ConnectionPage]) -> list[SimpleNamespace]:
        """The items with their cursors."""
        return [SimpleNamespace(cursor=connection.page.order.cursor(row), node=row) for row in connection.page.rows]

    @returns(PageInfo)
    def page_info(connection: strawberry.Parent[ConnectionPage]) -> SimpleNamespace:
        """The cursors for paging."""
        page = connection.page
        start, end = (page.order.cursor(page.rows[0]), page.order.cursor(page.rows[-1])) if page.rows else (None, None)
        return SimpleNamespace(
            has_next_page=page.has_next, has_previous_page=connection.has_previous, start_cursor=start, end_cursor=end
        )

    @returns(int)
    async def total_count(connection: strawberry.Parent[ConnectionPage]) -> int:
        """The number of items in the whole list."""
        return await connection.count()
