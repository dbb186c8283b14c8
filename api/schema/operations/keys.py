"""API keys: listing, creating and revoking them."""

from datetime import datetime
from types import SimpleNamespace
from typing import Annotated

import strawberry

from api.schema import scoping
from api.schema.context import Info
from api.schema.fields import After, First, argument, attribute, enum, output, returns
from api.schema.types.connections import Connection, ConnectionPage
from api.schema.types.links import LazyAgent, owner
from models import bounds
from models.agents import keys
from models.db import ids
from models.db.paging import Order
from models.tables import agents as tables
from models.tables.agents import Role

enum(
    Role,
    "What a key may do.",
    OPERATOR="Everything, for every agent.",
    AGENT="Read and write its own agent's memory. It changes no limit or setting, and erases only with `mayErase`.",
    READER="Its own agent's queries and subscriptions.",
)


@output
class ApiKey:
    """A key, without its secret."""

    id: strawberry.ID = attribute("Pass it to `apiKeyRevoke`.")
    name: str = attribute("What it is for.")
    role: Role = attribute("What it may do.")
    scope: str | None = attribute("The scope that it is bound to. It reads that and the shared notes, and writes that.")
    created_at: datetime = attribute("When it was made.")
    revoked_at: datetime | None = attribute("When it stopped working.")
    can_erase: bool = attribute(
        "Whether it can erase what it may write. Only an operator key can erase an agent.", name="mayErase"
    )
    agent = owner("The agent that it belongs to; null for an operator key.", LazyAgent | None)


@output
class ApiKeyCreated:
    """A new key. `secret` is shown once; the database holds only its hash."""

    api_key: ApiKey = attribute("The key.")
    secret: str = attribute("Send it as `Authorization: Bearer SECRET`.")


class Queries:
    @returns(ApiKey)
    def viewer(info: Info) -> tables.ApiKey:
        """The key that this request carries."""
        return info.context.access.key

    @returns(Connection[ApiKey])
    async def api_keys(info: Info, first: First = 50, after: After = None) -> ConnectionPage:
        """Every key, revoked ones too, the newest first. Operator keys only."""
        return await ConnectionPage.of(info.context.access.managed_keys(), Order("keys"), first, after)


class Mutations:
    @returns(ApiKeyCreated)
    async def api_key_create(
        info: Info,
        name: Annotated[str, argument("What it is for, in up to 64 characters.")],
        role: Annotated[Role, argument("What it may do.")],
        agent: Annotated[str | None, argument("The agent of an agent or reader key. Left out: `default`.")] = None,
        scope: Annotated[
            str | None, argument("Binds the key to one user's scope. It still reads all the agent's shared notes.")
        ] = None,
        may_erase: Annotated[bool, argument("Lets an agent key erase what it may write.")] = False,
        idempotency_key: Annotated[
            str | None,
            argument("Makes a retry safe: it returns the same key, and replaces its secret."),
        ] = None,
    ) -> SimpleNamespace:
        """Makes a key. Operator keys only."""
        access = info.context.access
        access.require_operator()
        scope = scoping.confine(info, scope)
        agent_id = None if role is Role.OPERATOR and agent is None else (await access.agent(agent)).id
        once = None
        if idempotency_key is not None:
            once = f"{access.key.id} {bounds.text(idempotency_key, 'idempotencyKey', bounds.IDEMPOTENCY_KEY)}"
        key, secret = await keys.create(access.store, name, role, agent_id, scope, may_erase, once)
        return SimpleNamespace(api_key=key, secret=secret)

    @returns(ApiKey)
    async def api_key_revoke(info: Info, id: Annotated[strawberry.ID, argument("The key's id.")]) -> tables.ApiKey:
        """Stops a key at once, and ends its subscriptions. The last operator key cannot be revoked.
        Operator keys only."""
        return await keys.revoke(info.context.store, info.context.access.managed_keys().filter(id=ids.parse(id) or 0))
