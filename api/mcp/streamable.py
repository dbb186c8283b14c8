"""MCP over streamable HTTP, with each operation run in this process."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager as Transport
from starlette.requests import Request
from starlette.types import Message, Receive, Scope, Send

from api.schema.root import schema
from elysium_client._tools.agent_memory import AgentMemory
from elysium_client._tools.mcp import Context, create_server
from elysium_client.errors import error_from
from models import bounds


async def respond(body: bytes, scope: Scope, receive: Receive, send: Send) -> None:
    """Stateless, so that any replica can answer any request. The SDK's allow-list of Host names is left off."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    transport = Transport(_SERVER, stateless=True, json_response=True, max_request_body_size=bounds.REQUEST_BYTES)
    async with transport.run():
        await transport.handle_request(scope, replay, send)


@asynccontextmanager
async def _open_memory(context: Context) -> AsyncIterator[AgentMemory]:
    request = context.request
    assert isinstance(request, Request)

    async def execute(document: str, variables: dict[str, Any], retry: bool) -> dict[str, Any]:
        result = await schema.execute(document, variables, request.state.caller)
        if result.errors:
            raise error_from(result.errors[0].formatted)
        return result.data or {}

    access = await request.state.caller.admit()
    agent = request.query_params.get("agent") or None
    yield AgentMemory(execute, agent, is_scoped=bool(access.confinement), is_bound=access.is_bound)


_SERVER = create_server(_open_memory, version("elysium-memory"))
