"""MCP on standard input and output, as a client of a running server."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from mcp.server.stdio import stdio_server

from api.cli.connection import Connection
from api.mcp.memory import Memory
from api.mcp.server import Context, create_server
from elysium_client import AsyncClient


async def serve(locate: Callable[[], Connection]) -> None:
    """Each call looks for the server anew: a desktop client keeps this process for days, and may start it first."""

    @asynccontextmanager
    async def memory_of(context: Context) -> AsyncIterator[Memory]:
        found = locate()
        # The model is told of a failure at once. A wait for Retry-After would outlast its client's patience.
        async with AsyncClient(found.url, found.key, retries=0) as client:
            yield Memory(client.execute, found.agent)

    server = create_server(memory_of)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
