"""An operation: how its variables are sent, and how its answer becomes the client's types."""

import re
import uuid
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import fields, is_dataclass
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from typing import Any, Generic, NamedTuple, TypeVar, get_args

from elysium_client.errors import NotFoundError

T = TypeVar("T")
# Takes a document, its variables and `retry`. Returns the `data`, or raises the first error as an ElysiumError.
Execute = Callable[..., Awaitable[dict[str, Any]]]


class Page(NamedTuple, Generic[T]):
    nodes: list[T]
    # The cursor of the next page, if there is one.
    after: str | None


class Operation(Generic[T]):
    """`path` names the fields that lead to the result, and `result_type` is what each value there becomes."""

    def __init__(self, document: str, path: tuple[str, ...], result_type: type | None) -> None:
        self.document, self._path, self._result_type = document, path, result_type

    async def run(self, execute: Execute, agent: str | None, variables: Mapping[str, Any], *, retry: bool) -> T:
        """Sends it with variables that are named in snake case. One that is None is left to the server's default.

        An `idempotency_key` of None is made here. Queries, dry runs and calls with such a key are retried whatever
        `retry` says, because running them twice does no harm.
        """
        given = {"agent": agent, **variables} if "$agent:" in self.document else dict(variables)
        if given.get("idempotency_key", "") is None:
            given["idempotency_key"] = uuid.uuid4().hex
        retry = retry or self.document.startswith("query") or "idempotency_key" in given or bool(given.get("dry_run"))
        sent = {_camel(name): _input(value) for name, value in given.items() if value is not None}
        return self.read(await execute(self.document, sent, retry=retry))

    def read(self, data: Any, depth: int = 0) -> T:
        """The result in the part of an answer that is `depth` fields along the path."""
        result: Any
        if isinstance(data, list):
            result = [self.read(item, depth) for item in data]
        elif depth == len(self._path):
            result = _output(self._result_type or Any, data)
        elif data is None:
            missing = self._path[depth - 1]
            raise NotFoundError(f"There is no such {missing}. Check `{missing}`.", {"field": missing})
        else:
            result = self.read(data[self._path[depth]], depth + 1)
        return result  # type: ignore[no-any-return]


def _input(value: Any) -> Any:
    """Converts only the names of an input's own fields, since their values may be the user's metadata."""
    if is_dataclass(value):
        return {_camel(name): inner for name, inner in vars(value).items() if inner is not None}
    if isinstance(value, Mapping):
        return {_camel(name): inner for name, inner in value.items()}
    return list(map(_input, value)) if isinstance(value, Iterable) and not isinstance(value, str | bytes) else value


def _output(wanted: Any, value: Any) -> Any:
    if value is None or wanted is Any:
        return value
    if isinstance(value, list):
        return [_output(wanted, item) for item in value]
    if not isinstance(value, dict):
        if wanted in (date, datetime):
            return wanted.fromisoformat(value)
        return Decimal(value) if wanted is Decimal else value
    if page := value.get("pageInfo"):
        return Page(_output(wanted, value["nodes"]), page["endCursor"] if page["hasNextPage"] else None)
    if wanted is str:
        (id_or_name,) = value.values()
        return id_or_name
    return wanted(**{name: _output(inner, value[sent]) for name, sent, inner in _fields(wanted) if sent in value})


@cache
def _fields(result_type: Any) -> list[tuple[str, str, Any]]:
    """For each field: its name, the API's name, and its type inside any `list` or `| None`."""
    return [(one.name, _camel(one.name), (get_args(one.type) or [one.type])[0]) for one in fields(result_type)]


@cache
def _camel(name: str) -> str:
    return re.sub(r"_([a-z])", lambda found: found[1].upper(), name)
