"""What commands print: tables for people, and JSON for scripts."""

import json
import re
import shutil
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import is_dataclass
from datetime import datetime
from decimal import Decimal
from typing import TYPE_CHECKING

import click

from api.cli.terminal import harmless, one_line

if TYPE_CHECKING:
    from elysium_client import Note

# With less room than this, wrapping is left to the terminal.
NARROWEST = 20

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")


def print_json(value: object) -> None:
    """One line, in ASCII, so that no text in it can reach a terminal as a control character."""
    click.echo(json.dumps(value, default=_plain))


def say(text: str, *, aside: bool = False) -> None:
    """An aside goes to standard error, where it stays out of a pipe."""
    encoding = (sys.stderr if aside else sys.stdout).encoding or "utf-8"
    click.echo(harmless(text).encode(encoding, "backslashreplace").decode(encoding), err=aside)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], empty: str = "") -> None:
    """On a terminal the last column wraps. In a pipe each row is one line, for grep. Blank headings are left out."""
    from rich.cells import cell_len

    cells = [[one_line("" if cell is None else str(cell)) for cell in row] for row in rows]
    if not cells:
        say(empty, aside=True)
        return
    if any(headings):
        cells.insert(0, list(headings))
    widths = [max(cell_len(row[column]) for row in cells) + 2 for column in range(len(headings) - 1)]
    for *first, last in cells:
        start = "".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(first, widths, strict=True))
        say((start + ("\n" + " " * sum(widths)).join(_wrapped(last, sum(widths)))).rstrip())


def note_table(notes: Iterable["Note"], empty: str) -> None:
    rows = ((note.id, _kind(note), note.importance, day(note.created_at), note.text) for note in notes)
    table(("ID", "KIND", "IMP", "DATE", "TEXT"), rows, empty)


def day(moment: datetime) -> str:
    return minute(moment).partition(" ")[0]


def minute(moment: datetime | None) -> str:
    """In local time, unless that would fall outside the calendar."""
    if moment is None:
        return ""
    with suppress(OverflowError, ValueError, OSError):
        moment = moment.astimezone()
    return moment.replace(tzinfo=None).isoformat(" ", "minutes")


def _kind(note: "Note") -> str:
    return note.kind.lower() + ("" if note.status == "OPEN" else f" ({note.status.lower()})")


def _wrapped(text: str, indent: int) -> list[str]:
    room = shutil.get_terminal_size().columns - indent
    if not sys.stdout.isatty() or room < NARROWEST:
        return [text]
    from rich.console import Console
    from rich.text import Text

    return [line.plain.rstrip() for line in Text(text).wrap(Console(), room, overflow="fold")]


def _plain(value: object) -> object:
    """Results go under the API's names. Metadata is a plain dict, and so keeps its own."""
    if is_dataclass(value):
        return {re.sub(r"_(.)", lambda found: found[1].upper(), name): field for name, field in vars(value).items()}
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, Decimal):
        return f"{value:f}"
    raise TypeError(type(value).__name__)
