"""Commands that save and change notes."""

import json
from datetime import date
from typing import Any

import click

from elysium_cli.arguments import Json, Time, erasing, one_of, read_text
from elysium_cli.connection import Failure, command
from elysium_cli.output import audience, counted, facts, format_due, format_time, labelled, print_result, print_table
from elysium_cli.terminal import one_line
from elysium_client import Client, Note, NoteKind, NoteRestored, NoteStatus


@command(scoped=True)
@click.argument("text", nargs=-1, required=True)
@click.option("--kind", "-k", type=one_of(NoteKind), help="Left out: promise with --due, else worldview.")
@click.option("--importance", "-i", type=click.IntRange(1, 5), default=3, show_default=True, help="5 is vital.")
@click.option("--tag", "-t", "tags", multiple=True, metavar="TAG", help="A label to filter by. May be repeated.")
@click.option("--due", "due_at", type=Time(future=True), help="When it is due: by the end of 2026-03-24, or in 3d.")
@click.option("--pin/--no-pin", "pinned", default=None, help="Show it in every briefing.")
@click.option("--expires", "expires_at", type=Time(future=True), help="When to archive it: after 2026-03-24, or in 3d.")
@click.option("--learned", "created_at", type=Time(future=False), help="When it was learned, if before now.")
@click.option("--supersedes", multiple=True, metavar="ID", help="A note that this one replaces. May be repeated.")
@click.option("--note-key", metavar="NAME", help="Your own name for it. It replaces the note that has this key.")
@click.option("--private", is_flag=True, help="Let no scope read it, until you share it.")
@click.option("--metadata", type=Json(), help="Your own data. It is not searched.")
def remember(client: Client, text: tuple[str, ...], note_key: str | None, private: bool, **fields: Any) -> None:
    """Save a note.

    A TEXT of `-` is read from standard input. Repeating an open note reinforces it.
    """
    fields["kind"] = fields["kind"] or ("PROMISE" if fields["due_at"] else "WORLDVIEW")
    fields |= {"shared": False} if private else {}
    saved = client.remember(read_text(*text), key=note_key, find_similar=True, **fields)
    done = f"{'Saved' if saved.outcome == 'ADDED' else 'Reinforced'} {saved.note.kind.lower()} {saved.note.id}."
    print_result(saved, done, *labelled("Archived", saved.archived), *labelled("Similar to", saved.similar))


@command(scoped=True)
@click.argument("status", type=one_of(NoteStatus))
def mark(client: Client, id: str, status: NoteStatus) -> None:
    """Mark a note as kept, broken, archived or open.

    A promise leaves the briefing once it is not open. An archived note is hidden, and any other status restores it.
    """
    # Unlike `update`, this tells what left the book if the new status restores the note.
    _report_status(client.restore(id, status=status))


@command(scoped=True)
def unarchive(client: Client, id: str) -> None:
    """Restore a note with the status that it had."""
    _report_status(client.restore(id))


@command(scoped=True)
@click.option("--off", is_flag=True, help="Unpin it.")
def pin(client: Client, id: str, off: bool) -> None:
    """Show a note in every briefing, however old it is."""
    note = client.update(id, pinned=not off)
    print_result(note, *labelled("Unpinned" if off else "Pinned", [note]))


@command(scoped=True)
@click.argument("time", type=Time(future=True), required=False)
@click.option("--never", is_flag=True, help="Remove its end.")
def expire(client: Client, id: str, time: date | None, never: bool) -> None:
    """Have a note archived at a TIME: after 2026-03-24, or in 3d.

    A later end, or --never, brings an expired note back.
    """
    if never == bool(time):
        raise click.UsageError("Give either a time or --never.")
    note = client.update(id, expires_at=time)
    print_result(note, f"Note {id} is {note.status.lower()}. Its end: {format_time(note.expires_at) or 'none'}.")


@command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--text", metavar="TEXT", help="Share one note in these words; `-` reads standard input.")
@click.option("--all", "all_waiting", is_flag=True, help="Share every lesson that waits to be shared.")
def share(client: Client, ids: tuple[str, ...], text: str | None, all_waiting: bool) -> None:
    """Let every scope read these notes or lessons.

    A private note becomes shared, and a scope's note is copied. Read each first: one that was drawn from a user's words
    may tell other users about them.
    """
    if bool(ids) == all_waiting:
        raise click.UsageError("Give either ids or --all.")
    if text is not None and len(ids) != 1:
        raise click.UsageError("--text goes with one id.")
    notes = client.waiting_lessons() if all_waiting else [_get_note(client, id) for id in dict.fromkeys(ids)]
    shared = [client.share(note.id, text and read_text(text)) for note in notes]
    print_result(shared, *labelled("Shared", shared), empty="No lesson waits to be shared.")


@command(scoped=True)
def erase(client: Client, id: str, yes: bool) -> None:
    """Delete a note for good.

    It needs an operator key, or one made with --may-erase. To hide a note in a way that can be undone, use
    `elysium mark ID archived`.
    """
    note = _get_note(client, id)
    with erasing(client, f'delete {note.agent}\'s note "{note.text[:200]}" for good', yes):
        client.erase_note(id)
        print_result({"id": note.id}, f"Erased note {note.id}.")


@command(scoped=True)
def show(client: Client, id: str) -> None:
    """Show one note in full."""
    note = _get_note(client, id)
    details = {
        "Agent": note.agent,
        "Audience": audience(note),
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
        "Pinned": note.pinned and "yes",
        "Expires": note.expires_at,
        "Learned": note.created_at,
        "Reinforced": note.reinforced_at,
        "Origin": note.origin.lower(),
        "Reflection": note.reflection,
        "Evidence": ", ".join(note.evidence),
        "Superseded by": note.superseded_by,
    }
    print_result(note, *facts(details), "", note.text)


@command(scoped=True)
def history(client: Client, id: str) -> None:
    """List the versions of a note, oldest first.

    To see all notes as they were on a day, use `elysium notes --as-of` or `elysium search --as-of`.
    """
    versions = client.history(_get_note(client, id).id)
    rows = ((one.version, one.since, one.status.lower(), one.importance, one.text) for one in versions)
    print_table(versions, ("VERSION", "SINCE", "STATUS", "IMP", "TEXT"), rows)


def _report_status(result: NoteRestored) -> None:
    note = result.note
    now = f"{note.kind.capitalize()} {note.id} is now {note.status.lower()}: {one_line(note.text)}"
    print_result(note, now, *labelled("Archived", result.archived))


def _get_note(client: Client, id: str) -> Note:
    if note := client.note(id):
        return note
    raise Failure(f"There is no note {id}.", "NOT_FOUND")
