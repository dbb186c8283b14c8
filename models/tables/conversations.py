"""Conversations, their messages, and the extraction of notes from those."""

import json
from dataclasses import dataclass
from datetime import timedelta, timezone, tzinfo
from enum import auto

from tortoise import fields

from models.errors import NameEnum
from models.tables.agents import Row, Scoped, optional_text, reference
from models.tables.jobs import Job


class MessageRole(NameEnum):
    USER = auto()
    ASSISTANT = auto()
    TOOL = auto()
    SYSTEM = auto()


@dataclass(frozen=True)
class ToolCall:
    tool: str
    input: str
    failed: bool


class Conversation(Scoped):
    # It exists while it has a message.

    name = fields.CharField(255)
    # When a message was last added, whatever date the message itself has. An imported one counts at its own date.
    last_active_at = fields.DatetimeField()
    # The messages past this id belong to no extraction yet. `unread` counts those of them that have any text.
    queued_through = fields.BigIntField(db_default=0, default=0)
    unread = fields.IntField(db_default=0, default=0)
    # When those fall due, and whether they came in bulk, as from an import.
    due_at = fields.DatetimeField(null=True)
    is_bulk = fields.BooleanField(db_default=False, default=False)
    # The highest position that a message has had. None is used again, so a hole shows that a message was deleted.
    last_position = fields.BigIntField(db_default=0, default=0)
    # What is known of the transcripts that its host has sent, as JSON.
    checkpoints = optional_text()

    class Meta:
        unique_together = (("scope_id", "name"),)
        indexes = (
            ("agent_id", "last_active_at", "id"),
            ("scope_id", "last_active_at", "id"),
            ("agent_id", "is_bulk", "due_at"),
        )


class Message(Scoped):
    # Its text never changes. A conversation is ordered by position, and then by id.

    conversation = reference("Conversation")
    conversation_id: int
    role = fields.CharEnumField(MessageRole, max_length=32)
    speaker = optional_text()
    created_at = fields.DatetimeField()
    external_id = optional_text()
    # What an import knows this message by.
    source_key = fields.CharField(64, null=True)
    # The thought of the turn in which it was said, which may have been erased since.
    thought_id = fields.BigIntField(null=True)
    revision = fields.BigIntField(default=0)
    # A whole number, unless the message was put between two others. One that replaces another takes its position.
    position = fields.FloatField(db_default=0, default=0)
    # The digest that stood for it in a transcript and, after a space, that of its stored text if this differs.
    listed_as = optional_text()
    withdrawn = fields.BooleanField(db_default=False, default=False)
    # It was withdrawn because it gave way to another, so its host no longer has it.
    replaced = fields.BooleanField(db_default=False, default=False)
    # The minutes by which its sender's clock was ahead of UTC.
    utc_offset = fields.SmallIntField(null=True)
    text = fields.TextField()
    payload_json = optional_text()
    # The tool call whose output it is. A migration adds partial indexes of the calls that have an action.
    tool = optional_text()
    tool_input = optional_text()
    failed = fields.BooleanField(null=True)
    # A call that neither succeeded nor failed has no action.
    action = optional_text()
    # Of a failed call: its pitfall's key, its move if it has one, and the message that ends its fix.
    pitfall = fields.CharField(32, null=True)
    move_id = fields.BigIntField(null=True)
    fixed_by = fields.BigIntField(null=True)
    # The sentences that a person has taken out of briefings' standing part, one on each line.
    removed_sentences = optional_text()

    class Meta:
        unique_together = (("conversation", "external_id"), ("agent", "source_key"))
        indexes = (
            ("conversation_id", "id"),
            ("agent_id", "created_at"),
            ("conversation_id", "position", "id"),
            ("agent_id", "revision"),
            ("scope_id", "revision"),
        )

    def zone(self, default: tzinfo) -> tzinfo:
        """Where "today" is what its speaker meant."""
        return default if self.utc_offset is None else timezone(timedelta(minutes=self.utc_offset))

    @property
    def is_spoken(self) -> bool:
        return self.role in (MessageRole.USER, MessageRole.ASSISTANT)

    @property
    def tool_call(self) -> ToolCall | None:
        return ToolCall(self.tool, self.tool_input or "", bool(self.failed)) if self.tool else None

    @property
    def heading(self) -> str | None:
        """What is searched before its text: its tool call, or else its speaker. Search's queries say the same."""
        return f"{self.tool} {(self.tool_input or '')[:2000]}" if self.tool else self.speaker

    @property
    def payload(self) -> object:
        return None if self.payload_json is None else json.loads(self.payload_json)


class Extraction(Job):
    # The messages of a conversation from just past `after_id` to `through_id`. A claim cuts it down to one batch.

    conversation = reference("Conversation")
    conversation_id: int
    after_id = fields.BigIntField()
    through_id = fields.BigIntField()
    # How many of them have any text.
    size = fields.IntField()
    is_bulk = fields.BooleanField(default=False)
    # The server's model leaves it alone until the operator asks for it.
    held = fields.BooleanField(default=False)
    # Once completed: the ids of what it saved, as JSON.
    saved = optional_text()

    class Meta:
        indexes = (
            ("agent_id", "status", "is_bulk", "held", "due_at"),
            ("conversation_id", "status"),
            ("status", "retry_at"),
        )


class NoteSource(Row):
    note = reference("Note")
    note_id: int
    message = reference("Message")
    message_id: int

    class Meta:
        table = "note_source"
        unique_together = (("note", "message"),)
        indexes = (("message_id",),)
