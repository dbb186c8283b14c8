"""The formats of an export."""

import csv
import io
import json
from collections.abc import Iterable, Iterator

from api.cli.transfer import formulas, markdown_writer, rows
from api.cli.transfer.json_reader import HEADER, TRAILER
from api.cli.transfer.spool import Plain, Spool
from models.transfer.records import TYPES, LinkKind

COLUMNS = ["id", "kind", "text", "status", "importance", "tags", "dueAt", "createdAt", "updatedAt", "reinforcedAt"]
COLUMNS += ["helpful", "harmful", "origin", "archiveReason", "version", "metadata", "supersededBy", rows.KEY_COLUMN]
# Some programs end a line at these, and a terminal obeys others. JSON leaves them bare.
_ESCAPES = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A))}


def write(format: str, spool: Spool, version: int) -> Iterator[str]:
    if format == "jsonl":
        return _json_lines(spool, version)
    return _table(spool) if format == "csv" else markdown_writer.write(spool)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False).translate(_ESCAPES)


def _json_lines(spool: Spool, version: int) -> Iterator[str]:
    yield _json({"type": HEADER, "version": version}) + "\n"
    for name in TYPES:
        yield from (_json(record) + "\n" for record in spool.records(name))
    yield _json({"type": TRAILER, "counts": {name: spool.counts[name] for name in TYPES}}) + "\n"


def _table(spool: Spool) -> Iterator[str]:
    # Without the mark, Excel reads UTF-8 as the local code page.
    yield "\ufeff" + ",".join(COLUMNS) + "\r\n"
    for note in spool.records("note"):
        cells = note | {
            "tags": _tags(note),
            "metadata": None if note["metadata"] is None else _json(note["metadata"]),
            "supersededBy": next(iter(spool.targets(note["key"], LinkKind.SUPERSEDED_BY)), None),
            rows.KEY_COLUMN: note["key"],
        }
        yield _row(cells[name] for name in COLUMNS)


def _tags(note: Plain) -> str:
    """With commas, unless they would not be read back as they are."""
    listed = ", ".join(note["tags"])
    return listed if rows.tags(listed) == note["tags"] else _json(note["tags"])


def _row(cells: Iterable[object]) -> str:
    line = io.StringIO()
    guarded = ("" if cell is None else formulas.guarded(str(cell)) for cell in cells)
    csv.writer(line, quoting=csv.QUOTE_ALL).writerow(guarded)
    return line.getvalue()
