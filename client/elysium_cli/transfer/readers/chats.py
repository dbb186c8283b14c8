"""Chats in JSON: the downloads of ChatGPT and Claude, and lists of messages with a role and content."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import PurePath
from typing import Annotated, Any, TypeVar

from pydantic import AliasChoices, AliasPath, BaseModel, BeforeValidator, Field, ValidationError

from elysium_cli.transfer.errors import FileRefused, RowRefused
from elysium_cli.transfer.readers.collector import Collector
from elysium_cli.transfer.spool import JsonObject
from elysium_client._api import bounds
from elysium_client._conversations import shapes, transcripts
from elysium_client._conversations.shapes import Entry

T = TypeVar("T")
# Downloads write null for what is empty.
Listed = Annotated[list[T], BeforeValidator(lambda value: value or [])]
Text = Annotated[str, BeforeValidator(lambda value: value or "")]

TITLE_CHARACTERS = 200
# ChatGPT marks a citation with characters for private use, and what they enclose means nothing outside it.
_CITATION = re.compile("\ue200(?:file)?cite[^\ue200\ue201]*\ue201")


class _ChatGptMessage(BaseModel):
    role: str = Field(validation_alias=AliasPath("author", "role"))
    parts: Listed[Any] = Field([], validation_alias=AliasPath("content", "parts"))
    is_hidden: Any = Field(None, validation_alias=AliasPath("metadata", "is_visually_hidden_from_conversation"))
    create_time: Any = None
    recipient: str | None = None

    @property
    def shown(self) -> str:
        """What the user or the assistant wrote or spoke to the other."""
        if self.role not in ("user", "assistant") or self.recipient not in (None, "all") or self.is_hidden:
            return ""
        parts = (part.get("text") if isinstance(part, dict) else part for part in self.parts)
        return _CITATION.sub("", "\n\n".join(part for part in parts if isinstance(part, str) and part.strip()))


class _Node(BaseModel):
    parent: str | None = None
    message: _ChatGptMessage | None = None


class _ChatGptChat(BaseModel):
    id: str = Field(validation_alias=AliasChoices("conversation_id", "id"))
    title: Text = ""
    create_time: Any = None
    current_node: str | None = None
    mapping: dict[str, _Node]

    def said(self) -> Iterator[list[JsonObject]]:
        """The items of each message, as `shapes` reads them. One that is left out has none."""
        time, others = self.create_time, {id: node.message for id, node in self.mapping.items() if node.message}
        for id in _branch({id: node.parent for id, node in self.mapping.items()}, self.current_node):
            if message := others.pop(id, None):
                time, text = message.create_time or time, message.shown
                yield [{"id": id, "role": message.role, "content": text, "created_at": time}] if text else []
        yield from [[]] * len(others)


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
        if texts := [block["text"] for block in blocks if block.get("type") == "text" and block.get("text")]:
            yield {"id": self.uuid, "role": self.sender, "content": texts, "created_at": self.created_at}


class _ClaudeChat(BaseModel):
    id: str = Field(validation_alias="uuid")
    title: Text = Field("", validation_alias="name")
    current_leaf_message_uuid: str | None = None
    chat_messages: Listed[_ClaudeMessage]

    def said(self) -> Iterator[list[JsonObject]]:
        messages = {message.uuid: message for message in self.chat_messages}
        # In older downloads no message names its parent, and each follows the one before it.
        earlier = dict(zip(messages, [None, *messages], strict=False))
        parents = {id: message.parent_message_uuid or earlier[id] for id, message in messages.items()}
        branch = _branch(parents, self.current_leaf_message_uuid)
        yield from (list(messages[id].items()) for id in branch)
        yield from [[]] * (len(messages) - len(branch))


def is_chat(item: object) -> bool:
    """Whether this item is a chat or a message. A memory of mem0's may also have a role."""
    if not isinstance(item, dict) or item.keys() & {"memory", "text"}:
        return False
    if isinstance(item.get("mapping"), dict) or isinstance(item.get("chat_messages"), list):
        return True
    return _is_message(item) or (isinstance(item.get("messages"), list) and any(map(_is_message, item["messages"])))


def _is_message(item: object) -> bool:
    return isinstance(item, dict) and str(item.get("role")).strip().lower() in shapes.ROLES and "content" in item


def read(found: Iterable[tuple[str, Any]], collector: Collector) -> None:
    if collector.options.scope_column is not None:
        raise FileRefused("--scope-column is for notes. Import each user's chats with --scope.")
    name = collector.options.conversation or PurePath(collector.file_name).stem.strip("-") or "imported"
    loose, left_out = [], 0
    for number, (place, item) in enumerate(found, 1):
        with collector.at(place):
            if isinstance(item, dict) and item.keys() & {"mapping", "chat_messages"}:
                left_out += _add_download(item, collector)
            elif isinstance(item, dict) and isinstance(item.get("messages"), list):
                messages = [(f"{place}, message {n}", message) for n, message in enumerate(item["messages"], 1)]
                own_name = next((item[key] for key in ("conversation", "id", "title") if item.get(key)), None)
                _add_list(messages, _one_line(own_name or (name if number == 1 else f"{name} {number}")), collector)
            else:
                loose.append((place, item))
    _add_list(loose, name, collector)
    if left_out:
        causes = "other branches, tool use, reasoning, images and hidden messages"
        collector.warnings.append(f"Entries left out ({causes}): {left_out:,}.")


def _add_list(items: Iterable[tuple[str, Any]], name: str, collector: Collector) -> None:
    """The ids are those that the client gives a whole transcript."""
    entries: list[tuple[str, Entry]] = []
    for place, item in items:
        collector.source = collector.source or "a list of messages"
        with collector.at(place):
            entries += [(place, entry) for entry in _entries(item)]
    for (place, entry), id in zip(entries, transcripts.ids([entry for _, entry in entries]), strict=True):
        with collector.at(place):
            _add(entry, {"conversation": name, "externalId": id}, collector)


def _add_download(item: JsonObject, collector: Collector) -> int:
    """Adds the current branch of a chat, and returns how many messages were left out."""
    collector.source = collector.source or ("ChatGPT's download" if "mapping" in item else "Claude's download")
    try:
        chat = _ChatGptChat.model_validate(item) if "mapping" in item else _ClaudeChat.model_validate(item)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        raise RowRefused(f"`{'.'.join(map(str, first['loc']))[:200]}`: {first['msg'].lower()}.") from None
    name, said = f"{_one_line(chat.title) or 'Untitled'} ({_one_line(chat.id)[:8]})", list(chat.said())
    for entry in (entry for items in said for one in items for entry in _entries(one)):
        # The key does not depend on the title, which may have changed by the next download.
        key = hashlib.sha256(ascii((chat.id, entry.own_id)).encode()).hexdigest()[:32]
        _add(replace(entry, payload=None), {"conversation": name, "externalId": entry.own_id, "key": key}, collector)
    return said.count([])


def _add(entry: Entry, identity: Mapping[str, Any], collector: Collector) -> None:
    fields = entry.as_input(None)
    if entry.created_at:
        fields["createdAt"] = collector.dates.read(entry.created_at, "created_at", collector.place)
    collector.add_record({"type": "message", **fields, **identity})


def _entries(item: object) -> list[Entry]:
    try:
        return shapes.read(item)
    except ValueError as error:
        raise RowRefused(str(error)) from None


def _branch(parents: Mapping[str, str | None], current: str | None) -> list[str]:
    """The path from the root to the current message or, if none is named, to the last one that nothing follows."""
    followed = set(parents.values())
    node = current if current in parents else next((id for id in reversed(list(parents)) if id not in followed), None)
    path: dict[str, None] = {}
    while node is not None and node in parents and node not in path:
        path[node] = None
        node = parents[node]
    return list(reversed(path))


def _one_line(title: object) -> str:
    printable = "".join(letter if letter.isprintable() else " " for letter in str(title)[:TITLE_CHARACTERS])
    return " ".join(printable.split())
