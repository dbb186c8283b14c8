"""Conversations, and their messages."""

import json
from enum import auto

from tortoise import fields

from models.errors import NameEnum
from models.tables.agents import Scoped, optional_text


class MessageRole(NameEnum):
    USER = auto()
    ASSISTANT = auto()
    TOOL = auto()
    SYSTEM = auto()


class Conversation(Scoped):
    # It exists while it has a message.

    name = fields.CharField(255)
    # When a message was last added, whatever date the message itself has.
    last_active_at = fields.DatetimeField()

    class Meta:
        table = "conversation"
        unique_together = (("scope_id", "name"),)
        indexes = (("agent_id", "last_active_at", "id"), ("scope_id", "last_active_at", "id"))


class Message(Scoped):
    # It never changes. The order of a conversation is that of its messages' ids.

    conversation: fields.ForeignKeyRelation[Conversation] = fields.ForeignKeyField(
        "elysium.Conversation", related_name=False
    )
    conversation_id: int
    role = fields.CharEnumField(MessageRole, max_length=32)
    speaker = optional_text()
    created_at = fields.DatetimeField()
    external_id = optional_text()
    # What an import knows this message by.
    source_key = fields.CharField(64, null=True)
    revision = fields.BigIntField(default=0)
    text = fields.TextField()
    payload_json = optional_text()

    class Meta:
        table = "message"
        unique_together = (("conversation", "external_id"), ("agent", "source_key"))
        indexes = (("conversation_id", "id"), ("agent_id", "revision"), ("scope_id", "revision"))

    @property
    def payload(self) -> object:
        return None if self.payload_json is None else json.loads(self.payload_json)
