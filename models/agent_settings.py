"""Changing an agent's settings, with what follows from each change."""

from copy import copy

from models import days
from models.agents import timing
from models.conversations import backlog, extractions
from models.db.events import Topic
from models.db.store import AgentTransaction, Store
from models.notes import sharing, storage
from models.reflections import wakeups
from models.tables.agents import Agent


async def update(
    store: Store, agent_id: int, settings: timing.Changes, time_zone: str | None, **switches: bool | None
) -> Agent:
    """`switches` are columns of the agent. One that is None is kept."""

    async def work(tx: AgentTransaction) -> Agent:
        agent = tx.agent
        before = copy(agent)
        agent.update_from_dict({name: value for name, value in switches.items() if value is not None})
        if time_zone is not None and time_zone != agent.time_zone:
            agent.time_zone = days.checked_zone(time_zone)
            await storage.move_deadlines(tx)
        await agent.save(update_fields=[*switches, "time_zone"])
        await timing.apply(agent, settings)
        if not agent.extracts:
            await extractions.interrupt(tx)
        if _lets_server_extract(agent) and not _lets_server_extract(before):
            await backlog.hold(tx)
        if agent.trusts_scopes and not before.trusts_scopes:
            await sharing.replace_all_now(tx)
        if before.scopes_reflect and not agent.scopes_reflect:
            await wakeups.cancel_in_scopes(tx)
        tx.emit(Topic.SETTINGS)
        return agent

    return await store.write(agent_id, work)


def _lets_server_extract(agent: Agent) -> bool:
    return agent.extracts and not agent.self_reflects
