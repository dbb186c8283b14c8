"""Runs code that is written once, with `await`, on either client and for either kind of caller."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from elysium_client._base import Base
from elysium_client._conversations.methods import Conversations
from elysium_client._memory import Memory
from elysium_client._methods import AsyncMarker, SyncMarker
from elysium_client._operating import Operating
from elysium_client._transport import run_sync

T = TypeVar("T")


class Awaited(Conversations, Operating, Memory, AsyncMarker):
    """A client whose methods are awaited. On the connections of a `Client` they block, and never suspend."""

    def __init__(self, client: Base) -> None:
        self._requests, self.blocks = client._requests, isinstance(client, SyncMarker)

    def run(self, work: Callable[..., Awaitable[T]], *args: object) -> T:
        """`work` must await nothing but the methods of this client."""
        if not self.blocks:
            raise TypeError("A blocking call cannot use an AsyncClient. Use the async form, or a Client.")
        return run_sync(work(*args))

    async def run_async(self, work: Callable[..., Awaitable[T]], *args: object) -> T:
        import asyncio

        return await (asyncio.to_thread(self.run, work, *args) if self.blocks else work(*args))
