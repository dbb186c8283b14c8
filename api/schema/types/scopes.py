"""Scopes."""

from datetime import datetime

import strawberry

from api.schema.context import Info
from api.schema.fields import attribute, output, returns
from api.schema.types.connections import count
from models.notes import promises
from models.reads import related
from models.tables import agents as tables

Row = strawberry.Parent[tables.Scope]


@strawberry.type
class InScope:
    @returns(str | None)
    def scope(row: strawberry.Parent[tables.Scoped], info: Info) -> object:
        """The scope that it belongs to; null if it has none."""
        return None if row.is_unscoped else info.context.name(tables.Scope, row.scope_id)


@output
class Scope:
    """One end user, customer or repository inside an agent. It exists once something is written to it."""

    name: str = attribute("What `scope` arguments take.")
    time_zone: str | None = attribute("Where its days begin and end; null if that is the agent's time zone.")
    last_active_at: datetime = attribute("When it was last written to. What is imported counts at its own date.")

    @returns(int)
    async def note_count(scope: Row, info: Info) -> int:
        """Its own notes that are not archived."""
        return await count(info.context, related.notes("scope_id", related.UNARCHIVED), scope.id)

    @returns(int)
    async def open_promise_count(scope: Row, info: Info) -> int:
        """Its own open promises."""
        return await count(info.context, related.notes("scope_id", promises.OPEN), scope.id)


@output
class ScopeErased:
    """What the erasure of a scope removed, or in a dry run would remove."""

    notes: int = attribute("Its notes and lessons, archived ones too.")
    experience: int = attribute("Its thoughts, moves, experiments and goals.")
    messages: int = attribute("Its messages.")
    existed: bool = attribute("False if there is no such scope, and no key is bound to its name.")
    lessons_erased: list[strawberry.ID] = attribute(
        "The agent's private lessons that cite its experience, or cite nothing and come from a reflection that "
        "studied it."
    )
    lessons_to_review: list[strawberry.ID] = attribute(
        "Lessons that stay, and may hold something of it: a reflection can copy from the book. Both lists are empty "
        "for a bound key."
    )
