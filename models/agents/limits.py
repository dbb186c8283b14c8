"""The operator's limits on an agent. Nothing here reads a note, so no lesson can widen one."""

from collections.abc import Awaitable, Callable
from decimal import Decimal
from typing import Any, TypeVar

from models import bounds
from models.agents.access import Access
from models.db.events import Topic
from models.db.store import AgentTransaction, Store
from models.errors import Code, ServiceError, invalid, not_found
from models.tables.agents import Agent, ApiKey, Limit, LimitChange

T = TypeVar("T")
DIGITS = 40

# `maximum` and `unit`, if they are to change.
Changes = dict[str, Any]


async def of(store: Store, agent_id: int) -> list[Limit]:
    limits = await store.rows(Limit, "SELECT * FROM agent_limit WHERE agent_id = ?", agent_id)
    return sorted(limits, key=lambda limit: limit.name)


async def check(agent_id: int, name: str, amount: Decimal) -> tuple[bool, Limit | None]:
    """An amount for which no limit is set is not allowed."""
    _check_amount(amount, "amount")
    limit = await _find(agent_id, name)
    return limit is not None and amount <= Decimal(limit.maximum), limit


async def put(access: Access, agent: str | None, name: str, replace: bool, **changes: Any) -> Limit:
    async def work(tx: AgentTransaction) -> Limit:
        limit = await _find(tx.agent.id, name)
        if limit is None:
            others = await of(tx.store, tx.agent.id)
            if twin := next((other for other in others if other.name.casefold() == name.casefold()), None):
                message = f"The limit `{twin.name}` exists, and differs only in case. Change it, or use another name."
                raise ServiceError(Code.CONFLICT, message, "name")
            bounds.capacity(len(others) + 1, bounds.LIMITS, "limits of an agent", "Remove one first.", "name")
            limit = Limit(agent_id=tx.agent.id, name=name, maximum="")
        elif not replace:
            raise ServiceError(Code.CONFLICT, "A limit of this name exists. Change it, or choose another name.", "name")
        return await _change(tx, access.key, limit, changes)

    return await _as_operator(access, agent, work)


async def update(access: Access, agent: str | None, name: str, changes: Changes) -> Limit:
    async def work(tx: AgentTransaction) -> Limit:
        return await _change(tx, access.key, await _get(tx.agent.id, name), changes)

    return await _as_operator(access, agent, work)


async def remove(access: Access, agent: str | None, name: str) -> Agent:
    async def work(tx: AgentTransaction) -> Agent:
        limit = await _get(tx.agent.id, name)
        await limit.delete()
        await _log(tx, access.key, limit, limit.maximum, None)
        return tx.agent

    return await _as_operator(access, agent, work)


async def _as_operator(access: Access, agent: str | None, work: Callable[[AgentTransaction], Awaitable[T]]) -> T:
    access.require_operator()
    return await access.store.write((await access.agent(agent)).id, work)


async def _find(agent_id: int, name: str) -> Limit | None:
    return await Limit.get_or_none(agent_id=agent_id, name=bounds.label(name, "name", bounds.NAME))


async def _get(agent_id: int, name: str) -> Limit:
    if limit := await _find(agent_id, name):
        return limit
    raise not_found("limit", "name")


async def _change(tx: AgentTransaction, key: ApiKey, limit: Limit, changes: Changes) -> Limit:
    """What changes nothing is not logged."""
    maximum, unit = limit.maximum, limit.unit
    if "maximum" in changes:
        if changes["maximum"] is None:
            raise invalid("maximum", "cannot be null. Leave it out to keep it.")
        _check_amount(changes["maximum"], "maximum")
        limit.maximum = f"{changes['maximum']:f}"
    if "unit" in changes:
        limit.unit = None if changes["unit"] is None else bounds.label(changes["unit"], "unit", bounds.NAME)
    if (limit.maximum, limit.unit) != (maximum, unit):
        await limit.save()
        await _log(tx, key, limit, maximum or None, limit.maximum)
    return limit


async def _log(tx: AgentTransaction, key: ApiKey, limit: Limit, before: str | None, after: str | None) -> None:
    await LimitChange.create(
        agent_id=limit.agent_id,
        name=limit.name,
        unit=limit.unit,
        before=before,
        after=after,
        key_id=key.id,
        created_at=tx.now,
    )
    tx.emit(Topic.LIMITS)


def _check_amount(amount: Decimal, field: str) -> None:
    if not amount.is_finite() or len(amount.as_tuple().digits) > DIGITS or abs(amount.adjusted()) >= DIGITS:
        raise invalid(field, f"must be a finite number of at most {DIGITS} digits.")
    if amount < 0:
        raise invalid(field, "is below zero. Give the size of the amount, without a sign.")
