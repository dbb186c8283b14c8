"""What a key may access. Another agent's name or id is treated as if it did not exist."""

from dataclasses import dataclass

from tortoise.queryset import QuerySet

from models.agents import registry
from models.db import ids
from models.db.ids import OwnedRow
from models.db.store import Store
from models.errors import Code, ServiceError, not_found
from models.tables.agents import Agent, ApiKey, Role
from models.tables.notes import NoteOrigin


@dataclass(frozen=True)
class Access:
    store: Store
    key: ApiKey

    @property
    def is_operator(self) -> bool:
        return self.key.role is Role.OPERATOR

    @property
    def origin(self) -> NoteOrigin:
        return NoteOrigin.OPERATOR if self.is_operator else NoteOrigin.AGENT

    def require_operator(self) -> None:
        if not self.is_operator:
            raise ServiceError(Code.FORBIDDEN, "Only an operator key can do this.")

    def require_writer(self) -> None:
        if self.key.role is Role.READER:
            raise ServiceError(Code.FORBIDDEN, "A reader key cannot change anything. Use an agent or operator key.")

    def can_access(self, agent_id: int) -> bool:
        return self.is_operator or agent_id == self.key.agent_id

    def agents(self) -> QuerySet[Agent]:
        return Agent.all() if self.is_operator else Agent.filter(id=self.key.agent_id)

    async def agent(self, name: str | None, field: str = "agent") -> Agent:
        """Without a name, return the key's own agent, or `default` for an operator key."""
        if name is None and not self.is_operator:
            found = await self.store.cached_row(Agent, "SELECT * FROM agent WHERE id = ?", self.key.agent_id)
        else:
            name = registry.checked_name(registry.DEFAULT if name is None else name, field)
            found = await self.store.cached_row(Agent, "SELECT * FROM agent WHERE name = ?", name)
        if not found or not self.can_access(found.id):
            raise not_found("agent", field)
        return found

    async def subscribed_agent(self, name: str | None) -> int | None:
        """The id of the agent to subscribe to. It is None, meaning all agents, for an operator who names none."""
        return None if name is None and self.is_operator else (await self.agent(name)).id

    async def find(self, table: type[OwnedRow], id: str) -> OwnedRow | None:
        row = await table.get_or_none(id=ids.parse(id) or 0)
        return row if row and self.can_access(row.agent_id) else None

    async def get(self, table: type[OwnedRow], id: str) -> OwnedRow:
        if row := await self.find(table, id):
            return row
        raise not_found(table.__name__.lower(), "id")
