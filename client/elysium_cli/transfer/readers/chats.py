"""Chats: telling them from notes, and reading downloads and lists of messages. Any other chat is refused."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import PurePath
from typing import Any

from elysium_cli.transfer.errors import FileRefused, RowRefused
from elysium_cli.transfer.readers import memories, rows
from elysium_cli.transfer.readers.collector import Collector, digest
from elysium_cli.transfer.readers.downloads import ChatGptChat, ClaudeChat, parsed
from elysium_cli.transfer.readers.vocabulary import normalize
from elysium_cli.transfer.spool import JsonObject
from elysium_client._conversations import calls, shapes
from elysium_client._conversations.shapes import Entry

TITLE_CHARACTERS = 200
# The names that other programs give the parts of a message, and its sides.
_ROLES = ("role", "from", "sender", "speaker")
_TEXTS = ("content", "text", "message", "value", "body")
_TIMES = ("createdat", "timestamp", "datetime", "date")
_CONVERSATIONS = ("conversation", "conversationid", "sessionid", "threadid", "chatid")
_PROVIDERS = {"content", "parts", "text", "data"}
_SIDES = shapes.ROLES | dict.fromkeys(["gpt", "chatgpt", "bot"], "ASSISTANT") | {"observation": "TOOL"}
# Beside a text, these fields show a chat between people, as Slack, Telegram, Messenger and Discord save it.
_OF_PEOPLE = [{"ts", "user"}, {"sender"}, {"sendername"}, {"speaker"}, {"from"}, {"authorid"}]
_OF_PEOPLE += [{"message", name} for name in ("author", "user", "username")]
# A line of a messenger's text file, such as `[24.03.26, 15:58] Ana: Hello`, and a label such as `**User:**`.
_STAMPED = re.compile(r"[^\w#]{0,2}\d+[./-]\d\d?[./-]\d+\W{1,3}\d\d?[:.]\d\d(?:[:.]\d\d)?[^:\n]{2,80}: ")
_LABEL = re.compile(r"[#*>\[ ]*(?:(user|human|you|me)|assistant|ai|bot|chatgpt|claude|gemini)(?: said)?[*\]]*(:|$)")


class ChatRefused(FileRefused):
    def __init__(self, flag: str) -> None:
        how = "Convert it to a JSON list of messages, each with a `role` (user or assistant) and a `content`."
        super().__init__(f"The file is a chat, and this kind of chat is not read. {how} If it is notes, pass {flag}.")


def is_chat(item: object) -> bool:
    """Whether this item is a message, a chat, or a part of a download. A memory or a note may have a role too."""
    if not isinstance(item, dict) or item.keys() & {"memory", "kind"}:
        return False
    if isinstance(item.get("mapping"), dict) or item.keys() & {"chat_messages", *memories.CLAUDES_FIELDS}:
        return True
    return any(_side(one) in ("USER", "ASSISTANT") or _is_of_people(one) for one in (item, *inner(item)))


def is_written_chat(head: Sequence[str]) -> bool:
    """Whether these lines of text open a chat: they start with times and names, or the two sides take turns."""
    lines = [" ".join(line.split()).lower() for line in head if line.strip()]
    plain = [line for line in lines if not line.startswith(("- ", "* ", "|"))]
    stamped = [line for line in plain if _STAMPED.match(line)]
    labels = list(filter(None, map(_LABEL.match, plain)))
    turns = "".join("u" if label[1] else "a" for label in labels)
    if "uau" in turns or ("ua" in turns and labels[0].string == lines[0] and labels[0][2]):
        return True
    return len(stamped) * 4 > len(lines) or (len(stamped) > 1 and stamped[0] in lines[:2])


def inner(item: object) -> list[Any]:
    """The messages of an item that is a whole chat."""
    found = (item.get(name) for name in ("messages", "conversations")) if isinstance(item, dict) else ()
    return next((one for one in found if isinstance(one, list)), [])


def _named(item: object) -> JsonObject:
    return {normalize(name): value for name, value in item.items()} if isinstance(item, dict) else {}


def _field(item: object, names: Sequence[str]) -> Any:
    named = _named(item)
    return next((named[name] for name in names if named.get(name) is not None), None)


def _side(item: Any) -> str | None:
    """The role of an item that is a message. LangChain calls it the type."""
    if not _named(item).keys() & {*_TEXTS, "parts", "data"}:
        return None
    role = item["type"] if item.get("type") in ("human", "ai") else _field(item, _ROLES)
    return _SIDES.get(normalize(str(role)))


def _is_of_people(item: object) -> bool:
    names = set(_named(item))
    return bool(names & set(_TEXTS)) and any(map(names.issuperset, _OF_PEOPLE)) and not _side(item)


def _renamed(item: Any) -> Any:
    """A message of a table or of ShareGPT, under the names that `shapes` reads. Any other item stays as it is."""
    side = _side(item)
    return {"role": side, "content": _field(item, _TEXTS), "created_at": _field(item, _TIMES)} if side else item


def read(found: Iterable[tuple[str, Any]], collector: Collector, *, is_table: bool = False) -> None:
    if collector.options.scope_column is not None:
        raise FileRefused("--scope-column is for notes. Import each user's chats with --scope.")
    name = collector.options.conversation or PurePath(collector.file_name).stem.strip("-") or "imported"
    loose, left_out = defaultdict(list), 0
    for number, (place, item) in enumerate(found, 1):
        fields = item.keys() if isinstance(item, dict) else set()
        with collector.at(place):
            if is_table:
                own_name = _one_line(rows.identifier(_field(item, _CONVERSATIONS) or ""))
                loose[own_name or name].append((place, _renamed(item)))
            elif fields & {"mapping", "chat_messages"}:
                left_out += _add_download(item, collector)
            elif fields & memories.CLAUDES_FIELDS:
                memories.add_claudes(item, collector)
            elif inner(item) or "messages" in fields:
                messages = [(f"{place}, message {n}", message) for n, message in enumerate(inner(item), 1)]
                own_name = next((item[key] for key in ("conversation", "id", "title") if item.get(key)), "")
                _add_list(messages, _one_line(own_name or (name if number == 1 else f"{name} {number}")), collector)
            else:
                loose[name].append((place, item))
    for name, messages in loose.items():
        _add_list(messages, name, collector)
    if left_out:
        causes = "other branches, tool use, reasoning, images and hidden messages"
        collector.warnings.append(f"Entries left out ({causes}): {left_out:,}.")


def _add_list(items: Iterable[tuple[str, Any]], name: str, collector: Collector) -> None:
    entries: list[tuple[str, Entry]] = []
    for place, item in items:
        collector.source = collector.source or "a list of messages"
        if _is_of_people(item):
            raise ChatRefused("--text-column")
        is_providers = isinstance(item, dict) and item.keys() & {"role", "type"} and item.keys() & _PROVIDERS
        with collector.at(place):
            entries += [(place, entry) for entry in _entries(item if is_providers else _renamed(item))]
    calls.pair(entry for _, entry in entries)
    for (place, entry), id in zip(entries, shapes.import_ids([entry for _, entry in entries]), strict=True):
        with collector.at(place):
            _add(entry, {"conversation": name, "externalId": id}, collector)


def _add_download(item: JsonObject, collector: Collector) -> int:
    """Adds the current branch of a chat, and returns how many entries were left out."""

    def seconds(value: object) -> float:
        with suppress(RowRefused):
            time = datetime.fromisoformat(collector.dates.read(value, "created_at", collector.place))
            return time.replace(tzinfo=time.tzinfo or UTC).timestamp()
        return 0

    collector.source = collector.source or ("ChatGPT's download" if "mapping" in item else "Claude's download")
    if item.get("is_do_not_remember") is True:
        collector.counts["skippedDoNotRemember"] += 1
        return 0
    chat = parsed(ChatGptChat, item) if "mapping" in item else parsed(ClaudeChat, item)
    name, said = f"{_one_line(chat.title) or 'Untitled'} ({_one_line(chat.id)[:8]})", list(chat.said(seconds))
    for entry in (entry for items in said for one in items for entry in _entries(one)):
        # The key does not depend on the title, which may have changed by the next download.
        identity = {"conversation": name, "externalId": entry.own_id, "key": digest(chat.id, entry.own_id)}
        _add(replace(entry, keeps_item=False), identity, collector)
    for _, one in chat.branch(seconds) if isinstance(chat, ChatGptChat) else ():
        if text := one.memories or (one.recipient == "bio" and one.text.strip()):
            collector.remembered.append((seconds(one.create_time), bool(one.memories), text, one.create_time))
    return chat.size() - len(said)


def _add(entry: Entry, identity: Mapping[str, Any], collector: Collector) -> None:
    fields = entry.as_input(None)
    if entry.created_at:
        fields["createdAt"] = collector.dates.read(entry.created_at, "created_at", collector.place)
    collector.add_message({**fields, **identity})


def _entries(item: object) -> list[Entry]:
    try:
        return shapes.read(item)
    except ValueError as error:
        raise RowRefused(str(error)) from None


def _one_line(title: object) -> str:
    printable = "".join(letter if letter.isprintable() else " " for letter in str(title)[:TITLE_CHARACTERS])
    return " ".join(printable.split())
