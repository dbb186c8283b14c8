"""Commands for keys."""

from typing import TYPE_CHECKING

import click

from api.cli.arguments import ROLES, ListByDefault, one_of
from api.cli.connection import Connection, connected, on_command_line
from api.cli.output import echo, format_date, json_option, one_line, print_result, print_table

if TYPE_CHECKING:
    from elysium_client import ApiKey, Role

DEFAULT_AGENT_NOTICE = (
    "No --agent was given, so this key is for the agent `default` and shares its memory. For a separate memory, run "
    "`elysium agents create AGENT`, then `elysium keys create NAME --agent AGENT`."
)


@click.group(cls=ListByDefault)
def keys() -> None:
    """List, create and revoke keys."""


@keys.command("list")
@json_option
@connected
def list_keys(connection: Connection, as_json: bool) -> None:
    """List the keys, without their secrets.

    With --agent, only that agent's.
    """
    agent = connection.client.agent().name if on_command_line("agent") else None
    found = [key for key in connection.client.api_keys() if agent in (None, key.agent)]
    rows = (
        (key.id, key.role.lower(), key.agent, format_date(key.created_at), format_date(key.revoked_at), key.name)
        for key in found
    )
    print_table(found, as_json, ("ID", "ROLE", "AGENT", "CREATED", "REVOKED", "NAME"), rows, "No keys.")


@keys.command()
@click.argument("name")
@click.option("--role", type=one_of(ROLES), default="agent", show_default=True, help="What it may do.")
@json_option
@connected
def create(connection: Connection, name: str, role: "Role", as_json: bool) -> None:
    """Make a key, and print its secret this once.

    NAME is only a label. The key belongs to the agent that --agent names, or else to `default`. Standard output holds
    the secret alone.
    """
    if role == "OPERATOR" and on_command_line("agent"):
        raise click.UsageError("An operator key reaches every agent. Leave out --agent, or choose another --role.")
    created = connection.client.create_key(name, role)
    if role != "OPERATOR" and connection.agent is None:
        echo(DEFAULT_AGENT_NOTICE, err=True)
    if not as_json:
        echo(f"Made {describe_key(created.api_key)}. Its secret is shown only now:", err=True)
    print_result(created, as_json, created.secret)


@keys.command()
@click.argument("id")
@json_option
@connected
def revoke(connection: Connection, id: str, as_json: bool) -> None:
    """Stop a key at once."""
    key = connection.client.revoke_key(id)
    print_result(key, as_json, f"Revoked {describe_key(key)}.")


def describe_key(key: "ApiKey") -> str:
    return f'{key.role.lower()} key {key.id} "{one_line(key.name)}"' + (f" for {key.agent}" if key.agent else "")
