"""`/graphql` over HTTP, server-sent events and both websocket protocols."""

import gc
import json
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Any

from cross_web import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect, WebSocketState
from strawberry import UNSET
from strawberry.asgi import ASGIWebSocketAdapter, GraphQL
from strawberry.exceptions import ConnectionRejectionError
from strawberry.http.exceptions import WebSocketDisconnected
from strawberry.subscriptions import GRAPHQL_SSE_PROTOCOL, GRAPHQL_TRANSPORT_WS_PROTOCOL, GRAPHQL_WS_PROTOCOL

from api.http.body import read_body
from api.http.errors import error_response
from api.schema.context import Caller
from api.schema.root import schema
from api.server.auth import authenticate
from api.web.graphiql import graphiql_page
from models import bounds
from models.errors import Code, ServiceError

MALFORMED_BODY = 'The body must be a JSON object such as {"query": "{ viewer { name } }"}, sent as application/json.'
# RFC 6455's "try again later", which clients retry, unlike the 4403 of a bad key.
TRY_AGAIN = 1013


class WebSocketAdapter(ASGIWebSocketAdapter):
    """Validates messages, which Strawberry does not, and ignores writes to a peer that has disconnected."""

    async def iter_json(self, *, ignore_parsing_errors: bool = False) -> AsyncGenerator[object, None]:
        async for message in super().iter_json(ignore_parsing_errors=ignore_parsing_errors):
            if not _is_message(message):
                await self.close(4400, "Not a message of this protocol")
                return
            yield message

    async def send_json(self, message: Mapping[str, object]) -> None:
        if self._open:
            with suppress(WebSocketDisconnected, RuntimeError):
                await super().send_json(message)

    async def close(self, code: int, reason: str) -> None:
        await _close(self.ws, code, reason)

    @property
    def _open(self) -> bool:
        return self.ws.application_state is self.ws.client_state is WebSocketState.CONNECTED


class GraphQLEndpoint(GraphQL[Caller, None]):
    websocket_adapter_class = WebSocketAdapter

    def __init__(self, origins: Sequence[str]) -> None:
        super().__init__(
            schema,
            subscription_protocols=(GRAPHQL_TRANSPORT_WS_PROTOCOL, GRAPHQL_WS_PROTOCOL, GRAPHQL_SSE_PROTOCOL),
            connection_init_wait_timeout=timedelta(seconds=15),
            # Set high, because the limit for each key applies first and gives a coded error.
            max_subscriptions_per_connection=10_000,
            allowed_origins=origins,
        )
        self._bytes_since_gc = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        connection = (Request if scope["type"] == "http" else WebSocket)(scope, receive, send)
        caller = Caller(connection.state.services, connection.headers.get("authorization"))
        if isinstance(connection, WebSocket):
            caller.socket = connection
            with caller.cleanup:
                await self.run(connection, caller)
            return
        try:
            connection._body = await read_body(connection)  # Starlette's own cache, which Strawberry reads.
            response = await self.run(connection, caller)
        except HTTPException as error:
            reason = MALFORMED_BODY if "JSON" in error.reason or "content type" in error.reason else error.reason
            response = error_response(ServiceError(Code.INVALID, reason), error.status_code)
        except ServiceError as error:
            response = error_response(error, 413)
        except ClientDisconnect:
            return
        await response(scope, receive, send)

    async def on_ws_connect(self, context: Caller) -> Any:
        params = {name.lower(): value for name, value in (context.connection_params or {}).items()}
        if isinstance(params.get("authorization"), str):
            context.authorization = params["authorization"]
        try:
            access = await authenticate(context.services, context.authorization)
            context.cleanup.enter_context(context.services.sockets.acquire(access.key.id))
        except ServiceError as error:
            if error.code is not Code.UNAUTHENTICATED and context.socket:
                await _close(context.socket, TRY_AGAIN, f"{error.code}: {error}")
            raise ConnectionRejectionError({"message": str(error), "extensions": error.extensions}) from None
        return UNSET

    async def parse_http_body(self, request: Any) -> Any:
        parsed = await super().parse_http_body(request)
        if isinstance(parsed, list) or not _is_request(parsed.query, parsed.variables, parsed.operation_name):
            raise HTTPException(400, MALFORMED_BODY)
        return parsed

    def decode_json(self, data: str | bytes) -> object:
        # Reference cycles keep a finished operation's data alive. The garbage collector is triggered by the number of
        # objects and not their size, so large requests would pile up.
        self._bytes_since_gc += len(data)
        if self._bytes_since_gc > 2 * bounds.REQUEST_BYTES:
            self._bytes_since_gc = 0
            gc.collect()
        try:
            return json.loads(data)
        except (ValueError, RecursionError):
            raise json.JSONDecodeError("Not JSON", "", 0) from None

    def parse_json(self, data: str | bytes) -> Any:
        parsed = super().parse_json(data)
        if not isinstance(parsed, dict):
            raise HTTPException(400, MALFORMED_BODY)
        return parsed

    def create_response(self, response_data: Any, sub_response: Response) -> Response:
        for error in response_data.get("errors", ()):
            if wait := error["extensions"].get("retryAfter"):
                sub_response.status_code, sub_response.headers["Retry-After"] = 429, str(wait)
        return super().create_response(response_data, sub_response)

    async def render_graphql_ide(self, request: Request) -> Response:
        return graphiql_page()


async def _close(socket: WebSocket, code: int, reason: str) -> None:
    if socket.application_state is WebSocketState.CONNECTED:
        with suppress(RuntimeError, WebSocketDisconnect):
            await socket.close(code, reason.encode("ascii", "replace")[:123].decode())


def _is_request(query: object, variables: object, operation_name: object) -> bool:
    return isinstance(query, str) and isinstance(variables, dict | None) and isinstance(operation_name, str | None)


def _is_message(message: object) -> bool:
    if not isinstance(message, dict) or not isinstance(message.get("type"), str):
        return False
    if message["type"] in ("subscribe", "start", "complete", "stop") and not isinstance(message.get("id"), str | int):
        return False
    if message["type"] not in ("subscribe", "start"):
        return True
    payload = message.get("payload")
    return isinstance(payload, dict) and _is_request(*map(payload.get, ("query", "variables", "operationName")))
