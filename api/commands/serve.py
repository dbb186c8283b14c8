"""`elysium serve`."""

import contextlib
import gc
import os
import signal
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING
from urllib.parse import quote

import click

from api.server.folder import Folder
from models.errors import StartupError

if TYPE_CHECKING:
    from api.server.config import Config
    from api.server.services import OperatorKey

data_dir_option = click.option("--data-dir", metavar="FOLDER", help="The data folder.  [env: ELYSIUM_DATA_DIR]")


@click.command()
@click.option("--host", help="The address to listen on.  [env: ELYSIUM_HOST; default: 127.0.0.1]")
@click.option("--port", metavar="PORT", help="The port to listen on.  [env: ELYSIUM_PORT; default: 8000]")
@click.option("--workers", metavar="N", help="Processes to run, on PostgreSQL.  [env: ELYSIUM_WORKERS; default: 1]")
@data_dir_option
def serve(**flags: str | None) -> None:
    """Run the server: the API, the page and MCP."""
    config = read_config(**flags)

    import asyncio

    from api.runner import Server
    from api.supervisor import supervise

    _prepare_process(config)
    with exit_on_startup_error(), contextlib.suppress(KeyboardInterrupt, asyncio.CancelledError):
        if config.workers > 1:
            asyncio.run(supervise(config, _prepare_process, _print_welcome))
        else:
            Server(config, lambda server: _print_welcome(config, server.url, server.services.operator_key)).run()


def _prepare_process(config: "Config") -> None:
    from api.server import logs

    logs.configure(config.log_level)
    _raise_open_file_limit()
    gc.set_threshold(10_000)  # At Python's 700, several collections would run during each request.
    gc.freeze()  # Later garbage collections then skip the modules and the schema.
    # Once it has stopped cleanly, uvicorn raises the signal again. A clean stop should exit with 0.
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def read_config(**flags: str | None) -> "Config":
    """Flags override variables."""
    from api.server.config import Config, variable

    with exit_on_startup_error():
        return Config.read({**os.environ, **{variable(name): value for name, value in flags.items() if value}})


@contextlib.contextmanager
def exit_on_startup_error() -> Iterator[None]:
    """Shows a `StartupError` as one line, without a traceback."""
    try:
        yield
    except StartupError as error:
        raise click.ClickException(str(error)) from None


def _print_welcome(config: "Config", url: str, operator_key: "OperatorKey") -> None:
    """The key is shown on a terminal, or when the server has just made it. Otherwise it stays out of the log."""
    folder, key = Folder(config.data_dir), operator_key.secret
    generated = operator_key.is_new and not config.operator_key
    fragment = f"#key={quote(key, safe='')}" if key and (generated or sys.stdout.isatty()) else ""
    where = f"in {folder.key_file}" if key else "ELYSIUM_OPERATOR_KEY has been revoked; give it a new value"
    click.echo(
        f"\nElysium Memory is ready.\n\n"
        f"  Sign in   {url}/{fragment}\n"
        f"  GraphiQL  {url}/graphql{fragment}\n"
        f"  MCP       {url}/mcp\n"
        f"  Key       {where}\n\n"
        f"For something to look at, run `elysium demo` (or `make demo`) in another terminal.\n"
    )


def _raise_open_file_limit() -> None:
    """The usual 1,024 open files, or macOS's 256, are too few for a server of subscribers."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with contextlib.suppress(ValueError, OSError):
            target = 10_240 if hard == resource.RLIM_INFINITY else min(hard, 65_536)
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, target), hard))
