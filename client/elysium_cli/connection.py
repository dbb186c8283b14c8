"""How a command finds the server, and how it fails. The hook uses this too, so the client is imported late."""

import inspect
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import click
import platformdirs
from click.core import ParameterSource

from elysium_cli.terminal import one_line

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


def _option(name: str, help: str) -> click.Option:
    variable = f"ELYSIUM_{name.upper()}"
    return click.Option([f"--{name}"], envvar=variable, metavar=name.upper(), help=f"{help}  [env: {variable}]")


def _scope(context: click.Context, option: click.Parameter, name: str | None) -> str | None:
    """Reads and checks the scope. Click's `envvar` takes an empty variable as unset, which selects what is shared."""
    source = "--scope"
    if name is None:
        name, source = os.environ.get("ELYSIUM_SCOPE"), "ELYSIUM_SCOPE"
    if name is not None and not (name.strip() and name.isprintable()):
        raise click.BadParameter("it must be a scope's name on one line, such as user:8.", param_hint=source)
    return name


SCOPE = click.Option(["--scope"], metavar="SCOPE", callback=_scope, help="One user's scope.  [env: ELYSIUM_SCOPE]")
JSON = click.Option(["--json", "as_json"], is_flag=True, help="Print JSON, for scripts.")
BY_NAME = {
    "yes": click.Option(["--yes", "-y"], is_flag=True, help="Do not ask first."),
    "all_scopes": click.Option(["--all-scopes"], is_flag=True, help="Every scope, and what has none."),
}
SERVER = [
    _option("url", "The server's address. Left out: the server of the data folder."),
    _option("key", "The key. Left out: the operator's key in the data folder."),
    _option("agent", "Whose memory. Left out: the key's own agent, or `default`."),
    click.Option(["--data-dir"], metavar="FOLDER", help="The data folder.  [env: ELYSIUM_DATA_DIR]"),
]


class Connected(click.Command):
    """A command that talks to a server. Its function takes a client, and then the command's own parameters.

    A parameter that no decorator describes is the option of that name in `BY_NAME`, or else a required argument.
    Only a `scoped` command works in a scope. Any other concerns the whole agent or server.
    """

    callback: Callable[..., None]

    def __init__(
        self, *args: Any, scoped: bool = False, json: bool = True, options: Sequence[click.Option] = (), **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        declared = {"client", *(parameter.name for parameter in self.params)}
        implied = [name for name in inspect.getfullargspec(self.callback).args if name not in declared]
        arguments = [click.Argument([name]) for name in implied if name not in BY_NAME]
        self.params = [*arguments, *self.params, *options, *(BY_NAME[name] for name in implied if name in BY_NAME)]
        self._own = [str(parameter.name) for parameter in self.params]
        self.params += [*([SCOPE] if scoped else []), *([JSON] if json else []), *SERVER]

    def invoke(self, ctx: click.Context) -> None:
        from elysium_client import Client, ElysiumError

        if option("all_scopes"):
            if on_command_line("scope"):
                raise click.UsageError("Give either --scope or --all-scopes.", ctx)
            ctx.params["scope"] = None
        url, key = locate(option("url"), option("key"), option("data_dir"))
        try:
            with Client(url, key, agent=option("agent"), scope=option("scope"), retries=RETRIES) as client:
                own = {name: option(name) for name in self._own}
                ctx.invoke(self.callback, client if option("scope") else client.unscoped(), **own)
        except ElysiumError as error:
            is_mistaken = error.code == "UNAUTHENTICATED" and on_command_line("key") and "note_key" in self._own
            advice = " --key is the API key. For a note's key, pass --note-key." if is_mistaken else ""
            raise Failure(error.message + advice, error.code) from None
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            # Python would meet the closed pipe again when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(PIPE_CLOSED)


class Group(click.Group):
    """A group of connected commands. It runs its command `list` when no other is named."""

    command_class = Connected

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        names_none = not args or (args[0].startswith("-") and args[0] not in ctx.help_option_names)
        return super().parse_args(ctx, ["list", *args] if names_none and "list" in self.commands else args)


def command(name: str | None = None, **settings: Any) -> Callable[[Callable[..., None]], Connected]:
    return click.command(name, Connected, **settings)


def option(name: str) -> Any:
    """The value of one of the running command's options, or None if it has no such option."""
    return click.get_current_context().params.get(name)


def on_command_line(name: str) -> bool:
    """Whether the option was given on the command line and not in the environment."""
    return click.get_current_context().get_parameter_source(name) is ParameterSource.COMMANDLINE


def locate(url: str | None, key: str | None, data_dir: str | None) -> tuple[str | None, str]:
    """Finds the server's URL and the key. The data folder's key is only ever sent to that folder's own server."""
    default = platformdirs.user_data_path("elysium", appauthor=False)
    folder = Path(data_dir or os.environ.get("ELYSIUM_DATA_DIR") or default).expanduser()
    url_file, key_file = folder / "server.url", folder / "operator.key"
    if key is not None:
        return url or _read(url_file), key
    local = _read(url_file)
    if url and not (local and _same_server(url, local)):
        raise Failure("The server at --url needs a key. Set ELYSIUM_KEY, or pass --key.", "UNAUTHENTICATED")
    if not local:
        advice = "Start one with `elysium serve`, pass its --data-dir, or set ELYSIUM_URL and ELYSIUM_KEY."
        raise Failure(f"Found no server in the data folder {folder}. {advice}", "UNAVAILABLE")
    if key := _read(key_file):
        return local, key
    raise Failure(f"Cannot read a key from {key_file}. Set ELYSIUM_KEY, or pass --key.", "UNAUTHENTICATED")


def _read(file: Path) -> str | None:
    try:
        return file.read_text(encoding="utf-8-sig").strip() or None
    except OSError:
        return None
    except UnicodeDecodeError:
        advice = "Save it as UTF-8, or delete it and restart the server."
        raise Failure(f"{file} is not UTF-8 text. {advice}", "INVALID") from None


def _same_server(one: str, other: str) -> bool:
    def origin(url: str) -> tuple[object, ...]:
        parts = urlsplit(url.strip())
        return parts.scheme, "127.0.0.1" if parts.hostname == "localhost" else parts.hostname, parts.port or 80

    try:
        return origin(one) == origin(other)
    except ValueError:
        return False
