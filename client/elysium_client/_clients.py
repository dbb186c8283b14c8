"""The two clients."""

from typing import Self

from elysium_client._conversations.methods import Conversations
from elysium_client._extracting import Extracting
from elysium_client._loop.methods import Looping
from elysium_client._methods import AsyncMarker, SyncMarker
from elysium_client._operating import Operating
from elysium_client._transport import AsyncTransport, SyncTransport


class Client(Conversations, Extracting, Looping, Operating, SyncMarker):
    """An agent's memory. Threads may share one client."""

    _transport = SyncTransport

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(Conversations, Extracting, Looping, Operating, AsyncMarker):
    """An agent's memory, for asyncio: the methods of `Client`, with `await` and `async for`."""

    _transport = AsyncTransport

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
