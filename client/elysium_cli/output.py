"""The output of commands: tables for people, and JSON for scripts."""

import json
import re
import shutil
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import is_dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from elysium_client import Note

# Below this width, wrapping is left to the terminal.
MIN_WRAP_WIDTH = 20
EXCERPT = 300
# A table leaves out these columns while they are empty.
OPTIONAL_COLUMNS = ("SCOPE", "ERASES")
# Control characters start escape sequences, direction overrides reorder what follows, and surrogates cannot be written.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")


def escape_controls(text: str) -> str:
    """Escapes the characters that a terminal would interpret, except line breaks and tabs."""
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return escape_controls(" ".join(text.split()))


def excerpt(text: str) -> str:
    return text if len(text) <= EXCERPT else f"{text[:EXCERPT]}…"


def print_json(value: object) -> None:
    """One line, in ASCII, so that no text in it can reach a terminal as a control character."""
    click.echo(json.dumps(value, default=_to_json))


def echo(text: str, *, err: bool = False) -> None:
    """Escapes control characters, and any character that the stream cannot encode."""
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    click.echo(escape_controls(text).encode(encoding, "backslashreplace").decode(encoding), err=err)


def print_result(value: object, as_json: bool, text: str) -> None:
    if as_json:
        print_json(value)
    else:
        echo(text)


def print_table(
    value: object, as_json: bool, headings: Sequence[str], rows: Iterable[Sequence[object]], empty: str = ""
) -> None:
    """Prints the value as JSON, or its rows as a table."""
    if as_json:
        print_json(value)
    else:
        table(headings, rows, empty)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], empty: str = "") -> None:
    """On a terminal the last column wraps. In a pipe each row is one line, for grep. Blank headings are left out."""
    from rich.cells import cell_len

    cells = [[one_line("" if cell is None else str(cell)) for cell in row] for row in rows]
    if not cells:
        echo(empty, err=True)
        return
    shown = [at for at, name in enumerate(headings) if name not in OPTIONAL_COLUMNS or any(row[at] for row in cells)]
    headings, cells = [headings[at] for at in shown], [[row[at] for at in shown] for row in cells]
    if any(headings):
        cells.insert(0, list(headings))
    widths = [max(cell_len(row[column]) for row in cells) + 2 for column in range(len(headings) - 1)]
    for *first, last in cells:
        start = "".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(first, widths, strict=True))
        echo((start + ("\n" + " " * sum(widths)).join(_wrapped(last, sum(widths)))).rstrip())


def print_notes(value: object, as_json: bool, notes: Iterable["Note"], empty: str) -> None:
    rows = (
        (note.id, note.scope, _kind(note), note.importance, format_date(note.created_at), note.text) for note in notes
    )
    print_table(value, as_json, ("ID", "SCOPE", "KIND", "IMP", "DATE", "TEXT"), rows, empty)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"


def counted_experience(count: int) -> str:
    return counted(count, "piece of experience", "pieces of experience")


def format_date(value: datetime | None) -> str:
    return format_time(value).partition(" ")[0]


def format_due(note: "Note") -> str:
    due = str(note.due_date) if note.due_date else format_time(note.due_at)
    return f"{due} overdue" if note.overdue else due


def format_time(value: datetime | None) -> str:
    """In local time, unless that would fall outside the calendar."""
    if value is None:
        return ""
    with suppress(OverflowError, ValueError, OSError):
        value = value.astimezone()
    return value.replace(tzinfo=None).isoformat(" ", "minutes")


def _kind(note: "Note") -> str:
    state = note.status.lower() if note.status != "OPEN" else note.is_discredited and "discredited"
    return note.kind.lower() + (f" ({state})" if state else "")


def _wrapped(text: str, indent: int) -> list[str]:
    width = shutil.get_terminal_size().columns - indent
    if not sys.stdout.isatty() or width < MIN_WRAP_WIDTH:
        return [text]
    from rich.console import Console
    from rich.text import Text

    return [line.plain.rstrip() for line in Text(text).wrap(Console(), width, overflow="fold")]


def _to_json(value: object) -> object:
    """Dataclass fields get the API's camel-case names. Metadata is a plain dict, so its keys are unchanged."""
    if is_dataclass(value):
        return {re.sub(r"_(.)", lambda found: found[1].upper(), name): field for name, field in vars(value).items()}
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Decimal):
        return f"{value:f}"
    raise TypeError(type(value).__name__)
