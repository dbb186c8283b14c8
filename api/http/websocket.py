"""`/graphql` over both websocket protocols."""

from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Any

from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect, WebSocketState
from strawberry import UNSET
from strawberry.asgi import ASGIWebSocketAdapter, GraphQL
from strawberry.exceptions import ConnectionRejectionError
from strawberry.http.exceptions import NonJsonMessageReceived, NonTextMessageReceived

from api.http.body import NOT_JSON, SMALL_BYTES, decode
from api.http.graphql import problem_with
from api.http.responses import ascii_json
from api.schema.context import Caller
from api.schema.root import schema
from models.errors import Code, ServiceError

TOO_BIG = 1009
# RFC 6455's "try again later", which clients retry, unlike the 4403 of a bad key.
TRY_AGAIN = 1013


class WebSocketAdapter(ASGIWebSocketAdapter):
    """Validates messages, which Strawberry does not, and ignores writes to a peer that has disconnected."""

    async def iter_json(self, *, ignore_parsing_errors: bool = False) -> AsyncGenerator[object, None]:
        while self.ws.application_state is WebSocketState.CONNECTED:
            received = await self.ws.receive()
            if received["type"] == "websocket.disconnect":
                return
            if (text := received.get("text")) is None:
                raise NonTextMessageReceived
            if len(text) > SMALL_BYTES and not self.ws.state.is_authenticated:
                await self.close(4401, "Send the key in connection_init first")
                return
            try:
                message = decode(text)
            except NOT_JSON:
                if ignore_parsing_errors:
                    continue
                raise NonJsonMessageReceived from None
            except ServiceError as error:
                await self.close(TOO_BIG, f"{error.code}: {error}")
                return
            if problem := _problem_in(message):
                await self.close(4400, problem)
                return
            yield message

    async def send_json(self, message: Mapping[str, object]) -> None:
        if self.ws.application_state is self.ws.client_state is WebSocketState.CONNECTED:
            with suppress(WebSocketDisconnect, RuntimeError):
                await self.ws.send_text(ascii_json(message))

    async def close(self, code: int, reason: str) -> None:
        await _close(self.ws, code, reason)


class WebSocketEndpoint(GraphQL[Caller, None]):
    websocket_adapter_class = WebSocketAdapter

    def __init__(self, origins: Sequence[str]) -> None:
        super().__init__(
            schema,
            connection_init_wait_timeout=timedelta(seconds=15),
            # Set high, because the limit for each key applies first and gives a coded error.
            max_subscriptions_per_connection=10_000,
            allowed_origins=origins,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        socket = WebSocket(scope, receive, send)
        socket.state.is_authenticated = False
        caller = Caller(socket.state.services, socket.headers.get("authorization"), socket)
        with caller.cleanup:
            await self.run(socket, caller)

    async def on_ws_connect(self, context: Caller) -> Any:
        assert context.socket
        params = {name.lower(): value for name, value in (context.connection_params or {}).items()}
        context.extensions = params
        if isinstance(params.get("authorization"), str):
            context.authorization = params["authorization"]
        try:
            access = await context.services.authenticate(context.authorization)
            context.cleanup.enter_context(context.services.sockets.acquire(access.key.id))
        except ServiceError as error:
            if error.code is not Code.UNAUTHENTICATED:
                await _close(context.socket, TRY_AGAIN, f"{error.code}: {error}")
            raise ConnectionRejectionError({"message": str(error), "extensions": error.extensions}) from None
        context.socket.state.is_authenticated = True
        return UNSET


async def _close(socket: WebSocket, code: int, reason: str) -> None:
    if socket.application_state is WebSocketState.CONNECTED:
        with suppress(RuntimeError, WebSocketDisconnect):
            await socket.close(code, reason.encode("ascii", "replace")[:123].decode())


def _problem_in(message: object) -> str | None:
    match message:
        case {"type": "subscribe" | "start", "id": str() | int(), "payload": dict(sent)} if not problem_with(sent):
            # Strawberry drops an operation's `extensions`, so it would run without the scope that it asked for.
            return "Send the scope in connection_init" if "scope" in (sent.get("extensions") or {}) else None
        case {"type": "complete" | "stop", "id": str() | int()}:
            return None
        case {"type": str(kind)} if kind not in ("subscribe", "start", "complete", "stop"):
            return None
    return "Not a message of this protocol"
