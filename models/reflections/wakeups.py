"""Which agents and scopes are due to reflect, and the stored wake-up that tells them."""

from datetime import datetime, timedelta

from tortoise.expressions import Subquery

from models import scopes
from models.agents.timing import Timing
from models.db.events import Topic
from models.db.store import AgentTransaction, Store
from models.errors import not_found
from models.scopes import UNWRITTEN, View
from models.tables.agents import Agent, Scope
from models.tables.reflections import Reflection, ReflectionStatus
from models.tables.webhooks import WebhookEvent
from models.webhooks import outbox

# The scopes that have enough new thoughts and no unfinished reflection. It takes the server's number of thoughts, the
# present, and the latest start of a period that is over by the server's hours. A partial index leaves out the scopes
# that are reflecting and passes over those with too few thoughts, so idle scopes are not read.
_READY = """SELECT scope.*, reflection_hours FROM agent CROSS JOIN scope
    WHERE NOT paused AND scope.agent_id = agent.id AND NOT is_reflecting AND {which}
    AND new_thoughts >= COALESCE(reflection_min_thoughts, ?) AND (retry_at IS NULL OR retry_at <= ?)
    AND (reflection_hours IS NOT NULL OR period_started_at <= ?)"""
_DUE = " UNION ALL ".join(
    _READY.format(which=which) for which in ("scope.id = -agent.id", "scopes_reflect AND scope.id > 0")
)

LATE_AFTER = timedelta(hours=1)


async def announced_to(store: Store, view: View) -> Reflection | None:
    """The reflection that a briefing announces: its scope's, or the agent's if scopes have none of their own."""
    owners = view.scope_id, view.scope_id if view.agent.scopes_reflect else view.agent.unscoped_id
    query = """SELECT * FROM reflection WHERE unfinished_for IN (?, ?) AND status || '' = 'PENDING' AND retry_at IS NULL
        ORDER BY scope_id DESC"""
    return None if view.bound_key_id else next(iter(await store.rows(Reflection, query, *owners)), None)


async def due(store: Store, server: Timing, limit: int) -> list[Scope]:
    """The scopes that are due: the agents' own first, and then the longest waiting. It takes one query."""
    now, found = store.now(), []
    for row in await store.sql(_DUE, *(server.min_thoughts, now, now - timedelta(hours=server.hours)) * 2):
        # The two databases share no arithmetic on times, so an agent's own hours are compared here.
        hours = server.hours if row["reflection_hours"] is None else row["reflection_hours"]
        if (due_at := row["period_started_at"] + timedelta(hours=hours)) <= now:
            found.append((row["id"] > 0, due_at, abs(row["id"]), row))
    return [Scope._init_from_db(**row) for *_, row in sorted(found, key=lambda entry: entry[:3])[:limit]]


async def backlog(now: datetime) -> dict[str, int]:
    """Counts of reflections, over all agents."""
    waiting = Reflection.filter(status__in=(ReflectionStatus.PENDING, ReflectionStatus.RUNNING))
    return {
        "due": await waiting.filter(status=ReflectionStatus.PENDING).count(),
        "running": await waiting.filter(status=ReflectionStatus.RUNNING).count(),
        "late": await waiting.filter(due_at__lte=now - LATE_AFTER).count(),
        "failed": await Reflection.filter(status=ReflectionStatus.FAILED).count(),
    }


async def wake(store: Store, found: Scope, server: Timing) -> None:
    """Make a reflection pending, if the scope is still due now that its agent's lock is held."""

    async def work(tx: AgentTransaction) -> None:
        scope = await Scope.get_or_none(id=found.id)
        if scope and _is_due(tx.agent, scope, server.of(tx.agent), tx.now):
            await _open(tx, scope.id)

    await store.write(found.agent_id, work)


async def request(store: Store, view: View) -> Reflection:
    """Make a reflection pending now, or return the unfinished one, ending any delay that it waits out."""

    async def work(tx: AgentTransaction) -> Reflection:
        if (scope_id := await scopes.find(tx, view.scope)) == UNWRITTEN:
            raise not_found("scope", "scope")
        reflection = await Reflection.get_or_none(unfinished_for=scope_id)
        if reflection is None:
            return await _open(tx, scope_id)
        if reflection.retry_at:
            await announce(tx, reflection)
        return reflection

    return await store.write(view.agent.id, work)


async def announce(tx: AgentTransaction, reflection: Reflection) -> None:
    """Make the reflection free to claim, and tell its agent."""
    reflection.status, reflection.retry_at = ReflectionStatus.PENDING, None
    await save(tx, reflection)
    tx.emit(Topic.REFLECTION_DUE, [reflection.id], await scopes.name_in(tx, reflection.scope_id))
    await outbox.add(tx, WebhookEvent.REFLECTION_DUE, [reflection])


async def save(tx: AgentTransaction, reflection: Reflection) -> None:
    """Store a reflection whose status has changed."""
    await reflection.save()
    await Scope.filter(id=reflection.scope_id).update(is_reflecting=reflection.unfinished_for is not None)
    tx.emit(Topic.REFLECTIONS, scope=await scopes.name_in(tx, reflection.scope_id))


async def cancel_in_scopes(tx: AgentTransaction) -> None:
    """Drop the scopes' reflections that nobody has begun. Their thoughts stay new."""
    pending = Reflection.filter(agent_id=tx.agent.id, scope_id__gt=0, status=ReflectionStatus.PENDING)
    await Scope.filter(id__in=Subquery(pending.values("scope_id"))).update(is_reflecting=False)
    await pending.delete()
    tx.emit(Topic.REFLECTIONS)


async def _open(tx: AgentTransaction, scope_id: int) -> Reflection:
    owner = {"agent_id": tx.agent.id, "scope_id": scope_id, "unfinished_for": scope_id}
    await announce(tx, reflection := Reflection(**owner, status=ReflectionStatus.PENDING, due_at=tx.now))
    return reflection


def _is_due(agent: Agent, scope: Scope, timing: Timing, now: datetime) -> bool:
    is_scheduled = not agent.paused and not scope.is_reflecting and (scope.id < 0 or agent.scopes_reflect)
    return is_scheduled and scope.new_thoughts >= timing.min_thoughts and timing.earliest(scope) <= now
