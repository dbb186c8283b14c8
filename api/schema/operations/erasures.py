"""Looking at what an erasure would remove."""

from typing import Annotated

import strawberry

from api.schema import scoping
from api.schema.context import Info
from api.schema.fields import argument, attribute, output, returns
from api.schema.types.experience import Experience
from api.schema.types.notes import Note
from models import bounds
from models.erasing import previews
from models.errors import invalid
from models.tables import reflections
from models.tables.agents import Scoped
from models.tables.conversations import Message
from models.tables.pitfalls import Pitfall


@output
class ErasurePreview:
    """What an erasure would remove. Each list holds up to 100, and no note that the key cannot read."""

    message_count: int = attribute("The messages.")
    note_count: int = attribute("The notes and lessons that come from nothing else.")
    experience_count: int = attribute("The experience, or the thoughts and moves that were made of what is erased.")
    result_count: int = attribute("The thoughts that stay, and lose a result that repeats one of the messages.")
    notes: list[Note] = attribute("Those of `noteCount`, lessons first.", items=bounds.PAGE)
    experience: list[Experience] = attribute("That of `experienceCount`.", items=bounds.PAGE)
    restored: list[Note] = attribute("The notes that those had superseded, and that come back.", items=bounds.PAGE)


class Queries:
    @returns(ErasurePreview, cost=2_000)
    async def erasure_preview(
        info: Info,
        message: Annotated[strawberry.ID | None, argument("For `messageErase`.")] = None,
        conversation_of: Annotated[strawberry.ID | None, argument("For `conversationErase`: a message's id.")] = None,
        experience: Annotated[strawberry.ID | None, argument("For `experienceErase`.")] = None,
        pitfall: Annotated[strawberry.ID | None, argument("For `pitfallErase`.")] = None,
    ) -> previews.Preview:
        """What one erasure would remove now. It changes nothing. It needs an operator key, or one with `mayErase`."""
        access = info.context.access
        access.require_eraser()
        tables: list[type[Scoped]] = [Message, Message, reflections.Experience, Pitfall]
        asked = zip(tables, (message, conversation_of, experience, pitfall), strict=True)
        given = [(table, id) for table, id in asked if id is not None]
        if len(given) != 1:
            raise invalid("message", "or another of the arguments must be given, and only one of them.")
        row = await access.writable(*given[0])
        return await previews.of(access.store, await scoping.view_of(info, row), row, conversation_of is not None)
