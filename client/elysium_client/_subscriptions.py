"""A subscription that outlives its connections, over the `graphql-transport-ws` protocol."""

import json
import logging
import time
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from typing import Any

from elysium_client._requests import LONGEST_DELAY, Requests, delay, encode, unreachable
from elysium_client._shapes import with_fragments
from elysium_client._wire import Socket, Wire
from elysium_client.errors import (
    InternalError,
    LimitExceededError,
    RateLimitedError,
    UnauthenticatedError,
    UnavailableError,
    error_from,
)

log = logging.getLogger("elysium_client")

BAD_KEY = 4403
# LIMIT_EXCEEDED is how the server drops a subscriber that fell behind.
PASSING = (UnavailableError, RateLimitedError, LimitExceededError, InternalError)


async def events(requests: Requests, operation: str, variables: Mapping[str, Any]) -> AsyncGenerator[Any, None]:
    """Each new connection reads `variables` anew, which is how a caller moves its place.

    Once it has been connected it tries for ever. Until then the address may be wrong, and it gives up as a call does.
    """
    wire, failures, was_connected = requests.wire, 0, False
    while not wire.closed:
        connected_at = None
        try:
            async with aclosing(_connection(wire, operation, variables)) as connection:
                await anext(connection)
                was_connected, connected_at = True, time.monotonic()
                async for event in connection:
                    failures = 0
                    yield event
        except PASSING as error:
            if wire.closed:
                return
            if not was_connected and failures >= requests.retries:
                raise
            if connected_at is not None and time.monotonic() - connected_at > LONGEST_DELAY:
                failures = 0
            if was_connected and not failures:
                log.warning("The subscription was interrupted, and will resume. %s", error)
            await wire.sleep(delay(failures, error))
            failures += 1


async def _connection(wire: Wire, operation: str, variables: Mapping[str, Any]) -> AsyncGenerator[Any, None]:
    """Yields None once subscribed, then the events. It ends only by raising."""
    from websockets.exceptions import ConnectionClosed, WebSocketException

    request = {"query": with_fragments(operation), "variables": variables}
    try:
        async with wire.socket() as socket:
            wire.sockets.add(socket)
            try:
                if wire.closed:
                    raise UnavailableError("The client has been closed.")
                await socket.send(encode({"type": "connection_init", "payload": wire.address.headers}))
                await _receive(socket)
                await socket.send(encode({"type": "subscribe", "id": "1", "payload": request}))
                yield None
                while True:
                    (event,) = (await _receive(socket))["data"].values()
                    yield event
            except GeneratorExit:
                return  # Leaving by an exception would close the socket as failed.
            finally:
                wire.sockets.discard(socket)
    except (OSError, WebSocketException) as cause:
        if isinstance(cause, ConnectionClosed) and cause.rcvd and cause.rcvd.code == BAD_KEY:
            raise UnauthenticatedError("The key is unknown or revoked. Ask the operator for a new one.") from None
        raise unreachable(wire, cause) from cause


async def _receive(socket: Socket) -> Any:
    """The payload of the next message that is not a keep-alive."""
    while (message := json.loads(await socket.recv()))["type"] in ("ping", "pong"):
        if message["type"] == "ping":
            await socket.send(encode({"type": "pong"}))
    if message["type"] == "complete":
        raise UnavailableError("The server ended the subscription.")
    payload: Any = message.get("payload") or {}
    if errors := payload if message["type"] == "error" else payload.get("errors"):
        raise error_from(errors[0])
    return payload
