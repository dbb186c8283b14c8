"""What every operation of a client builds on."""

import copy
import os
from collections.abc import Mapping
from typing import Any, ClassVar, Self

from elysium_client._address import Address
from elysium_client._methods import call
from elysium_client._requests import Requests
from elysium_client._wire import AsyncWire, BlockingWire


class Base:
    _wire: ClassVar[type[BlockingWire] | type[AsyncWire]]

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        agent: str | None = None,
        timeout: float = 60,
        retries: int = 6,
    ) -> None:
        """`url`, `key` and `agent` default to ELYSIUM_URL, ELYSIUM_KEY and ELYSIUM_AGENT.

        Only an operator key needs `agent`. `timeout` is the seconds that one attempt waits for an answer.
        """
        self._requests = Requests(self._wire(Address.read(url, key), timeout), retries)
        self._agent = (os.environ.get("ELYSIUM_AGENT") or None) if agent is None else agent

    @property
    def url(self) -> str:
        """The server's address."""
        return self._requests.wire.address.url

    def for_agent(self, name: str) -> Self:
        """A client for this agent's memory, on the same key and connections. Closing either closes both."""
        other = copy.copy(self)
        other._agent = name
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
        """Closes the connections. Leaving a `with` block does it too."""
        await self._requests.wire.close()
