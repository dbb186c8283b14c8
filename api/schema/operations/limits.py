"""Checking, setting and removing limits."""

from decimal import Decimal
from types import SimpleNamespace
from typing import Annotated

from api.schema.context import Info
from api.schema.fields import AgentName, argument, returns, sent_fields
from api.schema.types.agents import Agent
from api.schema.types.limits import Limit, LimitChanges, LimitCheck, LimitInput
from models.agents import limits
from models.db.store import Store
from models.tables import agents as tables

LimitName = Annotated[str, argument("The limit's name, letter for letter.")]


class Queries:
    @returns(LimitCheck)
    async def limit_check(
        info: Info,
        *,
        agent: AgentName = None,
        name: LimitName,
        amount: Annotated[Decimal, argument("What the agent means to spend or do: zero or more.")],
    ) -> SimpleNamespace:
        """Compares an amount with the operator's limit. Reads no note. An unknown name is not allowed."""
        allowed, limit = await limits.check((await info.context.access.agent(agent)).id, name, amount)
        return SimpleNamespace(allowed=allowed, limit=limit)


class Mutations:
    @returns(Limit)
    async def limit_set(
        info: Info,
        *,
        agent: AgentName = None,
        limit: Annotated[LimitInput, argument("The limit.")],
        replace: Annotated[bool, argument("False fails with CONFLICT if a limit has this name.")] = True,
    ) -> tables.Limit:
        """Sets or replaces a limit, and logs the change. Operator keys only."""
        return await limits.put(*await _as_operator(info, agent), **vars(limit), replace=replace)

    @returns(Limit)
    async def limit_update(
        info: Info,
        *,
        agent: AgentName = None,
        name: LimitName,
        changes: Annotated[LimitChanges, argument("What to change.")],
    ) -> tables.Limit:
        """Changes a limit's maximum or unit, keeps the other as it is, and logs the change. Operator keys only."""
        return await limits.update(*await _as_operator(info, agent), name, sent_fields(changes))

    @returns(Agent)
    async def limit_remove(info: Info, *, agent: AgentName = None, name: LimitName) -> tables.Agent:
        """Removes a limit, after which `limitCheck` allows nothing under its name. Operator keys only."""
        return await limits.remove(*await _as_operator(info, agent), name)


async def _as_operator(info: Info, agent: str | None) -> tuple[Store, int, tables.ApiKey]:
    """The store, the agent's id, and the key that the log of changes names."""
    access = info.context.access
    access.require_operator()
    return access.store, (await access.agent(agent)).id, access.key
