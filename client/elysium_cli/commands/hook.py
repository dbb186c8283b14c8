"""`elysium hook`."""

import json
import os
import shlex
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from elysium_cli.connection import Failure, connection_options, locate, scope_option
from elysium_cli.output import echo, one_line, print_json

if TYPE_CHECKING:
    from elysium_client import Client

EVENTS = ("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd")
# Python takes about a tenth of a second to get this far, and the whole run should end within one.
TIMEOUT = 0.7
# Claude Code gives the hooks of SessionEnd no more than a minute.
MAX_TIMEOUT = 50


class NeverBlocking(click.Command):
    """Click exits with 2 on a wrong command line, which Claude Code takes as an order to refuse the user's prompt."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            raise Failure(error.format_message()) from None


@dataclass(frozen=True)
class Options:
    url: str | None
    key: str | None = field(repr=False)
    agent: str | None
    scope: str | None
    data_dir: str | None
    timeout: float


@click.command(cls=NeverBlocking)
@click.option("--print-settings", is_flag=True, help="Print what to paste into Claude Code's settings.")
@click.option("--print-scope", is_flag=True, help="Print the scope of the current folder.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, MAX_TIMEOUT, min_open=True),
    default=TIMEOUT,
    show_default=True,
    metavar="SECONDS",
    help="How long one event may take.",
)
@scope_option
@connection_options
def hook(print_settings: bool, print_scope: bool, **given: Any) -> None:
    """Give Claude Code a memory. It runs this command, with an event on standard input.

    A session starts with a briefing, each prompt gets the memories that match it, and new turns are stored. Without
    --scope, each repository has a scope of its own. It exits with 0 whatever happens to the server, and never with 2.
    """
    options = Options(**given)
    if print_settings:
        _print_settings(options)
    elif print_scope:
        echo(_scope(options, Path.cwd()))
    else:
        _handle(_read_event(), options)


def _read_event() -> dict[str, Any]:
    given = sys.stdin.buffer.read() if sys.stdin and not sys.stdin.isatty() else b""
    with suppress(ValueError, RecursionError):
        match json.loads(given):
            case {"hook_event_name": str(), "session_id": str()} as event:
                return dict(event)
    raise Failure("Standard input holds no event from Claude Code. To set the hook up, pass --print-settings.")


def _handle(event: dict[str, Any], options: Options) -> None:
    name = event["hook_event_name"]
    if name not in EVENTS:
        return
    try:
        if text := _within(options.timeout, lambda: _answer(event, options)):
            print_json({"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}})
    except Exception as error:
        cause = one_line(str(error) or type(error).__name__)
        # Claude Code shows standard error only in its debug log. The user is told once, and not on every prompt.
        echo(cause, err=True)
        if name == "SessionStart":
            print_json({"systemMessage": f"Elysium Memory gave no briefing. {cause}"})


def _within(seconds: float, work: Callable[[], str | None]) -> str | None:
    """One deadline covers git, DNS, the disk and the server. Work that misses it ends with the process."""
    from concurrent.futures import Future, wait

    outcome: Future[str | None] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    if not wait([outcome], seconds).done:
        raise TimeoutError(f"It took over {seconds:g} s. If the server runs but is slow or far away, raise --timeout.")
    return outcome.result()


def _answer(event: dict[str, Any], options: Options) -> str | None:
    # httpx imports its own command line if it can, and rich with it. That would be a quarter of the start-up.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    from elysium_cli.hook.events import Hook
    from elysium_cli.hook.sessions import Sessions

    # `cwd` follows Claude from folder to folder, and the variable stays where the session started.
    scope = _scope(options, Path(os.environ.get("CLAUDE_PROJECT_DIR") or event.get("cwd") or "."))
    url, key = locate(options.url, options.key, options.data_dir)
    with _client(url, key, options, scope) as client:
        sessions = Sessions(client.url, key, options.agent, scope)
        transcript = str(Path(event.get("transcript_path") or "").expanduser())
        return Hook(client, scope, sessions, sessions.open(event["session_id"], transcript)).answer(event)


def _client(url: str | None, key: str, options: Options, scope: str | None = None) -> "Client":
    from elysium_client import Client

    return Client(url, key, agent=options.agent, scope=scope, timeout=options.timeout + 1, retries=0)


def _scope(options: Options, folder: Path) -> str:
    from elysium_cli.hook.repository import scope_of

    return options.scope or scope_of(folder)


def _print_settings(options: Options) -> None:
    """The command has this call's options, except the key. Its path is absolute, as it may not be on Claude's PATH."""
    from elysium_client import ElysiumError

    try:
        # The client's form of an address has no password, and no key from a sign-in link.
        with _client(options.url, "unused", options) as client:
            url = options.url and client.url
    except ElysiumError as error:
        raise Failure(error.message) from None
    folder = options.data_dir or os.environ.get("ELYSIUM_DATA_DIR")
    passed = {
        "--url": url,
        "--agent": options.agent,
        "--scope": options.scope,
        "--data-dir": folder and Path(folder).expanduser().absolute(),
        "--timeout": options.timeout != TIMEOUT and f"{options.timeout:g}",
    }
    words = [f"{option}={value}" for option, value in passed.items() if value]
    command = shlex.join([str(Path(sys.argv[0]).absolute()), "hook", *words])
    handler = {"type": "command", "command": command, "timeout": int(options.timeout) + 5}
    click.echo(json.dumps({"hooks": {event: [{"hooks": [handler]}] for event in EVENTS}}, indent=2))
    echo("Add this to ~/.claude/settings.json, or to .claude/settings.local.json for one project.", err=True)
    if options.key or options.url:
        echo("It holds no key. Set ELYSIUM_KEY in the environment that Claude Code starts in.", err=True)
