"""An agent, and its progress toward the next reflection."""

import asyncio
from datetime import datetime
from enum import Enum
from types import SimpleNamespace
from typing import Annotated

import strawberry

from api.schema import scoping
from api.schema.context import Info
from api.schema.fields import After, AllScopes, First, OwnScope, ReadScope, argument, attribute, output, returns
from api.schema.selection import selected_names
from api.schema.types.connections import Connection, ConnectionPage, count
from api.schema.types.experience import Experience, Week
from api.schema.types.extractions import ExtractionProgress
from api.schema.types.limits import Limit, LimitChange
from api.schema.types.links import LazyNote
from api.schema.types.reflections import Reflection
from api.schema.types.scopes import Scope
from api.schema.types.settings import Settings
from models import bounds, scopes
from models.agents.timing import Timing
from models.db.paging import Order
from models.notes import book, promises
from models.reads import progress, related
from models.reflections import period
from models.scopes import UNWRITTEN, View
from models.tables import agents as tables
from models.tables import notes as note_tables
from models.tables import reflections as reflection_tables
from models.tables.reflections import ExperienceKind, ExperienceStatus

Row = strawberry.Parent[tables.Agent]


@strawberry.enum(description="Who carries out an agent's reflections.")
class Reflector(Enum):
    AGENT = strawberry.enum_value("AGENT", description="The agent claims them itself.")
    SERVER = strawberry.enum_value("SERVER", description="The server claims them, and runs them with its model.")


@output
class ReflectionProgress:
    """How near the next reflection is."""

    new_thoughts: int = attribute("Thoughts that no completed reflection has studied.")
    thoughts_needed: int = attribute("How many new thoughts make it due, in all.")
    since: datetime = attribute("When the last reflection completed, or the agent or scope was created.")
    earliest_at: datetime = attribute("When it falls due, given enough thoughts.")

    @returns(bool | None)
    async def nothing_to_study(parent: strawberry.Parent[SimpleNamespace], info: Info) -> bool | None:
        """True if there is no unstudied experience or settled promise. The server's model then leaves a reflection
        pending. Null for a bound key."""
        return None if info.context.access.is_bound else not await period.has_material(info.context.store, parent.scope)

    @returns(Reflection | None)
    async def current(parent: strawberry.Parent[SimpleNamespace], info: Info) -> reflection_tables.Reflection | None:
        """The reflection that is pending or running."""
        unfinished = await info.context.load(related.unfinished, parent.scope.id)
        return next(iter(await scoping.visible(info, unfinished)), None)


@output
class Agent:
    """The owner of one memory."""

    id: strawberry.ID = attribute("The agent's id. Other fields take its name.")
    name: str = attribute("What `agent` arguments take.")
    paused: bool = attribute("A paused agent gets no scheduled reflection. All else works.")
    self_reflects: bool = attribute("True if it has opted out of reflections and extractions by the server's model.")
    extracts: bool = attribute("False if nobody extracts notes from its messages. They are still stored and searched.")
    extraction_instructions: str | None = attribute("What its operator adds to each extraction's prompt.")
    retention_days: int | None = attribute("The age at which messages and experience are deleted. Notes stay.")
    trusts_scopes: bool = attribute("True if its scopes read its private notes too. A bound key never does.")
    scopes_reflect: bool = attribute("True if each scope has reflections of its own, beside the agent's.")
    time_zone: str = attribute("The IANA name of the zone in which its days begin and end. It is `UTC` until changed.")
    created_at: datetime = attribute("When it was created.")

    @returns(Reflector)
    def reflector(agent: Row, info: Info) -> Reflector:
        """Who carries out its reflections and extractions: the server if it has a model, unless `selfReflects`."""
        by_server = info.context.services.config.reflects and not agent.self_reflects
        return Reflector.SERVER if by_server else Reflector.AGENT

    @returns(Settings)
    async def settings(agent: Row, info: Info) -> Timing:
        """Its settings in effect."""
        return (await info.context.server_timing()).of(agent)

    @returns(list[Limit], items=10)
    async def limits(agent: Row, info: Info) -> list[tables.Limit]:
        """Its limits, by name."""
        return sorted(await info.context.load(related.agent_limits, agent.id), key=lambda limit: limit.name)

    @returns(Connection[LimitChange])
    async def limit_changes(agent: Row, info: Info, first: First = 20, after: After = None) -> ConnectionPage:
        """The log of changes to its limits, the newest first."""
        return await ConnectionPage.nested(info.context, related.LIMIT_CHANGES, agent.id, first, after)

    @returns(int)
    async def lesson_count(agent: Row, info: Info, scope: ReadScope = None, all_scopes: AllScopes = False) -> int:
        """The lessons in its own book, those that a scope sees, or those of all books."""
        return await _count_notes(info, await scoping.nested_view(info, agent, scope, all_scopes), book.IN_BOOK)

    @returns(list[LazyNote], cost=400, items=book.CAPACITY)
    async def waiting_lessons(agent: Row, info: Info) -> list[note_tables.Note]:
        """The lessons of its reflections that its scopes read only after `noteShare`, the strongest first. Empty if it
        has no scopes or trusts them, and in a call with `scope`."""
        return [] if scoping.confined_to(info) else await book.waiting(info.context.store, agent)

    @returns(int)
    def lesson_capacity() -> int:
        """The lessons that its book, or a scope's, can hold."""
        return book.CAPACITY

    @returns(LazyNote | None, cost=400)
    async def next_lesson_to_leave(agent: Row, info: Info) -> note_tables.Note | None:
        """The lesson that a full book would archive first. Null if the book is empty, and in a call with `scope`."""
        store = info.context.store
        lessons = [] if scoping.confined_to(info) else await book.lessons(store, agent.unscoped_id)
        return (await book.keeping_order(store, agent, lessons))[-1] if lessons else None

    @returns(int)
    async def open_promise_count(agent: Row, info: Info, scope: ReadScope = None, all_scopes: AllScopes = False) -> int:
        """The open promises that `promises` lists with the same arguments."""
        return await _count_notes(info, await scoping.nested_view(info, agent, scope, all_scopes), promises.OPEN)

    @returns(Connection[Scope], cost=400)
    async def scopes(
        agent: Row,
        info: Info,
        first: First = 50,
        after: After = None,
        starting_with: Annotated[str | None, argument("The start of the name, letter for letter.")] = None,
        containing: Annotated[str | None, argument("Any part of the name, in either case.")] = None,
    ) -> ConnectionPage:
        """Its scopes, by name."""
        start = bounds.text(starting_with or "", "startingWith", bounds.SCOPE, blank=True)
        part = bounds.text(containing or "", "containing", bounds.SCOPE, blank=True)
        rows = scopes.listed(info.context.store, await scoping.nested_view(info, agent, all_scopes=True), start, part)
        return await ConnectionPage.of(rows, Order("scopes", "name", descending=False), first, after)

    @returns(ReflectionProgress)
    async def next_reflection(agent: Row, info: Info, scope: OwnScope = None) -> SimpleNamespace:
        """How near the agent's next reflection is, or a scope's."""
        timing, view = (await info.context.server_timing()).of(agent), await scoping.nested_view(info, agent, scope)
        unwritten = tables.Scope(id=UNWRITTEN, agent_id=agent.id, period_started_at=info.context.now)
        row = await info.context.row(tables.Scope, view.scope_id) or unwritten
        return SimpleNamespace(
            scope=row,
            new_thoughts=row.new_thoughts,
            thoughts_needed=timing.min_thoughts,
            since=row.period_started_at,
            earliest_at=timing.earliest(row),
        )

    @returns(ExtractionProgress | None)
    def extraction(agent: Row, info: Info) -> tables.Agent | None:
        """How the extraction of its messages is going. Null in a call with `scope`."""
        return None if scoping.confined_to(info) else agent

    @returns(Connection[Reflection])
    async def reflections(
        agent: Row,
        info: Info,
        first: First = 20,
        after: After = None,
        scope: OwnScope = None,
        all_scopes: AllScopes = False,
    ) -> ConnectionPage:
        """Its own reflections or a scope's, the newest first. A key that is bound to a scope sees none."""
        own = (await scoping.nested_view(info, agent, scope, all_scopes)).own
        owner = UNWRITTEN if info.context.access.is_bound else own.id
        return await ConnectionPage.nested(info.context, related.reflections(own.column), owner, first, after)

    @returns(Connection[Experience])
    async def experience(
        agent: Row,
        info: Info,
        *,
        kinds: Annotated[list[ExperienceKind] | None, argument("Any of these. Left out: all.")] = None,
        first: First = 50,
        after: After = None,
        scope: OwnScope = None,
        all_scopes: AllScopes = False,
        statuses: Annotated[list[ExperienceStatus] | None, argument("Any of these. Left out: all.")] = None,
        succeeded: Annotated[bool | None, argument("True for what went well, false for what failed.")] = None,
    ) -> ConnectionPage:
        """Its experience, the last recorded first."""
        own = (await scoping.nested_view(info, agent, scope, all_scopes)).own
        rows = related.experience(own.column, kinds, statuses, succeeded)
        return await ConnectionPage.nested(info.context, rows, own.id, first, after)

    @returns(list[Week], cost=10_000, items="last")
    async def weeks(
        agent: Row,
        info: Info,
        last: Annotated[
            int, argument("How many weeks, from 1 to 100. The present one is the last.", between=(1, bounds.PAGE))
        ] = 12,
        scope: OwnScope = None,
        all_scopes: AllScopes = False,
    ) -> list[progress.Week]:
        """How its outcomes and promises went in each week, the oldest first."""
        view = await scoping.nested_view(info, agent, scope, all_scopes)
        if "repeatedFailures" in selected_names(info):
            return await info.context.engine.weeks(view, last)
        return (await progress.count(info.context.store, view, last)).all


async def _count_notes(info: Info, view: View, condition: str) -> int:
    parts = [
        (related.notes(part.column, f"{condition} AND {part.condition}"), part.id) for part in view.note_partitions
    ]
    return sum(await asyncio.gather(*(count(info.context, notes, id) for notes, id in parts)))
