"""Commands that save and change notes."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from elysium_cli.arguments import KINDS, STATUSES, Json, Time, confirm, one_of, read_text, yes_option
from elysium_cli.connection import Connection, Failure, connected, scope_option
from elysium_cli.output import (
    counted,
    echo,
    format_due,
    format_time,
    json_option,
    one_line,
    print_json,
    print_result,
    print_table,
    table,
)

if TYPE_CHECKING:
    from elysium_client import Note, NoteRestored, NoteStatus


@click.command()
@click.argument("text", nargs=-1, required=True)
@click.option("--kind", "-k", type=one_of(KINDS), help="Left out: promise with --due, else worldview.")
@click.option("--importance", "-i", type=click.IntRange(1, 5), default=3, show_default=True, help="5 is vital.")
@click.option("--tag", "-t", "tags", multiple=True, metavar="TAG", help="A label to filter by. May be repeated.")
@click.option(
    "--due",
    "due_at",
    type=Time(future=True, whole_days=True),
    help="When it is due: by the end of 2026-03-24, or 3d from now.",
)
@click.option("--learned", "created_at", type=Time(future=False), help="When it was learned, if before now.")
@click.option("--supersedes", multiple=True, metavar="ID", help="A note that this one replaces. May be repeated.")
@click.option("--note-key", metavar="NAME", help="Your own name for it. It replaces the note that has this key.")
@click.option("--metadata", type=Json(), help="Your own data. It is not searched.")
@scope_option
@json_option
@connected
def remember(connection: Connection, text: tuple[str, ...], note_key: str | None, as_json: bool, **fields: Any) -> None:
    """Save a note.

    A TEXT of `-` is read from standard input. Repeating an open note reinforces it.
    """
    fields["kind"] = fields["kind"] or ("PROMISE" if fields["due_at"] else "WORLDVIEW")
    saved = connection.client.remember(read_text(*text), key=note_key, find_similar=True, **fields)
    if as_json:
        print_json(saved)
        return
    echo(f"{'Saved' if saved.outcome == 'ADDED' else 'Reinforced'} {saved.note.kind.lower()} {saved.note.id}.")
    _list("Archived", saved.archived)
    _list("Similar to", saved.similar)


@click.command()
@click.argument("id")
@click.argument("status", type=one_of(STATUSES))
@scope_option
@json_option
@connected
def mark(connection: Connection, id: str, status: "NoteStatus", as_json: bool) -> None:
    """Mark a note as kept, broken, archived or open.

    A promise leaves the briefing once it is not open. An archived note is hidden, and any other status restores it.
    """
    # Unlike `update`, this tells what left the book if the new status restores the note.
    _report_status(connection.client.restore(id, status=status), as_json)


@click.command()
@click.argument("id")
@scope_option
@json_option
@connected
def unarchive(connection: Connection, id: str, as_json: bool) -> None:
    """Restore a note with the status that it had."""
    _report_status(connection.client.restore(id), as_json)


@click.command()
@click.argument("id")
@click.argument("verdict", type=one_of(["helpful", "harmful"]))
@scope_option
@json_option
@connected
def rate(connection: Connection, id: str, verdict: str, as_json: bool) -> None:
    """Say whether a lesson helped or misled."""
    lesson = connection.client.rate(id, helpful=verdict == "helpful")
    print_result(
        lesson, as_json, f"Lesson {lesson.id} is now rated {lesson.helpful} helpful, {lesson.harmful} harmful."
    )


@click.command()
@click.argument("id")
@yes_option
@scope_option
@json_option
@connected
def erase(connection: Connection, id: str, yes: bool, as_json: bool) -> None:
    """Delete a note for good.

    It needs an operator key, or one made with --may-erase. To hide a note in a way that can be undone, use
    `elysium mark ID archived`.
    """
    note = _get_note(connection, id)
    confirm(f'delete {note.agent}\'s note "{one_line(note.text)[:200]}" for good', yes)
    connection.client.erase_note(id)
    print_result({"id": note.id}, as_json, f"Erased note {note.id}.")


@click.command()
@click.argument("id")
@scope_option
@json_option
@connected
def show(connection: Connection, id: str, as_json: bool) -> None:
    """Show one note in full."""
    note = _get_note(connection, id)
    if as_json:
        print_json(note)
        return
    facts = {
        "Agent": note.agent,
        "Scope": note.scope,
        "Key": note.key,
        "Kind": note.kind.lower(),
        "Status": note.status.lower() + (f" ({note.archive_reason.lower()})" if note.archive_reason else ""),
        "Importance": note.importance,
        "Strength": f"{note.strength:.2f}",
        "Ratings": note.kind == "LESSON" and f"{note.helpful} helpful, {note.harmful} harmful",
        "Discredited": note.is_discredited and "no briefing shows it",
        "Track record": (record := note.track_record)
        and f"shown to {counted(record.shown, 'thought')}: {record.succeeded} succeeded, {record.failed} failed",
        "Tags": ", ".join(note.tags),
        "Metadata": note.metadata is not None and json.dumps(note.metadata, ensure_ascii=False),
        "Due": format_due(note),
        "Learned": format_time(note.created_at),
        "Reinforced": format_time(note.reinforced_at),
        "Origin": note.origin.lower(),
        "Reflection": note.reflection,
        "Evidence": ", ".join(note.evidence),
        "Superseded by": note.superseded_by,
    }
    table(("", ""), (fact for fact in facts.items() if fact[1]))
    echo(f"\n{note.text}")


@click.command()
@click.argument("id")
@scope_option
@json_option
@connected
def history(connection: Connection, id: str, as_json: bool) -> None:
    """List the versions of a note, oldest first.

    To see all notes as they were on a day, use `elysium notes --as-of` or `elysium search --as-of`.
    """
    if not (versions := connection.client.history(id)):
        raise _no_note(id)
    rows = ((one.version, format_time(one.since), one.status.lower(), one.importance, one.text) for one in versions)
    print_table(versions, as_json, ("VERSION", "SINCE", "STATUS", "IMP", "TEXT"), rows)


def _report_status(result: "NoteRestored", as_json: bool) -> None:
    note = result.note
    print_result(
        note, as_json, f"{note.kind.capitalize()} {note.id} is now {note.status.lower()}: {one_line(note.text)}"
    )
    if not as_json:
        _list("Archived", result.archived)


def _list(label: str, notes: Sequence["Note"]) -> None:
    for note in notes:
        echo(f"{label} {note.id}: {one_line(note.text)}")


def _get_note(connection: Connection, id: str) -> "Note":
    if note := connection.client.note(id):
        return note
    raise _no_note(id)


def _no_note(id: str) -> Failure:
    return Failure(f"There is no note {id}.", "NOT_FOUND")
