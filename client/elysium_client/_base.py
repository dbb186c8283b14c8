"""The base class of both clients."""

import copy
import os
import uuid
from collections.abc import AsyncGenerator, Mapping
from dataclasses import replace
from typing import Any, ClassVar, Self, TypeVar

from elysium_client._fragments import build, with_fragments
from elysium_client._methods import call
from elysium_client._requests import Requests
from elysium_client._transport import Address, AsyncTransport, SyncTransport
from elysium_client.errors import InvalidError, NotFoundError

T = TypeVar("T")


class Base:
    _transport: ClassVar[type[SyncTransport] | type[AsyncTransport]]

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        agent: str | None = None,
        scope: str | None = None,
        timeout: float = 60,
        retries: int = 6,
    ) -> None:
        """`url`, `key`, `agent` and `scope` default to ELYSIUM_URL, ELYSIUM_KEY, ELYSIUM_AGENT and ELYSIUM_SCOPE.

        Only an operator key needs `agent`. `timeout` is the seconds that one attempt waits for an answer.
        """
        if scope is not None:
            _check_scope(scope, "`scope`")
        elif (scope := os.environ.get("ELYSIUM_SCOPE")) is not None:
            _check_scope(scope, "ELYSIUM_SCOPE")
        self._requests = Requests(self._transport(Address.read(url, key), timeout), retries, scope)
        self._agent = (os.environ.get("ELYSIUM_AGENT") or None) if agent is None else agent

    @property
    def url(self) -> str:
        """The server's address."""
        return self._requests.transport.address.url

    def for_agent(self, name: str) -> Self:
        """A client for this agent's memory, on the same key and connections. Closing either closes both."""
        other = copy.copy(self)
        other._agent = name
        return other

    def scoped(self, scope: str) -> Self:
        """A client that reads this scope and the shared notes, and writes this scope, on the same connections.

        An id of another scope is not found. Closing either client closes both.
        """
        _check_scope(scope, "`scope`")
        return self._with_scope(scope)

    def unscoped(self) -> Self:
        """A client without this one's scope, on the same connections. A bound key stays bound."""
        return self._with_scope(None)

    def _with_scope(self, scope: str | None) -> Self:
        other = copy.copy(self)
        other._requests = replace(self._requests, scope=scope)
        return other

    @call
    async def execute(
        self, document: str, variables: Mapping[str, Any] | None = None, *, retry: bool = False
    ) -> dict[str, Any]:
        """Runs any query or mutation and returns its `data`, or raises its first error.

        Pass `retry=True` if running it twice does no harm: a query, or a mutation with an `idempotencyKey`.
        """
        return await self._requests.send(document, variables, retry=retry)

    @call
    async def close(self) -> None:
        """Closes the connections, and ends the `watch_` and `_forever` loops. So does leaving a `with`."""
        await self._requests.transport.close()

    async def _request(self, operation: str, /, *, retry: bool = True, **variables: Any) -> Any:
        """The value of the operation's one field. `$agent` is this client's, and a variable of None is left out."""
        self._check_all_scopes(variables.get("all", False))
        if "$agent" in operation:
            variables.setdefault("agent", self._agent)
        given = {name: value for name, value in variables.items() if value is not None}
        (value,) = (await self._requests.send(with_fragments(operation), given, retry=retry)).values()
        return value

    def _check_all_scopes(self, all_scopes: bool) -> None:
        if all_scopes and self._requests.scope:
            raise InvalidError("`all_scopes` needs a client without a scope. Use `unscoped()`.", {"field": "allScopes"})

    async def _idempotent(self, operation: str, key: str | None, /, **variables: Any) -> Any:
        """A mutation whose attempts all carry the same idempotency key, as `$key`."""
        return await self._request(operation, key=uuid.uuid4().hex if key is None else key, **variables)

    async def _pages(
        self, result_type: type[T], operation: str, parent: str = "reflection", /, **variables: Any
    ) -> AsyncGenerator[T, None]:
        """Iterates over a connection. The operation must take `$after` and select one field at each level above it.

        `parent` is the argument that is at fault if the root field is null.
        """
        after = None
        while True:
            page = await self._request(operation, after=after, **variables)
            if page is None:
                raise NotFoundError(f"There is no such {parent}. Check `{parent}`.", {"field": parent})
            while "nodes" not in page:
                (page,) = page.values()
            for node in page["nodes"]:
                yield build(result_type, node)
            if not page["pageInfo"]["hasNextPage"]:
                return
            after = page["pageInfo"]["endCursor"]


def _check_scope(scope: object, source: str) -> None:
    """A user's id that turned out to be missing must not select the shared memory."""
    if not isinstance(scope, str) or not scope.strip():
        raise InvalidError(f"{source} must be a scope's name, such as user:8, not {scope!r}.", {"field": "scope"})
