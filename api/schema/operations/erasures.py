"""Looking at what an erasure would remove."""

from typing import Annotated

import strawberry

from api.schema import scoping
from api.schema.context import Info
from api.schema.fields import AgentName, OwnScope, argument, attribute, output, returns
from api.schema.types.experience import Experience
from api.schema.types.notes import Note
from models import bounds
from models.conversations import messages
from models.erasing import previews
from models.errors import invalid
from models.tables import reflections
from models.tables.conversations import Message


@output
class ErasurePreview:
    """What an erasure would remove. Each list holds up to 100, and no note that the key cannot read."""

    message_count: int = attribute("The messages.")
    note_count: int = attribute("The notes and lessons that come from nothing else.")
    experience_count: int = attribute("The experience, or the thoughts of the messages' turns.")
    result_count: int = attribute("The thoughts that stay, and lose a result that repeats one of the messages.")
    notes: list[Note] = attribute("Those of `noteCount`, lessons first.", items=bounds.PAGE)
    experience: list[Experience] = attribute("That of `experienceCount`.", items=bounds.PAGE)
    restored: list[Note] = attribute("The notes that those had superseded, and that come back.", items=bounds.PAGE)


@strawberry.type
class Queries:
    @returns(ErasurePreview, cost=2_000)
    async def erasure_preview(
        info: Info,
        agent: AgentName = None,
        scope: OwnScope = None,
        conversation: Annotated[str | None, argument("A name in `scope`, as for `conversationErase`.")] = None,
        message: Annotated[strawberry.ID | None, argument("An id, as for `messageErase`.")] = None,
        experience: Annotated[strawberry.ID | None, argument("An id, as for `experienceErase`.")] = None,
    ) -> previews.Preview:
        """What erasing one conversation, message or experience would remove now. It changes nothing. It needs an
        operator key, or one with `mayErase`."""
        access, store = info.context.access, info.context.store
        access.require_eraser()
        scoping.confine(info, scope)
        if sum(one is not None for one in (conversation, message, experience)) != 1:
            raise invalid("conversation", "or `message` or `experience` must be given, and only one of them.")
        if experience is not None:
            row = await access.writable(reflections.Experience, experience)
            return await previews.of_experience(store, await scoping.view_of(info, row), row)
        if message is not None:
            said = await access.writable(Message, message)
            return await previews.of_messages(store, await scoping.view_of(info, said), said.scope_id, "id", said.id)
        view = await scoping.root_view(info, agent, scope)
        chat = await messages.find(store, view.scope_id, conversation or "")
        # The lessons that go may be outside the conversation's scope.
        reach = await access.view(view.agent, None, all_scopes=True)
        return await previews.of_messages(store, reach, view.scope_id, "conversation_id", chat.id if chat else 0)
