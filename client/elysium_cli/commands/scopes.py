"""Commands for scopes. Each takes a scope's name as an argument, so ELYSIUM_SCOPE never chooses what is erased."""

import sys
from itertools import islice
from typing import TYPE_CHECKING

import click

from elysium_cli.arguments import ListByDefault, confirm, yes_option
from elysium_cli.connection import Connection, connected
from elysium_cli.output import counted, counted_experience, echo, format_time, json_option, print_result, print_table

if TYPE_CHECKING:
    from elysium_client import ScopeErased

dry_run_option = click.option("--dry-run", is_flag=True, help="Only count, and change nothing.")


@click.group(cls=ListByDefault)
def scopes() -> None:
    """List, fill and erase the scopes of an agent's users."""


@scopes.command("list")
@click.option("--starting-with", metavar="TEXT", help="The start of the name, letter for letter.")
@click.option("--containing", metavar="TEXT", help="Any part of the name. A to Z match in either case.")
@click.option("--limit", "-n", type=click.IntRange(0), default=50, show_default=True, help="How many; 0 for all.")
@json_option
@connected
def list_scopes(
    connection: Connection, starting_with: str | None, containing: str | None, limit: int, as_json: bool
) -> None:
    """List the scopes, by name."""
    all_scopes = connection.client.scopes(starting_with=starting_with, containing=containing)
    shown = list(islice(all_scopes, min(limit, sys.maxsize) or None))
    rows = ((one.note_count, one.open_promise_count, format_time(one.last_active_at), one.name) for one in shown)
    print_table(shown, as_json, ("NOTES", "PROMISES", "LAST ACTIVE", "NAME"), rows, "No scopes.")
    if next(all_scopes, None):
        echo(f"There are more than these {limit}. For all of them, pass --limit 0.", err=True)


@scopes.command()
@click.argument("name")
@dry_run_option
@yes_option
@json_option
@connected
def erase(connection: Connection, name: str, dry_run: bool, yes: bool, as_json: bool) -> None:
    """Forget a scope for good.

    Its notes, lessons, experience and keys go, and so does the closing text of each reflection that studied it. Backups
    keep what they hold. It needs an operator key, or one made with --may-erase.
    """
    client = connection.client
    erased, agent = client.erase_scope(name, dry_run=True), client.agent().name
    if not dry_run:
        confirm(f"delete {agent}'s scope {name} for good, with its keys, {_contents(erased)}", yes)
        erased = client.erase_scope(name)
    text = f"{'Would erase' if dry_run else 'Erased'} {_contents(erased)} of the scope {name}."
    print_result({"dryRun": dry_run, **vars(erased)}, as_json, text)
    if not any(vars(erased).values()):
        echo("That scope held nothing. Names are exact: see `elysium scopes`.", err=True)


@scopes.command()
@click.argument("name")
@click.option("--tag", "-t", required=True, metavar="TAG", help="The notes' tag, letter for letter. They keep it.")
@dry_run_option
@yes_option
@json_option
@connected
def move(connection: Connection, name: str, tag: str, dry_run: bool, yes: bool, as_json: bool) -> None:
    """Move the shared notes with a tag into the scope NAME.

    Archived notes move too, and no command moves them back. It needs an operator key. If it is interrupted, run it
    again.
    """
    moved = connection.client.move_notes(tag, name, dry_run=True)
    if moved and not dry_run:
        confirm(f"move {counted(moved, 'shared note')} into the scope {name} for good", yes)
        moved = connection.client.move_notes(tag, name)
    text = f"{'Would move' if dry_run else 'Moved'} {counted(moved, 'note')} into the scope {name}."
    print_result({"dryRun": dry_run, "notes": moved}, as_json, text)


def _contents(erased: "ScopeErased") -> str:
    messages = f", {counted(erased.messages, 'message')}" if erased.messages else ""
    return f"{counted(erased.notes, 'note')}{messages} and {counted_experience(erased.experience)}"
