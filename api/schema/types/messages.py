"""Conversations and their messages."""

from datetime import UTC, datetime

import strawberry
from strawberry.scalars import JSON

from api.schema.context import Info
from api.schema.fields import Width, attribute, enum, input_type, optional, output, returns
from api.schema.types.connections import ConnectionPage, count
from api.schema.types.experience import Experience
from api.schema.types.links import LazyExperience, LazyMessage, LazyNote, link, links
from api.schema.types.scopes import InScope
from models.db.store import Store
from models.reads import related
from models.tables import conversations as tables
from models.tables.conversations import MessageRole
from models.tables.reflections import ExperienceStatus
from search import lines
from search.ranking.neighbours import SHORT_REPLY

Row = strawberry.Parent[tables.Message]

enum(
    MessageRole,
    "Who a message is from.",
    USER="A person that the agent talks to.",
    ASSISTANT="The agent.",
    TOOL="The output of a tool.",
    SYSTEM="The agent's host, as with a system prompt.",
)


async def _beside(message: tables.Message, info: Info, before: bool) -> tables.Message | None:
    return await info.context.load(related.neighbours, message.id, info.context.store, before=before)


async def _outdated(store: Store, message_ids: list[int]) -> list[bool | None]:
    return list(map((await related.outdated(store, message_ids)).get, message_ids))


@output
class ToolCall:
    """A call of a tool. The text of its message is its output."""

    tool: str = attribute("The tool's name.")
    input: str = attribute("What it was called with. It is searched.")
    failed: bool = attribute("False also for a call that a person stopped, and for a `grep` that found nothing.")


@input_type
class ToolCallInput:
    """A call of a tool. A failed one becomes a move and counts towards a pitfall, and later ones give its fix."""

    tool: str = attribute("The tool's name: 1 to 200 printable characters.")
    input: str = attribute("Its arguments as JSON, or a shell's command, in up to 100,000 characters.")
    failed: bool = attribute("Whether it failed.")


@output
class Message(InScope):
    """One turn of a conversation, word for word. Its text never changes."""

    id: strawberry.ID = attribute("Never used again, even after an erasure.")
    role: MessageRole = attribute("Who it is from.")
    text: str = attribute("What was said.")
    speaker: str | None = attribute("The name of who said it.")
    withdrawn: bool = attribute(
        "It was edited, regenerated or taken back. It is kept, but is not searched, quoted or extracted."
    )
    external_id: str | None = attribute("The caller's own id for it.")
    payload: JSON | None = attribute("The original item, for a framework that wants it back. It is not searched.")
    tool_call: ToolCall | None = attribute("The call whose output it is.")

    @returns(datetime)
    def created_at(message: Row) -> datetime:
        """When it was said, with the UTC offset that it was given with."""
        return message.created_at.astimezone(message.zone(UTC))

    @returns(str)
    def conversation(message: Row, info: Info) -> object:
        """The name of its conversation."""
        return info.context.name(tables.Conversation, message.conversation_id)

    @returns(str)
    async def line(message: Row, info: Info, width: Width = None) -> str:
        """It as one line for a model to read: who said it, when and where, and what a short reply answers."""
        zone = await info.context.zone(message)
        conversation = await info.context.row(tables.Conversation, message.conversation_id)
        previous = await _beside(message, info, before=True) if len(message.text) <= SHORT_REPLY else None
        name = conversation.name if conversation else ""
        outdated = await info.context.load(_outdated, message.id, info.context.store)
        return lines.message_line(message, zone, width, previous=previous, conversation=name, outdated=outdated)

    thought = link(
        LazyExperience, "thought_id", "The thought of its turn, whose `shown` says what the model was briefed with."
    )

    @returns(LazyMessage | None)
    async def previous(message: Row, info: Info) -> tables.Message | None:
        """The message before it in its conversation, passing over withdrawn ones."""
        return await _beside(message, info, before=True)

    @returns(LazyMessage | None)
    async def next(message: Row, info: Info) -> tables.Message | None:
        """The message after it in its conversation, passing over withdrawn ones."""
        return await _beside(message, info, before=False)

    notes = links(LazyNote, related.drawn_from, "The notes that were extracted from it, archived ones too.", items=3)
    settled = links(
        LazyNote, related.settled, "The promises that an extraction found to be kept or broken in it.", items=3
    )


@output
class Conversation(InScope):
    """A sequence of messages in one scope. It exists while it has a message."""

    name: str = attribute("What `conversation` arguments take.")
    last_active_at: datetime = attribute("When its latest message was said.")

    @returns(int)
    async def message_count(conversation: strawberry.Parent[tables.Conversation], info: Info) -> int:
        """How many messages it has."""
        return await count(info.context, related.MESSAGES, conversation.id)

    @returns(Message | None)
    async def last_message(conversation: strawberry.Parent[tables.Conversation], info: Info) -> object:
        """The message that was added last. Null only if the conversation is being erased."""
        latest = await ConnectionPage.nested(info.context, related.MESSAGES_BACKWARDS, conversation.id, 1, None)
        return next(iter(latest.page.rows), None)


@input_type
class MessageInput:
    """A message to store."""

    role: MessageRole = attribute("Who it is from.")
    text: str = attribute("Up to 100,000 characters. It may be empty, as for a tool call.")
    speaker: str | None = optional("The name of who said it, in up to 200 characters. It is searched.")
    created_at: datetime | None = optional("When it was said, if earlier than now.")
    external_id: str | None = optional(
        "Your own id, in up to 255 characters. A conversation stores one message for each."
    )
    payload: JSON | None = optional("The original item: up to 1 MiB and 100,000 values, 32 deep.")
    tool_call: ToolCallInput | None = optional("On a TOOL message, the call whose output it is.")


@input_type
class TurnEnding:
    """How a turn's thought ended, as for `experienceSettle`."""

    status: ExperienceStatus = attribute("CONFIRMED or DROPPED.", default=ExperienceStatus.CONFIRMED)
    succeeded: bool | None = optional("Whether it went well.")
    result: str | None = optional("What came of it.")


@output
class TranscriptSaved:
    """What a transcript changed."""

    messages: list[Message] = attribute("The messages that were new, in order.", items="messages")
    withdrawn: int = attribute("How many messages gave way to them.")
    missing: list[int] = attribute(
        "The indexes of the next messages that are needed. Send those, with the same `digests`, until this is empty."
    )
    thought: Experience | None = attribute("The thought, if it was settled.")
