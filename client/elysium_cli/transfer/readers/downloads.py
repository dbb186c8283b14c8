"""The chats in the downloads of ChatGPT and Claude. Neither publishes its format."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Annotated, Any, TypeVar

from pydantic import AliasChoices, AliasPath, BaseModel, BeforeValidator, Field, ValidationError

from elysium_cli.transfer.errors import RowRefused
from elysium_cli.transfer.spool import JsonObject
from elysium_client._api import bounds

M = TypeVar("M", bound=BaseModel)
T = TypeVar("T")
# Downloads write null for what is empty.
Listed = Annotated[list[T], BeforeValidator(lambda value: value or [])]
Text = Annotated[str, BeforeValidator(lambda value: value or "")]
# Turns a time, as the file has it, into a number to sort by.
Seconds = Callable[[Any], float]

# ChatGPT writes a widget's type and its arguments between characters for private use.
# One that was cut short ends with its line.
_WIDGET = re.compile(r"\ue200([^\ue200\ue201]*+(?=\ue201)|[^\ue200\n]*)")
_SOURCE_MARK = re.compile(r"[\ue200-\ue20f]|【[^【】†\n]*†[^【】\n]*】|:contentReference\[oaicite:\d+]\{index=\d+}")
# Claude's older messages hold reasoning, and the tags around an artifact or a citation, in their text.
_CLAUDE_TAG = re.compile(
    r"<antThinking>(?:(?!<ant).)*?</antThinking>|</?(?:antArtifact|antml:cite)\b[^<>]*>", re.DOTALL
)


class _ChatGptMessage(BaseModel):
    role: str = Field(validation_alias=AliasPath("author", "role"))
    parts: Listed[Any] = Field([], validation_alias=AliasPath("content", "parts"))
    # All that ChatGPT remembered of the user at this time.
    memories: Text = Field("", validation_alias=AliasPath("content", "model_set_context"))
    is_hidden: Any = Field(None, validation_alias=AliasPath("metadata", "is_visually_hidden_from_conversation"))
    create_time: Any = None
    recipient: str | None = None

    @property
    def text(self) -> str:
        """What was written or spoken, as plain text."""
        parts = (part.get("text") if isinstance(part, dict) else part for part in self.parts)
        text = "\n\n".join(part for part in parts if isinstance(part, str) and part.strip())
        return _SOURCE_MARK.sub("", _WIDGET.sub(_words_of_widget, text))


def _words_of_widget(widget: re.Match[str]) -> str:
    """An entity's name and a link's title are part of their sentence. Citations, images and the rest are not."""
    type, first, *_ = f"{widget[1]}\ue202".split("\ue202")
    if type.endswith("entity"):
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            return str(json.loads(first)[1])
    is_named = type.endswith("entity") or type in ("url", "link_title", "video")
    return first if is_named and not re.match(r"turn\d|[\[{]", first) else ""


class _Node(BaseModel):
    parent: str | None = None
    message: _ChatGptMessage | None = None


class ChatGptChat(BaseModel):
    id: str = Field(validation_alias=AliasChoices("conversation_id", "id"))
    title: Text = ""
    create_time: Any = None
    current_node: str | None = None
    mapping: dict[str, _Node]

    def branch(self, seconds: Seconds) -> Iterator[tuple[str, _ChatGptMessage]]:
        """The messages of the current branch. One without a time gets that of the one before it."""
        times = {id: seconds(node.message and node.message.create_time) for id, node in self.mapping.items()}
        parents, time = {id: self.mapping[id].parent for id in sorted(times, key=times.__getitem__)}, self.create_time
        for id in _branch(parents, self.current_node):
            if message := self.mapping[id].message:
                time = message.create_time = message.create_time or time
                yield id, message

    def said(self, seconds: Seconds) -> Iterator[list[JsonObject]]:
        """The items of each message that the user or the assistant addressed to the other, as `shapes` reads them."""
        for id, one in self.branch(seconds):
            is_shown = one.role in ("user", "assistant") and one.recipient in (None, "all") and not one.is_hidden
            if is_shown and (text := one.text).strip():
                yield [{"id": id, "role": one.role, "content": text, "created_at": one.create_time}]

    def size(self) -> int:
        return sum(node.message is not None for node in self.mapping.values())


class _Attachment(BaseModel):
    file_name: Text = ""
    extracted_content: Text = ""


class _ClaudeMessage(BaseModel):
    uuid: str
    parent_message_uuid: str | None = None
    sender: str
    text: Text = ""
    content: Listed[dict[str, Any]] = []
    attachments: Listed[_Attachment] = []
    created_at: Any = None

    def items(self) -> Iterator[JsonObject]:
        """A long paste is an attachment. It is kept as a tool's output, since the user did not say it."""
        for number, attachment in enumerate(self.attachments, 1):
            if attachment.extracted_content.strip():
                file = {"name": attachment.file_name[: bounds.SPEAKER], "content": attachment.extracted_content}
                yield {"id": f"{self.uuid}/{number}", "role": "tool", **file, "created_at": self.created_at}
        # Beside blocks, `text` also holds the reasoning, and notices in place of tool calls.
        blocks = self.content or [{"type": "text", "text": self.text}]
        texts = (block.get("text") for block in blocks if block.get("type") in ("text", "voice_note"))
        if (text := _CLAUDE_TAG.sub("", "\n\n".join(map(str, filter(None, texts))))).strip():
            yield {"id": self.uuid, "role": self.sender, "content": text, "created_at": self.created_at}


class ClaudeChat(BaseModel):
    id: str = Field(validation_alias="uuid")
    title: Text = Field("", validation_alias="name")
    current_leaf_message_uuid: str | None = None
    chat_messages: Listed[_ClaudeMessage]

    def said(self, seconds: Seconds) -> Iterator[list[JsonObject]]:
        """A download lists messages in any order. Those that share a time take turns, and the question comes first."""
        order, turns, time = {}, Counter[tuple[float, str]](), 0.0
        for one in self.chat_messages:
            time = seconds(one.created_at) or time
            turns[time, one.sender] += 1
            order[one.uuid] = time, turns[time, one.sender], one.sender != "human"
        messages = {one.uuid: one for one in sorted(self.chat_messages, key=lambda one: order[one.uuid])}
        # In older downloads no message names its parent, and each follows the one before it.
        earlier = dict(zip(messages, [None, *messages], strict=False))
        parents = {id: message.parent_message_uuid or earlier[id] for id, message in messages.items()}
        return filter(None, (list(messages[id].items()) for id in _branch(parents, self.current_leaf_message_uuid)))

    def size(self) -> int:
        return len(self.chat_messages)


def _branch(parents: Mapping[str, str | None], current: str | None) -> list[str]:
    """The path from the root to the current message or, if none is named, to the last one that nothing follows."""
    followed = set(parents.values())
    node = current if current in parents else next((id for id in reversed(list(parents)) if id not in followed), None)
    path: dict[str, None] = {}
    while node is not None and node in parents and node not in path:
        path[node] = None
        node = parents[node]
    return list(reversed(path))


def parsed(shape: type[M], item: object) -> M:
    try:
        return shape.model_validate(item)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        raise RowRefused(f"`{'.'.join(map(str, first['loc']))[:200]}`: {first['msg'].lower()}.") from None
