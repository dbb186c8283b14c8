"""`elysium demo`."""

import shlex
import sys
from typing import TYPE_CHECKING
from urllib.parse import quote

import click

from elysium_cli.connection import Connection, connected, on_command_line

if TYPE_CHECKING:
    from elysium_cli.demo.loader import DemoLoader

NAME = "demo"


@click.command()
@connected
def demo(connection: Connection) -> None:
    """Fill the agent `demo` with a made-up month.

    It needs an operator key, and writes to no agent but one that it created. --agent gives that agent another name.
    Run again, it finishes an interrupted run, and otherwise changes nothing.
    """
    from elysium_cli.demo.loader import DemoLoader

    # ELYSIUM_AGENT is ignored, because it names an agent that is in real use.
    name = connection.agent if connection.agent and on_command_line("agent") else NAME
    loader = DemoLoader(connection.client, name)
    if loader.is_loaded:
        click.echo(f"The agent `{loader.name}` already holds the made-up month. Nothing was changed.")
    else:
        loader.load()
        click.echo(f"The agent `{loader.name}` now holds a month as the assistant of a coffee roastery.")
    client = loader.client
    lists = client.notes(all_scopes=True), client.scopes(), client.conversations(all_scopes=True), client.reflections()
    counts = (sum(1 for _ in items) for items in lists)
    click.echo("All of it is made up: {} notes, {} users, {} conversations and {} reflections.".format(*counts))
    _suggest(connection, loader)


def _suggest(connection: Connection, loader: "DemoLoader") -> None:
    location_flags: list[str] = []
    for flag, name in (("--url", "url"), ("--data-dir", "data_dir")):
        if on_command_line(name):
            location_flags += [flag, click.get_current_context().params[name]]

    def command(*words: str) -> str:
        return "  " + shlex.join(["elysium", *words, *location_flags])

    # The key is printed only to a terminal, so that it stays out of logs.
    fragment = f"#key={quote(connection.key, safe='')}" if sys.stdout.isatty() else ""
    agent_flag = ("--agent", loader.name)
    lines = [
        f"\nOpen the page:\n\n  {connection.client.url}/agents/{loader.name}{fragment}\n\nOr try:\n",
        *(command("search", query, *agent_flag) for query in loader.data["searches"]),
        command("search", loader.data["user_search"], "--scope", loader.data["user"], *agent_flag),
        command("briefing", loader.data["situation"], *agent_flag),
        command("promises", *agent_flag),
        command("lessons", *agent_flag),
    ]
    if loader.client.health().llm.state != "off":
        lines += [
            "\nThe server's model leaves this agent alone. To let it reflect:\n",
            command("agents", "set", loader.name, "--no-self-reflects"),
            command("reflect", *agent_flag),
        ]
    click.echo("\n".join([*lines, "\nTo remove it:\n", command("agents", "erase", loader.name)]))
