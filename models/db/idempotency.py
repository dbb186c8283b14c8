"""Idempotency keys."""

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
KEPT_FOR = timedelta(days=30)


async def once(
    tx: AgentTransaction,
    key: str | None,
    request: object,
    work: Callable[[], Awaitable[T]],
    keep: Callable[[T], Any],
    recall: Callable[[Any], Awaitable[T]],
) -> T:
    """Do `work` unless `key` was used before. `keep` turns its result into JSON, and `recall` turns that back."""
    if key is None:
        return await work()
    bounds.text(key, "idempotencyKey", bounds.IDEMPOTENCY_KEY)
    digest = hashlib.sha256(json.dumps(request, sort_keys=True, default=_plain).encode()).hexdigest()
    if receipt := await Receipt.get_or_none(agent_id=tx.agent.id, key=key):
        if receipt.digest != digest:
            message = "This `idempotencyKey` was used with other input. Use a new key for a new request."
            raise ServiceError(Code.CONFLICT, message, "idempotencyKey")
        return await recall(json.loads(receipt.result))
    result = await work()
    kept = json.dumps(keep(result))
    await Receipt.create(agent_id=tx.agent.id, key=key, digest=digest, result=kept, created_at=tx.now)
    return result


async def once_for_row(
    tx: AgentTransaction, key: str | None, request: object, table: type[R], work: Callable[[], Awaitable[R]]
) -> R:
    async def recall(row_id: int) -> R:
        if row := await table.get_or_none(id=row_id):
            return row
        raise erased()

    return await once(tx, key, request, work, lambda row: row.id, recall)


def erased() -> ServiceError:
    message = "What was stored under this `idempotencyKey` has since been erased. Use a new key to store it again."
    return ServiceError(Code.NOT_FOUND, message, "idempotencyKey")


async def expire(now: datetime) -> None:
    await Receipt.filter(created_at__lt=now - KEPT_FOR).delete()


def _plain(value: object) -> object:
    return vars(value) if dataclasses.is_dataclass(value) else str(value)
