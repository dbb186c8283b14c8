"""API keys."""

from datetime import datetime

import strawberry

from api.schema.context import Info
from api.schema.fields import attribute, enum, output, returns
from api.schema.types.agents import Agent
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

    @returns(Agent | None)
    async def agent(key: strawberry.Parent[tables.ApiKey], info: Info) -> tables.Agent | None:
        """The agent that it belongs to; null for an operator key."""
        return await info.context.row(tables.Agent, key.agent_id)


@output
class ApiKeyCreated:
    """A new key. `secret` is shown once; the database holds only its hash."""

    api_key: ApiKey = attribute("The key.")
    secret: str = attribute("Send it as `Authorization: Bearer SECRET`.")
