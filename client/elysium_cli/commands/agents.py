"""Commands for agents, and for the timing of their reflections."""

from typing import Any

import click

from elysium_cli.arguments import erasing
from elysium_cli.connection import Group, command, on_command_line
from elysium_cli.output import facts, format_time, print_result, print_table
from elysium_cli.terminal import echo
from elysium_client import Agent, Client, Settings

INHERIT = "inherit"

agents = Group("agents", help="List, create, change and erase agents.")


def _timing_option(flag: str, metavar: str, number: click.ParamType[Any], help: str) -> click.Option:
    def read(value: str) -> object:
        return value if value == INHERIT else number(value)

    return click.Option([flag], type=read, metavar=metavar, help=f"{help}, or `{INHERIT}`.")


TIMING = [
    _timing_option("--hours", "HOURS", click.FLOAT, "Minimum hours between reflections"),
    _timing_option("--min-thoughts", "N", click.INT, "Minimum new thoughts for a reflection"),
]


@agents.command("list")
def list_agents(client: Client) -> None:
    """List the agents that the key can access."""
    found = list(client.agents())
    rows = (
        (one.name, f"{one.lesson_count}/{one.lesson_capacity}", one.open_promise_count, describe_progress(one))
        for one in found
    )
    print_table(found, ("NAME", "LESSONS", "PROMISES", "NEXT REFLECTION"), rows, "No agents.")


@agents.command()
def create(client: Client, name: str) -> None:
    """Create an agent with an empty memory."""
    agent = client.create_agent(name)
    print_result(agent, f"Created the agent {agent.name}. For its key: elysium keys create NAME --agent {agent.name}")


@agents.command("set", options=TIMING)
@click.option("--paused/--no-paused", default=None, help="Stop or resume its scheduled reflections.")
@click.option("--self-reflects/--no-self-reflects", default=None, help="Keep the server's model from its work.")
@click.option("--scopes-reflect/--no-scopes-reflect", default=None, help="Give each scope reflections of its own.")
@click.option("--trusts-scopes/--no-trusts-scopes", default=None, help="Let its scopes read its private notes.")
@click.option("--time-zone", metavar="ZONE", help="Where its days begin and end, such as Europe/Lisbon.")
@click.option("--extraction-instructions", metavar="TEXT", help="What to note or leave out. Empty removes them.")
@click.option("--retention-days", type=int, metavar="N", help="Delete older messages and experience. 0 keeps all.")
def set_agent(client: Client, name: str, **changes: Any) -> None:
    """Change how an agent reflects and extracts, what it keeps and shares, or its time zone.

    What is left out is kept. Trust scopes only if they are all your own, as repositories are. A bound key never reads
    a private note.
    """
    timing = _changes(hours=changes.pop("hours"), min_thoughts=changes.pop("min_thoughts"))
    agent = client.update_agent(name, **changes, **timing)
    others = {
        "Next reflection": describe_progress(agent),
        "Time zone": agent.time_zone,
        "Scopes reflect": "yes" if agent.scopes_reflect else "no",
        "Trusts scopes": "yes" if agent.trusts_scopes else "no",
        "Retention": f"{agent.retention_days} days" if agent.retention_days else "for good",
        "Extraction instructions": agent.extraction_instructions or "none",
    }
    print_result(agent, *facts(_timing(agent.settings) | others))


@agents.command()
def erase(client: Client, name: str, yes: bool) -> None:
    """Delete an agent and all its memory for good."""
    agent = client.for_agent(name).agent()
    if agent.name == "default":
        echo("Without the agent default, every command and program with an operator key must name its agent.", err=True)
    with erasing(client, f"delete the agent {agent.name} for good, with its memory, limits and keys", yes):
        client.erase_agent(name)
        print_result({"id": agent.id}, f"Erased the agent {agent.name}.")


@command(options=TIMING)
def settings(client: Client, **timing: Any) -> None:
    """Show or change when reflections fall due.

    These apply to every agent that has none of its own from `elysium agents set`.
    """
    changes = _changes(**timing)
    if on_command_line("agent"):
        raise click.UsageError("These settings are the whole server's. For one agent, use `elysium agents set`.")
    current = client.update_settings(**changes) if changes else client.settings()
    print_result(current, *facts(_timing(current)))


def describe_progress(agent: Agent) -> str:
    progress = agent.next_reflection
    runner = "the server" if agent.reflector == "SERVER" else "the agent"
    if current := progress.current:
        if current.retry_at:
            retry = f"to be retried at {format_time(current.retry_at)}"
            return f"{'paused after a failed attempt' if agent.paused else retry}: {current.last_error}"
        return f"running, by {runner}" if current.status == "RUNNING" else f"waiting for {runner}"
    if agent.paused:
        return "paused"
    earliest = format_time(progress.earliest_at)
    return f"{progress.new_thoughts} of {progress.thoughts_needed} thoughts, not before {earliest}"


def _changes(**given: Any) -> dict[str, Any]:
    return {f"reflection_{name}": None if one == INHERIT else one for name, one in given.items() if one is not None}


def _timing(settings: Settings) -> dict[str, str]:
    hours = f"{settings.reflection_hours:g} ({settings.reflection_hours_source})"
    thoughts = f"{settings.reflection_min_thoughts} ({settings.reflection_min_thoughts_source})"
    return {"Hours": hours.lower().replace("_", " "), "Min thoughts": thoughts.lower().replace("_", " ")}
