"""Creating, setting and erasing agents."""

import re

from models import timing
from models.errors import Code, Refusal, invalid
from models.events import Topic
from models.store import Change, Store, Transaction
from models.tables.agents import Agent
from models.tables.notes import Erasure

DEFAULT = "default"
_NAME = re.compile(r"[A-Za-z0-9._:-]{1,64}")


def checked_name(name: str, field: str) -> str:
    # A name of one or two dots could not stand in the address of the agent's page.
    if not _NAME.fullmatch(name) or name in (".", ".."):
        raise invalid(field, "must be 1 to 64 of a-z, 0-9 and the signs . _ : - (and not `.` or `..`).")
    return name.lower()


async def create(store: Store, name: str) -> Agent:
    return await store.transact(lambda transaction: add(transaction, checked_name(name, "name")))


async def add(transaction: Transaction, name: str) -> Agent:
    await transaction.serialize("agents")
    if await Agent.exists(name=name):
        raise Refusal(Code.CONFLICT, f"The agent `{name}` exists already. Use it, or choose another name.", "name")
    agent = await Agent.create(name=name, created_at=transaction.now, period_started_at=transaction.now)
    transaction.emit(Topic.AGENTS, agent.id)
    return agent


async def update(
    store: Store, agent_id: int, paused: bool | None, self_reflects: bool | None, settings: timing.Changes
) -> Agent:
    async def work(change: Change) -> Agent:
        agent = change.agent
        agent.paused = agent.paused if paused is None else paused
        agent.self_reflects = agent.self_reflects if self_reflects is None else self_reflects
        await agent.save(update_fields=["paused", "self_reflects"])
        await timing.apply(agent, settings)
        change.emit(Topic.SETTINGS)
        return agent

    return await store.write(agent_id, work)


async def erase(store: Store, agent_id: int) -> None:
    """Everything that the agent holds goes with it, its keys included."""

    async def work(change: Change) -> None:
        await Erasure.create(agent_id=agent_id, note_id=None, revision=change.agent.revision + 1)
        await change.agent.delete()
        change.emit(Topic.AGENTS)

    await store.write(agent_id, work)
    await store.scrub()
