"""Scopes: the end users, customers or repositories inside an agent, and what a call can see of them."""

from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple, TypeVar

from tortoise.expressions import RawSQL
from tortoise.queryset import QuerySet

from models import bounds
from models.db.ids import sql_list
from models.db.store import AgentTransaction, Store
from models.errors import Code, ServiceError, invalid
from models.tables.agents import UNSCOPED, Agent, ApiKey, Scope, Scoped
from models.tables.notes import Note

T = TypeVar("T")

# The id of a scope that nothing has been written to. No row has it.
UNWRITTEN = 0


class Partition(NamedTuple):
    """The rows of one scope or, without `scope_id`, all those of an agent. Tables are indexed by both."""

    agent_id: int
    scope_id: int | None = None

    @property
    def column(self) -> str:
        return "agent_id" if self.scope_id is None else "scope_id"

    @property
    def id(self) -> int:
        return self.agent_id if self.scope_id is None else self.scope_id


@dataclass(frozen=True)
class View:
    """What one call reads, and where it writes."""

    agent: Agent
    scope: str
    scope_id: int
    all_scopes: bool = False
    # The caller's key, if it is bound to the scope.
    bound_key_id: int | None = None
    # False for a scope's own notes alone. Searches do not heed it.
    sees_shared: bool = True

    @classmethod
    def unscoped(cls, agent: Agent) -> "View":
        return cls(agent, UNSCOPED, agent.unscoped_id)

    @classmethod
    def whole(cls, agent: Agent) -> "View":
        return replace(cls.unscoped(agent), all_scopes=True)

    @classmethod
    async def of(cls, store: Store, agent: Agent, scope: str | None, bound_key_id: int | None = None) -> "View":
        """The view of the scope with this name, or with None of all scopes."""
        if not scope:
            return cls.whole(agent) if scope is None else cls.unscoped(agent)
        row = await store.cached_row(Scope, "SELECT * FROM scope WHERE agent_id = ? AND name = ?", agent.id, scope)
        return cls(agent, scope, row.id if row else UNWRITTEN, bound_key_id=bound_key_id)

    @property
    def own(self) -> Partition:
        """Where its experience is. Unlike notes, unscoped experience is not shared with scopes."""
        return Partition(self.agent.id, None if self.all_scopes else self.scope_id)

    @property
    def note_partitions(self) -> list[Partition]:
        """Where its notes are."""
        if not (self.scope and self.sees_shared):
            return [self.own]
        shared = Partition(self.agent.id, self.agent.unscoped_id)
        return [shared] if self.scope_id == UNWRITTEN else [shared, self.own]

    def sees(self, row: Scoped) -> bool:
        within = self.all_scopes or row.scope_id == self.scope_id or (row.is_unscoped and isinstance(row, Note))
        return row.agent_id == self.agent.id and within


def requested(name: str | None, all_scopes: bool) -> str | None:
    """Check a call's two arguments, and return the name of the scope that they ask for. None stands for all."""
    if name is None:
        return None if all_scopes else UNSCOPED
    if all_scopes:
        raise invalid("scope", "cannot be given together with `allScopes`. Leave one of them out.")
    return bounds.scope(name)


async def write(store: Store, view: View, work: Callable[[AgentTransaction], Awaitable[T]]) -> T:
    """`Store.write` in the view's scope, which is created if it is new."""

    async def scoped(tx: AgentTransaction) -> T:
        await confirm_key(view)
        tx.scope_id, tx.by_bound_key = await enter(tx, view.scope), bool(view.bound_key_id)
        return await work(tx)

    return await store.write(view.agent.id, scoped)


async def confirm_key(view: View) -> None:
    """Under the agent's lock, refuse a request of a bound key that was on its way while its scope was erased."""
    if view.bound_key_id and not await ApiKey.exists(id=view.bound_key_id):
        raise ServiceError(Code.UNAUTHENTICATED, "The key was erased together with its scope.")


async def enter(tx: AgentTransaction, name: str, active_at: datetime | None = None) -> int:
    """Return the id of the scope that is about to be written to. An import says when its records were written."""
    if name == UNSCOPED:
        return tx.agent.unscoped_id
    if (id := await find(tx, name)) != UNWRITTEN:
        await touch(tx, id, active_at)
    else:
        id = (await Scope.create(agent_id=tx.agent.id, name=name, last_active_at=active_at or tx.now)).id
    tx.scope_names[id] = name
    return id


async def find(tx: AgentTransaction, name: str) -> int:
    rows = await tx.store.sql("SELECT id FROM scope WHERE agent_id = ? AND name = ?", tx.agent.id, name)
    return int(rows[0][0]) if rows else UNWRITTEN


async def touch(tx: AgentTransaction, scope_id: int, active_at: datetime | None = None) -> None:
    if scope_id != tx.agent.unscoped_id:
        moment = active_at or tx.now
        query = "UPDATE scope SET last_active_at = ? WHERE id = ? AND last_active_at < ?"
        await tx.store.sql(query, moment, scope_id, moment)


async def name_in(tx: AgentTransaction, scope_id: int) -> str:
    if scope_id not in tx.scope_names:
        tx.scope_names |= await names(tx.store, [scope_id])
    return tx.scope_names[scope_id]


async def names(store: Store, scope_ids: Collection[int]) -> dict[int, str]:
    """A scope that has been erased is missing."""
    named = {id for id in scope_ids if id > 0}
    rows = await store.sql(f"SELECT id, name FROM scope WHERE id IN ({sql_list(named)})") if named else []
    return {id: UNSCOPED for id in scope_ids if id < 0} | {row[0]: row[1] for row in rows}


def listed(view: View, starting_with: str, containing: str) -> QuerySet[Scope]:
    """The named scopes that the view holds."""
    rows = Scope.filter(agent_id=view.agent.id, id__gt=0)
    if starting_with:
        # LIKE would ignore case on SQLite, and not on PostgreSQL.
        rows = rows.annotate(start=RawSQL(f"SUBSTR(name, 1, {len(starting_with):d})")).filter(start=starting_with)
    if containing:
        rows = rows.filter(name__icontains=containing)
    return rows if view.all_scopes else rows.filter(id=view.scope_id)
