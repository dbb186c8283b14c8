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
    AGENT="Read and write its own agent's memory. It cannot change a limit or a setting, or erase.",
    READER="Its own agent's queries and subscriptions.",
)


@output
class ApiKey:
    """A key, without its secret."""

    id: strawberry.ID = attribute("Pass it to `apiKeyRevoke`.")
    name: str = attribute("What it is for.")
    role: Role = attribute("What it may do.")
    created_at: datetime = attribute("When it was made.")
    revoked_at: datetime | None = attribute("When it stopped working.")

    @returns(Agent | None)
    @staticmethod
    async def agent(key: strawberry.Parent[tables.ApiKey], info: Info) -> tables.Agent | None:
        """The agent that it belongs to; null for an operator key."""
        return await info.context.row(tables.Agent, key.agent_id)


@output
class ApiKeyCreated:
    """A new key. `secret` is shown once; the database holds only its hash."""

    api_key: ApiKey = attribute("The key.")
    secret: str = attribute("Send it as `Authorization: Bearer SECRET`.")
