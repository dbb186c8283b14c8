"""`elysium pitfalls`."""

from typing import Any

import click

from elysium_cli.arguments import erasing
from elysium_cli.connection import Group
from elysium_cli.output import excerpt, format_date, print_result, print_table
from elysium_client import Client

pitfalls = Group("pitfalls", help="The tool calls that fail, and what fixed them.")


@pitfalls.command("list", scoped=True)
@click.option("--tool", metavar="NAME", help="Only this tool's.")
@click.option("--input", metavar="TEXT", help="With --tool: the warnings before this call.")
@click.option("--error", metavar="TEXT", help="The advice after a failure with this output.")
@click.option("--limit", "first", type=click.IntRange(1, 100), default=20, show_default=True, help="The most to list.")
def list_pitfalls(client: Client, all_scopes: bool, **asked: Any) -> None:
    """List the commonest pitfalls. To tell every scope of one, save a lesson that names its action."""
    found, rows = client.pitfalls(all_scopes=all_scopes, **asked), []
    for one in found:
        scope = f"{one.scopes} scopes" if one.scopes > 1 else one.scope
        text = " Fix: ".join(excerpt(part) for part in (one.error, one.fix) if part)
        rows.append((one.id or "lesson", scope, one.failures, format_date(one.last_failed_at), one.action, text))
    print_table(found, ("ID", "SCOPE", "FAILURES", "LAST", "ACTION", "ERROR AND FIX"), rows, "No pitfall is known.")


@pitfalls.command(scoped=True)
def erase(client: Client, id: str, yes: bool) -> None:
    """Erase a pitfall and its moves for good. Its messages stay."""
    with erasing(client, f"erase pitfall {id} for good", yes):
        client.erase_pitfall(id)
    print_result({"id": id}, f"Erased pitfall {id}.")
