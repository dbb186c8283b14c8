"""The base class of both clients."""

import copy
import os
from collections.abc import AsyncGenerator, Callable, Mapping
from dataclasses import replace
from typing import Any, Self, TypeVar

from elysium_client._methods import call
from elysium_client._operation import Operation, Page
from elysium_client._requests import Requests
from elysium_client._transport import Address, Transport
from elysium_client.errors import InvalidError

T = TypeVar("T")


class Base:
    _connect: Callable[[Address], Transport]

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
        agent = (os.environ.get("ELYSIUM_AGENT") or None) if agent is None else agent
        self._requests = Requests(self._connect(Address(url, key, timeout)), retries, agent, scope)

    @property
    def url(self) -> str:
        """The server's address."""
        return self._requests.transport.address.url

    def for_agent(self, name: str) -> Self:
        """A client for this agent's memory, on the same key and connections. Closing either closes both."""
        return self._with(agent=name)

    def scoped(self, scope: str) -> Self:
        """A client that reads this scope and the shared notes, and writes this scope, on the same connections.

        An id of another scope is not found. Closing either client closes both.
        """
        _check_scope(scope, "`scope`")
        return self._with(scope=scope)

    def unscoped(self) -> Self:
        """A client without this one's scope, on the same connections. A bound key stays bound."""
        return self._with(scope=None)

    def _with(self, **changes: Any) -> Self:
        other = copy.copy(self)
        other._requests = replace(self._requests, **changes)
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

    async def _run(self, operation: Operation[T], /, *, retry: bool = False, **variables: Any) -> T:
        """Runs an operation for this client's agent. `retry=True` says that running a mutation twice does no harm."""
        self._check_all_scopes(variables.get("all_scopes", False))
        return await operation.run(self._requests.send, self._requests.agent, variables, retry=retry)

    def _check_all_scopes(self, all_scopes: bool) -> None:
        if all_scopes and self._requests.scope:
            raise InvalidError("`all_scopes` needs a client without a scope. Use `unscoped()`.", {"field": "allScopes"})

    async def _pages(self, operation: Operation[Page[T]], /, **variables: Any) -> AsyncGenerator[T, None]:
        after = None
        while True:
            nodes, after = await self._run(operation, after=after, **variables)
            for node in nodes:
                yield node
            if after is None:
                return


def _check_scope(scope: object, source: str) -> None:
    """A user's id that turned out to be missing must not select the shared memory."""
    if not isinstance(scope, str) or not scope.strip():
        raise InvalidError(f"{source} must be a scope's name, such as user:8, not {scope!r}.", {"field": "scope"})
