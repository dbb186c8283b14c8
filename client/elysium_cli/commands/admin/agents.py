"""Commands for agents, and for the timing of their reflections."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from elysium_cli.arguments import ListByDefault, confirm, yes_option
from elysium_cli.connection import Connection, connected, on_command_line
from elysium_cli.output import echo, format_time, json_option, print_result, print_table

if TYPE_CHECKING:
    from elysium_client import Agent, Settings

INHERIT = "inherit"


def timing_options(command: Callable[..., None]) -> Callable[..., None]:
    click.option("--min-thoughts", metavar="N", help=f"Minimum new thoughts for a reflection, or `{INHERIT}`.")(command)
    click.option("--hours", metavar="HOURS", help=f"Minimum hours between reflections, or `{INHERIT}`.")(command)
    return command


@click.group(cls=ListByDefault)
def agents() -> None:
    """List, create, change and erase agents."""


@agents.command("list")
@json_option
@connected
def list_agents(connection: Connection, as_json: bool) -> None:
    """List the agents that the key can access."""
    found = list(connection.client.agents())
    rows = (
        (one.name, f"{one.lesson_count}/{one.lesson_capacity}", one.open_promise_count, describe_progress(one))
        for one in found
    )
    print_table(found, as_json, ("NAME", "LESSONS", "PROMISES", "NEXT REFLECTION"), rows, "No agents.")


@agents.command()
@click.argument("name")
@json_option
@connected
def create(connection: Connection, name: str, as_json: bool) -> None:
    """Create an agent with an empty memory."""
    agent = connection.client.create_agent(name)
    print_result(
        agent, as_json, f"Created the agent {agent.name}. For its key: elysium keys create NAME --agent {agent.name}"
    )


@agents.command("set")
@click.argument("name")
@click.option("--paused/--no-paused", default=None, help="Stop or resume its scheduled reflections.")
@click.option("--self-reflects/--no-self-reflects", default=None, help="Keep the server's model from its work.")
@click.option("--time-zone", metavar="ZONE", help="Where its days begin and end, such as Europe/Lisbon.")
@timing_options
@json_option
@connected
def set_agent(
    connection: Connection,
    name: str,
    paused: bool | None,
    self_reflects: bool | None,
    time_zone: str | None,
    as_json: bool,
    **timing: Any,
) -> None:
    """Change how an agent reflects, or its time zone.

    What is left out is kept.
    """
    agent = connection.client.update_agent(
        name, paused=paused, self_reflects=self_reflects, time_zone=time_zone, **_changes(**timing)
    )
    rows = [*_timing(agent.settings), ("Next reflection", describe_progress(agent)), ("Time zone", agent.time_zone)]
    print_table(agent, as_json, ("", ""), rows)


@agents.command()
@click.argument("name")
@yes_option
@json_option
@connected
def erase(connection: Connection, name: str, yes: bool, as_json: bool) -> None:
    """Delete an agent and all its memory for good."""
    agent = connection.client.for_agent(name).agent()
    if agent.name == "default":
        echo("Without the agent default, every command and program with an operator key must name its agent.", err=True)
    confirm(f"delete the agent {agent.name} for good, with its memory, limits and keys", yes)
    connection.client.erase_agent(name)
    print_result({"id": agent.id}, as_json, f"Erased the agent {agent.name}.")


@click.command()
@timing_options
@json_option
@connected
def settings(connection: Connection, as_json: bool, **timing: Any) -> None:
    """Show or change when reflections fall due.

    These apply to every agent that has none of its own from `elysium agents set`.
    """
    changes = _changes(**timing)
    if on_command_line("agent"):
        raise click.UsageError("These settings are the whole server's. For one agent, use `elysium agents set`.")
    current = connection.client.update_settings(**changes) if changes else connection.client.settings()
    print_table(current, as_json, ("", ""), _timing(current))


def describe_progress(agent: "Agent") -> str:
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


def _changes(hours: str | None, min_thoughts: str | None) -> dict[str, Any]:
    def number(flag: str, value: str, kind: type[float] | type[int]) -> float | None:
        try:
            return None if value == INHERIT else kind(value)
        except ValueError:
            wanted = "a whole number" if kind is int else "a number"
            raise click.BadParameter(f"it must be {wanted}, or `{INHERIT}`.", param_hint=flag) from None

    changes = {}
    if hours is not None:
        changes["reflection_hours"] = number("--hours", hours, float)
    if min_thoughts is not None:
        changes["reflection_min_thoughts"] = number("--min-thoughts", min_thoughts, int)
    return changes


def _timing(settings: "Settings") -> list[tuple[str, str]]:
    def source(name: str) -> str:
        return name.lower().replace("_", " ")

    return [
        ("Hours", f"{settings.reflection_hours:g} ({source(settings.reflection_hours_source)})"),
        ("Min thoughts", f"{settings.reflection_min_thoughts} ({source(settings.reflection_min_thoughts_source)})"),
    ]
