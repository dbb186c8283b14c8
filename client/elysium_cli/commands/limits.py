"""Commands for limits."""

from decimal import Decimal

import click

from elysium_cli.connection import NOT_ALLOWED, Group
from elysium_cli.output import print_result, print_table
from elysium_cli.terminal import one_line
from elysium_client import Client, NotFoundError

NO_LIMIT = "the agent has no limit of that name"

limits = Group("limits", help="List, set, remove and check an agent's limits.")


@limits.command("list")
def list_limits(client: Client) -> None:
    """List the limits."""
    found = client.agent().limits
    rows = ((one.name, _amount(one.maximum, one.unit)) for one in found)
    print_table(found, ("NAME", "MAXIMUM"), rows, "No limits.")


@limits.command("set")
@click.argument("maximum", required=False)
@click.option("--unit", help="What it is counted in, such as USD. Left out, the limit keeps its unit.")
def set_limit(client: Client, name: str, maximum: str | None, unit: str | None) -> None:
    """Set or change a limit.

    Without MAXIMUM, only its unit changes.
    """
    if maximum is None:
        if unit is None:
            raise click.UsageError("Give a MAXIMUM, a --unit or both.")
        limit = client.update_limit(name, unit=unit or None)
    elif unit is None:
        try:
            limit = client.update_limit(name, maximum=maximum)
        except NotFoundError:
            limit = client.set_limit(name, maximum)
    else:
        limit = client.set_limit(name, maximum, unit or None)
    print_result(limit, one_line(f"The limit {limit.name} is now {_amount(limit.maximum, limit.unit)}."))


@limits.command()
def remove(client: Client, name: str) -> None:
    """Remove a limit.

    After that, a check allows nothing under its name.
    """
    client.remove_limit(name)
    print_result({"name": name}, one_line(f"Removed the limit {name}. Nothing is now allowed under that name."))


@limits.command()
def check(client: Client, name: str, amount: str) -> None:
    """Compare an amount with a limit.

    It exits with 0 only if the amount is allowed.
    """
    answer = client.check_limit(name, amount)
    limit = f"the limit is {_amount(answer.limit.maximum, answer.limit.unit)}" if answer.limit else NO_LIMIT
    print_result(answer, one_line(f"{'Allowed' if answer else 'Not allowed'}: {limit}."))
    if not answer:
        raise click.exceptions.Exit(NOT_ALLOWED)


@limits.command()
def log(client: Client) -> None:
    """List the changes to limits, newest first."""
    changes = list(client.limit_changes())
    rows = (
        (one.created_at, one.name, _amount(one.before, one.unit_before), _amount(one.after, one.unit), one.key_name)
        for one in changes
    )
    print_table(changes, ("WHEN", "LIMIT", "BEFORE", "AFTER", "KEY"), rows, "No changes.")


def _amount(value: Decimal | None, unit: str | None) -> str:
    return "none" if value is None else f"{value:f} {unit or ''}".rstrip()
