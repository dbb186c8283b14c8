"""The operator's limits on an agent. Nothing here reads a note, so no lesson can widen one."""

from decimal import Decimal
from typing import Any

from models import bounds
from models.db.events import Topic
from models.db.store import AgentTransaction, Store
from models.errors import Code, ServiceError, invalid, not_found
from models.tables.agents import Agent, ApiKey, Limit, LimitChange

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


async def put(store: Store, agent_id: int, key: ApiKey, name: str, replace: bool, **changes: Any) -> Limit:
    async def work(tx: AgentTransaction) -> Limit:
        limit = await _find(agent_id, name)
        if limit is None:
            others = await of(store, agent_id)
            if twin := next((other for other in others if other.name.casefold() == name.casefold()), None):
                message = f"The limit `{twin.name}` exists, and differs only in case. Change it, or use another name."
                raise ServiceError(Code.CONFLICT, message, "name")
            bounds.capacity(len(others) + 1, bounds.LIMITS, "limits of an agent", "Remove one first.", "name")
            limit = Limit(agent_id=agent_id, name=name, maximum="")
        elif not replace:
            raise ServiceError(Code.CONFLICT, "A limit of this name exists. Change it, or choose another name.", "name")
        return await _change(tx, key, limit, changes)

    return await store.write(agent_id, work)


async def update(store: Store, agent_id: int, key: ApiKey, name: str, changes: Changes) -> Limit:
    async def work(tx: AgentTransaction) -> Limit:
        return await _change(tx, key, await _get(agent_id, name), changes)

    return await store.write(agent_id, work)


async def remove(store: Store, agent_id: int, key: ApiKey, name: str) -> Agent:
    async def work(tx: AgentTransaction) -> Agent:
        limit = await _get(agent_id, name)
        await limit.delete()
        await _log(tx, key, limit, limit.maximum, None)
        return tx.agent

    return await store.write(agent_id, work)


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
