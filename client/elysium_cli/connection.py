"""How a command finds the server, and how it fails."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import click
from click.core import ParameterSource

from api.commands.serve import data_dir_option
from api.server.folder import Folder, default_folder
from elysium_cli.output import one_line
from models.errors import ServiceError, StartupError

if TYPE_CHECKING:
    from elysium_client import Client

# 1 is any other failure, and 2 is also click's code for a wrong command line.
EXIT_CODES = {
    "INVALID": 2,
    "UNAVAILABLE": 3,
    "UNAUTHENTICATED": 4,
    "FORBIDDEN": 4,
    "NOT_FOUND": 5,
    "CONFLICT": 6,
    "CLAIM_EXPIRED": 6,
    "LIMIT_EXCEEDED": 7,
    "RATE_LIMITED": 7,
}
NOT_ALLOWED = 8
# What a shell reports for a program ended by SIGINT or SIGPIPE.
INTERRUPTED, PIPE_CLOSED = 130, 141
# Enough for a brief outage, and few enough that a stopped server is reported in under two seconds.
RETRIES = 3


class Failure(click.ClickException):
    """One line on standard error, and the exit code that goes with one of the API's error codes."""

    def __init__(self, message: str, code: str | None = None) -> None:
        super().__init__(one_line(message))
        self.code = code
        self.exit_code = EXIT_CODES.get(code or "", 1)  # type: ignore[misc]


@dataclass(frozen=True)
class Connection:
    key: str = field(repr=False)
    agent: str | None
    scope: str | None
    client: "Client"


def connected(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the options that name a server, and a `Connection` as its first argument.

    Only a command that has `scope_option` works in a scope. Any other concerns the whole agent or server.
    """

    @wraps(command)
    def run(url: str | None, key: str | None, agent: str | None, data_dir: str | None, **arguments: Any) -> None:
        scope = arguments.pop("scope", None)
        if arguments.get("all_scopes"):
            if on_command_line("scope"):
                raise click.UsageError("Give either --scope or --all-scopes.")
            scope = None
        try:
            with _connection(*locate(url, key, data_dir), agent, scope) as connection:
                command(connection, **arguments)
        except KeyboardInterrupt:
            raise click.exceptions.Exit(INTERRUPTED) from None
        except BrokenPipeError:
            # Python would meet the closed pipe again when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise click.exceptions.Exit(PIPE_CLOSED) from None

    return connection_options(run)


def connection_options(command: Callable[..., None]) -> Callable[..., None]:
    options = [
        _option("url", "The server's address. Left out: the server of the data folder."),
        _option("key", "The key. Left out: the operator's key in the data folder."),
        _option("agent", "Whose memory. Left out: the key's own agent, or `default`."),
        data_dir_option,
    ]
    for option in reversed(options):
        option(command)
    # Click lists options in the reverse of this order. The command's own should come first.
    declared = command.__dict__["__click_params__"]
    declared[:] = declared[-len(options) :] + declared[: -len(options)]
    return command


def _scope(context: click.Context, option: click.Parameter, name: str | None) -> str | None:
    """Click's `envvar` takes an empty variable as unset, so a user's id that is missing would select what is shared."""
    from models import bounds

    source = "--scope"
    if name is None:
        name, source = os.environ.get("ELYSIUM_SCOPE"), "ELYSIUM_SCOPE"
    try:
        return None if name is None else bounds.scope(name)
    except ServiceError as error:
        raise click.BadParameter(str(error), param_hint=source) from None


scope_option = click.option("--scope", metavar="SCOPE", callback=_scope, help="One user's scope.  [env: ELYSIUM_SCOPE]")
all_scopes_option = click.option("--all-scopes", is_flag=True, help="Every scope, and what is shared.")


def on_command_line(option: str) -> bool:
    """Whether the option was given on the command line and not in the environment."""
    return click.get_current_context().get_parameter_source(option) is ParameterSource.COMMANDLINE


@contextmanager
def _connection(url: str | None, key: str, agent: str | None, scope: str | None) -> Iterator[Connection]:
    from elysium_client import Client, ElysiumError

    try:
        with Client(url, key, agent=agent, scope=scope, retries=RETRIES) as client:
            yield Connection(key, agent, scope, client if scope else client.unscoped())
    except ElysiumError as error:
        message = error.message
        if (
            error.code == "UNAUTHENTICATED"
            and on_command_line("key")
            and "note_key" in click.get_current_context().params
        ):
            message += " --key is the API key. For a note's key, pass --note-key."
        raise Failure(message, error.code) from None


def _option(name: str, help: str) -> Callable[[Callable[..., None]], object]:
    variable = f"ELYSIUM_{name.upper()}"
    return click.option(f"--{name}", envvar=variable, metavar=name.upper(), help=f"{help}  [env: {variable}]")


def locate(url: str | None, key: str | None, data_dir: str | None) -> tuple[str | None, str]:
    """The server's URL and the key. The data folder's key is only ever sent to that folder's own server."""
    folder = Folder(Path(data_dir or os.environ.get("ELYSIUM_DATA_DIR") or default_folder()).expanduser())

    def read(file: Path) -> str | None:
        try:
            return folder.read(file)
        except StartupError as error:
            raise Failure(str(error), "INVALID") from None

    if key is not None:
        return url or read(folder.url_file), key
    local = read(folder.url_file)
    if url and not (local and _same_server(url, local)):
        raise Failure("The server at --url needs a key. Set ELYSIUM_KEY, or pass --key.", "UNAUTHENTICATED")
    if not local:
        advice = "Start one with `elysium serve`, pass its --data-dir, or set ELYSIUM_URL and ELYSIUM_KEY."
        raise Failure(f"Found no server in the data folder {folder.path}. {advice}", "UNAVAILABLE")
    if key := read(folder.key_file):
        return local, key
    raise Failure(f"Cannot read a key from {folder.key_file}. Set ELYSIUM_KEY, or pass --key.", "UNAUTHENTICATED")


def _same_server(one: str, other: str) -> bool:
    def origin(url: str) -> tuple[object, ...]:
        parts = urlsplit(url.strip())
        return parts.scheme, "127.0.0.1" if parts.hostname == "localhost" else parts.hostname, parts.port or 80

    try:
        return origin(one) == origin(other)
    except ValueError:
        return False
