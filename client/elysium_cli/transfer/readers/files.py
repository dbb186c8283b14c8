"""Reading a file, or a folder or a zip, into a spool. A file's format is recognised by its content."""

import re
import zipfile
import zlib
from contextlib import ExitStack
from functools import partial
from itertools import islice
from pathlib import Path, PurePath
from typing import IO

import click

from elysium_cli.transfer.errors import FileRefused
from elysium_cli.transfer.readers import chats, claude_code, csv_file, folders, json_file, markdown_file, memories
from elysium_cli.transfer.readers.collector import Collector, Options
from elysium_cli.transfer.readers.dates import Dates
from elysium_cli.transfer.readers.decoding import CHUNK, decoded, lines
from elysium_cli.transfer.readers.folders import Member
from elysium_cli.transfer.readers.markdown_blocks import BULLET
from elysium_cli.transfer.spool import Spool

_EMPTY = "The file is empty."
_SUFFIXES = {".json": "json", ".jsonl": "json", ".ndjson": "json", ".csv": "csv", ".tsv": "csv", ".md": "markdown"}
_JSON = re.compile(r"""\s*(?:\{\s*(?:["'}]|\Z)|\[\s*(?:[{"]|\]\s*\Z|\Z))""")
_JSON_LINE = re.compile(r"""^\s*[\[{]+\s*["']\w+["']\s*:""", re.MULTILINE)
_DOCUMENT = re.compile(r"\s*<(?:\?xml|!doctype|html)|%PDF-|\{\\rtf", re.IGNORECASE)
_HEADING_OR_ROW = re.compile(r"#{1,6}(?:\s|$)|\|")


def read(name: str, options: Options, spool: Spool) -> list[Collector]:
    """Reads a file, a folder, a download's zip, or for `-` standard input. The spool keeps the errors in its rows."""
    path = Path(name)
    try:
        with ExitStack() as zips:
            is_stored = name != "-" and (path.is_file() or path.is_dir())
            members = folders.choose(path, zips, spool.warnings.append) if is_stored else []
            collectors = [collector for one in members if (collector := _read_member(one, options, spool))]
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise FileRefused(f"The zip cannot be read: {error}. Download it again, or unpack it.") from None
    if not (members or (is_stored and path.is_dir())):
        with click.open_file(name, "rb") as source:
            collectors = [read_file(source, name, options, spool)]
    if not (collectors or spool.errors()):
        found = "no Markdown file (.md) with any notes, no download of chats and no transcript of Claude Code"
        raise FileRefused(" ".join([*spool.warnings, f"It has {found}."]))
    memories.add_chatgpts(collectors)
    return collectors


def _read_member(member: Member, options: Options, spool: Spool) -> Collector | None:
    try:
        with member.open() as source:
            if not member.is_transcript:
                return read_file(source, member.name, options, spool, f"{member.name}: ")
            # As for the hook, a damaged byte or line costs no more than itself.
            collector = Collector(spool, options, member.name, f"{member.name}: ", "utf-8", Dates(None), False)
            claude_code.read(source, collector)
            return collector
    except FileRefused as refused:
        if isinstance(refused, chats.ChatRefused) and not member.name.endswith(".json"):
            spool.warnings.append(f"{member.name} was left out. {refused}")
        elif str(refused) != _EMPTY:
            spool.add_error(f"{member.name}: {refused}")
    return None


def read_file(source: IO[bytes], name: str, options: Options, spool: Spool, prefix: str = "") -> Collector:
    with decoded(source, options.encoding) as (text, encoding):
        dates = Dates(options.day_first)
        new_collector = partial(Collector, spool, options, name, prefix, encoding, dates)
        spool.commit()
        _read(text, collector := new_collector(names_users=options.scope_column is not None))
        # A later row can change the meaning of an earlier one, by settling the order of dates or by naming a user.
        if dates.guessed or (collector.names_users and collector.unscoped):
            spool.rollback()
            _read(text, collector := new_collector(names_users=collector.names_users))
    for column, error in dates.order_errors().items():
        if column in collector.optional_dates:
            collector.warnings.append(error)
        else:
            spool.add_error(prefix + error)
    return collector


def _read(text: IO[str], collector: Collector) -> None:
    text.seek(0)
    start, format, header = text.read(CHUNK), collector.options.format, None
    if not start.strip() and not text.read(1):
        raise FileRefused(_EMPTY)
    if not format and _DOCUMENT.match(start):
        raise FileRefused("The file is HTML, XML, PDF or RTF. Save it as CSV, JSON or Markdown.")
    if not format and _JSON.match(start):
        format = "json"
    if format != "json":
        head = list(islice(lines(text), csv_file.HEAD_LINES))
        header = csv_file.find_header(head, collector.options)
        format = format or _format(head, header, _SUFFIXES.get(PurePath(collector.file_name).suffix.lower()))
        if not (collector.options.format or (format == "csv" and header)) and chats.is_written_chat(head):
            raise chats.ChatRefused("--format markdown")
    if format == "json":
        json_file.read(text, collector)
    elif format == "csv":
        csv_file.read(text, header, collector)
    else:
        markdown_file.read(text, collector)


def _format(head: list[str], header: csv_file.Header | None, hint: str | None) -> str:
    """Any text can pass as Markdown, so a damaged table or damaged JSON must not fall through to it.

    The file's name decides only where its content does not.
    """
    filled = [line.strip() for line in head if line.strip()]
    marked = [line for line in filled if _HEADING_OR_ROW.match(line) or BULLET.fullmatch(line)]
    if header and len(header.columns.fields) > 1:
        above = (line.strip() for line in head[: header.line - 1])
        in_markdown = any(line.startswith(("- ", "* ")) for line in above) or any(
            re.fullmatch(r"[|: -]*-[|: -]*", line.strip()) and "|" in line for line in head[header.line :][:1]
        )
        return "markdown" if in_markdown and hint != "csv" else "csv"
    if header and (hint == "csv" or (hint != "markdown" and not marked and head[header.line - 1].strip() == filled[0])):
        return "csv"
    if hint == "markdown" or len(marked) * 2 > len(filled):
        return "markdown"
    quoted_in_prose = any(line.startswith("```") for line in filled[1:-1]) and hint != "json"
    if _JSON_LINE.search("".join(head)) and not quoted_in_prose:
        return "json"
    if csv_file.is_regular(head[header.line - 1 :] if header else head):
        return "csv"
    return "markdown" if marked or not hint else hint
