"""Creating, updating and erasing agents."""

import re

from models import days, revisions
from models.db.events import Topic
from models.db.store import AgentTransaction, Store, Transaction
from models.errors import Code, ServiceError, invalid
from models.scopes import Partition
from models.tables.agents import UNSCOPED, Agent, Scope

DEFAULT = "default"
_NAME = re.compile(r"[A-Za-z0-9._:-]{1,64}")


def checked_name(name: str, field: str) -> str:
    # A name of one or two dots could not be part of the address of the agent's page.
    if not _NAME.fullmatch(name) or name in (".", ".."):
        raise invalid(field, "must be 1 to 64 of a-z, 0-9 and the signs . _ : - (and not `.` or `..`).")
    return name.lower()


async def create(store: Store, name: str, time_zone: str = "UTC") -> Agent:
    name, time_zone = checked_name(name, "name"), days.checked_zone(time_zone)
    return await store.transact(lambda transaction: add(transaction, name, time_zone))


async def add(transaction: Transaction, name: str, time_zone: str = "UTC") -> Agent:
    await transaction.serialize("agents")
    if await Agent.exists(name=name):
        raise ServiceError(Code.CONFLICT, f"The agent `{name}` exists already. Use it, or choose another name.", "name")
    agent = await Agent.create(name=name, time_zone=time_zone, created_at=transaction.now)
    now = transaction.now
    await Scope.create(
        id=agent.unscoped_id, agent_id=agent.id, name=UNSCOPED, last_active_at=now, period_started_at=now
    )
    transaction.emit(Topic.AGENTS, agent.id)
    return agent


async def by_id(store: Store, agent_id: int | None) -> Agent | None:
    return await store.cached_row(Agent, "SELECT * FROM agent WHERE id = ?", agent_id)


async def erase(store: Store, agent_id: int) -> None:
    """Erase the agent with everything that it holds, including its keys."""

    async def work(tx: AgentTransaction) -> None:
        await revisions.record_erased(tx, Partition(agent_id))
        await tx.agent.delete()
        tx.emit(Topic.AGENTS)

    await store.erase(agent_id, work)
