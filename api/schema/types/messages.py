"""Conversations and their messages."""

from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Annotated

import strawberry
from strawberry.scalars import JSON

from api.schema import scoping
from api.schema.context import Info
from api.schema.fields import attribute, enum, input_type, output, returns
from api.schema.types.connections import ConnectionPage, count
from api.schema.types.lines import Width, checked
from models.reads import related
from models.tables import conversations as tables
from models.tables import notes as note_tables
from models.tables.conversations import MessageRole
from search import lines

if TYPE_CHECKING:
    from api.schema.types.notes import Note

LazyNote = Annotated["Note", strawberry.lazy("api.schema.types.notes")]
LazyMessage = Annotated["Message", strawberry.lazy("api.schema.types.messages")]
Row = strawberry.Parent[tables.Message]

enum(
    MessageRole,
    "Who a message is from.",
    USER="A person that the agent talks to.",
    ASSISTANT="The agent.",
    TOOL="The output of a tool.",
    SYSTEM="The agent's host, as with a system prompt.",
)


async def _previous(message: tables.Message, info: Info) -> tables.Message | None:
    read = partial(related.neighbours, info.context.store, before=True)
    return await info.context.load(read, message.id, "previous message")


@output
class Message:
    """One turn of a conversation, word for word. It never changes."""

    id: strawberry.ID = attribute("Never used again, even after an erasure.")
    role: MessageRole = attribute("Who it is from.")
    text: str = attribute("What was said.")
    speaker: str | None = attribute("The name of who said it.")
    created_at: datetime = attribute("When it was said.")
    external_id: str | None = attribute("The caller's own id for it.")
    payload: JSON | None = attribute("The original item, for a framework that wants it back. It is not searched.")

    @returns(str | None)
    @staticmethod
    async def scope(message: Row, info: Info) -> str | None:
        """The scope that it belongs to; null if it has none."""
        return await info.context.scope_name(message)

    @returns(str)
    @staticmethod
    async def conversation(message: Row, info: Info) -> str:
        """The name of its conversation."""
        conversation = await info.context.row(tables.Conversation, message.conversation_id)
        return conversation.name if conversation else ""

    @returns(str)
    @staticmethod
    async def line(message: Row, info: Info, width: Width = None) -> str:
        """It as one line for a model to read: who said it, when and where, and what a short reply answers."""
        zone = (await info.context.agent(message.agent_id)).zone
        conversation = await info.context.row(tables.Conversation, message.conversation_id)
        previous = await _previous(message, info) if len(message.text) <= lines.SHORT_REPLY else None
        name = conversation.name if conversation else ""
        return lines.message_line(message, zone, checked(width), previous=previous, conversation=name)

    @returns(LazyMessage | None)
    @staticmethod
    async def previous(message: Row, info: Info) -> tables.Message | None:
        """The message before it in its conversation."""
        return await _previous(message, info)

    @returns(LazyMessage | None)
    @staticmethod
    async def next(message: Row, info: Info) -> tables.Message | None:
        """The message after it in its conversation."""
        read = partial(related.neighbours, info.context.store, before=False)
        return await info.context.load(read, message.id, "next message")

    @returns(list[LazyNote], items=3)
    @staticmethod
    async def notes(message: Row, info: Info) -> list[note_tables.Note]:
        """The notes that were extracted from it, archived ones too."""
        return await scoping.visible(info, await info.context.load(related.drawn_from, message.id))


@output
class Conversation:
    """A sequence of messages in one scope. It exists while it has a message."""

    name: str = attribute("What `conversation` arguments take.")
    last_active_at: datetime = attribute("When a message was last added. An imported one counts at its own date.")

    @returns(str | None)
    @staticmethod
    async def scope(conversation: strawberry.Parent[tables.Conversation], info: Info) -> str | None:
        """The scope that it belongs to; null if it has none."""
        return await info.context.scope_name(conversation)

    @returns(int)
    @staticmethod
    async def message_count(conversation: strawberry.Parent[tables.Conversation], info: Info) -> int:
        """How many messages it has."""
        return await count(info.context, related.MESSAGES, conversation.id)

    @returns(Message | None)
    @staticmethod
    async def last_message(conversation: strawberry.Parent[tables.Conversation], info: Info) -> object:
        """The message that was added last. Null only if the conversation is being erased."""
        latest = await ConnectionPage.nested(info.context, related.MESSAGES_BACKWARDS, conversation.id, 1, None)
        return next(iter(latest.page.rows), None)


@input_type
class MessageInput:
    """A message to store."""

    role: MessageRole = attribute("Who it is from.")
    text: str = attribute("Up to 100,000 characters. It may be empty, as for a tool call.")
    speaker: str | None = attribute("The name of who said it, in up to 200 characters. It is searched.", default=None)
    created_at: datetime | None = attribute("When it was said, if earlier than now.", default=None)
    external_id: str | None = attribute(
        "Your own id, in up to 255 characters. A conversation stores one message for each.", default=None
    )
    payload: JSON | None = attribute("The original item: up to 1 MiB and 100,000 values, 32 deep.", default=None)
