"""`elysium demo`."""

import shlex
import sys
from typing import TYPE_CHECKING
from urllib.parse import quote

import click

from api.cli.connection import Connection, connected, was_typed

if TYPE_CHECKING:
    from api.cli.demo_data import Month

NAME = "demo"


@click.command()
@connected
def demo(connection: Connection) -> None:
    """Fill the agent `demo` with a made-up month.

    It needs an operator key, and writes to no agent but one that it created. --agent gives that agent another name.
    Run again, it finishes an interrupted run, and otherwise changes nothing.
    """
    from api.cli.demo_data import Month

    # ELYSIUM_AGENT names the agent that someone really uses.
    name = connection.agent if connection.agent and was_typed("agent") else NAME
    month = Month(connection.client, name)
    if month.is_loaded:
        click.echo(f"The agent `{month.name}` already holds the made-up month. Nothing was changed.")
    else:
        month.load()
        click.echo(f"The agent `{month.name}` now holds a month as the assistant of a coffee roastery.")
    agent = month.client.agent()
    click.echo(
        f"All of it is made up: {sum(1 for _ in month.client.notes())} notes, with {agent.open_promise_count} open "
        f"promises and {agent.lesson_count} lessons, and {sum(1 for _ in month.client.reflections())} reflections."
    )
    _suggest(connection, month)


def _suggest(connection: Connection, month: "Month") -> None:
    context = click.get_current_context()
    where = [word for name in ("url", "data_dir") if was_typed(name) for word in (_flag(name), context.params[name])]

    def command(*words: str) -> str:
        return "  " + shlex.join(["elysium", *words, *where])

    # As when the server starts, the key stays out of anything that is not a terminal.
    fragment = f"#key={quote(connection.key, safe='')}" if sys.stdout.isatty() else ""
    own = ("--agent", month.name)
    lines = [
        f"\nOpen the page:\n\n  {connection.url}/agents/{month.name}{fragment}\n\nOr try:\n",
        *(command("search", query, *own) for query in month.story["searches"]),
        command("briefing", month.story["situation"], *own),
        command("promises", *own),
        command("lessons", *own),
    ]
    if month.client.health().llm.state != "off":
        lines += [
            "\nThe server's model leaves this agent alone. To let it reflect:\n",
            command("agents", "set", month.name, "--no-self-reflects"),
            command("reflect", *own),
        ]
    click.echo("\n".join([*lines, "\nTo remove it:\n", command("agents", "erase", month.name)]))


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
