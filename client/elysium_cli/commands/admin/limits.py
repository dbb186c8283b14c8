"""Commands for limits."""

from decimal import Decimal

import click

from elysium_cli.arguments import ListByDefault
from elysium_cli.connection import NOT_ALLOWED, Connection, connected
from elysium_cli.output import echo, format_time, json_option, one_line, print_json, print_result, print_table


@click.group(cls=ListByDefault)
def limits() -> None:
    """List, set, remove and check an agent's limits."""


@limits.command("list")
@json_option
@connected
def list_limits(connection: Connection, as_json: bool) -> None:
    """List the limits."""
    found = connection.client.agent().limits
    rows = ((one.name, _amount(one.maximum, one.unit)) for one in found)
    print_table(found, as_json, ("NAME", "MAXIMUM"), rows, "No limits.")


@limits.command("set")
@click.argument("name")
@click.argument("maximum", required=False)
@click.option("--unit", help="What it is counted in, such as USD. Left out, the limit keeps its unit.")
@json_option
@connected
def set_limit(connection: Connection, name: str, maximum: str | None, unit: str | None, as_json: bool) -> None:
    """Set or change a limit.

    Without MAXIMUM, only its unit changes.
    """
    from elysium_client import NotFoundError

    client = connection.client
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
    print_result(limit, as_json, one_line(f"The limit {limit.name} is now {_amount(limit.maximum, limit.unit)}."))


@limits.command()
@click.argument("name")
@json_option
@connected
def remove(connection: Connection, name: str, as_json: bool) -> None:
    """Remove a limit.

    After that, a check allows nothing under its name.
    """
    connection.client.remove_limit(name)
    print_result(
        {"name": name}, as_json, one_line(f"Removed the limit {name}. Nothing is now allowed under that name.")
    )


@limits.command()
@click.argument("name")
@click.argument("amount")
@json_option
@connected
def check(connection: Connection, name: str, amount: str, as_json: bool) -> None:
    """Compare an amount with a limit.

    It exits with 0 only if the amount is allowed.
    """
    answer = connection.client.check_limit(name, amount)
    if as_json:
        print_json(answer)
    elif limit := answer.limit:
        echo(one_line(f"{'Allowed' if answer else 'Not allowed'}: the limit is {_amount(limit.maximum, limit.unit)}."))
    else:
        echo("Not allowed: the agent has no limit of that name.")
    if not answer:
        raise click.exceptions.Exit(NOT_ALLOWED)


@limits.command()
@json_option
@connected
def log(connection: Connection, as_json: bool) -> None:
    """List the changes to limits, newest first."""
    changes = list(connection.client.limit_changes())
    rows = (
        (
            format_time(one.created_at),
            one.name,
            _amount(one.before, one.unit_before),
            _amount(one.after, one.unit),
            one.key_name,
        )
        for one in changes
    )
    print_table(changes, as_json, ("WHEN", "LIMIT", "BEFORE", "AFTER", "KEY"), rows, "No changes.")


def _amount(value: Decimal | None, unit: str | None) -> str:
    return "none" if value is None else f"{value:f} {unit or ''}".rstrip()
