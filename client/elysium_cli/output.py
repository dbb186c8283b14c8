"""The output of commands: text and tables for people, or with --json one line for scripts."""

import json
import re
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import is_dataclass
from datetime import date, datetime
from decimal import Decimal
from itertools import islice
from typing import TypeVar

from rich.cells import cell_len

from elysium_cli.connection import option
from elysium_cli.terminal import echo, one_line
from elysium_client import Client, Note

T = TypeVar("T")

# Below this width, wrapping is left to the terminal.
MIN_WRAP_WIDTH = 20
EXCERPT = 300
SECONDS_PER_LINE = 5
# On a server that others write to, or whose model is down, the backlog may never be empty.
STALLED_SECONDS = 120
# A table leaves out these columns while they are empty.
OPTIONAL_COLUMNS = ("SCOPE", "AUDIENCE", "ERASES")


def print_result(value: object, *lines: str, empty: str = "") -> None:
    """Prints the lines, or with --json the value. JSON is in ASCII, so that a terminal obeys nothing in it."""
    if option("as_json"):
        echo(json.dumps(value, default=_to_json))
    else:
        echo("\n".join(lines) if lines else empty, err=not lines)


def print_table(value: object, headings: Sequence[str], rows: Iterable[Sequence[object]], empty: str = "") -> None:
    print_result(value, *table(headings, rows), empty=empty)


def remark(text: str) -> None:
    """Tells a person something beside the result. A script that asks for JSON is not told."""
    if not option("as_json"):
        echo(text, err=True)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    """Lays rows out. On a terminal the last column wraps, and in a pipe each row is one line, for grep."""
    texts = ((format_time(cell) if isinstance(cell, datetime | None) else str(cell) for cell in row) for row in rows)
    if not (cells := [list(map(one_line, row)) for row in texts]):
        return []
    shown = [at for at, name in enumerate(headings) if name not in OPTIONAL_COLUMNS or any(row[at] for row in cells)]
    cells = [[row[at] for at in shown] for row in ([headings, *cells] if any(headings) else cells)]
    widths = [max(cell_len(row[column]) for row in cells) + 2 for column in range(len(shown) - 1)]
    lines = []
    for *first, last in cells:
        start = "".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(first, widths, strict=True))
        lines.append((start + ("\n" + " " * sum(widths)).join(_wrapped(last, sum(widths)))).rstrip())
    return lines


def facts(labelled: Mapping[str, object]) -> list[str]:
    """Lays out each value after its label, and leaves out those that are empty."""
    return table(("", ""), (fact for fact in labelled.items() if fact[1]))


def limited(items: Iterator[T], limit: int) -> list[T]:
    """Takes the first `limit` items, or all for 0, and says so if there are more."""
    shown = list(islice(items, min(limit, sys.maxsize) or None))
    if next(items, None):
        echo(f"Only the first {limit} are listed. For all of them, pass --limit 0.", err=True)
    return shown


def note_table(client: Client, notes: Sequence[Note], **columns: Callable[[Note], object]) -> list[str]:
    """Lays notes out, with these columns between their ids and their texts.

    Their audience is left out if all are shared, or if the agent has no scopes to hide a note from.
    """
    matters = not all(note.shared for note in notes) and next(client.scopes(), None)
    rows = (
        (one.id, audience(one) if matters else "", *(cell(one) for cell in columns.values()), one.text) for one in notes
    )
    return table(("ID", "AUDIENCE", *map(str.upper, columns), "TEXT"), rows)


def audience(note: Note) -> str:
    return f"scope {note.scope}" if note.scope else "shared" if note.shared else "private"


def labelled(label: str, notes: Iterable[Note]) -> list[str]:
    return [f"{label} {note.id}: {one_line(note.text)}" for note in notes]


@contextmanager
def progress(doing: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal, and elsewhere a line every few seconds. Both go to standard error."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    console, printed_at = Console(stderr=True), time.monotonic()
    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(doing, total=total)

        def advance(records: int) -> None:
            nonlocal printed_at
            bar.advance(task, records)
            if bar.disable and time.monotonic() - printed_at > SECONDS_PER_LINE:
                printed_at = time.monotonic()
                echo(f"{doing}: {bar.tasks[0].completed:,.0f}{f' of {total:,}' if total else ''}", err=True)

        yield advance


def wait_for_embedding(client: Client) -> None:
    """Shows the progress until everything can be found by its meaning, or until the server has stalled."""
    least, since = client.health().embedding_lag, time.monotonic()
    with progress("Embedding", least) as advance:
        while not (health := client.health()).settled and time.monotonic() - since < STALLED_SECONDS:
            if health.embedding_lag < least or health.embedding.state == "loading":
                advance(max(least - health.embedding_lag, 0))
                least, since = min(health.embedding_lag, least), time.monotonic()
            time.sleep(0.05 if least < 100 else 1)


def excerpt(text: str) -> str:
    return text if len(text) <= EXCERPT else f"{text[:EXCERPT]}…"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"


def counted_experience(count: int) -> str:
    return counted(count, "piece of experience", "pieces of experience")


def format_date(value: datetime | None) -> str:
    return format_time(value).partition(" ")[0]


def format_due(note: Note) -> str:
    due = str(note.due_date) if note.due_date else format_time(note.due_at)
    return f"{due} overdue" if note.overdue else due


def format_time(value: datetime | None) -> str:
    """Formats it in local time, unless that would fall outside the calendar."""
    if value is None:
        return ""
    with suppress(OverflowError, ValueError, OSError):
        value = value.astimezone()
    return value.replace(tzinfo=None).isoformat(" ", "minutes")


def _wrapped(text: str, indent: int) -> list[str]:
    width = shutil.get_terminal_size().columns - indent
    if not sys.stdout.isatty() or width < MIN_WRAP_WIDTH:
        return [text]
    from rich.console import Console
    from rich.text import Text

    return [line.plain.rstrip() for line in Text(text).wrap(Console(), width, overflow="fold")]


def camel_case(result: object) -> dict[str, object]:
    """A result's fields, by the API's names. Metadata is a plain dict, so its keys are unchanged."""
    return {re.sub(r"_(.)", lambda found: found[1].upper(), name): field for name, field in vars(result).items()}


def _to_json(value: object) -> object:
    if is_dataclass(value):
        return camel_case(value)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Decimal):
        return f"{value:f}"
    raise TypeError(type(value).__name__)
