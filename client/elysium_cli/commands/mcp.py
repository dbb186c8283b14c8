"""`elysium mcp`."""

import contextlib

import click

from elysium_cli.connection import Failure, connection_options, locate, scope_option


@click.command()
@scope_option
@connection_options
def mcp(url: str | None, key: str | None, agent: str | None, scope: str | None, data_dir: str | None) -> None:
    """Serve MCP on standard input and output, for a desktop client to run.

    The tools reach a running Elysium server. While it is down, each call says so. With --scope, no tool can leave that
    scope.
    """
    import asyncio

    from api.mcp.stdio import serve
    from api.server import logs
    from elysium_client import ElysiumError

    def find_server() -> tuple[str | None, str]:
        try:
            return locate(url, key, data_dir)
        except Failure as failure:
            raise ElysiumError(failure.message, {"code": failure.code}) from None

    logs.configure("warning")
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(serve(find_server, agent, scope))
