"""The operator's limits."""

from datetime import datetime
from decimal import Decimal

import strawberry

from api.schema.context import Info
from api.schema.fields import attribute, input_type, optional, output, returns
from models.reads import related
from models.tables import agents as tables


@output
class Limit:
    """A ceiling that the operator sets. No lesson and no agent key can change it; the agent's host enforces it."""

    name: str = attribute("What is limited.")
    maximum: Decimal = attribute("The greatest amount allowed.")
    unit: str | None = attribute("What the amount is counted in.")


@output
class LimitChange:
    """An entry in the log of changes to limits."""

    id: strawberry.ID = attribute("The entry's id.")
    name: str = attribute("The limit's name.")
    before: Decimal | None = attribute("The maximum before; null if the limit was new.")
    after: Decimal | None = attribute("The maximum after; null if the limit was removed.")
    unit: str | None = attribute("What `after` is counted in, or `before` if the limit was removed.")
    key_id: strawberry.ID = attribute("The id of the operator key that made the change.")
    created_at: datetime = attribute("When it was made.")

    @returns(str | None)
    async def unit_before(change: strawberry.Parent[tables.LimitChange], info: Info) -> str | None:
        """What `before` is counted in."""
        context = info.context
        return None if change.before is None else await context.load(related.units_before, change.id, context.store)

    @returns(str)
    async def key_name(change: strawberry.Parent[tables.LimitChange], info: Info) -> str:
        """The name of that key."""
        key = await info.context.row(tables.ApiKey, change.key_id)
        return key.name if key else ""


@output
class LimitCheck:
    """Whether an amount is within a limit."""

    allowed: bool = attribute("True if the limit exists and the amount does not exceed it.")
    limit: Limit | None = attribute("Null if the agent has no limit of that name.")


@input_type
class LimitInput:
    """A limit to set."""

    name: str = attribute("Up to 64 characters. An agent has up to 100 limits.")
    maximum: Decimal = attribute("Zero or more.")
    unit: str | None = optional("Such as USD.")


@input_type
class LimitChanges:
    """A field left out is kept."""

    maximum: strawberry.Maybe[Decimal | None] = attribute("Zero or more.")
    unit: strawberry.Maybe[str | None] = attribute("Such as USD; null clears it.")
