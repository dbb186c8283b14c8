"""Records on their way, kept in a temporary file so that memory does not grow with their number."""

import json
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

Plain = dict[str, Any]

_TABLE = """
    CREATE TABLE record (type TEXT, key TEXT, kind TEXT, source TEXT, target TEXT, place TEXT, json TEXT);
    CREATE INDEX by_key ON record (key, type) WHERE key IS NOT NULL;
    CREATE INDEX by_source ON record (source, kind) WHERE source IS NOT NULL;
    CREATE TABLE seen (name TEXT PRIMARY KEY, times INTEGER) WITHOUT ROWID;
"""


class Spool:
    def __init__(self) -> None:
        self.on_add: Callable[[int], None] = lambda _: None
        # Without a name, SQLite makes a private file that goes when the connection or the process does.
        self._db = sqlite3.connect("")
        self._db.executescript(_TABLE)
        self.counts: Counter[str] = Counter()

    def close(self) -> None:
        self._db.close()

    def clear(self) -> None:
        self._db.executescript("DELETE FROM record; DELETE FROM seen;")
        self.counts.clear()

    def add(self, record: Plain, place: str = "") -> None:
        indexed = [record.get(name) for name in ("type", "key", "kind", "source", "target")]
        self._db.execute("INSERT INTO record VALUES (?, ?, ?, ?, ?, ?, ?)", [*indexed, place, json.dumps(record)])
        self.counts[record["type"]] += 1
        self.on_add(1)

    def sight(self, name: str) -> int:
        """How often `name` has been sighted before."""
        row = self._db.execute("SELECT times FROM seen WHERE name = ?", [name]).fetchone()
        before: int = row[0] if row else 0
        self._db.execute("REPLACE INTO seen VALUES (?, ?)", [name, before + 1])
        return before

    def records(self, type: str, kind: str | None = None) -> Iterator[Plain]:
        """In the order in which they were added."""
        query = "SELECT json FROM record WHERE type = ? AND kind IS COALESCE(?, kind) ORDER BY rowid"
        return (json.loads(row[0]) for row in self._db.execute(query, [type, kind]))

    def find(self, type: str, key: str) -> tuple[str, Plain] | None:
        """The record with this key, and its place."""
        row = self._db.execute("SELECT place, json FROM record WHERE key = ? AND type = ?", [key, type]).fetchone()
        return (row[0], json.loads(row[1])) if row else None

    def targets(self, source: str, *kinds: str) -> list[str]:
        """The keys that links of these kinds lead to."""
        query = "SELECT target FROM record WHERE source = ? AND kind = ? ORDER BY rowid"
        return [row[0] for kind in kinds for row in self._db.execute(query, [source, kind])]
