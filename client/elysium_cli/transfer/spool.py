"""A temporary file that holds the records of an import or export, so that they need not fit in memory."""

import json
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

JsonObject = dict[str, Any]

_TABLE = """
    CREATE TABLE record (type TEXT, key TEXT, scope TEXT, kind TEXT, source TEXT, target TEXT, place TEXT, json TEXT);
    CREATE INDEX by_key ON record (key, type, scope) WHERE key IS NOT NULL;
    CREATE INDEX by_source ON record (source, kind) WHERE source IS NOT NULL;
    CREATE TABLE seen (name TEXT PRIMARY KEY, times INTEGER) WITHOUT ROWID;
"""


class Spool:
    def __init__(self) -> None:
        self.on_add: Callable[[int], None] = lambda _: None
        # Without a name, SQLite makes a private file that is deleted when the connection or the process ends.
        self._db = sqlite3.connect("")
        self._db.executescript(_TABLE)

    def close(self) -> None:
        self._db.close()

    def commit(self) -> None:
        self._db.commit()

    def rollback(self) -> None:
        """Forgets what was added since the last commit."""
        self._db.rollback()

    def counts(self) -> Counter[str]:
        return Counter(dict(self._db.execute("SELECT type, COUNT(*) FROM record GROUP BY type")))

    def add(self, record: JsonObject, place: str = "") -> None:
        indexed = [record.get(name) for name in ("type", "key", "scope", "kind", "source", "target")]
        self._db.execute("INSERT INTO record VALUES (?, ?, ?, ?, ?, ?, ?, ?)", [*indexed, place, json.dumps(record)])
        self.on_add(1)

    def count_occurrence(self, name: str) -> int:
        """Counts an occurrence of `name`, and returns how many came before it."""
        row = self._db.execute("SELECT times FROM seen WHERE name = ?", [name]).fetchone()
        before: int = row[0] if row else 0
        self._db.execute("REPLACE INTO seen VALUES (?, ?)", [name, before + 1])
        return before

    def records(self, type: str, kind: str | None = None) -> Iterator[JsonObject]:
        """In the order in which they were added."""
        query = "SELECT json FROM record WHERE type = ? AND kind IS COALESCE(?, kind) ORDER BY rowid"
        return (json.loads(row[0]) for row in self._db.execute(query, [type, kind]))

    def messages(self) -> Iterator[JsonObject]:
        """One conversation after another."""
        order = "scope, json_extract(json, '$.conversation'), rowid"
        rows = self._db.execute(f"SELECT json FROM record WHERE type = 'message' ORDER BY {order}")
        return (json.loads(row[0]) for row in rows)

    def find(self, type: str, key: str, **columns: str | None) -> tuple[str, JsonObject] | None:
        """The record with this key and these other values, and its place."""
        query = "SELECT place, json FROM record WHERE key = ? AND type = ?" + "".join(f" AND {c} IS ?" for c in columns)
        row = self._db.execute(query, [key, type, *columns.values()]).fetchone()
        return (row[0], json.loads(row[1])) if row else None

    def targets(self, source: str, *kinds: str) -> list[str]:
        """The keys that links of these kinds lead to."""
        query = "SELECT target FROM record WHERE source = ? AND kind = ? ORDER BY rowid"
        return [row[0] for kind in kinds for row in self._db.execute(query, [source, kind])]
