"""Scopes: the end users, customers or repositories inside an agent, and what a call can see of them."""

import glob
import re
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple, TypeVar
from zoneinfo import ZoneInfo

from pypika_tortoise.terms import Field, Function
from tortoise.expressions import RawSQL
from tortoise.queryset import QuerySet

from models import bounds
from models.db.ids import sql_list
from models.db.store import AgentTransaction, Store
from models.errors import Code, ServiceError, invalid, not_found
from models.tables.agents import UNSCOPED, Agent, ApiKey, Scope, Scoped
from models.tables.jobs import Job
from models.tables.notes import Note, NoteStatus, NoteVersion

T = TypeVar("T")

# The id of a scope that nothing has been written to. No row has it.
UNWRITTEN = 0


class Partition(NamedTuple):
    """The rows of one scope or, without `scope_id`, all those of an agent. Tables are indexed by both."""

    agent_id: int
    scope_id: int | None = None
    # These two narrow a partition of notes: to those that are shared, and to the present text of the unarchived.
    shared_only: bool = False
    present_only: bool = False

    @property
    def column(self) -> str:
        return "agent_id" if self.scope_id is None else "scope_id"

    @property
    def id(self) -> int:
        return self.agent_id if self.scope_id is None else self.scope_id

    @property
    def condition(self) -> str:
        """SQL for what a row must meet beside having the partition's id. `holds` applies the same to a loaded row."""
        conditions = ["shared"] * self.shared_only + ["status <> 'ARCHIVED'"] * self.present_only
        return " AND ".join(conditions) or "TRUE"

    def holds(self, row: Scoped) -> bool:
        if row.agent_id != self.agent_id or self.scope_id not in (None, row.scope_id):
            return False
        if not isinstance(row, Note):
            return True
        is_present = row.status is not NoteStatus.ARCHIVED and not row.is_earlier_version
        return (row.shared or not self.shared_only) and (is_present or not self.present_only)


def sql_for(partitions: Sequence[Partition]) -> str:
    """SQL for being in one of a view's partitions, in a form that lets the database use the index of their ids."""
    if not partitions:
        return "FALSE"
    column = partitions[0].column
    narrowed = [f"({column} <> {part.id:d} OR {part.condition})" for part in partitions if part.condition != "TRUE"]
    return " AND ".join([f"{column} IN ({sql_list(part.id for part in partitions)})", *narrowed])


@dataclass(frozen=True)
class View:
    """What one call reads, and where it writes. This is the one place that decides who sees what."""

    agent: Agent
    scope: str
    scope_id: int
    all_scopes: bool = False
    # No argument or id leads the caller out of the scope, so whoever holds the answer may be that scope's user.
    confined: bool = False
    # The caller's key, if it is bound to the scope.
    bound_key_id: int | None = None
    # False for a scope's own notes alone.
    reads_unscoped: bool = True
    time_zone: str | None = None

    @classmethod
    def unscoped(cls, agent: Agent) -> "View":
        return cls(agent, UNSCOPED, agent.unscoped_id)

    @classmethod
    def whole(cls, agent: Agent) -> "View":
        return replace(cls.unscoped(agent), all_scopes=True)

    @classmethod
    async def of(cls, store: Store, agent: Agent, scope: str | None) -> "View":
        """The view of the scope with this name. As in the API, None stands for no scope."""
        if not scope:
            return cls.unscoped(agent)
        row = await store.cached_row(Scope, "SELECT * FROM scope WHERE agent_id = ? AND name = ?", agent.id, scope)
        return cls(agent, scope, row.id, time_zone=row.time_zone) if row else cls(agent, scope, UNWRITTEN)

    @classmethod
    async def of_job(cls, store: Store, job: Job) -> "View":
        agent, scope = await Agent.get_or_none(id=job.agent_id), await Scope.get_or_none(id=job.scope_id)
        if not (agent and scope):
            raise not_found("claim", "claim")
        return cls(agent, scope.name, scope.id, time_zone=scope.time_zone)

    @property
    def zone(self) -> ZoneInfo:
        return self.agent.zone_or(self.time_zone)

    @property
    def reads_private(self) -> bool:
        return not self.scope or (self.agent.trusts_scopes and not self.bound_key_id)

    def position_of(self, lesson: Note) -> int:
        """Its place in the feed of lessons: when it was saved or, if it could not be read until then, shared."""
        return (not self.reads_private and lesson.shared_position) or lesson.id

    @property
    def own(self) -> Partition:
        """Where its messages, experience and reflections are. No scope reads the unscoped ones."""
        return Partition(self.agent.id, None if self.all_scopes else self.scope_id)

    @property
    def note_partitions(self) -> list[Partition]:
        if not (self.scope and self.reads_unscoped):
            return [self.own]
        unscoped = Partition(self.agent.id, self.agent.unscoped_id, not self.reads_private, self.confined)
        return [unscoped] if self.scope_id == UNWRITTEN else [unscoped, self.own]

    def sees(self, row: Scoped) -> bool:
        """A bound key sees no reflection or extraction, not even its own scope's."""
        if self.bound_key_id and isinstance(row, Job):
            return False
        return any(part.holds(row) for part in (self.note_partitions if isinstance(row, Note) else [self.own]))

    def sees_in_past_of(self, note: Note, row: NoteVersion | Scoped) -> bool:
        """Whether it may read a version of a note that it sees, or a source of that note."""
        if self.confined and note.is_unscoped:
            return False
        if isinstance(row, NoteVersion):
            return row.shared or self.reads_private or not note.is_unscoped
        return self.sees(row)


def check_request(name: str | None, all_scopes: bool) -> None:
    """Check the two arguments with which a call asks for a scope."""
    if name is not None and all_scopes:
        raise invalid("scope", "cannot be given together with `allScopes`. Leave one of them out.")
    if name is not None:
        bounds.scope(name)


async def has_untrusted(store: Store, agent: Agent) -> bool:
    """Whether some scope cannot read the agent's private notes. If none, private and shared come to the same."""
    query = "SELECT 1 FROM scope WHERE agent_id = ? AND name > '' LIMIT 1"
    return not agent.trusts_scopes and bool(await store.sql(query, agent.id))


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
        scope = Scope(agent_id=tx.agent.id, name=name, last_active_at=active_at or tx.now, period_started_at=tx.now)
        await scope.save()
        id = scope.id
    tx.scope_names[id] = name
    return id


async def find(tx: AgentTransaction, name: str) -> int:
    """The id of the scope with this name, or UNWRITTEN."""
    return await _meet(tx, "agent_id = ? AND name = ?", tx.agent.id, name)


async def _meet(tx: AgentTransaction, condition: str, *values: object) -> int:
    """Read a scope's id, and keep its name and time zone for the rest of the transaction."""
    for id, name, zone in await tx.store.sql(f"SELECT id, name, time_zone FROM scope WHERE {condition}", *values):
        tx.scope_names[id], tx.scope_zones[id] = name, zone
        return int(id)
    return UNWRITTEN


async def touch(tx: AgentTransaction, scope_id: int, active_at: datetime | None = None) -> None:
    if scope_id != tx.agent.unscoped_id:
        moment = active_at or tx.now
        query = "UPDATE scope SET last_active_at = ? WHERE id = ? AND last_active_at < ?"
        await tx.store.sql(query, moment, scope_id, moment)


async def name_in(tx: AgentTransaction, scope_id: int) -> str:
    if scope_id not in tx.scope_names:
        await _meet(tx, "id = ?", scope_id)
    return tx.scope_names[scope_id]


async def zone_in(tx: AgentTransaction, scope_id: int) -> ZoneInfo:
    await name_in(tx, scope_id)
    return tx.agent.zone_or(tx.scope_zones.get(scope_id))


async def names(store: Store, scope_ids: Collection[int]) -> dict[int, str]:
    """A scope that has been erased is missing."""
    named = {id for id in scope_ids if id > 0}
    rows = await store.sql(f"SELECT id, name FROM scope WHERE id IN ({sql_list(named)})") if named else []
    return {id: UNSCOPED for id in scope_ids if id < 0} | {row[0]: row[1] for row in rows}


def listed(store: Store, view: View, starting_with: str, containing: str) -> QuerySet[Scope]:
    """The named scopes that the view holds."""
    rows = Scope.filter(agent_id=view.agent.id, id__gt=0)
    if starting_with:
        # LIKE would ignore case on SQLite, and not on PostgreSQL.
        rows = rows.annotate(start=RawSQL(f"SUBSTR(name, 1, {len(starting_with):d})")).filter(start=starting_with)
    if containing:
        rows = rows.annotate(matches=_name_contains(store, containing)).filter(matches=True)
    return rows if view.all_scopes else rows.filter(id=view.scope_id)


def _name_contains(store: Store, part: str) -> Function:
    """A pattern names both cases of each letter, since LIKE folds only A to Z in SQLite and in the C locale."""
    escape: Callable[[str], str] = re.escape if store.cluster else glob.escape
    pattern = "".join(f"[{one}{one.swapcase()[0]}]" if one.isalpha() else escape(one) for one in part)
    if store.cluster:
        return Function("textregexeq", Field("name"), pattern)
    return Function("glob", f"*{pattern}*", Field("name"))
