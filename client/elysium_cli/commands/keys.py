"""Commands for keys."""

import click

from elysium_cli.arguments import one_of
from elysium_cli.connection import Group, on_command_line, option
from elysium_cli.output import format_date, print_result, print_table, remark
from elysium_cli.terminal import echo, one_line
from elysium_client import ApiKey, Client, Role

DEFAULT_AGENT_NOTICE = (
    "No --agent was given, so this key is for the agent `default` and shares its memory. For a separate memory, run "
    "`elysium agents create AGENT`, then `elysium keys create NAME --agent AGENT`."
)
BOUND_KEY_WARNING = (
    "Warning: a bound key also reads all the agent's shared notes and lessons. If some are about other users, move "
    "them into scopes with `elysium scopes move` before you hand it out."
)

keys = Group("keys", help="List, create and revoke keys.")


@keys.command("list")
def list_keys(client: Client) -> None:
    """List the keys, without their secrets.

    With --agent, only that agent's.
    """
    agent = client.agent().name if on_command_line("agent") else None
    found = [key for key in client.api_keys() if agent in (None, key.agent)]
    rows = []
    for key in found:
        erases, dates = "yes" if _was_given_erasure(key) else None, map(format_date, (key.created_at, key.revoked_at))
        rows.append((key.id, key.role.lower(), key.agent, key.scope, erases, *dates, key.name))
    print_table(found, ("ID", "ROLE", "AGENT", "SCOPE", "ERASES", "CREATED", "REVOKED", "NAME"), rows, "No keys.")


@keys.command(scoped=True)
@click.option("--role", type=one_of(Role), default="agent", show_default=True, help="What it may do.")
@click.option("--may-erase", is_flag=True, help="Let an agent key erase what it may write.")
def create(client: Client, name: str, role: Role, may_erase: bool) -> None:
    """Make a key, and print its secret this once.

    NAME is only a label. The key belongs to the agent that --agent names, or else to `default`. Standard output holds
    the secret alone. With --scope the key is bound: it writes only that scope, and reads it and all shared notes.
    """
    if role == "OPERATOR" and on_command_line("agent"):
        raise click.UsageError("An operator key reaches every agent. Leave out --agent, or choose another --role.")
    created = client.create_key(name, role, may_erase=may_erase)
    if created.api_key.scope:
        echo(BOUND_KEY_WARNING, err=True)
    if role != "OPERATOR" and option("agent") is None:
        echo(DEFAULT_AGENT_NOTICE, err=True)
    remark(f"Made {describe_key(created.api_key)}. Its secret is shown only now:")
    print_result(created, created.secret)


@keys.command()
def revoke(client: Client, id: str) -> None:
    """Stop a key at once."""
    key = client.revoke_key(id)
    print_result(key, f"Revoked {describe_key(key)}.")


def describe_key(key: ApiKey) -> str:
    agent = f" for {key.agent}" if key.agent else ""
    scope = f", bound to the scope {key.scope}" if key.scope else ""
    erasure = ", which may erase" if _was_given_erasure(key) else ""
    return f'{key.role.lower()} key {key.id} "{one_line(key.name)}"{agent}{scope}{erasure}'


def _was_given_erasure(key: ApiKey) -> bool:
    return key.may_erase and key.role != "OPERATOR"
