"""The formats of an export."""

import csv
import io
import json
from collections.abc import Iterable, Iterator

from elysium_cli.transfer import markdown_export
from elysium_cli.transfer.readers import rows
from elysium_cli.transfer.readers.json_file import HEADER, TRAILER
from elysium_cli.transfer.spool import JsonObject, Spool
from models.transfer.records import TYPES, LinkKind

COLUMNS = ["id", "kind", "text", "status", "importance", "tags", "dueAt", "createdAt", "updatedAt", "reinforcedAt"]
COLUMNS += ["helpful", "harmful", "origin", "archiveReason", "version", "metadata", "supersededBy", rows.KEY_COLUMN]
COLUMNS += [*rows.EXACT_COLUMNS, *rows.TRACK_RECORD]
# JSON does not escape these, but some programs read them as line ends, and terminals as control codes.
_ESCAPES = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A))}


def write(format: str, spool: Spool, version: int) -> Iterator[str]:
    if format == "jsonl":
        return _json_lines(spool, version)
    return _table(spool) if format == "csv" else markdown_export.write(spool)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False).translate(_ESCAPES)


def _json_lines(spool: Spool, version: int) -> Iterator[str]:
    yield _json({"type": HEADER, "version": version}) + "\n"
    for name in TYPES:
        yield from (_json(record) + "\n" for record in spool.records(name))
    counts = spool.counts()
    yield _json({"type": TRAILER, "counts": {name: counts[name] for name in TYPES}}) + "\n"


def _table(spool: Spool) -> Iterator[str]:
    # Without a byte-order mark, Excel reads UTF-8 as the local code page.
    yield "\ufeff" + ",".join(COLUMNS) + "\r\n"
    for note in spool.records("note"):
        cells = note | {
            "tags": _tags(note),
            "metadata": None if note["metadata"] is None else _json(note["metadata"]),
            "supersededBy": next(iter(spool.targets(note["key"], LinkKind.SUPERSEDED_BY)), None),
            rows.KEY_COLUMN: note["key"],
        }
        yield _row(cells.get(name) for name in COLUMNS)


def _tags(note: JsonObject) -> str:
    """Tags are separated by commas, or written as JSON if they would be read back differently."""
    listed = ", ".join(note["tags"])
    return listed if rows.tags(listed) == note["tags"] else _json(note["tags"])


def _row(cells: Iterable[object]) -> str:
    line = io.StringIO()
    escaped = ("" if cell is None else rows.escape_formula(str(cell)) for cell in cells)
    csv.writer(line, quoting=csv.QUOTE_ALL).writerow(escaped)
    return line.getvalue()
