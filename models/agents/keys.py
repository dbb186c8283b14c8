"""API keys. The database holds only their hashes."""

import hashlib
import secrets
from typing import Any

from tortoise.queryset import QuerySet

from models import bounds
from models.agents import registry
from models.db.events import Topic
from models.db.store import Store, Transaction
from models.errors import Code, ServiceError, invalid, not_found
from models.tables.agents import ApiKey, Role


def new_secret() -> str:
    return f"ely_{secrets.token_urlsafe(32)}"


async def authenticate(store: Store, secret: str) -> ApiKey:
    """A key that is revoked stops working at once, in every process."""
    return _valid(await store.cached_row(ApiKey, "SELECT * FROM api_key WHERE digest = ?", _digest(secret)))


async def confirm(key: ApiKey) -> None:
    """Refuse a key that has stopped working since it was read."""
    _valid(await ApiKey.get_or_none(id=key.id))


async def create(
    store: Store,
    name: str,
    role: Role,
    agent_id: int | None,
    scope: str | None = None,
    may_erase: bool = False,
    once: str | None = None,
) -> tuple[ApiKey, str]:
    """A repeat with the same `once` gives the same key a new secret, since only the hash of the first is stored."""
    bounds.text(name, "name", bounds.NAME)
    for field, value in (("agent", agent_id), ("scope", scope)):
        if role is Role.OPERATOR and value is not None:
            raise invalid(field, f"cannot be given for an operator key, which reaches every {field}. Leave it out.")
    if role is Role.READER and may_erase:
        raise invalid("mayErase", "cannot be given for a reader key, which changes nothing. Make an agent key.")
    secret = new_secret()

    async def add(transaction: Transaction) -> ApiKey:
        await transaction.serialize("keys")
        wanted = {"name": name, "role": role, "agent_id": agent_id, "scope": scope, "may_erase": may_erase}
        if not (once and (key := await ApiKey.get_or_none(idempotency_key=once))):
            return await _add(transaction, secret, idempotency_key=once, **wanted)
        if not await ApiKey.filter(id=key.id, revoked_at=None, **wanted).update(digest=_digest(secret)):
            message = "This `idempotencyKey` made a key that differs, or is revoked. Use a new one for a new key."
            raise ServiceError(Code.CONFLICT, message, "idempotencyKey")
        transaction.emit(Topic.KEYS, agent_id, [key.id])
        return key

    if agent_id is None:
        return await store.transact(add), secret
    return await store.write(agent_id, lambda tx: add(tx.transaction)), secret


async def revoke(store: Store, wanted: QuerySet[ApiKey]) -> ApiKey:
    async def work(transaction: Transaction) -> ApiKey:
        await transaction.serialize("keys")
        key = await wanted.first()
        if key is None:
            raise not_found("key", "id")
        if key.revoked_at is None:
            others = ApiKey.filter(role=Role.OPERATOR, revoked_at=None).exclude(id=key.id)
            if key.role is Role.OPERATOR and not await others.exists():
                raise ServiceError(
                    Code.CONFLICT, "This is the last operator key. Create another before revoking it.", "id"
                )
            await _revoke(transaction, key)
        return key

    return await store.transact(work)


async def bootstrap(store: Store, configured: str | None, stored: str | None) -> str | None:
    """Make sure that the operator can sign in, and on the first start make the default agent.

    `configured` is the key in the environment, which replaces any earlier one from there. `stored` is the key in the
    data folder. Returns the key to store, or None if the configured key has been revoked.
    """

    async def work(transaction: Transaction) -> str | None:
        await transaction.serialize("keys")
        if not await ApiKey.exists():
            await registry.add(transaction, registry.DEFAULT)
        secret = configured or stored
        key = await ApiKey.get_or_none(digest=_digest(secret)) if secret else None
        is_valid = key is not None and key.revoked_at is None and key.role is Role.OPERATOR
        if configured is None:
            if not is_valid:
                secret = new_secret()
                await _add(transaction, secret, name="operator", role=Role.OPERATOR)
            return secret
        if key and not is_valid:
            return None
        key = key or await _add(transaction, configured, name="ELYSIUM_OPERATOR_KEY", role=Role.OPERATOR)
        if not key.from_environment:
            for replaced in await ApiKey.filter(from_environment=True, revoked_at=None):
                await _revoke(transaction, replaced)
            await ApiKey.filter(id=key.id).update(from_environment=True)
        return configured

    return await store.transact(work)


async def _add(transaction: Transaction, secret: str, **columns: Any) -> ApiKey:
    key = await ApiKey.create(digest=_digest(secret), created_at=transaction.now, **columns)
    transaction.emit(Topic.KEYS, key.agent_id, [key.id])
    return key


async def _revoke(transaction: Transaction, key: ApiKey) -> None:
    key.revoked_at = transaction.now
    await key.save(update_fields=["revoked_at"])
    transaction.emit(Topic.KEYS, key.agent_id, [key.id])


def _valid(key: ApiKey | None) -> ApiKey:
    if key is None or key.revoked_at:
        raise ServiceError(Code.UNAUTHENTICATED, "The key is unknown or revoked. Ask the operator for a new one.")
    return key


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
