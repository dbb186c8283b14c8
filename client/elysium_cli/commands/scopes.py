"""Commands for scopes. Each takes a scope's name as an argument, so ELYSIUM_SCOPE never chooses what is erased."""

import click

from elysium_cli.arguments import confirm, erasing, limit_option
from elysium_cli.connection import Failure, Group
from elysium_cli.output import camel_case, counted, counted_experience, limited, print_result, print_table
from elysium_cli.terminal import one_line
from elysium_client import Client, ScopeErased

dry_run_option = click.option("--dry-run", is_flag=True, help="Only count, and change nothing.")

scopes = Group("scopes", help="List, change, fill and erase the scopes of an agent's users.")


@scopes.command("list")
@click.option("--starting-with", metavar="TEXT", help="The start of the name, letter for letter.")
@click.option("--containing", metavar="TEXT", help="Any part of the name, in either case.")
@limit_option(default=50)
def list_scopes(client: Client, limit: int, **filter: str | None) -> None:
    """List the scopes, by name."""
    shown = limited(client.scopes(**filter), limit)
    rows = ((one.note_count, one.open_promise_count, one.last_active_at, one.time_zone, one.name) for one in shown)
    print_table(shown, ("NOTES", "PROMISES", "LAST ACTIVE", "ZONE", "NAME"), rows, "No scopes.")


@scopes.command("set")
@click.option("--time-zone", required=True, metavar="ZONE", help="Such as Asia/Tokyo, or `inherit` for the agent's.")
def set_scope(client: Client, name: str, time_zone: str) -> None:
    """Set where a scope's days begin and end."""
    scope = client.set_time_zone(name, None if time_zone == "inherit" else time_zone)
    print_result(scope, f"The time zone of {name} is {scope.time_zone or 'that of its agent'}.")


@scopes.command()
@dry_run_option
def erase(client: Client, name: str, dry_run: bool, yes: bool) -> None:
    """Forget a scope for good.

    Its notes, messages, experience, reflections and keys go, and so do the agent's private lessons that were drawn from
    it. Other lessons that may hold something of it are listed for review. Backups keep what they hold. It needs an
    operator key, or one made with --may-erase.
    """
    erased, agent = client.erase_scope(name, dry_run=True), client.agent().name
    if not erased.existed:
        raise Failure(f"There is no such scope: {name}. Names are exact: see `elysium scopes`.", "NOT_FOUND")
    # The texts are read while they are still there.
    texts = {id: note.text for id in (*erased.lessons_erased, *erased.lessons_to_review) if (note := client.note(id))}
    what = f"delete {agent}'s scope {name} for good, with its keys, {_contents(erased)}"
    with erasing(client, what, yes or dry_run):
        if not dry_run:
            erased = client.erase_scope(name)
        done = "Would erase" if dry_run else "Erased"
        lines = [f"{done} {_contents(erased)} of the scope {name}."]
        lines += [f"{done} lesson {id}: {one_line(texts.get(id, ''))}" for id in erased.lessons_erased]
        lines += [f"Review lesson {id}, which stays: {one_line(texts.get(id, ''))}" for id in erased.lessons_to_review]
        print_result({"dryRun": dry_run, **camel_case(erased)}, *lines)


@scopes.command()
@click.option("--tag", "-t", required=True, metavar="TAG", help="The notes' tag, letter for letter. They keep it.")
@dry_run_option
def move(client: Client, name: str, tag: str, dry_run: bool, yes: bool) -> None:
    """Move the notes that have a tag and no scope into the scope NAME.

    Archived notes move too, and no command moves them back. It needs an operator key. If it is interrupted, run it
    again.
    """
    moved = client.move_notes(tag, name, dry_run=True)
    if moved and not dry_run:
        confirm(f"move {counted(moved, 'note')} into the scope {name} for good", yes)
        moved = client.move_notes(tag, name)
    text = f"{'Would move' if dry_run else 'Moved'} {counted(moved, 'note')} into the scope {name}."
    print_result({"dryRun": dry_run, "notes": moved}, text)


def _contents(erased: ScopeErased) -> str:
    messages = f", {counted(erased.messages, 'message')}" if erased.messages else ""
    lessons = f", {counted(len(erased.lessons_erased), 'derived lesson')}" if erased.lessons_erased else ""
    return f"{counted(erased.notes, 'note')}{messages}{lessons} and {counted_experience(erased.experience)}"
