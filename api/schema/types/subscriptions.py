"""The events of the `changed` subscription."""

from enum import auto

import strawberry

from api.schema.fields import attribute, enum, output, returns
from models.db.events import Event
from models.errors import NameEnum


class ChangeArea(NameEnum):
    NOTES = auto()
    EXPERIENCE = auto()
    REFLECTIONS = auto()
    LIMITS = auto()
    SETTINGS = auto()
    KEYS = auto()
    AGENTS = auto()


enum(
    ChangeArea,
    "What a change touched.",
    NOTES="Notes were saved, edited or erased.",
    EXPERIENCE="Experience was recorded, settled or erased.",
    REFLECTIONS="A reflection's status changed.",
    LIMITS="A limit was set or removed.",
    SETTINGS="The settings of the server or of an agent, pausing included.",
    KEYS="A key was made or revoked. Only operator keys receive this.",
    AGENTS="An agent was created or erased.",
)


@output
class Change:
    """A notice that something changed, so that a client can fetch it again."""

    agent_id: strawberry.ID | None = attribute("Whose it was; null if it may concern any agent.")

    @returns(ChangeArea)
    @staticmethod
    def area(event: strawberry.Parent[Event]) -> ChangeArea:
        """What it touched."""
        return ChangeArea(event.topic)
