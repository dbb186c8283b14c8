"""Idempotency keys. Each scope has its own."""

import dataclasses
import hashlib
import json
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta
from typing import Any, TypeVar

from models import bounds
from models.db.store import AgentTransaction
from models.errors import Code, ServiceError
from models.tables.agents import Receipt, Row

T = TypeVar("T")
R = TypeVar("R", bound=Row)
RETENTION = timedelta(days=30)


async def once(
    tx: AgentTransaction,
    key: str | None,
    request: object,
    work: Callable[[], Awaitable[T]],
    serialize: Callable[[T], Any],
    deserialize: Callable[[Any], Awaitable[T]],
    kind: str | None = None,
) -> T:
    """Run `work` unless `key` was used before, in which case the stored result is returned.

    A result of None means that nothing was done, and leaves the key unused. Where a migration could not keep a
    receipt's digest, it has put the request's `kind` there, and any request of that kind counts as a retry.
    """
    if key is None:
        return await work()
    bounds.text(key, "idempotencyKey", bounds.IDEMPOTENCY_KEY)
    digest = hashlib.sha256(json.dumps(request, sort_keys=True, default=_as_json).encode()).hexdigest()
    if tx.scope_id != tx.agent.unscoped_id:
        key = f"scope {tx.scope_id} {hashlib.sha256(key.encode()).hexdigest()}"
    if receipt := await Receipt.get_or_none(agent_id=tx.agent.id, key=key):
        if receipt.digest not in (digest, kind):
            message = "This `idempotencyKey` was used with other input. Use a new key for a new request."
            raise ServiceError(Code.CONFLICT, message, "idempotencyKey")
        return await deserialize(json.loads(receipt.result))
    result = await work()
    if result is not None:
        stored = json.dumps(serialize(result))
        await Receipt.create(
            agent_id=tx.agent.id, scope_id=tx.scope_id, key=key, digest=digest, result=stored, created_at=tx.now
        )
    return result


async def once_for_row(
    tx: AgentTransaction, key: str | None, request: object, table: type[R], work: Callable[[], Awaitable[R]]
) -> R:
    async def deserialize(row_id: int) -> R:
        if row := await table.get_or_none(id=row_id):
            return row
        raise erased()

    return await once(tx, key, request, work, lambda row: row.id, deserialize, table._meta.db_table)


def erased() -> ServiceError:
    message = "What was stored under this `idempotencyKey` has since been erased. Use a new key to store it again."
    return ServiceError(Code.NOT_FOUND, message, "idempotencyKey")


async def expire(now: datetime) -> None:
    await Receipt.filter(created_at__lt=now - RETENTION).delete()


def _as_json(value: object) -> object:
    """Fields at their defaults are left out, so a request keeps its digest when its class gains a field."""
    if not dataclasses.is_dataclass(value):
        return str(value)
    given = {}
    for field in dataclasses.fields(value):
        item = getattr(value, field.name)
        # The API gives a list where a frozen class has a tuple for its default.
        if (tuple(item) if isinstance(item, list) else item) != field.default:
            given[field.name] = item
    return given
