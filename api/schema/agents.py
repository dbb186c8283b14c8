"""Agents."""

from datetime import datetime
from enum import auto
from types import SimpleNamespace
from typing import Annotated

import strawberry

from api.schema.connections import Connection, Listing, count
from api.schema.context import Info
from api.schema.experience import Experience
from api.schema.fields import After, AgentName, First, argument, attribute, enum, output, returns
from api.schema.limits import Limit, LimitChange
from api.schema.reflections import Reflection
from api.schema.settings import Settings, SettingsChanges
from models import related
from models.agents import registry
from models.agents.timing import Timing
from models.db.paging import Order
from models.errors import NameEnum
from models.notes import book
from models.tables import agents as tables
from models.tables import reflections as reflection_tables
from models.tables.reflections import ExperienceKind

Row = strawberry.Parent[tables.Agent]
Name = Annotated[str, argument("1 to 64 of a-z, 0-9 and the signs . _ : - Capitals are folded to lower case.")]


class Reflector(NameEnum):
    AGENT = auto()
    SERVER = auto()


enum(
    Reflector,
    "Who carries out an agent's reflections.",
    AGENT="The agent claims them itself.",
    SERVER="The server claims them, and runs them with its model.",
)


@output
class ReflectionProgress:
    """How near the next reflection is."""

    new_thoughts: int = attribute("Thoughts that no completed reflection has studied.")
    thoughts_needed: int = attribute("How many new thoughts make it due, in all.")
    since: datetime = attribute("When the last reflection completed, or the agent was created.")
    earliest_at: datetime = attribute("When it falls due, given enough thoughts.")

    @returns(Reflection | None)
    @staticmethod
    async def current(progress: strawberry.Parent[SimpleNamespace], info: Info) -> reflection_tables.Reflection | None:
        """The reflection that is pending or running."""
        return await info.context.load(related.unfinished, progress.agent_id)


@output
class Agent:
    """The owner of one memory."""

    id: strawberry.ID = attribute("The agent's id. Other fields take its name.")
    name: str = attribute("What `agent` arguments take.")
    paused: bool = attribute("A paused agent gets no scheduled reflection. All else works.")
    self_reflects: bool = attribute("True if it has opted out of reflections run by the server's model.")
    created_at: datetime = attribute("When it was created.")

    @returns(Reflector)
    @staticmethod
    def reflector(agent: Row, info: Info) -> Reflector:
        """Who carries out its reflections: the server if it has a model, unless `selfReflects`."""
        return (
            Reflector.SERVER if info.context.services.config.reflects and not agent.self_reflects else Reflector.AGENT
        )

    @returns(Settings)
    @staticmethod
    async def settings(agent: Row, info: Info) -> Timing:
        """Its settings in effect."""
        return (await info.context.server_timing()).of(agent)

    @returns(list[Limit])
    @staticmethod
    async def limits(agent: Row, info: Info) -> list[tables.Limit]:
        """Its limits, by name."""
        return await info.context.load(related.agent_limits, agent.id)

    @returns(Connection[LimitChange])
    @staticmethod
    async def limit_changes(agent: Row, info: Info, first: First = 20, after: After = None) -> Listing:
        """The log of changes to its limits, the newest first."""
        return await Listing.under(info.context, related.LIMIT_CHANGES, agent, first, after)

    @returns(int)
    @staticmethod
    async def lesson_count(agent: Row, info: Info) -> int:
        """The lessons in its book."""
        return await count(info.context, related.BOOK, agent)

    @returns(int)
    @staticmethod
    def lesson_capacity() -> int:
        """The lessons that its book can hold."""
        return book.CAPACITY

    @returns(int)
    @staticmethod
    async def open_promise_count(agent: Row, info: Info) -> int:
        """Its open promises."""
        return await count(info.context, related.OPEN_PROMISES, agent)

    @returns(ReflectionProgress)
    @staticmethod
    async def next_reflection(agent: Row, info: Info) -> SimpleNamespace:
        """How near its next reflection is."""
        server = await info.context.server_timing()
        return SimpleNamespace(
            agent_id=agent.id,
            new_thoughts=agent.new_thoughts,
            thoughts_needed=server.of(agent).min_thoughts,
            since=agent.period_started_at,
            earliest_at=server.earliest(agent),
        )

    @returns(Connection[Reflection])
    @staticmethod
    async def reflections(agent: Row, info: Info, first: First = 20, after: After = None) -> Listing:
        """Its reflections, the newest first."""
        return await Listing.under(info.context, related.REFLECTIONS, agent, first, after)

    @returns(Connection[Experience])
    @staticmethod
    async def experience(
        agent: Row,
        info: Info,
        kinds: Annotated[list[ExperienceKind] | None, argument("Any of these. Left out: all.")] = None,
        first: First = 50,
        after: After = None,
    ) -> Listing:
        """Its experience, the last recorded first."""
        return await Listing.under(info.context, related.experience(kinds), agent, first, after)


@strawberry.type
class AgentQueries:
    @returns(Agent)
    async def agent(self, info: Info, name: AgentName = None) -> tables.Agent:
        """One agent."""
        return await info.context.access.agent(name, "name")

    @returns(Connection[Agent])
    async def agents(self, info: Info, first: First = 50, after: After = None) -> Listing:
        """The agents that this key reaches, by name."""
        return await Listing.of(info.context.access.agents(), Order("agents", "name", descending=False), first, after)


@strawberry.type
class AgentMutations:
    @returns(Agent)
    async def agent_create(self, info: Info, name: Name) -> tables.Agent:
        """Creates an agent with an empty memory. Operator keys only."""
        info.context.access.require_operator()
        return await registry.create(info.context.store, name)

    @returns(Agent)
    async def agent_update(
        self,
        info: Info,
        name: Name,
        paused: Annotated[bool | None, argument("Stops or resumes scheduled reflections.")] = None,
        settings: Annotated[SettingsChanges | None, argument("Its own reflection timing.")] = None,
        self_reflects: Annotated[bool | None, argument("True keeps the server's model from its reflections.")] = None,
    ) -> tables.Agent:
        """Changes an agent's settings. What is left out is kept. Operator keys only."""
        info.context.access.require_operator()
        agent = await info.context.access.agent(name, "name")
        changes = settings.changes() if settings else {}
        return await registry.update(info.context.store, agent.id, paused, self_reflects, changes)

    @returns(strawberry.ID)
    async def agent_erase(self, info: Info, name: Name) -> int:
        """Deletes an agent for good, with its memory, limits and keys, and returns its id. Operator keys only."""
        info.context.access.require_operator()
        agent = await info.context.access.agent(name, "name")
        await registry.erase(info.context.store, agent.id)
        return agent.id
