"""`elysium serve`."""

import contextlib
import os
import sys
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import quote

import click

from models.errors import StartupError

if TYPE_CHECKING:
    from api.server.config import Config
    from api.server.services import OperatorKey

data_dir_option = click.option("--data-dir", metavar="FOLDER", help="The data folder.  [env: ELYSIUM_DATA_DIR]")


@contextlib.contextmanager
def exit_on_startup_error() -> Iterator[None]:
    """Shows a `StartupError` as one line, without a traceback."""
    try:
        yield
    except StartupError as error:
        raise click.ClickException(str(error)) from None


@click.command()
@click.option("--host", help="The address to listen on.  [env: ELYSIUM_HOST; default: 127.0.0.1]")
@click.option("--port", metavar="PORT", help="The port to listen on.  [env: ELYSIUM_PORT; default: 8000]")
@click.option("--workers", metavar="N", help="Processes to run, on PostgreSQL.  [env: ELYSIUM_WORKERS; default: 1]")
@data_dir_option
@exit_on_startup_error()
def serve(**flags: str | None) -> None:
    """Run the server: the API, the page and MCP."""
    config = read_config(**flags)

    import asyncio

    from api.runner import Server, prepare_process
    from api.supervisor import supervise

    prepare_process(config)
    with contextlib.suppress(KeyboardInterrupt, asyncio.CancelledError):
        if config.workers > 1:
            asyncio.run(supervise(config, partial(_print_welcome, config)))
        else:
            Server(config, lambda server: _print_welcome(config, server.url, server.services.operator_key)).run()


def read_config(**flags: str | None) -> "Config":
    """Flags override variables."""
    from api.server.config import Config, variable

    return Config.read({**os.environ, **{variable(name): value for name, value in flags.items() if value}})


def _print_welcome(config: "Config", url: str, operator_key: "OperatorKey") -> None:
    """The key is shown on a terminal, or when the server has just made it. Otherwise it stays out of the log."""
    key = operator_key.secret
    fragment = f"#key={quote(key, safe='')}" if key and (operator_key.is_generated or sys.stdout.isatty()) else ""
    where = f"in {config.folder.key_file}" if key else "ELYSIUM_OPERATOR_KEY has been revoked; give it a new value"
    click.echo(
        f"\nElysium Memory is ready.\n\n"
        f"  Sign in   {url}/{fragment}\n"
        f"  GraphiQL  {url}/graphql{fragment}\n"
        f"  MCP       {url}/mcp\n"
        f"  Key       {where}\n\n"
        f"For something to look at, run `elysium demo` (or `make demo`) in another terminal.\n"
    )
