"""Which agents are due to reflect, and the stored wake-up that tells them."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from tortoise.expressions import F, Q, Subquery

from models.agents.timing import Timing
from models.db.events import Topic
from models.db.store import AgentTransaction, Store
from models.tables.agents import Agent
from models.tables.reflections import Reflection, ReflectionStatus
from models.tables.webhooks import WebhookEvent
from models.webhooks import outbox

LATE_AFTER = timedelta(hours=1)


@dataclass(frozen=True)
class Backlog:
    """Counts of reflections, over all agents."""

    due: int
    running: int
    late: int
    failed: int


async def unfinished(agent_id: int) -> Reflection | None:
    return await Reflection.get_or_none(unfinished_for=agent_id)


async def due(server: Timing, now: datetime, limit: int) -> list[int]:
    """The ids of the agents that are due, the longest waiting first. Two queries, however many agents there are."""
    busy = Reflection.filter(unfinished_for__isnull=False).values("unfinished_for")
    ready = Agent.filter(
        Q(reflection_min_thoughts=None, new_thoughts__gte=server.min_thoughts)
        | Q(new_thoughts__gte=F("reflection_min_thoughts")),
        Q(retry_at=None) | Q(retry_at__lte=now),
        paused=False,
    ).exclude(id__in=Subquery(busy))
    inheriting = ready.filter(reflection_hours=None, period_started_at__lte=now - timedelta(hours=server.hours))
    agents = await inheriting.order_by("period_started_at", "id").limit(limit)
    # The two databases share no arithmetic on times, so an agent's own hours are compared here.
    agents += [agent for agent in await ready.filter(reflection_hours__isnull=False) if _is_due(agent, server, now)]
    return [agent.id for agent in sorted(agents, key=lambda agent: (server.earliest(agent), agent.id))[:limit]]


async def backlog(now: datetime) -> Backlog:
    waiting = Reflection.filter(status__in=(ReflectionStatus.PENDING, ReflectionStatus.RUNNING))
    return Backlog(
        due=await waiting.filter(status=ReflectionStatus.PENDING).count(),
        running=await waiting.filter(status=ReflectionStatus.RUNNING).count(),
        late=await waiting.filter(due_at__lte=now - LATE_AFTER).count(),
        failed=await Reflection.filter(status=ReflectionStatus.FAILED).count(),
    )


async def wake(store: Store, agent_id: int, server: Timing) -> None:
    """Make a reflection pending, if the agent is still due now that its lock is held."""

    async def work(tx: AgentTransaction) -> None:
        if _is_due(tx.agent, server, tx.now) and not await unfinished(agent_id):
            await _open(tx)

    await store.write(agent_id, work)


async def request(store: Store, agent_id: int) -> Reflection:
    """Make a reflection pending now, or return the unfinished one, ending any delay that it waits out."""

    async def work(tx: AgentTransaction) -> Reflection:
        reflection = await unfinished(agent_id)
        if reflection is None:
            return await _open(tx)
        if reflection.retry_at:
            await announce(tx, reflection)
        return reflection

    return await store.write(agent_id, work)


async def announce(tx: AgentTransaction, reflection: Reflection) -> None:
    """Make the reflection free to claim, and tell its agent."""
    reflection.status, reflection.retry_at = ReflectionStatus.PENDING, None
    await reflection.save()
    tx.emit(Topic.REFLECTIONS)
    tx.emit(Topic.REFLECTION_DUE, [reflection.id])
    await outbox.add(tx, WebhookEvent.REFLECTION_DUE, [reflection])


async def _open(tx: AgentTransaction) -> Reflection:
    agent_id = tx.agent.id
    reflection = Reflection(agent_id=agent_id, unfinished_for=agent_id, status=ReflectionStatus.PENDING, due_at=tx.now)
    await announce(tx, reflection)
    return reflection


def _is_due(agent: Agent, server: Timing, now: datetime) -> bool:
    return not agent.paused and agent.new_thoughts >= server.of(agent).min_thoughts and server.earliest(agent) <= now
