"""MCP on standard input and output, as a client of a running server."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from importlib.metadata import version

from mcp.server.stdio import stdio_server

from elysium_client import AsyncClient, UnauthenticatedError, UnavailableError
from elysium_client._tools.agent_memory import AgentMemory
from elysium_client._tools.mcp import Context, create_server


async def serve(locate: Callable[[], tuple[str | None, str]], agent: str | None, scope: str | None) -> None:
    """`locate` returns the server's URL and key. A desktop client may start this before the server and keep it running
    for days, so the server is located again after a failure."""
    address: tuple[str | None, str] | None = None
    clients: dict[tuple[str | None, str], AsyncClient] = {}
    is_bound: dict[tuple[str | None, str], bool] = {}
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
            if current not in is_bound:
                is_bound[current] = bool((await clients[current].viewer()).scope)
            is_scoped = bool(scope) or is_bound[current]
            yield AgentMemory(
                clients[current].execute, agent, is_scoped, is_bound[current], unanswered_claims=unanswered_claims
            )
        except (UnavailableError, UnauthenticatedError):
            address = None
            raise

    server = create_server(open_memory, version("elysium-memory"), is_scoped=scope is not None)
    async with AsyncExitStack() as stack, stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
