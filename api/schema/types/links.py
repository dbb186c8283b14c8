"""Fields that lead from a row to related rows. They show only what the caller may see."""

from typing import Annotated, Any

import strawberry

from api.schema import scoping
from api.schema.context import Info
from api.schema.fields import returns
from models.reads.related import Loader
from models.tables.conversations import Message
from models.tables.notes import Note
from models.tables.reflections import Experience, Reflection


def _lazy(name: str, module: str) -> Any:
    return Annotated[name, strawberry.lazy(f"api.schema.types.{module}")]


# These types refer to each other, so their modules are imported only when the schema is built.
LazyAgent: Any = _lazy("Agent", "agents")
LazyExperience: Any = _lazy("Experience", "experience")
LazyMessage: Any = _lazy("Message", "messages")
LazyNote: Any = _lazy("Note", "notes")
LazyReflection: Any = _lazy("Reflection", "reflections")
_TABLES: dict[Any, Any] = {LazyExperience: Experience, LazyMessage: Message, LazyNote: Note, LazyReflection: Reflection}


def owner(description: str, type: Any = LazyAgent) -> Any:
    """A field for the agent that its row belongs to."""

    async def resolve(row: strawberry.Parent[Any], info: Info) -> object:
        return row.agent_id and await info.context.agent(row.agent_id)

    return returns(type, description)(resolve)


def link(type: Any, column: str, description: str) -> Any:
    """A field for the row whose id is in `column`. It is null if that row is missing or hidden."""

    async def resolve(row: strawberry.Parent[Any], info: Info) -> object:
        linked = await info.context.row(_TABLES[type], getattr(row, column))
        return linked if linked and await scoping.visible(info, [linked]) else None

    return returns(type | None, description)(resolve)


def links(type: Any, loader: Loader, description: str, last: int | None = None, **cost: Any) -> Any:
    """A field for the rows that `loader` finds, or for the `last` of them."""

    async def resolve(row: strawberry.Parent[Any], info: Info) -> object:
        rows = await scoping.visible(info, await info.context.load(loader, row.id))
        return rows[-last:] if last else rows

    return returns(list[type], description, **cost)(resolve)
