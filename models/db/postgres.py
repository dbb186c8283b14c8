"""Tortoise's PostgreSQL engine, which reads the URL in the same way as the connections of `models.db.cluster`."""

import itertools
import re
from collections.abc import Awaitable, Callable, Iterable
from contextlib import AbstractAsyncContextManager
from typing import Any, TypeVar

import asyncpg
from tortoise.backends.asyncpg.client import AsyncpgDBClient

from models.db import postgres_url

T = TypeVar("T")

STATEMENT_SECONDS = 120
_VALUE_OR_IDS = re.compile(r"\?| IN(?<!NOT IN) \(([-\d,]+)\)")


def statement(query: str, values: Iterable[object]) -> tuple[str, list[object]]:
    """Number each `?`, and pass each list of ids as an array, or the query would be prepared anew for every list."""
    numbers, bound = itertools.count(1), list(values)

    def placeholder(match: re.Match[str]) -> str:
        if not match[1]:
            return f"${next(numbers)}"
        bound.append(list(map(int, match[1].split(","))))
        return f" = ANY(${len(bound)}::bigint[])"

    return _VALUE_OR_IDS.sub(placeholder, query), bound


class Client(AsyncpgDBClient):
    async def transact(self, work: Callable[[], Awaitable[T]], queue: AbstractAsyncContextManager[Any]) -> T:
        async with queue, self._in_transaction() as connection:
            result = await work()
            # With the commit inside the block, one that fails is rolled back. Tortoise would leave it open.
            await connection.commit()
        return result

    async def create_pool(self, **options: Any) -> asyncpg.Pool:
        return await asyncpg.create_pool(
            options["url"],
            min_size=options["min_size"],
            max_size=options["max_size"],
            connect=postgres_url.connect,
            command_timeout=STATEMENT_SECONDS,
            init=_set_timeouts,
            reset=_skip_reset,
        )


async def _set_timeouts(connection: asyncpg.Connection) -> None:
    """A replica that freezes inside a transaction must not keep its locks, nor others wait for them, for ever."""
    await connection.execute("SET lock_timeout = '20s'; SET idle_in_transaction_session_timeout = '30s'")


async def _skip_reset(_connection: asyncpg.Connection) -> None:
    """Pooled connections never gain session state, so the round trip that resets it is not needed."""


client_class = Client
