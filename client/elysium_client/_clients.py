"""The two clients."""

from collections.abc import Callable
from typing import Any, ParamSpec, Self, TypeVar
from uuid import UUID, uuid4

from elysium_client._awaited import Awaited
from elysium_client._base import Base
from elysium_client._conversations.methods import Conversations
from elysium_client._jobs import Jobs
from elysium_client._memory import Memory
from elysium_client._methods import AsyncMarker, SyncMarker
from elysium_client._operating import Operating
from elysium_client._transport import Address, SyncTransport, Transport
from elysium_client._turn import Turn

P = ParamSpec("P")
R = TypeVar("R")


class Looping(Base):
    def turn(
        self,
        situation: str,
        conversation: str | None,
        *,
        in_context: int = 0,
        max_characters: int | None = None,
        thorough: bool = False,
        idempotency_key: str | UUID | None = None,
    ) -> Turn:
        """A context manager for `with` or `async with`. It opens a thought, and gives you its briefing.

        `in_context` is how many earlier messages of the conversation you send to the model, which are then not quoted.
        On the way out it stores the turn's messages, unless `conversation` is None, and settles the thought.
        """
        key = uuid4().hex if idempotency_key is None else str(idempotency_key)
        options: dict[str, Any] = {"max_characters": max_characters, "thorough": thorough, "in_context": in_context}
        options["conversation"] = conversation if in_context else None
        return Turn(Awaited(self), situation, conversation, key, options)

    def tools(self) -> list[Callable[..., Any]]:
        """Typed functions for a model to call, bound to this client's scope. Those of an `AsyncClient` are async."""
        from elysium_client._tools.functions import functions

        return functions(Awaited(self))

    def advised(self, function: Callable[P, R], *, name: str | None = None, timeout: float = 1.0) -> Callable[P, R]:
        """Wraps a tool function, sync or async, so that a failure comes with the fix that worked before.

        The signature stays. The advice is added to a text, to a dict as `advice`, or to an exception's message. A call
        that works sends no request, and a server that takes over `timeout` seconds gives no advice. `name` is the
        tool's, if that is not the function's. An `AsyncClient` always gives an async function.
        """
        from elysium_client._tools.advice import advised

        return advised(Awaited(self)._with(retries=0), function, name or function.__name__, timeout)


class Client(Memory, Conversations, Jobs, Looping, Operating, SyncMarker):
    """An agent's memory. Threads may share one client."""

    _connect = SyncTransport

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(Memory, Conversations, Jobs, Looping, Operating, AsyncMarker):
    """An agent's memory, for asyncio: the methods of `Client`, with `await` and `async for`."""

    def _connect(self, address: Address) -> Transport:
        from elysium_client._async_transport import AsyncTransport

        return AsyncTransport(address)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
