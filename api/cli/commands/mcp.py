"""`elysium mcp`."""

import contextlib
from functools import wraps

import click

from api.cli.connection import EXIT_CODES, Connection, connected


@connected
def _connect(connection: Connection, found: list[Connection]) -> None:
    found.append(connection)


@click.command()
@wraps(_connect, assigned=())  # The options of `connected`, without its exit when there is no server yet.
def mcp(**options: str | None) -> None:
    """Serve MCP on standard input and output, for a desktop client to run.

    The tools reach a running Elysium server. While it is down, each call says so.
    """
    import asyncio

    from api.mcp.stdio import serve
    from api.server import logs
    from elysium_client import ElysiumError

    def locate() -> Connection:
        found: list[Connection] = []
        try:
            _connect(found=found, **options)
        except click.ClickException as failure:
            code = next((code for code, status in EXIT_CODES.items() if status == failure.exit_code), "UNAVAILABLE")
            raise ElysiumError(failure.message, {"code": code}) from None
        return found[0]

    logs.configure("warning")
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(serve(locate))
