"""JSON and JSON Lines: an export, the MCP memory server's graph, chats, and lists of memories such as mem0's."""

import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice, takewhile
from typing import IO, Any, cast

import ijson

from elysium_cli.transfer.errors import FileRefused, RowRefused, quoted
from elysium_cli.transfer.formats import COUNTED, HEADER, TRAILER
from elysium_cli.transfer.readers import chats, claude_code, rows, vocabulary
from elysium_cli.transfer.readers.collector import Collector
from elysium_cli.transfer.readers.decoding import CHUNK
from elysium_cli.transfer.readers.folders import named_in_manifest
from elysium_cli.transfer.spool import JsonObject
from elysium_client._api import bounds

# Several items tell what a file is, so that one damaged message does not turn a chat into notes.
HEAD_ITEMS = 10
# An object that has a list under one of these names is a wrapper, and the list holds the items.
_LISTS = ("results", "memories", "entities", "relations", "notes", "items", "records", "data", "conversations")
# Pasted JSON often comes with comments, code fences or a trailing comma. Strings are matched so that they are kept.
_NOT_JSON = re.compile(r"""("(?:[^"\\]++|\\.)*+"?)|(?://|#|```)[^\r\n]*|,(?=\s*+[\]}])|[\ufeff\x1a\xa0]""")
_SPACE = re.compile(r"\s*")
_DOWNLOAD = re.compile(r"""\s*\[(?=\s*\{.*?"(?:mapping"\s*:\s*\{|chat_messages"\s*:\s*\[))""", re.DOTALL)
_LINES = re.compile(r"\s*\{[^\r\n]*\}\s*[\r\n]\{")
# A data frame writes an empty cell as NaN.
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda name: None if name == "NaN" else float(name))
_columns = lru_cache(64)(rows.Columns)


def read(text: IO[str], collector: Collector) -> None:
    text.seek(0)
    start = text.read(CHUNK)
    text.seek(0)
    # A download and JSON Lines may not fit in memory. Any other file is read whole.
    is_download, is_lines = _DOWNLOAD.match(start), _LINES.match(start)
    found = _streamed(text) if is_download else _items(text if is_lines else [text.read()], collector)
    found = chain(head := list(islice(found, HEAD_ITEMS)), found)
    if head and _type(head[0][1]) == HEADER:
        _export(found, collector)
    elif any(claude_code.is_entry(item) for _, item in head):
        claude_code.read(io.BytesIO("".join(json.dumps(item) + "\n" for _, item in found).encode()), collector)
    elif head and (parts := named_in_manifest(head[0][1])):
        advice = "Fetch these files by their `export_url` into one folder, and import the folder"
        raise FileRefused(f"This is only the manifest of Claude's download. {advice}: {', '.join(parts)}.")
    elif any(chats.is_chat(item) for _, item in head) and not collector.options.means_notes:
        chats.read(found, collector)
    else:
        for place, item in found:
            if _type(item) in (HEADER, TRAILER) or (_type(item) in COUNTED and item.keys() & {"key", "target"}):
                raise FileRefused(f"{place}: belongs to an export whose first line is missing.")
            with collector.at(place):
                _foreign(item, collector)


def _items(documents: Iterable[str], collector: Collector) -> Iterator[tuple[str, Any]]:
    """The values in each line of JSON Lines, or in a whole file."""
    for line, written in enumerate(documents, 1):
        document, end = _NOT_JSON.sub(r"\1", written), 0
        while (space := _SPACE.match(document, end)) and (start := space.end()) < len(document):
            line += document.count("\n", end, start)
            try:
                value, end = _DECODER.raw_decode(document, start)
            except (ValueError, RecursionError) as error:
                with collector.at(f"line {line + document.count(chr(10), start, getattr(error, 'pos', start))}"):
                    raise RowRefused(_syntax_error(error)) from None
                break
            if (listed := _listed(value)) is None:
                yield f"line {line}", value
            else:
                yield from ((f"item {number}", item) for number, item in enumerate(listed, 1))
            line += document.count("\n", start, end)


def _streamed(text: IO[str]) -> Iterator[tuple[str, Any]]:
    # The faster backends stop at half an emoji, which a download can hold.
    items, number = ijson.get_backend("python").items(cast(io.TextIOWrapper, text).buffer, "item", use_float=True), 0
    try:
        for number, item in enumerate(items, 1):
            yield f"item {number}", item
    except (ijson.JSONError, ValueError) as error:
        raise FileRefused(f"item {number + 1}: is not valid JSON, or was cut short ({error}).") from None


def _syntax_error(error: Exception) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return "holds JSON that is nested too deep, or a number that is too long."
    if error.msg.startswith("Unterminated") or error.pos >= len(error.doc):
        return "the file ends in the middle of its JSON, so it was cut short."
    return f"is not valid JSON: {error.msg[0].lower()}{error.msg[1:].removesuffix(' at')}."


def _listed(value: object) -> list[Any] | None:
    """The items of a list or a wrapper. None for an object that is an item itself."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [[value]]
    names = takewhile(lambda name: name not in ("type", "text", "memory"), value)
    lists = [value[name] for name in names if name.casefold() in _LISTS and isinstance(value[name], list)]
    # ShareGPT calls a chat's messages its conversations.
    is_item = "observations" in value or ("conversations" in value and chats.is_chat(value))
    return list(chain(*lists)) if lists and not is_item else None


def _type(item: object) -> str | None:
    return item["type"] if isinstance(item, dict) and isinstance(item.get("type"), str) else None


def _export(found: Iterator[tuple[str, Any]], collector: Collector) -> None:
    """One export, or several that were joined end to end."""
    collector.source = "an Elysium export"
    counts: Counter[str | None] | None = None
    for place, item in found:
        with collector.at(place):
            if _type(item) == HEADER:
                if type(version := item.get("version")) is not int or version < 1:
                    raise FileRefused("The export's first line has no valid `version`.")
                if version > (newest := collector.options.server.version):
                    raise FileRefused(f"The export has format {version}. Upgrade Elysium: it reads up to {newest}.")
                before, counts = counts, Counter()
                if before is not None:
                    raise RowRefused("an export starts here, and the one before it was cut short.")
            elif counts is None:
                raise RowRefused("comes after the export's last line.")
            elif _type(item) == TRAILER:
                seen, counts = counts, None
                stated = item.get("counts") if isinstance(item.get("counts"), dict) else {"": 1}
                if seen != {name: count for name, count in stated.items() if count} and not collector.spool.errors():
                    listed = ", ".join(f"{name} {number:,}" for name, number in seen.items())
                    raise RowRefused(f"lines were lost or added: found {listed}. If you meant it, correct `counts`.")
            else:
                counts[_type(item)] += 1
                collector.add_record(item)
    if counts is not None:
        raise FileRefused("The export has no last line with its counts, so it was cut short. Export it again.")


def _foreign(item: object, collector: Collector) -> None:
    if isinstance(item, str):
        item = {"text": item}
    if not isinstance(item, dict):
        raise RowRefused(f"is {quoted(item)}, where an object with a memory should be.")
    columns = _columns(tuple(item), collector.options)
    named = dict(zip(columns.normalized, item.values(), strict=True))
    user = rows.scope(columns, list(item.values()), collector)
    if named.keys() & {"observations", "entitytype"} or named.get("type") == "entity":
        notes = _entity(named, collector)
    elif "relationtype" in named or named.get("type") == "relation":
        notes = _relation(named, "from", "relationType", "to")
    elif "text" in columns.fields:
        collector.source = collector.source or ("mem0 memories" if columns.text_name == "memory" else "a list of notes")
        rows.read(columns, list(item.values()), collector)
        return
    elif "relationship" in named:
        notes = _relation(named, "source", "relationship", "target" if "target" in named else "destination")
    else:
        raise RowRefused("has no `memory` or `text`. Name the field that holds the text with --text-column.")
    collector.source, date = collector.source or "a knowledge graph", _date(named, collector)
    for note in notes:
        tags = [name for name in note["tags"] if len(name) <= bounds.NAME]
        collector.add_note(user | note | {"tags": tags, "createdAt": note.get("createdAt") or date})


def _entity(entity: JsonObject, collector: Collector) -> list[JsonObject]:
    """Makes a note of each observation. It starts with the entity's name, so that it stands alone."""
    name, observations = _name(entity, "name"), entity.get("observations") or []
    entity_type = _name(entity, "entityType") if entity.get("entitytype") else ""
    if not isinstance(observations, list):
        raise RowRefused("`observations` must be a list.")
    fields: JsonObject = {"tags": [name], "metadata": {"entity": name, "entityType": entity_type}}
    # The observations of an entity that is a task or a lesson are facts about it, not more tasks or lessons.
    if (kind := vocabulary.KINDS.get(vocabulary.normalize(entity_type))) not in (None, "PROMISE", "LESSON"):
        fields["kind"] = kind
    notes = []
    for item in (one if isinstance(one, dict) else {"text": one} for one in observations):
        if not isinstance(text := _field(item, "text", collector), str):
            raise RowRefused("`observations` must hold texts, or objects with a `text`.")
        if text.strip():
            notes.append(fields | {"text": f"{name}: {text.strip()}", "createdAt": _date(item, collector)})
    return notes or [fields | {"text": f"{name}: {entity_type}" if entity_type else name}]


def _relation(item: JsonObject, *fields: str) -> list[JsonObject]:
    source, relation, target = (_name(item, field) for field in fields)
    metadata = {"from": source, "relationType": relation, "to": target}
    return [{"text": f"{source} {relation.replace('_', ' ')} {target}", "tags": [source, target], "metadata": metadata}]


def _field(item: JsonObject, field: str, collector: Collector) -> Any:
    at = _columns(tuple(item), collector.options).fields.get(field)
    return None if at is None else list(item.values())[at]


def _date(item: JsonObject, collector: Collector) -> str | None:
    """The time of creation. The time of the last change would make every observation a new note after each change."""
    value = rows.clean(_field(item, "createdAt", collector))
    return collector.optional_date(value, "createdAt") if value else None


def _name(item: JsonObject, field: str) -> str:
    value = item.get(field.lower())
    if not isinstance(value, str) or not value.strip():
        raise RowRefused(f"`{field}` is missing, blank or not text.")
    return value.strip()
