"""Commands that read an agent's memory."""

import sys
from collections.abc import Callable
from datetime import UTC, datetime
from itertools import islice
from typing import TYPE_CHECKING, Any

import click

from api.cli.arguments import KINDS, ORDERS, STATUSES, Time, one_of, read_text
from api.cli.connection import Connection, connected
from api.cli.output import echo, format_time, json_option, one_line, print_notes, print_result, print_table

if TYPE_CHECKING:
    from elysium_client import NoteOrder

DEGRADED = "Matches may be missing: keyword or vector search was unavailable. See `elysium status`."


def filter_options(command: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.option("--kind", "-k", "kinds", multiple=True, type=one_of(KINDS), help="Any of these kinds."),
        click.option("--status", "statuses", multiple=True, type=one_of(STATUSES), help="Left out: not archived."),
        click.option("--tag", "-t", "tags", multiple=True, metavar="TAG", help="All of these tags."),
        click.option("--min-importance", type=click.IntRange(1, 5), help="At least this important."),
        click.option("--since", "created_after", type=Time(future=False), help="Learned since: 2026-03-24, or 3d ago."),
        click.option("--before", "created_before", type=Time(future=False), help="Learned before this time."),
    ]
    for option in reversed(options):
        option(command)
    return command


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", "-n", type=click.IntRange(1, 100), default=10, show_default=True, help="How many to show.")
@filter_options
@json_option
@connected
def search(connection: Connection, query: tuple[str, ...], limit: int, as_json: bool, **filter: Any) -> None:
    """Find notes by words or by a question.

    Lessons come first. A QUERY of `-` is read from standard input. Put `--` before one that starts with a dash.
    """
    result = connection.client.search(read_text(*query), first=limit, **_without_empty(filter))
    print_notes(result, as_json, (hit.note for hit in result.hits), "Nothing stored bears on that.")
    if result.degraded and not as_json:
        echo(DEGRADED, err=True)


@click.command()
@click.option("--limit", "-n", type=click.IntRange(0), default=50, show_default=True, help="How many; 0 for all.")
@click.option("--order", type=one_of(ORDERS), default="newest", show_default=True, help="What comes first.")
@filter_options
@json_option
@connected
def notes(connection: Connection, limit: int, order: "NoteOrder", as_json: bool, **filter: Any) -> None:
    """List notes."""
    all_notes = connection.client.notes(order=order, **_without_empty(filter))
    shown = list(islice(all_notes, min(limit, sys.maxsize) or None))
    print_notes(shown, as_json, shown, "No notes.")
    if next(all_notes, None):
        echo(f"There are more than these {limit}. For all of them, pass --limit 0.", err=True)


@click.command()
@json_option
@connected
def lessons(connection: Connection, as_json: bool) -> None:
    """List the lesson book, strongest first."""
    book = connection.client.lessons()
    rows = ((one.id, f"{one.strength:.2f}", one.importance, f"+{one.helpful} -{one.harmful}", one.text) for one in book)
    print_table(book, as_json, ("ID", "STRENGTH", "IMP", "RATED", "TEXT"), rows, "No lessons yet.")


@click.command()
@json_option
@connected
def promises(connection: Connection, as_json: bool) -> None:
    """List the open promises, overdue first.

    Close one with `elysium mark ID kept` or `elysium mark ID broken`.
    """
    found = connection.client.promises()
    rows = ((one.id, _due(one.due_at), one.importance, one.text) for one in found)
    print_table(found, as_json, ("ID", "DUE", "IMP", "TEXT"), rows, "No open promises.")


@click.command()
@click.argument("situation", nargs=-1)
@click.option("--max-characters", type=int, metavar="N", help="Its maximum length. Promises may exceed it.")
@click.option("--think", is_flag=True, help="Also record a thought, which counts toward the next reflection.")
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
        result = client.think(situation_text, max_characters=max_characters).briefing
    else:
        result = client.briefing(situation_text or None, max_characters=max_characters)
    print_result(result, as_json, result.text)
    if result.degraded and not as_json:
        echo(DEGRADED, err=True)


@click.command()
@click.option("--after", metavar="ID", help="First print the lessons after this one; 0 for all.")
@json_option
@connected
def watch(connection: Connection, after: str | None, as_json: bool) -> None:
    """Print each new lesson as it is learned.

    It runs until Ctrl-C, and misses nothing when the server restarts. An operator key without --agent watches every
    agent. With --json, each line is one lesson.
    """
    after = connection.client.lesson_cursor() if after is None else after
    echo("Watching for lessons. Ctrl-C stops.", err=True)
    for lesson in connection.client.watch_lessons(after):
        line = f"{format_time(lesson.created_at)}  {lesson.agent}  {lesson.id}  {one_line(lesson.text)}"
        print_result(lesson, as_json, line)


def _due(time: datetime | None) -> str:
    return format_time(time) + (" overdue" if time and time < datetime.now(UTC) else "")


def _without_empty(filter: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in filter.items() if value}
