"""A temporary file that holds the records of an import or export, so that they need not fit in memory."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from elysium_cli.terminal import one_line
from elysium_cli.transfer.errors import FileRefused

JsonObject = dict[str, Any]

MAX_ERRORS = 100
# This link can make the later note private, so it is sent together with that note.
SUCCESSION = "SUPERSEDED_BY"
# Notes and their successions go first. These follow, in this order.
_LATER = ("experience", "reflection", "message", "pitfall", "noteVersion", "link", "studiedScope")
# A file may hold any value in these fields, so their columns have each value's `ascii`.
_INDEXED = ("type", "key", "scope", "kind", "source", "target", "conversation")
_TABLES = """
    CREATE TABLE record (type, key, scope, kind, source, target, conversation, place, json);
    CREATE INDEX by_key ON record (key, type, scope);
    CREATE INDEX by_source ON record (source);
    CREATE TABLE seen (name TEXT PRIMARY KEY, times INTEGER) WITHOUT ROWID;
    CREATE TABLE error (position, message);
"""


class Spooled(NamedTuple):
    position: int
    # Where the record is in its file, such as "row 7".
    place: str
    record: JsonObject


class Spool:
    def __init__(self) -> None:
        self.on_add: Callable[[int], None] = lambda _: None
        # The warnings that are about no single file.
        self.warnings: list[str] = []
        # Without a name, SQLite makes a private file that is deleted when the connection or the process ends.
        self._db = sqlite3.connect("")
        self._db.executescript(_TABLES)
        self.close, self.commit, self.rollback = self._db.close, self._db.commit, self._db.rollback

    def add(self, record: JsonObject, place: str = "") -> None:
        row = [*(ascii(record.get(name)) for name in _INDEXED), one_line(place), json.dumps(record)]
        self._db.execute("INSERT INTO record VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        self.on_add(1)

    def add_error(self, message: str, position: int | None = None, *, is_last: bool = False) -> None:
        """Keeps an error in the record at this position, or else in what follows the last record."""
        insert = "INSERT INTO error SELECT COALESCE(?, MAX(rowid) + 0.5, 0), ? FROM record"
        if (self._db.execute(insert, [position, one_line(message)]).lastrowid or 0) >= MAX_ERRORS and not is_last:
            raise FileRefused(f"Stopped looking after {MAX_ERRORS} errors.")

    def errors(self) -> list[str]:
        """The errors, in the order of the file."""
        return [row[0] for row in self._db.execute("SELECT message FROM error ORDER BY position, rowid")]

    def count_occurrence(self, *name: object) -> int:
        """Counts an occurrence of the name, and returns how many came before it."""
        row = self._db.execute("SELECT times FROM seen WHERE name = ?", [ascii(name)]).fetchone()
        before: int = row[0] if row else 0
        self._db.execute("REPLACE INTO seen VALUES (?, ?)", [ascii(name), before + 1])
        return before

    def total(self) -> int:
        return int(self._db.execute("SELECT COUNT(*) FROM record").fetchone()[0])

    def select(self, order: str = "rowid", **fields: object) -> Iterator[Spooled]:
        """The records that have these values, by default in the order in which they were added."""
        where = " AND ".join(["1", *(f"{name} = ?" for name in fields)])
        query = f"SELECT rowid, place, json FROM record WHERE {where} ORDER BY {order}"
        for position, place, text in self._db.execute(query, list(map(ascii, fields.values()))):
            yield Spooled(position, place, json.loads(text))

    def to_send(self) -> Iterator[Spooled]:
        """All the records, each after those that it can refer to."""
        ranks = " ".join(f"WHEN type = quote('{type}') THEN {rank}" for rank, type in enumerate(_LATER, 1))
        succession = f"CASE WHEN kind = quote('{SUCCESSION}') THEN"
        later_end = """SELECT MAX(rowid) FROM record AS note
            WHERE note.key IN (record.source, record.target) AND note.type = quote('note')"""
        return self.select(f"{succession} 0 {ranks} ELSE 0 END, {succession} ({later_end}) + 0.5 ELSE rowid END, rowid")

    def records(self, type: str, order: str = "rowid", **fields: object) -> Iterator[JsonObject]:
        return (one.record for one in self.select(order, type=type, **fields))

    def targets(self, source: object, *kinds: str) -> list[Any]:
        """The keys that links of these kinds lead to."""
        return [link.get("target") for link in self.records("link", source=source) if link.get("kind") in kinds]
