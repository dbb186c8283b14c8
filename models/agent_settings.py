"""Changing an agent's settings, with what follows from each change."""

from models import days
from models.agents import timing
from models.conversations import backlog, extractions
from models.db.events import Topic
from models.db.store import AgentTransaction, Store
from models.notes import storage
from models.tables.agents import Agent


async def update(
    store: Store, agent_id: int, settings: timing.Changes, time_zone: str | None, **switches: bool | None
) -> Agent:
    """`switches` are columns of the agent. One that is None is kept."""

    async def work(tx: AgentTransaction) -> Agent:
        agent = tx.agent
        before = _lets_server_extract(agent)
        agent.update_from_dict({name: value for name, value in switches.items() if value is not None})
        if time_zone is not None and time_zone != agent.time_zone:
            agent.time_zone = days.checked_zone(time_zone)
            await storage.move_deadlines(tx)
        await agent.save(update_fields=[*switches, "time_zone"])
        await timing.apply(agent, settings)
        if not agent.extracts:
            await extractions.interrupt(tx)
        if _lets_server_extract(agent) and not before:
            await backlog.hold(tx)
        tx.emit(Topic.SETTINGS)
        return agent

    return await store.write(agent_id, work)


def _lets_server_extract(agent: Agent) -> bool:
    return agent.extracts and not agent.self_reflects
