"""Commands that read an agent's memory."""

import sys
from collections.abc import Callable
from itertools import islice
from typing import TYPE_CHECKING, Any

import click

from elysium_cli.arguments import KINDS, ORDERS, STATUSES, Json, Time, one_of, read_text
from elysium_cli.commands.experience import print_experience
from elysium_cli.connection import Connection, all_scopes_option, connected, scope_option
from elysium_cli.output import (
    echo,
    excerpt,
    format_date,
    format_due,
    format_time,
    json_option,
    one_line,
    print_notes,
    print_result,
    print_table,
    table,
)

if TYPE_CHECKING:
    from elysium_client import Note, NoteOrder, SearchResult

DEGRADED = "Matches may be missing or misplaced: the index or a model was unavailable. See `elysium status`."


def filter_options(command: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.option("--kind", "-k", "kinds", multiple=True, type=one_of(KINDS), help="Any of these kinds."),
        click.option("--status", "statuses", multiple=True, type=one_of(STATUSES), help="Left out: not archived."),
        click.option("--tag", "-t", "tags", multiple=True, metavar="TAG", help="All of these tags."),
        click.option("--any-tag", "any_tags", multiple=True, metavar="TAG", help="At least one of these tags."),
        click.option("--ignore-tag-case", is_flag=True, help="Let the tag `work` match `Work`."),
        click.option("--note-key", metavar="NAME", help="Saved with this key."),
        click.option("--metadata", type=Json(), help="With each entry of this JSON object in its metadata."),
        click.option("--min-importance", type=click.IntRange(1, 5), help="At least this important."),
        click.option("--since", "created_after", type=Time(future=False), help="Learned since: 2026-03-24, or 3d ago."),
        click.option("--before", "created_before", type=Time(future=False), help="Learned before this time."),
        click.option(
            "--as-of",
            type=Time(future=False, whole_days=True),
            help="The notes as they were at the end of 2026-03-03, or 3d ago.",
        ),
        all_scopes_option,
    ]
    for option in reversed(options):
        option(command)
    return command


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", "-n", type=click.IntRange(1, 100), default=10, show_default=True, help="How many to show.")
@click.option("--notes-only", is_flag=True, help="Leave out messages and experience.")
@click.option("--thorough/--quick", default=True, show_default=True, help="Have a reranker read the best matches.")
@click.option("--why", is_flag=True, help="Show why each note matched.")
@filter_options
@scope_option
@json_option
@connected
def search(
    connection: Connection, query: tuple[str, ...], limit: int, thorough: bool, why: bool, as_json: bool, **filter: Any
) -> None:
    """Find notes, messages and experience by words or by a question.

    Lessons come first. A filter on anything but time leaves only notes. A QUERY of `-` is read from standard input. Put
    `--` before one that starts with a dash.
    """
    result = connection.client.search(read_text(*query), first=limit, thorough=thorough, **_given(**filter))
    others = result.messages or result.experience
    empty = "No note bears on that." if others else "Nothing stored bears on that."
    if why:
        rows = ((hit.note.id, hit.note.scope, "; ".join(hit.why), hit.note.text) for hit in result.hits)
        print_table(result, as_json, ("ID", "SCOPE", "WHY", "TEXT"), rows, empty)
    else:
        print_notes(result, as_json, (hit.note for hit in result.hits), empty)
    if not as_json:
        _print_messages_and_experience(result)
    if result.degraded and not as_json:
        echo(DEGRADED, err=True)


@click.command()
@click.option("--limit", "-n", type=click.IntRange(0), default=50, show_default=True, help="How many; 0 for all.")
@click.option("--order", type=one_of(ORDERS), default="newest", show_default=True, help="What comes first.")
@filter_options
@scope_option
@json_option
@connected
def notes(connection: Connection, limit: int, order: "NoteOrder", as_json: bool, **filter: Any) -> None:
    """List notes."""
    all_notes = connection.client.notes(order=order, **_given(**filter))
    shown = list(islice(all_notes, min(limit, sys.maxsize) or None))
    print_notes(shown, as_json, shown, "No notes.")
    if next(all_notes, None):
        echo(f"There are more than these {limit}. For all of them, pass --limit 0.", err=True)


@click.command()
@all_scopes_option
@scope_option
@json_option
@connected
def lessons(connection: Connection, all_scopes: bool, as_json: bool) -> None:
    """List the lesson book, strongest first."""
    book = connection.client.lessons(all_scopes=all_scopes)
    rows = (
        (one.id, one.scope, f"{one.strength:.2f}", one.importance, f"+{one.helpful} -{one.harmful}", one.text)
        for one in book
    )
    print_table(book, as_json, ("ID", "SCOPE", "STRENGTH", "IMP", "RATED", "TEXT"), rows, "No lessons yet.")
    if not (as_json or all_scopes):
        _mention_scopes(connection, "lessonCount(allScopes: true)", len(book))


@click.command()
@click.option("--watch", is_flag=True, help="Print the overdue ones, then each as it falls due, until Ctrl-C.")
@all_scopes_option
@scope_option
@json_option
@connected
def promises(connection: Connection, watch: bool, all_scopes: bool, as_json: bool) -> None:
    """List the open promises, overdue first.

    Close one with `elysium mark ID kept` or `elysium mark ID broken`.
    """
    if watch:
        echo("Watching for overdue promises. Ctrl-C stops.", err=True)
        for promise in connection.client.watch_promises(all_scopes=all_scopes):
            _print_event(promise, format_due(promise), as_json)
        return
    found = connection.client.promises(all_scopes=all_scopes)
    rows = ((one.id, one.scope, format_due(one), one.importance, one.text) for one in found)
    print_table(found, as_json, ("ID", "SCOPE", "DUE", "IMP", "TEXT"), rows, "No open promises.")
    if not (as_json or all_scopes):
        _mention_scopes(connection, "openPromiseCount(allScopes: true)", len(found))


@click.command()
@click.argument("situation", nargs=-1)
@click.option("--max-characters", type=int, metavar="N", help="Its maximum length. Promises may exceed it.")
@click.option("--think", is_flag=True, help="Also record a thought, which counts toward the next reflection.")
@scope_option
@json_option
@connected
def briefing(
    connection: Connection, situation: tuple[str, ...], max_characters: int | None, think: bool, as_json: bool
) -> None:
    """Print what the agent should have in mind.

    Limits, open promises, and the lessons and memories that best match SITUATION, ready for a prompt. A SITUATION of
    `-` is read from standard input.
    """
    client, situation_text = connection.client, read_text(*situation)
    if think:
        opened = client.think(situation_text, max_characters=max_characters)
        result = opened.briefing
        if not opened.recorded:
            echo("The thought was not recorded, because the server's disk is full.", err=True)
    else:
        result = client.briefing(situation_text or None, max_characters=max_characters)
    print_result(result, as_json, result.text)
    if result.degraded and not as_json:
        echo(DEGRADED, err=True)


@click.command()
@click.option("--after", metavar="ID", help="First print the lessons after this one; 0 for all.")
@scope_option
@json_option
@connected
def watch(connection: Connection, after: str | None, as_json: bool) -> None:
    """Print each new lesson as it is learned.

    It runs until Ctrl-C, and misses nothing when the server restarts. An operator key without --agent watches every
    agent, and without --scope every scope. With --json, each line is one lesson.
    """
    after = connection.client.lesson_cursor() if after is None else after
    echo("Watching for lessons. Ctrl-C stops.", err=True)
    for lesson in connection.client.watch_lessons(after):
        _print_event(lesson, format_time(lesson.created_at), as_json)


def _print_event(note: "Note", time: str, as_json: bool) -> None:
    cells = (time, note.agent, note.scope, note.id, one_line(note.text))
    print_result(note, as_json, "  ".join(filter(None, cells)))


def _print_messages_and_experience(result: "SearchResult") -> None:
    if result.messages:
        echo("\nMessages:")
        rows = [
            (
                one.id,
                one.scope,
                one.conversation,
                one.speaker or one.role.lower(),
                format_date(one.created_at),
                excerpt(one.text),
            )
            for one in (hit.message for hit in result.messages)
        ]
        table(("ID", "SCOPE", "CONVERSATION", "FROM", "DATE", "TEXT"), rows)
    if result.experience:
        echo("\nExperience:")
        print_experience(hit.experience for hit in result.experience)


def _mention_scopes(connection: Connection, count_field: str, shown: int) -> None:
    """A list of what is shared must not pass for the whole."""
    query = f"query($agent: String) {{ agent(name: $agent) {{ total: {count_field} }} }}"
    total = connection.client.execute(query, {"agent": connection.agent}, retry=True)["agent"]["total"]
    if total > shown:
        echo(f"Scopes hold {total - shown:,} more. Pass --scope or --all-scopes.", err=True)


def _given(note_key: str | None, **filter: Any) -> dict[str, Any]:
    return {name: value for name, value in {**filter, "key": note_key}.items() if value not in (None, ())}
