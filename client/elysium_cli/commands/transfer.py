"""`elysium export` and `elysium import`."""

import os
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Literal

import click

from elysium_cli.arguments import one_of
from elysium_cli.connection import Failure, command, option
from elysium_cli.output import counted, counted_experience, print_result, progress, wait_for_embedding
from elysium_cli.terminal import echo, escape_controls, one_line
from elysium_cli.transfer.errors import FileRefused, quoted
from elysium_cli.transfer.remote import Added, Remote
from elysium_cli.transfer.spool import Spool
from elysium_client import Client, ElysiumError, NoteKind

SUFFIXES = {".csv": "csv", ".md": "markdown"}
MAX_WARNINGS = 20
MAX_SCOPES_SHOWN = 20
# The counts of an import that its summary gives only if they are not 0.
REMARKABLE = {
    "known": "Already there",
    "repeats": "Repeated in the file",
    "skippedWithoutScope": "Left out because they name no scope",
    "skippedDoNotRemember": "Chats left out because they are marked not to be remembered",
    "skippedReflections": "The agent's reflections, left out of a scope",
    "archivedLessons": "Lessons archived because the book is full",
    "looseLinks": "Links left out because one end is missing",
}


@command(scoped=True, json=False)
@click.option(
    "--format",
    type=one_of(Literal["jsonl", "csv", "markdown"]),
    help="jsonl holds everything, csv the notes, and markdown is for reading.  [default: by --output, else jsonl]",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    default="-",
    help="Write to this file, which is replaced only by a whole export.",
)
def export(client: Client, format: str | None, output: Path) -> None:
    """Write an agent's whole memory to standard output.

    Notes, archived ones too, with their dates, ratings and links; experience; messages; and reflections. No limit and
    no key. With --scope, only that scope's own memory.
    """
    from elysium_cli.transfer import writers

    format, server = format or SUFFIXES.get(output.suffix.lower(), "jsonl"), Remote(client, option("agent")).format()
    with _spool() as spool:
        # Everything is fetched first, so a server that fails midway leaves no partial export.
        with progress("Exporting", None) as spool.on_add:
            for record in client.export():
                spool.add(record)
        _write(writers.write(format, spool, server), output)
        if option("scope"):
            echo(f"Exported only the scope {option('scope')}: {counted(spool.total(), 'record')}.", err=True)


@command("import", scoped=True)
@click.argument("file", type=click.Path(exists=True, allow_dash=True))
@click.option("--dry-run", is_flag=True, help="Check the file and count what is new, but store nothing.")
@click.option("--day-first/--month-first", default=None, help="Whether 03/04/2026 is in April or in March.")
@click.option("--text-column", metavar="NAME", help="The column or field that holds the text.")
@click.option("--kind", type=one_of(NoteKind), help="The kind of the notes that name none.")
@click.option("--conversation", metavar="NAME", help="The name for a list of messages.  [default: the file's name]")
@click.option(
    "--format",
    type=one_of(Literal["json", "csv", "markdown"]),
    help="What the file is, if it is not recognised. json includes JSON Lines, and csv any separator.",
)
@click.option("--encoding", metavar="NAME", help="The file's encoding, if it is not recognised.")
@click.option("--scope-column", metavar="NAME", help="The column that names each note's scope.  [default: user_id]")
@click.option("--scope-prefix", metavar="TEXT", default="", help="Put before each of those names, such as `user:`.")
@click.option(
    "--without-scope", type=one_of(Literal["share", "skip"]), help="For notes that lack it. Left out: private."
)
@click.option("--wait", is_flag=True, help="Also wait, showing the progress, until all of it can be found by meaning.")
def import_(client: Client, file: str, dry_run: bool, wait: bool, **flags: Any) -> None:
    """Add the memories in FILE to an agent. Give - to read standard input.

    FILE is an Elysium export, ChatGPT's or Claude's download (its zip, or a folder with its files), Claude Code's
    transcripts (one, or a folder), a list of messages, mem0's get_all, the MCP memory server's file, Markdown (one
    file, or a folder), or CSV or TSV. A file may have 1 GiB. All of it is checked before any is stored. Importing it
    again adds nothing twice.
    """
    from elysium_cli.transfer.readers import files
    from elysium_cli.transfer.readers.collector import Options

    remote = Remote(client, option("agent"))
    options = Options(now=remote.now(), server=remote.format(), scope=client.viewer().scope or option("scope"), **flags)
    by_user = options.scope_column is not None or options.scope_prefix or options.without_scope
    if by_user and options.scope:
        raise click.UsageError("--scope-column fills many scopes, and --scope, ELYSIUM_SCOPE or the key fixes one.")
    with _spool() as spool:
        try:
            with progress("Reading", None) as spool.on_add:
                collectors = files.read(file, options, spool)
            if by_user and not any(collector.found_user for collector in collectors):
                raise FileRefused(f"No note has {quoted(options.scope_column or 'user_id')}. Check --scope-column.")
            with progress("Checking", spool.total()) as advance:
                added = remote.check(spool, advance)
        except FileRefused as refused:
            spool.add_error(str(refused), is_last=True)
        if errors := spool.errors():
            echo("\n".join(errors), err=True)
            raise Failure("Nothing was imported.", "INVALID")
        encoding = ", ".join(sorted({collector.encoding for collector in collectors}))
        origin = counted(len(collectors), "file") if collectors[1:] else collectors[0].source or "the file"
        echo(f"Read {counted(spool.total(), 'record')} from {origin}. Encoding: {encoding}.", err=True)
        if not options.encoding and not all(collector.encoding.startswith("utf") for collector in collectors):
            echo("The encoding was guessed. If it is wrong, pass --encoding.", err=True)
        of_files = (one.prefix + warning for one in collectors for warning in one.warnings[:MAX_WARNINGS])
        for warning in (*spool.warnings, *of_files):
            echo(one_line(warning), err=True)
        if not options.without_scope and any(collector.names_users and collector.unscoped for collector in collectors):
            echo("What names no user is private: no scope reads it until you `elysium share` it.", err=True)
        try:
            with progress("Importing", spool.total()) as advance:
                added = added if dry_run else remote.send(spool.to_send(), advance)
        except (ElysiumError, KeyboardInterrupt):
            echo("The import stopped midway. Run it again to add the rest: nothing is added twice.", err=True)
            raise
        if added.totals["messages"] and any(not one.get("extracted") for one in spool.records("message")):
            echo("The messages can be searched. No model reads them until `elysium extraction backfill`.", err=True)
    counts = {name: sum(one.counts[name] for one in collectors) for name in REMARKABLE} | added.totals
    report = {"dryRun": dry_run, **counts, "scopes": added.scopes, "encoding": encoding, "timeZone": added.time_zone}
    print_result(report, _summary(counts, dry_run), *_details(added))
    if wait and not dry_run:
        wait_for_embedding(client)
    if not dry_run and (left := client.health().embedding_lag):
        waiting = f"The server has {counted(left, 'text')} to embed, notes and the user's own words first."
        echo(f"{waiting} Until then they are found by their words. `elysium status` shows what is left.", err=True)


def _notes_and_messages(counts: Mapping[str, int]) -> list[str]:
    present = [counted(counts[f"{noun}s"], noun) for noun in ("note", "message") if counts[f"{noun}s"]]
    return present or [counted(0, "note")]


def _summary(counts: Mapping[str, int], dry_run: bool) -> str:
    added = _notes_and_messages(counts)
    if counts["experience"] or counts["reflections"]:
        added += [counted_experience(counts["experience"]), counted(counts["reflections"], "reflection")]
    first = f"Would add {', '.join(added)}. Nothing was stored." if dry_run else f"Added {', '.join(added)}."
    return " ".join([first, *(f"{label}: {counts[name]:,}." for name, label in REMARKABLE.items() if counts[name])])


def _details(added: Added) -> Iterator[str]:
    if added.time_zone:
        yield f"The agent takes the export's time zone, {added.time_zone}."
    if added.scopes and added.unscoped_notes:
        yield f"Without a scope: {counted(added.unscoped_notes, 'note')}."
    for name, counts in sorted(added.scopes.items())[:MAX_SCOPES_SHOWN]:
        experience = f", {counted_experience(counts['experience'])}" if counts["experience"] else ""
        yield f"Scope {name}: {', '.join(_notes_and_messages(counts))}{experience}."
    if (others := len(added.scopes) - MAX_SCOPES_SHOWN) > 0:
        yield f"--json also lists the {counted(others, 'other scope')}."


@contextmanager
def _spool() -> Iterator[Spool]:
    try:
        with closing(Spool()) as spool:
            yield spool
    except BrokenPipeError:
        raise  # Click ends quietly when the reader of a pipe has gone.
    except (OSError, sqlite3.OperationalError) as error:
        raise Failure(f"Cannot read or write a file: {error}") from None


def _write(parts: Iterable[str], output: Path) -> None:
    if str(output) == "-" or (output.exists() and not output.is_file()):
        with click.open_file(output, "wb") as stream:
            # A table has no escapes of its own, so its cells are exact in a file or a pipe, and escaped on a terminal.
            stream.writelines(map(str.encode, map(escape_controls, parts) if stream.isatty() else parts))
            stream.flush()
    else:
        output = output.resolve()
        with tempfile.TemporaryDirectory(prefix=f".{output.name}.", dir=output.parent) as folder:
            with tempfile.NamedTemporaryFile(dir=folder, delete=False) as draft:
                draft.writelines(map(str.encode, parts))
                draft.flush()
                os.fsync(draft.fileno())
            Path(draft.name).replace(output)
