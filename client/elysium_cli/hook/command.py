"""`elysium hook`."""

import json
import os
import shlex
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from elysium_cli.connection import SCOPE, SERVER, Failure, locate
from elysium_cli.hook.events import Hook
from elysium_cli.hook.repository import scope_of
from elysium_cli.hook.server import Server, address
from elysium_cli.terminal import echo, one_line

EVENTS = ("SessionStart", "UserPromptSubmit", "PostToolUseFailure", "Stop", "SessionEnd")
# Python takes about a tenth of a second to get this far, and the whole run should end within one.
TIMEOUT = 0.7
# Claude Code gives the hooks of SessionEnd no more than a minute.
MAX_TIMEOUT = 50
TRUST = (
    "Each repository is a scope, and a scope reads only its own notes and the shared ones. If the repositories are all "
    "yours, run `elysium agents set {agent} --trusts-scopes` (the setting `trustsScopes`). Each then also reads the "
    "agent's private notes, such as the lessons of its reflections, without your sharing them first."
)


class NeverBlocking(click.Command):
    """Click exits with 2 on a wrong command line, which Claude Code takes as an order to refuse the user's prompt."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            raise Failure(error.format_message()) from None


@click.command(cls=NeverBlocking, params=[SCOPE, *SERVER], epilog=TRUST.format(agent="AGENT"))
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
def hook(print_settings: bool, print_scope: bool, timeout: float, **given: Any) -> None:
    """Give Claude Code a memory. It runs this command, with an event on standard input.

    A session starts with a briefing, each prompt gets the memories that match it, a failed tool call gets its earlier
    fix, and new turns are stored. Without --scope, each repository has a scope of its own. With ELYSIUM_HOOK=off it
    does nothing. It exits with 0 whatever happens to the server, and never with 2.
    """
    if print_settings:
        _print_settings(timeout, **given)
    elif print_scope:
        echo(given["scope"] or scope_of(Path.cwd()))
    elif (name := (event := _read_event())["hook_event_name"]) in EVENTS and os.environ.get("ELYSIUM_HOOK") != "off":
        try:
            if text := _within(timeout, lambda: _answer(event, **given)):
                click.echo(json.dumps({"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}))
        except Exception as error:
            cause = one_line(str(error) or type(error).__name__)
            # Claude Code shows standard error only in its debug log. The user is told once, and not on every prompt.
            echo(cause, err=True)
            if name == "SessionStart":
                click.echo(json.dumps({"systemMessage": f"Elysium Memory gave no briefing. {cause}"}))


def _read_event() -> dict[str, Any]:
    given = sys.stdin.buffer.read() if sys.stdin and not sys.stdin.isatty() else b""
    with suppress(ValueError, RecursionError):
        match json.loads(given):
            case {"hook_event_name": str(), "session_id": str()} as event:
                return dict(event)
    raise Failure("Standard input holds no event from Claude Code. To set the hook up, pass --print-settings.")


def _within(seconds: float, work: Callable[[], str | None]) -> str | None:
    """Runs the work under one deadline for git, DNS, the disk and the server. Late work ends with the process."""
    outcome: str | Exception | None = TimeoutError(
        f"It took over {seconds:g} s. If the server runs but is slow or far away, raise --timeout."
    )

    def run() -> None:
        nonlocal outcome
        try:
            outcome = work()
        except Exception as error:
            outcome = error

    (thread := threading.Thread(target=run, daemon=True)).start()
    thread.join(seconds)
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _answer(event: dict[str, Any], agent: str | None, scope: str | None, **location: Any) -> str | None:
    # `cwd` follows Claude from folder to folder, and the variable stays where the session started.
    scope = scope or scope_of(Path(os.environ.get("CLAUDE_PROJECT_DIR") or event.get("cwd") or "."))
    return Hook(Server(*locate(**location), agent, scope), event).answer()


def _print_settings(
    timeout: float, url: str | None, key: str | None, agent: str | None, scope: str | None, data_dir: str | None
) -> None:
    """Prints hooks with this call's options, except the key. The path is absolute, as Claude's PATH may lack it."""
    folder = data_dir or os.environ.get("ELYSIUM_DATA_DIR")
    passed = {
        "--url": url and address(url),
        "--agent": agent,
        "--scope": scope,
        "--data-dir": folder and Path(folder).expanduser().absolute(),
        "--timeout": timeout != TIMEOUT and f"{timeout:g}",
    }
    words = [f"{option}={value}" for option, value in passed.items() if value]
    command = shlex.join([str(Path(sys.argv[0]).absolute()), "hook", *words])
    handler = {"type": "command", "command": command, "timeout": int(timeout) + 5}
    click.echo(json.dumps({"hooks": {event: [{"hooks": [handler]}] for event in EVENTS}}, indent=2))
    echo("Add this to ~/.claude/settings.json, or to .claude/settings.local.json for one project.", err=True)
    if key or url:
        echo("It holds no key. Set ELYSIUM_KEY in the environment that Claude Code starts in.", err=True)
    echo(TRUST.format(agent=shlex.quote(agent or "default")), err=True)
