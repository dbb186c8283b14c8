"""A row's key, which stays the same wherever the row is imported. Ids differ from one installation to the next."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass
from typing import TypeVar

from models.db import ids
from models.db.database import installation
from models.tables.notes import Note
from models.tables.reflections import Experience, Reflection

Keyed = Note | Experience | Reflection
K = TypeVar("K", bound=Keyed)


@dataclass(frozen=True)
class Keys:
    """The keys of one agent's rows."""

    agent_id: int
    token: str

    @classmethod
    async def of_agent(cls, agent_id: int) -> "Keys":
        return cls(agent_id, (await installation()).token)

    def of(self, row: Keyed) -> str:
        """A row that was made here has no stored key. Its key starts with its id, by which it is found again.

        The time is part of it because a database that is restored from a backup gives out the same ids again.
        """
        if row.source_key:
            return row.source_key
        made_at = row.due_at if isinstance(row, Reflection) else row.created_at
        digest = hashlib.sha256(f"{self.token} {type(row).__name__} {row.id} {made_at.timestamp()}".encode())
        return f"{row.id}-{digest.hexdigest()[:20]}"

    async def find(self, table: type[K], keys: Collection[str]) -> dict[str, K]:
        """The agent's rows that have these keys."""
        if not keys:
            return {}
        imported = await table.filter(agent_id=self.agent_id, source_key__in=set(keys))
        numbers = (ids.parse(key.partition("-")[0]) for key in keys)
        made_here = (await ids.found(table, filter(None, numbers))).values()
        rows = {self.of(row): row for row in (*imported, *made_here) if row.agent_id == self.agent_id}
        return {key: rows[key] for key in keys if key in rows}
