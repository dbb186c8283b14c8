"""MCP on standard input and output, as a client of a running server."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager

from mcp.server.stdio import stdio_server

from api.mcp.agent_memory import AgentMemory
from api.mcp.server import Context, create_server
from elysium_client import AsyncClient, UnauthenticatedError, UnavailableError


async def serve(locate: Callable[[], tuple[str | None, str]], agent: str | None, scope: str | None) -> None:
    """`locate` returns the server's URL and key. A desktop client may start this before the server and keep it running
    for days, so the server is located again after a failure."""
    address: tuple[str | None, str] | None = None
    clients: dict[tuple[str | None, str], AsyncClient] = {}
    is_scoped: dict[tuple[str | None, str], bool] = {}
    unanswered_claims: list[str] = []

    @asynccontextmanager
    async def open_memory(context: Context) -> AsyncIterator[AgentMemory]:
        nonlocal address
        address = current = address or locate()
        if current not in clients:
            # No retries, because a wait for Retry-After would outlast the MCP client's timeout.
            clients[current] = AsyncClient(*current, scope=scope, retries=0)
            stack.push_async_exit(clients[current])
        try:
            if current not in is_scoped:
                is_scoped[current] = bool(scope or (await clients[current].viewer()).scope)
            yield AgentMemory(clients[current].execute, agent, is_scoped[current], unanswered_claims)
        except (UnavailableError, UnauthenticatedError):
            address = None
            raise

    server = create_server(open_memory, is_scoped=scope is not None)
    async with AsyncExitStack() as stack, stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
