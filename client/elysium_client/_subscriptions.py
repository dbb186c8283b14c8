"""Subscriptions on one connection that reconnects by itself, over the `graphql-transport-ws` protocol."""

import json
import logging
import time
from collections.abc import Mapping, Sequence
from typing import Any, Generic, Self, TypeVar

from elysium_client._operation import Operation
from elysium_client._requests import Requests, delay, encode, unreachable
from elysium_client._transport import Socket
from elysium_client.errors import (
    InternalError,
    LimitExceededError,
    RateLimitedError,
    UnauthenticatedError,
    UnavailableError,
    error_from,
)

T = TypeVar("T")
log = logging.getLogger("elysium_client")

BAD_KEY = 4403
# The backoff is reset after a connection that lasted this long.
STABLE_SECONDS = 30
# LIMIT_EXCEEDED is how the server drops a subscriber that fell behind.
TRANSIENT_ERRORS = (UnavailableError, RateLimitedError, LimitExceededError, InternalError)


class Subscription(Generic[T]):
    """Iterates over the events of some operations.

    Each new connection reads `variables` again, so a caller can advance its cursor there. After the first connection it
    retries for ever. Before that, the address may be wrong, so the retries are limited. It is a class because asyncio
    closes nested generators concurrently at shutdown, which raises errors.
    """

    def __init__(self, requests: Requests, operations: Sequence[Operation[T]], variables: Mapping[str, Any]) -> None:
        self._transport, self._retries = requests.transport, requests.retries
        self._parameters = requests.transport.address.headers | requests.extensions
        self._operations, self._variables = operations, variables
        self._socket: Socket | None = None
        self._was_connected = False

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> T:
        failures = 0
        while not self._transport.closed:
            started = time.monotonic()
            try:
                return await self._event()
            except TRANSIENT_ERRORS as error:
                await self.aclose()
                if self._transport.closed:
                    break
                if not self._was_connected and failures >= self._retries:
                    raise
                if self._was_connected and time.monotonic() - started > STABLE_SECONDS:
                    failures = 0
                if self._was_connected and not failures:
                    log.warning("The subscription was interrupted, and will resume. %s", error)
                await self._transport.sleep(delay(failures, error))
                failures += 1
        raise StopAsyncIteration

    async def aclose(self) -> None:
        socket, self._socket = self._socket, None
        # If the transport has already closed the socket, the event loop may no longer be able to run `close`.
        if socket in self._transport.sockets:
            await socket.close()
            self._transport.sockets.discard(socket)

    async def _event(self) -> T:
        from websockets.exceptions import ConnectionClosed, WebSocketException

        try:
            message = await _receive(self._socket or await self._connect())
        except (OSError, WebSocketException) as cause:
            if isinstance(cause, ConnectionClosed) and cause.rcvd and cause.rcvd.code == BAD_KEY:
                raise UnauthenticatedError("The key is unknown or revoked. Ask the operator for a new one.") from None
            raise unreachable(self._transport, cause) from cause
        return self._operations[int(message["id"]) - 1].read(message["payload"]["data"])

    async def _connect(self) -> Socket:
        self._socket = socket = await self._transport.socket()
        self._transport.sockets.add(socket)
        if self._transport.closed:
            raise UnavailableError("The client has been closed.")
        await socket.send(encode({"type": "connection_init", "payload": self._parameters}))
        await _receive(socket)
        for id, operation in enumerate(self._operations, 1):
            payload = {"query": operation.document, "variables": self._variables}
            await socket.send(encode({"type": "subscribe", "id": str(id), "payload": payload}))
        self._was_connected = True
        return socket


async def _receive(socket: Socket) -> Any:
    """The next message that is not a keep-alive."""
    while (message := json.loads(await socket.recv()))["type"] in ("ping", "pong"):
        if message["type"] == "ping":
            await socket.send(encode({"type": "pong"}))
    if message["type"] == "complete":
        raise UnavailableError("The server ended the subscription.")
    payload: Any = message.get("payload") or {}
    if errors := payload if message["type"] == "error" else payload.get("errors"):
        raise error_from(errors[0])
    return message
