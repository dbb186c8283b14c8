"""Recognising a file by its content, and reading all of it into a spool."""

import re
from datetime import datetime
from itertools import islice
from pathlib import PurePath
from typing import IO

from api.cli.transfer import csv_reader, json_reader, markdown_reader
from api.cli.transfer.dates import Dates
from api.cli.transfer.decoding import CHUNK, decoded, lines
from api.cli.transfer.faults import FileRefused
from api.cli.transfer.intake import Intake, Options
from api.cli.transfer.markdown_blocks import BULLET, HEADING
from api.cli.transfer.spool import Spool

_SUFFIXES = {".json": "json", ".jsonl": "json", ".ndjson": "json", ".csv": "csv", ".tsv": "csv", ".md": "markdown"}
_JSON = re.compile(r"""\s*(?:\{\s*(?:["'}]|\Z)|\[\s*(?:[{"]|\]\s*\Z|\Z))""")
_JSON_LINE = re.compile(r"""^\s*[\[{]+\s*["']\w+["']\s*:""", re.MULTILINE)
_MARKUP = re.compile(r"\s*<(?:\?xml|!doctype|html)", re.IGNORECASE)


def read(source: IO[bytes], name: str, options: Options, now: datetime, spool: Spool) -> Intake:
    """Raises `FileRefused` unless all of the file can be imported."""
    with decoded(source, options.encoding) as (text, encoding):
        dates = Dates(options.day_first)
        intake = Intake(spool, options, dates, now)
        _read(text, name, intake)
        if dates.guessed and not dates.unsettled():
            spool.clear()
            intake = Intake(spool, options, dates, now)
            _read(text, name, intake)
    if faults := intake.faults + dates.unsettled():
        raise FileRefused(*faults)
    if not encoding.startswith("utf") and not options.encoding:
        intake.remarks.append(f"The file is not UTF-8, and was read as {encoding}. If that is wrong, pass --encoding.")
    return intake


def _read(text: IO[str], name: str, intake: Intake) -> None:
    text.seek(0)
    start = text.read(CHUNK)
    asked, hint = intake.options.format, _SUFFIXES.get(PurePath(name).suffix.lower())
    if not start.strip() and not text.read(1):
        raise FileRefused("The file is empty.")
    if asked == "json" or (not asked and _JSON.match(start)):
        json_reader.read(text, intake)
        return
    if not asked and _MARKUP.match(start):
        raise FileRefused("The file is HTML or XML. Save it as CSV, JSON or Markdown.")
    head = list(islice(lines(text), csv_reader.HEAD_LINES))
    header = csv_reader.find_header(head, intake.options.text_column)
    format = asked or _format(head, header, hint)
    if format == "json":
        json_reader.read(text, intake)
    elif format == "csv":
        csv_reader.read(text, header, intake)
    else:
        markdown_reader.read(text, intake)


def _format(head: list[str], header: csv_reader.Header | None, hint: str | None) -> str:
    """Any text can pass as Markdown, so a damaged table or damaged JSON must not fall through to it.

    The file's name decides only where its content does not.
    """
    filled = [line.strip() for line in head if line.strip()]
    marked = [line for line in filled if HEADING.fullmatch(line) or BULLET.fullmatch(line) or line.startswith("|")]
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
    if csv_reader.is_regular(head[header.line - 1 :] if header else head):
        return "csv"
    return "markdown" if marked or not hint else hint
