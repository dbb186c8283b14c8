"""Runs code that is written once, with `await`, on either client and for either kind of caller."""

from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from elysium_client._base import Base
from elysium_client._conversations.methods import Conversations
from elysium_client._memory import Memory
from elysium_client._methods import AsyncMarker, SyncMarker
from elysium_client._operating import Operating
from elysium_client._transport import run_sync

T = TypeVar("T")
Work = Callable[[], Coroutine[Any, Any, T]]


class Awaited(Conversations, Operating, Memory, AsyncMarker):
    """A client whose methods are awaited. On the connections of a `Client` they block, and never suspend."""

    def __init__(self, client: Base) -> None:
        self._requests, self._agent = client._requests, client._agent


class Runner:
    """Runs work that awaits nothing but the methods of `memory`."""

    def __init__(self, client: Base) -> None:
        self.memory = Awaited(client)
        self.blocks = isinstance(client, SyncMarker)

    def run(self, work: Work[T]) -> T:
        if not self.blocks:
            raise TypeError("A blocking call cannot use an AsyncClient. Use the async form, or a Client.")
        return run_sync(work())

    async def run_async(self, work: Work[T]) -> T:
        import asyncio

        return await (asyncio.to_thread(self.run, work) if self.blocks else work())
