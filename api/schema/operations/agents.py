"""Listing, creating, changing and erasing agents."""

from types import SimpleNamespace
from typing import Annotated

import strawberry

from api.schema.context import Info
from api.schema.fields import After, AgentName, First, argument, returns, sent_fields
from api.schema.types.agents import Agent
from api.schema.types.connections import Connection, ConnectionPage
from api.schema.types.settings import SettingsChanges
from models import agent_settings, bounds
from models.agents import registry
from models.db.paging import Order
from models.tables import agents as tables

ZONE = "An IANA name, such as `Europe/Lisbon`."
Name = Annotated[str, argument("1 to 64 of a-z, 0-9 and the signs . _ : - Capitals are folded to lower case.")]


class Queries:
    @returns(Agent)
    async def agent(info: Info, name: AgentName = None) -> tables.Agent:
        """One agent."""
        return await info.context.access.agent(name, "name")

    @returns(Connection[Agent])
    async def agents(
        info: Info,
        first: First = 50,
        after: After = None,
        starting_with: Annotated[str | None, argument("The start of the name, in any letter case.")] = None,
    ) -> ConnectionPage:
        """The agents that this key can access, by name."""
        access = info.context.access
        rows = tables.Agent.all() if access.is_operator else tables.Agent.filter(id=access.key.agent_id)
        if starting_with:
            rows = rows.filter(name__startswith=bounds.text(starting_with, "startingWith", bounds.NAME).lower())
        return await ConnectionPage.of(rows, Order("agents", "name", descending=False), first, after)


class Mutations:
    @returns(Agent)
    async def agent_create(info: Info, name: Name, time_zone: Annotated[str, argument(ZONE)] = "UTC") -> tables.Agent:
        """Creates an agent with an empty memory. Operator keys only."""
        info.context.access.require_operator()
        return await registry.create(info.context.store, name, time_zone)

    @returns(Agent)
    async def agent_update(
        info: Info,
        name: Name,
        paused: Annotated[bool | None, argument("Stops or resumes scheduled reflections.")] = None,
        settings: Annotated[SettingsChanges | None, argument("Its own reflection timing.")] = None,
        self_reflects: Annotated[
            bool | None, argument("True keeps the server's model from its reflections and messages.")
        ] = None,
        time_zone: Annotated[str | None, argument(ZONE)] = None,
        extracts: Annotated[bool | None, argument("Turns the extraction of notes from messages on or off.")] = None,
        trusts_scopes: Annotated[bool | None, argument("True lets its scopes read its private notes.")] = None,
        scopes_reflect: Annotated[bool | None, argument("Turns each scope's own reflections on or off.")] = None,
        extraction_instructions: Annotated[
            strawberry.Maybe[str | None], argument("What to note or leave out, in 2,000 characters. Blank clears it.")
        ] = None,
        retention_days: Annotated[
            strawberry.Maybe[int | None], argument("The age at which messages and experience go. 0 or null keeps them.")
        ] = None,
    ) -> tables.Agent:
        """Changes an agent's settings. What is left out is kept. Operator keys only."""
        info.context.access.require_operator()
        agent = await info.context.access.agent(name, "name")
        plain = {"paused": paused, "self_reflects": self_reflects, "time_zone": time_zone, "extracts": extracts}
        plain |= {"trusts_scopes": trusts_scopes, "scopes_reflect": scopes_reflect}
        nullable = SimpleNamespace(extraction_instructions=extraction_instructions, retention_days=retention_days)
        columns = {name: value for name, value in plain.items() if value is not None} | sent_fields(nullable)
        return await agent_settings.update(info.context.store, agent.id, sent_fields(settings), columns)

    @returns(strawberry.ID)
    async def agent_erase(info: Info, name: Name) -> int:
        """Deletes an agent for good, with its memory, limits and keys, and returns its id. Operator keys only."""
        info.context.access.require_operator()
        info.context.access.require_unconfined("erase an agent")
        agent = await info.context.access.agent(name, "name")
        await registry.erase(info.context.store, agent.id)
        return agent.id
