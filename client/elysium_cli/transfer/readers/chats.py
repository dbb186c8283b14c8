"""Chats in JSON: the downloads of ChatGPT and Claude, and lists of messages with a role and content."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Annotated, Any, TypeVar

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, ValidationError

from elysium_cli.transfer.errors import FileRefused, RowRefused
from elysium_cli.transfer.readers.collector import Collector
from elysium_client._api import bounds
from elysium_client._conversations import shapes, transcripts
from elysium_client._conversations.shapes import Entry

M = TypeVar("M", bound=BaseModel)
T = TypeVar("T")
# Downloads write null for what is empty.
Listed = Annotated[list[T], BeforeValidator(lambda value: value or [])]
Text = Annotated[str, BeforeValidator(lambda value: value or "")]

TITLE_CHARACTERS = 200
# ChatGPT marks a citation with characters for private use, and what they enclose means nothing outside it.
_CITATION = re.compile("\ue200(?:file)?cite[^\ue200\ue201]*\ue201")


class _Author(BaseModel):
    role: str


class _Content(BaseModel):
    parts: Listed[Any] = []


class _ChatGptMessage(BaseModel):
    author: _Author
    content: _Content | None = None
    create_time: Any = None
    recipient: str | None = None
    metadata: dict[str, Any] | None = None


class _Node(BaseModel):
    parent: str | None = None
    message: _ChatGptMessage | None = None


class _ChatGptChat(BaseModel):
    id: str = Field(validation_alias=AliasChoices("conversation_id", "id"))
    title: Text = ""
    create_time: Any = None
    current_node: str | None = None
    mapping: dict[str, _Node]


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


class _ClaudeChat(BaseModel):
    uuid: str
    name: Text = ""
    current_leaf_message_uuid: str | None = None
    chat_messages: Listed[_ClaudeMessage]


@dataclass(frozen=True)
class _Download:
    """One conversation of a download. `said` has the messages of its current branch, as `shapes` reads them."""

    source: str
    id: str
    title: str
    said: list[dict[str, Any]]
    left_out: int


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
                download = _chatgpt(item) if "mapping" in item else _claude(item)
                _add_download(download, collector)
                left_out += download.left_out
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


def _add_download(download: _Download, collector: Collector) -> None:
    """A message's key does not depend on the title, which may have changed by the next download."""
    collector.source = collector.source or download.source
    name = f"{_one_line(download.title) or 'Untitled'} ({_one_line(download.id)[:8]})"
    for item in download.said:
        for entry in _entries(item):
            key = hashlib.sha256(ascii((download.id, entry.own_id)).encode()).hexdigest()[:32]
            _add(
                replace(entry, payload=None), {"conversation": name, "externalId": entry.own_id, "key": key}, collector
            )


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


def _chatgpt(item: object) -> _Download:
    chat = _parsed(_ChatGptChat, item)
    said, time = [], chat.create_time
    for id in _branch({id: node.parent for id, node in chat.mapping.items()}, chat.current_node):
        if message := chat.mapping[id].message:
            time = message.create_time or time
            if text := _shown_text(message):
                said.append({"id": id, "role": message.author.role, "content": text, "created_at": time})
    count = sum(node.message is not None for node in chat.mapping.values())
    return _Download("ChatGPT's download", chat.id, chat.title, said, count - len(said))


def _shown_text(message: _ChatGptMessage) -> str:
    """What the user or the assistant wrote or spoke to the other."""
    if (
        message.author.role not in ("user", "assistant")
        or message.recipient not in (None, "all")
        or (message.metadata or {}).get("is_visually_hidden_from_conversation")
        or not message.content
    ):
        return ""
    parts = (part.get("text") if isinstance(part, dict) else part for part in message.content.parts)
    return _CITATION.sub("", "\n\n".join(part for part in parts if isinstance(part, str) and part.strip()))


def _claude(item: object) -> _Download:
    chat = _parsed(_ClaudeChat, item)
    messages = {message.uuid: message for message in chat.chat_messages}
    # In older downloads no message names its parent, and each follows the one before it.
    earlier = dict(zip(messages, [None, *messages], strict=False))
    parents = {id: message.parent_message_uuid or earlier[id] for id, message in messages.items()}
    said = [list(_claude_items(messages[id])) for id in _branch(parents, chat.current_leaf_message_uuid)]
    items = [item for items in said for item in items]
    return _Download("Claude's download", chat.uuid, chat.name, items, len(messages) - sum(map(bool, said)))


def _claude_items(message: _ClaudeMessage) -> Iterator[dict[str, Any]]:
    """A long paste is an attachment. It is kept as a tool's output, since the user did not say it."""
    for number, attachment in enumerate(message.attachments, 1):
        if attachment.extracted_content.strip():
            file = {"name": attachment.file_name[: bounds.SPEAKER], "content": attachment.extracted_content}
            yield {"id": f"{message.uuid}/{number}", "role": "tool", **file, "created_at": message.created_at}
    # Beside blocks, `text` also holds the reasoning, and notices in place of tool calls.
    blocks = message.content or [{"type": "text", "text": message.text}]
    if texts := [block["text"] for block in blocks if block.get("type") == "text" and block.get("text")]:
        yield {"id": message.uuid, "role": message.sender, "content": texts, "created_at": message.created_at}


def _branch(parents: Mapping[str, str | None], current: str | None) -> list[str]:
    """The path from the root to the current message or, if none is named, to the last one that nothing follows."""
    followed = set(parents.values())
    node = current if current in parents else next((id for id in reversed(list(parents)) if id not in followed), None)
    path: dict[str, None] = {}
    while node is not None and node in parents and node not in path:
        path[node] = None
        node = parents[node]
    return list(reversed(path))


def _parsed(shape: type[M], item: object) -> M:
    try:
        return shape.model_validate(item)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        raise RowRefused(f"`{'.'.join(map(str, first['loc']))[:200]}`: {first['msg'].lower()}.") from None


def _one_line(title: object) -> str:
    printable = "".join(letter if letter.isprintable() else " " for letter in str(title)[:TITLE_CHARACTERS])
    return " ".join(printable.split())
