"""What a key may access. A name or id of another agent, or an id of another scope, is treated as missing."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TypeVar

from tortoise.queryset import QuerySet

from models import scopes
from models.agents import registry
from models.db import ids
from models.db.ids import OwnedRow
from models.db.store import Store
from models.errors import Code, ServiceError, invalid, not_found
from models.scopes import View
from models.tables.agents import Agent, ApiKey, Role, Scoped
from models.tables.notes import Note, NoteKind, NoteOrigin

S = TypeVar("S", bound=Scoped)


@dataclass(frozen=True)
class Access:
    store: Store
    key: ApiKey
    # The scope that the request confines itself to, whatever its key could reach.
    request_scope: str | None = None

    def within(self, scope: object) -> "Access":
        if not isinstance(scope, str):
            raise invalid("scope", "must be a scope's name.")
        return replace(self, request_scope=self.scope(scope))

    @property
    def confinement(self) -> str | None:
        """The scope that no argument or id can lead out of, if there is one."""
        return self.key.scope or self.request_scope

    @property
    def is_operator(self) -> bool:
        return self.key.role is Role.OPERATOR

    @property
    def is_bound(self) -> bool:
        return self.key.scope is not None

    @property
    def origin(self) -> NoteOrigin:
        return NoteOrigin.OPERATOR if self.is_operator else NoteOrigin.AGENT

    def require_operator(self) -> None:
        if not self.is_operator:
            raise ServiceError(Code.FORBIDDEN, "Only an operator key can do this.")

    def require_writer(self) -> None:
        if self.key.role is Role.READER:
            raise ServiceError(Code.FORBIDDEN, "A reader key cannot change anything. Use an agent or operator key.")

    def require_eraser(self) -> None:
        if not self.key.can_erase:
            raise ServiceError(Code.FORBIDDEN, "Only an operator key, or an agent key made with `mayErase`, can erase.")

    def require_unbound(self, action: str) -> None:
        if self.is_bound:
            raise ServiceError(Code.FORBIDDEN, f"A key that is bound to a scope cannot {action}.")

    def require_unconfined(self, action: str) -> None:
        self.require_unbound(action)
        if self.request_scope:
            raise ServiceError(Code.FORBIDDEN, f"A request that is confined to a scope cannot {action}.")

    def require_may_save(self, kinds: Iterable[NoteKind]) -> None:
        """A lesson steers the agent, so the holder of a bound key must have no direct influence on one."""
        if NoteKind.LESSON in kinds:
            self.require_unbound("add, change or rate a lesson")

    def scope(self, name: str | None, all_scopes: bool = False) -> str | None:
        """The name of the one scope that a call with these arguments is about, if there is one."""
        scopes.check_request(name, all_scopes)
        if self.confinement and name not in (None, self.confinement):
            cause = "key is bound" if self.is_bound else "request is confined"
            raise ServiceError(Code.FORBIDDEN, f"This {cause} to another scope. Leave `scope` out.", "scope")
        return self.confinement or name

    async def view(self, agent: Agent, scope: str | None, all_scopes: bool = False) -> View:
        name = self.scope(scope, all_scopes)
        view = View.whole(agent) if all_scopes and not name else await View.of(self.store, agent, name)
        bound_key_id = self.key.id if self.is_bound else None
        return replace(view, confined=True, bound_key_id=bound_key_id) if self.confinement else view

    def managed_keys(self) -> QuerySet[ApiKey]:
        """The keys that an operator's request may list and revoke."""
        self.require_operator()
        return ApiKey.filter(scope=self.request_scope) if self.request_scope else ApiKey.all()

    def can_access(self, agent_id: int) -> bool:
        return self.is_operator or agent_id == self.key.agent_id

    async def agent(self, name: str | None, field: str = "agent") -> Agent:
        """Without a name, return the key's own agent, or `default` for an operator key."""
        if name is None and not self.is_operator:
            found = await registry.by_id(self.store, self.key.agent_id)
        else:
            name = registry.checked_name(registry.DEFAULT if name is None else name, field)
            found = await self.store.cached_row(Agent, "SELECT * FROM agent WHERE name = ?", name)
        if not found or not self.can_access(found.id):
            raise not_found("agent", field)
        return found

    async def find(self, table: type[OwnedRow], id: str) -> OwnedRow | None:
        row = await table.get_or_none(id=ids.parse(id) or 0)
        if row is None or not self.can_access(row.agent_id):
            return None
        if not self.confinement:
            return row
        agent = await registry.by_id(self.store, row.agent_id)
        return row if agent and isinstance(row, Scoped) and (await self.view(agent, None)).sees(row) else None

    async def get(self, table: type[OwnedRow], id: str) -> OwnedRow:
        if row := await self.find(table, id):
            return row
        raise not_found(table.__name__.lower(), "id")

    async def writable(self, table: type[S], id: str) -> S:
        row = await self.get(table, id)
        if row.is_unscoped:
            self.require_unconfined("change what is shared or private")
        return row

    async def editable_note(self, id: str) -> Note:
        note = await self.writable(Note, id)
        self.require_may_save([note.kind])
        return note

    async def rateable_lesson(self, id: str) -> Note:
        """A shared lesson is put to the test in every scope, so a confined request may rate it."""
        lesson = await self.get(Note, id)
        self.require_may_save([NoteKind.LESSON])
        return lesson
