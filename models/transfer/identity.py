"""The key of a row's record, which stays the same wherever it is imported, as ids do not. It is not a note's `key`.

The key of a row in a scope starts with a digest of the scope's name, so one record can be imported into many scopes.
"""

import hashlib
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from models import scopes
from models.db import ids
from models.db.database import installation
from models.db.store import Store
from models.tables.agents import UNSCOPED
from models.tables.conversations import Message
from models.tables.notes import Note
from models.tables.reflections import Experience, Reflection

Keyed = Note | Experience | Message | Reflection
K = TypeVar("K", bound=Keyed)

MAX_LENGTH = 64
_PREFIX = re.compile(r"\A@[0-9a-f]{16}/")
_PREFIX_LENGTH = 18


def qualified(key: str, scope: str) -> str:
    """The key of the same record in this scope, whichever scope it came from."""
    bare = _PREFIX.sub("", key)
    if scope == UNSCOPED:
        return _digest(bare, 32) if _PREFIX.match(bare) or not bare else bare
    return f"@{_digest(scope, 16)}/{_after_prefix(bare)}"


def _after_prefix(bare: str) -> str:
    return bare if _PREFIX_LENGTH + len(bare) <= MAX_LENGTH else _digest(bare, 32)


@dataclass(frozen=True)
class RecordKeys:
    """The keys by which exports and imports know one agent's rows."""

    store: Store
    agent_id: int
    token: str
    _scope_names: dict[int, str] = field(default_factory=dict)

    @classmethod
    async def of_agent(cls, store: Store, agent_id: int) -> "RecordKeys":
        return cls(store, agent_id, (await installation()).token)

    async def scope_names(self, wanted: set[int]) -> dict[int, str]:
        self._scope_names.update(await scopes.names(self.store, wanted - self._scope_names.keys()))
        return self._scope_names

    async def prepare(self, rows: Iterable[K]) -> list[K]:
        """Read what `of` needs to know. Returns the rows, without those whose scope has just been erased."""
        rows = list(rows)
        names = await self.scope_names({row.scope_id for row in rows})
        return [row for row in rows if row.scope_id in names]

    def identity(self, row: Keyed) -> dict[str, Any]:
        return {"id": str(row.id), "key": self.of(row), "scope": self._scope_names[row.scope_id] or None}

    def of(self, row: Keyed) -> str:
        """A row that was made here has no stored key. Its key holds its id, by which it is found again.

        The time is part of it because a database that is restored from a backup gives out the same ids again.
        """
        if row.source_key:
            return row.source_key
        made_at = row.due_at if isinstance(row, Reflection) else row.created_at
        digest = _digest(f"{self.token} {type(row).__name__} {row.id} {made_at.timestamp()}", 20)
        return qualified(f"{row.id}-{digest}", self._scope_names[row.scope_id])

    async def find(self, table: type[K], keys: Collection[str]) -> dict[str, K]:
        """The agent's rows that have these keys."""
        imported = await table.filter(agent_id=self.agent_id, source_key__in=set(keys)) if keys else []
        numbers = (ids.parse(_PREFIX.sub("", key).partition("-")[0]) for key in keys)
        made_here = (await ids.found(table, filter(None, numbers))).values()
        own = await self.prepare(row for row in (*imported, *made_here) if row.agent_id == self.agent_id)
        rows = {self.of(row): row for row in own}
        return {key: rows[key] for key in keys if key in rows}

    async def referred_to(self, table: type[K], keys: Collection[str]) -> dict[str, K]:
        """Like `find`, for links and versions, which name no scope. A plain key that no unscoped row has stands for the
        row that was imported with it into a scope, if only one was."""
        found = await self.find(table, keys)
        plain = {_after_prefix(key): key for key in keys if key not in found and not _PREFIX.match(key)}
        if not plain:
            return found
        tail = f"substr(source_key, {_PREFIX_LENGTH + 1})"
        query = f"""SELECT MIN(source_key) FROM {table._meta.db_table}
            WHERE agent_id = ? AND substr(source_key, 1, 1) = '@' AND {tail} IN ({", ".join("?" * len(plain))})
            GROUP BY {tail} HAVING COUNT(*) = 1"""
        scoped = await self.find(table, [key for (key,) in await self.store.sql(query, self.agent_id, *plain)])
        return found | {plain[key[_PREFIX_LENGTH:]]: row for key, row in scoped.items()}


def _digest(text: str, length: int) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:length]
