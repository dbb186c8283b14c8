"""`elysium mcp`: MCP on standard input and output, as a client of a running server."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import cache
from typing import Any

import click

from elysium_cli import VERSION
from elysium_cli.connection import SCOPE, SERVER, Failure, locate
from elysium_client import AsyncClient, ElysiumError


@click.command(params=[SCOPE, *SERVER])
def mcp(**given: Any) -> None:
    """Serve MCP on standard input and output, for a desktop client to run.

    The tools reach a running Elysium server. While it is down, each call says so. With --scope, no tool can leave that
    scope.
    """
    with suppress(KeyboardInterrupt):
        asyncio.run(_serve(**given))


async def _serve(agent: str | None, scope: str | None, **location: Any) -> None:
    """A desktop client may start this before the server and keep it for days, so each call locates the server anew."""
    from mcp.server.stdio import stdio_server

    from elysium_client._tools.agent_memory import AgentMemory
    from elysium_client._tools.mcp import create_server

    has_bound_key: dict[AsyncClient, bool] = {}
    unanswered_claims: list[str] = []

    @cache
    def client_of(url: str | None, key: str) -> AsyncClient:
        # No retries, because a wait for Retry-After would outlast the MCP client's timeout.
        return stack.push_async_exit(AsyncClient(url, key, scope=scope, retries=0))

    @asynccontextmanager
    async def open_memory(context: object) -> AsyncIterator[AgentMemory]:
        try:
            client = client_of(*locate(**location))
        except Failure as failure:
            raise ElysiumError(failure.message, {"code": failure.code}) from None
        if client not in has_bound_key:
            has_bound_key[client] = bool((await client.viewer()).scope)
        is_bound = has_bound_key[client]
        yield AgentMemory(client.execute, agent, bool(scope) or is_bound, is_bound, unanswered_claims=unanswered_claims)

    server = create_server(open_memory, VERSION, is_scoped=scope is not None)
    async with AsyncExitStack() as stack, stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
