"""Parsing the ids that callers send, and reading rows by id."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from models.errors import Code, ServiceError, not_found
from models.plumbing.pacing import paced
from models.tables.agents import Owned, Row

R = TypeVar("R", bound=Row)
OwnedRow = TypeVar("OwnedRow", bound=Owned)


def parse(value: str) -> int | None:
    """Return None if the text cannot be an id."""
    return int(value) if value.isascii() and value.isdigit() and len(value) <= 18 else None


def sql_list(numbers: Iterable[int]) -> str:
    """Format ids for SQL's IN, which takes a limited number of parameters and no empty list."""
    return ",".join(f"{number:d}" for number in numbers) or "NULL"


async def found(table: type[R], numbers: Iterable[int]) -> dict[int, R]:
    """The rows that exist, by id."""
    if not (wanted := set(numbers)):
        return {}
    # Building this query with Tortoise would take several times as long as running it.
    _, rows = await table._meta.db.execute_query(
        f"SELECT * FROM {table._meta.db_table} WHERE id IN ({sql_list(wanted)})"
    )
    return {row["id"]: table._init_from_db(**row) async for row in paced(rows)}


async def reread(row: R) -> R:
    """Read a row again under its agent's lock. It may have been changed or erased since the request found it."""
    if again := await type(row).get_or_none(id=row.id):
        return again
    raise not_found(type(row).__name__.lower(), "id")


async def named(table: type[R], values: Iterable[str], field: str, reachable: Callable[[R], bool]) -> dict[str, R]:
    """The rows by the ids as given. One that is not reachable is refused as if it were missing."""
    numbers = {value: parse(value) or 0 for value in values}
    rows = await found(table, numbers.values())
    for value, number in numbers.items():
        if number not in rows or not reachable(rows[number]):
            message = f"`{field}` names {value[:40]!a}, and there is no such {table.__name__.lower()} here."
            raise ServiceError(Code.NOT_FOUND, message, field)
    return {value: rows[number] for value, number in numbers.items()}
