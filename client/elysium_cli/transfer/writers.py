"""The formats of an export."""

import csv
import io
import json
from collections import Counter
from collections.abc import Iterable, Iterator

from elysium_cli.transfer import formats, markdown_export
from elysium_cli.transfer.formats import Format
from elysium_cli.transfer.readers import rows
from elysium_cli.transfer.spool import Spool

# JSON does not escape these, but some programs read them as line ends, and terminals as control codes.
_ESCAPES = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A))}


def write(name: str, spool: Spool, format: Format) -> Iterator[str]:
    if name == "jsonl":
        return _json_lines(spool, format.version)
    return _table(spool, format.note_fields) if name == "csv" else markdown_export.write(spool)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False).translate(_ESCAPES)


def _json_lines(spool: Spool, version: int) -> Iterator[str]:
    yield _json({"type": formats.HEADER, "version": version}) + "\n"
    counts = Counter(dict.fromkeys(formats.COUNTED, 0))
    for _, _, record in spool.select():
        counts[record["type"]] += 1
        yield _json(record) + "\n"
    yield _json({"type": formats.TRAILER, "counts": counts}) + "\n"


def _table(spool: Spool, types: dict[str, str]) -> Iterator[str]:
    # A table holds no earlier versions. Without `since`, an import estimates them, so a note's past is not empty.
    fields = [name for name in dict.fromkeys(["id", "kind", "text", "status", *types]) if name != "since"]
    zones = {record.get("scope"): record["name"] for record in spool.records("timeZone")}
    # Without a byte-order mark, Excel reads UTF-8 as the local code page.
    yield "\ufeff" + ",".join([*fields, formats.SUCCESSOR_COLUMN, formats.KEY_COLUMN, *formats.ZONE_COLUMNS]) + "\r\n"
    for note in spool.records("note"):
        # Tags are separated by commas, unless they would be read back differently.
        if rows.tags(listed := ", ".join(note["tags"])) == note["tags"]:
            note["tags"] = listed
        cells = (_cell(note.get(name), types[name]) for name in fields)
        in_zones = zones.get(None), note.get("scope") and zones.get(note["scope"])
        yield _row([*cells, next(iter(spool.targets(note["key"], "SUPERSEDED_BY")), None), note["key"], *in_zones])


def _cell(value: object, type: str) -> str | None:
    return value if value is None or (isinstance(value, str) and type != "json") else _json(value)


def _row(cells: Iterable[str | None]) -> str:
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_ALL).writerow(rows.escape_formula(cell or "") for cell in cells)
    return line.getvalue()
