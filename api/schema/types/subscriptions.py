"""The events of the `changed` subscription."""

from enum import Enum

import strawberry

from api.schema.fields import attribute, output, returns
from models.db.events import Event


@strawberry.enum(description="What a change touched.")
class ChangeArea(Enum):
    NOTES = strawberry.enum_value("NOTES", description="Notes were saved, edited or erased.")
    EXPERIENCE = strawberry.enum_value("EXPERIENCE", description="Experience was recorded, settled or erased.")
    REFLECTIONS = strawberry.enum_value("REFLECTIONS", description="A reflection's status changed.")
    LIMITS = strawberry.enum_value("LIMITS", description="A limit was set or removed.")
    SETTINGS = strawberry.enum_value(
        "SETTINGS", description="The settings of the server or of an agent, pausing included."
    )
    KEYS = strawberry.enum_value("KEYS", description="A key was made or revoked. Only operator keys receive this.")
    AGENTS = strawberry.enum_value("AGENTS", description="An agent was created or erased.")
    MESSAGES = strawberry.enum_value("MESSAGES", description="Messages were added or erased.")


@output
class Change:
    """A notice that something changed, so that a client can fetch it again."""

    agent_id: strawberry.ID | None = attribute("Whose it was; null if it may concern any agent.")

    @returns(ChangeArea)
    def area(event: strawberry.Parent[Event]) -> ChangeArea:
        """What it touched."""
        return ChangeArea(event.topic)
