"""`elysium export` and `elysium import`."""

import json
import os
import sqlite3
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

from api.cli.arguments import KINDS, one_of
from api.cli.connection import Connection, Failure, connected
from api.cli.terminal import one_line

if TYPE_CHECKING:
    from api.cli.transfer.spool import Spool

SUFFIXES = {".csv": "csv", ".md": "markdown"}
SECONDS_PER_LINE = 5


@click.command()
@connected
@click.option(
    "--format",
    type=one_of(["jsonl", "csv", "markdown"]),
    help="jsonl holds everything, csv the notes, and markdown is for reading.  [default: by --output, else jsonl]",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    default="-",
    help="Write to this file, which is replaced only by a whole export.",
)
def export(connection: Connection, format: str | None, output: Path) -> None:
    """Write an agent's whole memory to standard output.

    Notes, archived ones too, with their dates, ratings and links; experience; and reflections. No limit and no key.
    """
    from api.cli.transfer import writers
    from api.cli.transfer.remote import Remote

    with _spool() as spool:
        # All is fetched before any is written, so a server that fails midway leaves no part that looks whole.
        with _progress("Exporting", None) as spool.on_add:
            version = Remote(connection.client, connection.agent).fetch(spool)
        parts = writers.write(format or SUFFIXES.get(output.suffix.lower(), "jsonl"), spool, version)
        _write(map(str.encode, parts), output)


def _encoding(_context: click.Context, _option: click.Parameter, name: str | None) -> str | None:
    try:
        "".encode(name or "utf-8")
    except (LookupError, ValueError):
        raise click.BadParameter("Give an encoding such as utf-8, cp1252 or shift_jis.") from None
    return name


@click.command("import")
@connected
@click.argument("file", type=click.File("rb"))
@click.option("--dry-run", is_flag=True, help="Check the file and count what is new, but store nothing.")
@click.option("--day-first/--month-first", default=None, help="Whether 03/04/2026 is in April or in March.")
@click.option("--text-column", metavar="NAME", help="The column or field that holds the text.")
@click.option("--kind", type=one_of(KINDS), help="The kind of the notes that name none.")
@click.option(
    "--format",
    type=one_of(["json", "csv", "markdown"]),
    help="What the file is, if it is not recognised. json includes JSON Lines, and csv any separator.",
)
@click.option("--encoding", metavar="NAME", callback=_encoding, help="The file's encoding, if it is not recognised.")
@click.option("--json", "as_json", is_flag=True, help="Print the counts as JSON.")
def import_(
    connection: Connection, file: IO[bytes], dry_run: bool, as_json: bool, kind: str | None, **flags: Any
) -> None:
    """Add the memories in FILE to an agent. Give - to read standard input.

    FILE is an Elysium export, mem0's get_all, the MCP memory server's file, Markdown such as MEMORY.md, or CSV or TSV,
    of up to 1 GiB. All of it is checked before any is stored. Importing it again adds nothing twice.
    """
    from api.cli.transfer import reading
    from api.cli.transfer.faults import FileRefused
    from api.cli.transfer.intake import Options
    from api.cli.transfer.remote import Remote
    from elysium_client import ElysiumError
    from models.tables.notes import NoteKind

    remote = Remote(connection.client, connection.agent)
    options = Options(kind=NoteKind(kind) if kind else None, **flags)
    with _spool() as spool:
        try:
            with _progress("Checking", None) as spool.on_add:
                intake = reading.read(file, str(getattr(file, "name", "")), options, remote.now(), spool)
                remote.check_room(spool)
        except FileRefused as refused:
            click.echo("\n".join(map(one_line, refused.faults)), err=True)
            raise Failure("Nothing was imported.", "INVALID") from None
        total = spool.counts.total()
        for remark in [f"Read {_some(total, 'record')} from {intake.source or 'the file'}.", *intake.remarks]:
            click.echo(remark, err=True)
        try:
            with _progress("Counting" if dry_run else "Importing", total) as advance:
                counts = remote.send(spool, dry_run, advance)
        except (ElysiumError, KeyboardInterrupt):
            if not dry_run:
                click.echo("The import stopped midway. Run it again to add the rest: nothing is added twice.", err=True)
            raise
    names = ("notes", "experience", "reflections", "known", "archivedLessons", "looseLinks")
    result = {name: counts[name] for name in names} | {"repeats": intake.repeats}
    click.echo(json.dumps({"dryRun": dry_run, **result}) if as_json else _summary(result, dry_run))


def _some(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"


def _summary(counts: Mapping[str, int], dry_run: bool) -> str:
    added = [_some(counts["notes"], "note")]
    if counts["experience"] or counts["reflections"]:
        added.append(_some(counts["experience"], "piece of experience", "pieces of experience"))
        added.append(_some(counts["reflections"], "reflection"))
    others = {
        "known": "Already there",
        "repeats": "Repeated in the file",
        "archivedLessons": "Lessons archived because the book is full",
        "looseLinks": "Links left out because one end is missing",
    }
    first = f"Would add {', '.join(added)}. Nothing was stored." if dry_run else f"Added {', '.join(added)}."
    return " ".join([first, *(f"{label}: {counts[name]:,}." for name, label in others.items() if counts[name])])


@contextmanager
def _spool() -> Iterator["Spool"]:
    from api.cli.transfer.spool import Spool

    try:
        with closing(Spool()) as spool:
            yield spool
    except BrokenPipeError:
        raise  # Click ends quietly when the reader of a pipe has gone.
    except (OSError, sqlite3.OperationalError) as error:
        raise Failure(f"Cannot read or write a file: {error}") from None


def _write(parts: Iterable[bytes], output: Path) -> None:
    if str(output) == "-":
        sys.stdout.buffer.writelines(parts)
        sys.stdout.buffer.flush()
    elif output.exists() and not output.is_file():
        with output.open("wb") as device:
            device.writelines(parts)
    else:
        output = output.resolve()
        handle, name = tempfile.mkstemp(prefix=f".{output.name}.", dir=output.parent)
        try:
            with os.fdopen(handle, "wb") as draft:
                draft.writelines(parts)
                draft.flush()
                os.fsync(handle)
            Path(name).replace(output)
        finally:
            Path(name).unlink(missing_ok=True)


@contextmanager
def _progress(doing: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal, and elsewhere a line every few seconds. Both go to standard error."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    console, said_at = Console(stderr=True), time.monotonic()
    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(doing, total=total)

        def advance(records: int) -> None:
            nonlocal said_at
            bar.advance(task, records)
            if bar.disable and time.monotonic() - said_at > SECONDS_PER_LINE:
                said_at = time.monotonic()
                click.echo(f"{doing}: {bar.tasks[0].completed:,.0f}{f' of {total:,}' if total else ''}", err=True)

        yield advance
