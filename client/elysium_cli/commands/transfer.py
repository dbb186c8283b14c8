"""`elysium export` and `elysium import`."""

import os
import sqlite3
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from elysium_cli.arguments import KINDS, one_of
from elysium_cli.connection import Connection, Failure, connected, scope_option
from elysium_cli.output import counted, counted_experience, echo, one_line, print_result

if TYPE_CHECKING:
    from elysium_cli.transfer.remote import Added
    from elysium_cli.transfer.spool import Spool

SUFFIXES = {".csv": "csv", ".md": "markdown"}
SECONDS_PER_LINE = 5
MAX_WARNINGS = 20
MAX_SCOPES_SHOWN = 20
COUNTS = (
    "notes",
    "experience",
    "messages",
    "reflections",
    "known",
    "skippedReflections",
    "archivedLessons",
    "looseLinks",
)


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
@scope_option
def export(connection: Connection, format: str | None, output: Path) -> None:
    """Write an agent's whole memory to standard output.

    Notes, archived ones too, with their dates, ratings and links; experience; messages; and reflections. No limit and
    no key. With --scope, only that scope's own notes, experience and messages.
    """
    from elysium_cli.transfer import writers
    from elysium_cli.transfer.remote import Remote

    with _spool() as spool:
        # Everything is fetched first, so a server that fails midway leaves no partial export.
        with _progress("Exporting", None) as spool.on_add:
            version = Remote(connection.client, connection.agent).fetch(spool)
        parts = writers.write(format or SUFFIXES.get(output.suffix.lower(), "jsonl"), spool, version)
        _write(map(str.encode, parts), output)
        if connection.scope:
            echo(f"Exported only the scope {connection.scope}: {counted(spool.counts().total(), 'record')}.", err=True)


def _encoding(_context: click.Context, _option: click.Parameter, name: str | None) -> str | None:
    try:
        "".encode(name or "utf-8")
    except (LookupError, ValueError):
        raise click.BadParameter("Give an encoding such as utf-8, cp1252 or shift_jis.") from None
    return name


@click.command("import")
@connected
@click.argument("file", type=click.Path(exists=True, allow_dash=True))
@click.option("--dry-run", is_flag=True, help="Check the file and count what is new, but store nothing.")
@click.option("--day-first/--month-first", default=None, help="Whether 03/04/2026 is in April or in March.")
@click.option("--text-column", metavar="NAME", help="The column or field that holds the text.")
@click.option("--kind", type=one_of(KINDS), help="The kind of the notes that name none.")
@click.option("--conversation", metavar="NAME", help="The name for a list of messages.  [default: the file's name]")
@click.option(
    "--format",
    type=one_of(["json", "csv", "markdown"]),
    help="What the file is, if it is not recognised. json includes JSON Lines, and csv any separator.",
)
@click.option("--encoding", metavar="NAME", callback=_encoding, help="The file's encoding, if it is not recognised.")
@scope_option
@click.option(
    "--scope-column", metavar="NAME", help="The column or field that names each note's scope, such as user_id."
)
@click.option("--scope-prefix", metavar="TEXT", default="", help="Put before each of those names, such as `user:`.")
@click.option("--without-scope", type=one_of(["share", "skip"]), help="What to do with notes that lack that column.")
@click.option("--json", "as_json", is_flag=True, help="Print the counts as JSON.")
def import_(connection: Connection, file: str, dry_run: bool, as_json: bool, kind: str | None, **flags: Any) -> None:
    """Add the memories in FILE to an agent. Give - to read standard input.

    FILE is an Elysium export, ChatGPT's or Claude's download (the zip or its conversations.json), a list of messages,
    mem0's get_all, the MCP memory server's file, Markdown such as MEMORY.md, or CSV or TSV, of up to 1 GiB, or a folder
    of Markdown files. All of it is checked before any is stored. Importing it again adds nothing twice.
    """
    from elysium_cli.transfer.errors import FileRefused, quoted
    from elysium_cli.transfer.readers import files
    from elysium_cli.transfer.readers.collector import Options
    from elysium_cli.transfer.remote import Remote
    from elysium_client import ElysiumError
    from models.tables.notes import NoteKind

    remote = Remote(connection.client, connection.agent)
    options = Options(
        kind=NoteKind(kind) if kind else None, scope=connection.client.viewer().scope or connection.scope, **flags
    )
    if options.scope_column is None and (options.scope_prefix or options.without_scope):
        raise click.UsageError("--scope-prefix and --without-scope need --scope-column.")
    if options.scope_column is not None and options.scope:
        raise click.UsageError("--scope-column fills many scopes, and --scope, ELYSIUM_SCOPE or the key fixes one.")
    with _spool() as spool:
        try:
            with _progress("Checking", None) as spool.on_add:
                read_many = files.read_folder if Path(file).is_dir() else files.read_zip
                collectors = [] if file == "-" else read_many(Path(file), options, remote.now(), spool)
                if not (is_folder := bool(collectors)):
                    with click.open_file(file, "rb") as source:
                        collectors = [files.read(source, file, options, remote.now(), spool)]
                if options.scope_column is not None and not any(collector.scoped for collector in collectors):
                    raise FileRefused(f"No note has {quoted(options.scope_column)}. Check --scope-column.")
                remote.check(spool)
        except FileRefused as refused:
            click.echo("\n".join(map(one_line, refused.errors)), err=True)
            raise Failure("Nothing was imported.", "INVALID") from None
        total = spool.counts().total()
        encoding = ", ".join(sorted({collector.encoding for collector in collectors}))
        origin = counted(len(collectors), "file") if is_folder else collectors[0].source or "the file"
        click.echo(f"Read {counted(total, 'record')} from {origin}. Encoding: {encoding}.", err=True)
        if not options.encoding and not all(collector.encoding.startswith("utf") for collector in collectors):
            click.echo("The encoding was guessed. If it is wrong, pass --encoding.", err=True)
        for collector in collectors:
            for warning in collector.warnings[:MAX_WARNINGS]:
                click.echo(one_line(f"{collector.file_name}: {warning}" if is_folder else warning), err=True)
        try:
            with _progress("Counting" if dry_run else "Importing", total) as advance:
                added = remote.send(spool, dry_run, advance)
        except (ElysiumError, KeyboardInterrupt):
            if not dry_run:
                click.echo("The import stopped midway. Run it again to add the rest: nothing is added twice.", err=True)
            raise
    result = {name: added.totals[name] for name in COUNTS}
    result["repeats"] = sum(collector.repeats for collector in collectors)
    result["skippedWithoutScope"] = sum(collector.skipped for collector in collectors)
    report = {"dryRun": dry_run, **result, "scopes": added.scopes, "encoding": encoding}
    print_result(report, as_json, "\n".join([_summary(result, dry_run), *_by_scope(added)]))


def _notes_and_messages(counts: Mapping[str, int]) -> list[str]:
    present = [counted(counts[f"{noun}s"], noun) for noun in ("note", "message") if counts[f"{noun}s"]]
    return present or [counted(0, "note")]


def _summary(counts: Mapping[str, int], dry_run: bool) -> str:
    added = _notes_and_messages(counts)
    if counts["experience"] or counts["reflections"]:
        added.append(counted_experience(counts["experience"]))
        added.append(counted(counts["reflections"], "reflection"))
    others = {
        "known": "Already there",
        "repeats": "Repeated in the file",
        "skippedWithoutScope": "Left out because they name no scope",
        "skippedReflections": "Reflections left out because a scope holds none",
        "archivedLessons": "Lessons archived because the book is full",
        "looseLinks": "Links left out because one end is missing",
    }
    first = f"Would add {', '.join(added)}. Nothing was stored." if dry_run else f"Added {', '.join(added)}."
    return " ".join([first, *(f"{label}: {counts[name]:,}." for name, label in others.items() if counts[name])])


def _by_scope(added: "Added") -> Iterator[str]:
    if added.scopes and added.shared_notes:
        yield f"Shared with every scope: {counted(added.shared_notes, 'note')}."
    for name, counts in sorted(added.scopes.items())[:MAX_SCOPES_SHOWN]:
        experience = f", {counted_experience(counts['experience'])}" if counts["experience"] else ""
        yield f"Scope {name}: {', '.join(_notes_and_messages(counts))}{experience}."
    if (others := len(added.scopes) - MAX_SCOPES_SHOWN) > 0:
        yield f"--json also lists the {counted(others, 'other scope')}."


@contextmanager
def _spool() -> Iterator["Spool"]:
    from elysium_cli.transfer.spool import Spool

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

    console, printed_at = Console(stderr=True), time.monotonic()
    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(doing, total=total)

        def advance(records: int) -> None:
            nonlocal printed_at
            bar.advance(task, records)
            if bar.disable and time.monotonic() - printed_at > SECONDS_PER_LINE:
                printed_at = time.monotonic()
                click.echo(f"{doing}: {bar.tasks[0].completed:,.0f}{f' of {total:,}' if total else ''}", err=True)

        yield advance
