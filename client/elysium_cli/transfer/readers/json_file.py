"""JSON and JSON Lines: an export, the MCP memory server's graph, chats, and lists of memories such as mem0's."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from itertools import chain, count, islice, takewhile
from typing import IO, Any

from elysium_cli.transfer.errors import FileRefused, quoted, row_error
from elysium_cli.transfer.readers import chats, rows, vocabulary
from elysium_cli.transfer.readers.collector import Collector
from elysium_cli.transfer.readers.decoding import CHUNK
from elysium_cli.transfer.spool import JsonObject
from models import bounds
from models.tables.notes import NoteKind
from models.transfer.records import TYPES, VERSION

HEADER, TRAILER = "elysium", "end"
# Several items tell what a file is, so that one damaged message does not turn a chat into notes.
HEAD_ITEMS = 10
# An object that has a list under one of these names is a wrapper, and the list holds the items.
_LISTS = ("results", "memories", "entities", "relations", "notes", "items", "records", "data", "conversations")
# Pasted JSON often comes with comments, code fences or a trailing comma. Strings are matched so that they are kept.
_NOT_JSON = re.compile(r"""("(?:[^"\\]++|\\.)*+"?)|(?://|#|```)[^\r\n]*|,(?=\s*+[\]}])|[\ufeff\x1a\xa0]""")
_SPACE = re.compile(r"\s*")
_DOWNLOAD = re.compile(r"""\s*\[(?=\s*\{.*?"(?:mapping"\s*:\s*\{|chat_messages"\s*:\s*\[))""", re.DOTALL)
_DECODER = json.JSONDecoder(strict=False)
_columns = lru_cache(64)(rows.Columns)


def read(text: IO[str], collector: Collector) -> None:
    text.seek(0)
    start = text.read(CHUNK)
    download = _DOWNLOAD.match(start)
    found = _streamed(start[download.end() :], text) if download else _items(text, collector)
    if not (head := list(islice(found, HEAD_ITEMS))):
        return
    found = chain(head, found)
    if _type(head[0][1]) == HEADER:
        _export(found, collector)
        return
    if any(chats.is_chat(item) for _, item in head) and not (collector.options.text_column or collector.options.kind):
        chats.read(found, collector)
        return
    for place, item in found:
        if _type(item) in (HEADER, TRAILER) or (_type(item) in TYPES and item.keys() & {"key", "target"}):
            raise FileRefused(*collector.errors, f"{place}: belongs to an export whose first line is missing.")
        with collector.at(place):
            _foreign(item, collector)


def _items(text: IO[str], collector: Collector) -> Iterator[tuple[str, Any]]:
    for line, document in _documents(text):
        end = 0
        while (space := _SPACE.match(document, end)) and (start := space.end()) < len(document):
            line += document.count("\n", end, start)
            try:
                value, end = _DECODER.raw_decode(document, start)
            except (ValueError, RecursionError) as error:
                with collector.at(f"line {line + document.count(chr(10), start, getattr(error, 'pos', start))}"):
                    raise row_error(_syntax_error(error)) from None
                break
            if (listed := _listed(value)) is None:
                yield f"line {line}", value
            else:
                yield from ((f"item {number}", item) for number, item in enumerate(listed, 1))
            line += document.count("\n", start, end)


def _streamed(buffer: str, text: IO[str]) -> Iterator[tuple[str, Any]]:
    """The items of a list whose bracket has been read. A download is one line that may not fit in memory."""
    for number in count(1):
        while True:
            buffer = buffer.lstrip(", \t\r\n")
            if buffer.startswith("]"):
                if (buffer[1:] + text.read(CHUNK)).strip().strip("\x1a"):
                    raise FileRefused(f"Something follows the list's end, after item {number - 1}. Import it apart.")
                return
            try:
                value, end = _DECODER.raw_decode(buffer)
                break
            except (ValueError, RecursionError) as error:
                if not (more := text.read(max(len(buffer), CHUNK))):
                    raise FileRefused(f"item {number}: {_syntax_error(error)}") from None
                buffer += more
        yield f"item {number}", value
        buffer = buffer[end:]


def _documents(text: IO[str]) -> Iterator[tuple[int, str]]:
    """Splits the text where one object ends and a line starts another, so JSON Lines is never in memory whole."""
    text.seek(0)
    lines: list[str] = []
    first = 1
    for number, line in enumerate(chain(text, [""]), 1):
        if not line or (line.startswith("{") and lines and "".join(lines[-3:]).rstrip().endswith("}")):
            yield first, _NOT_JSON.sub(r"\1", "".join(lines))
            first, lines = number, []
        lines.append(line)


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
    return list(chain(*lists)) if lists and "observations" not in value else None


def _type(item: object) -> str | None:
    return item["type"] if isinstance(item, dict) and isinstance(item.get("type"), str) else None


def _export(found: Iterator[tuple[str, Any]], collector: Collector) -> None:
    """One export, or several that were joined end to end."""
    collector.source = "an Elysium export"
    counts: Counter[str | None] | None = None
    for place, item in found:
        with collector.at(place):
            if _type(item) == HEADER:
                _check_version(item.get("version"))
                before, counts = counts, Counter()
                if before is not None:
                    raise row_error("an export starts here, and the one before it was cut short.")
            elif counts is None:
                raise row_error("comes after the export's last line.")
            elif _type(item) == TRAILER:
                found_counts, counts = {name: counts[name] for name in TYPES}, None
                # An export of an earlier version does not list the types that came later.
                stated = dict.fromkeys(TYPES, 0) | item["counts"] if isinstance(item.get("counts"), dict) else None
                if stated != found_counts and not collector.errors:
                    listed = ", ".join(f"{name} {number:,}" for name, number in found_counts.items())
                    raise row_error(f"lines were lost or added: found {listed}. If you meant it, correct `counts`.")
            else:
                counts[_type(item)] += 1
                collector.add_record(item)
    if counts is not None:
        collector.errors.append("The export has no last line with its counts, so it was cut short. Export it again.")


def _check_version(version: object) -> None:
    if type(version) is not int or version < 1:
        raise FileRefused("The export's first line has no valid `version`.")
    if version > VERSION:
        raise FileRefused(f"The export has format version {version}, and this reads up to {VERSION}. Upgrade Elysium.")


def _foreign(item: object, collector: Collector) -> None:
    if isinstance(item, str):
        item = {"text": item}
    if not isinstance(item, dict):
        raise row_error(f"is {quoted(item)}, where an object with a memory should be.")
    columns = _columns(tuple(item), collector.options.text_column)
    named = dict(zip(columns.normalized, item.values(), strict=True))
    if "observations" in named or "entitytype" in named or named.get("type") == "entity":
        collector.source = collector.source or "a knowledge graph"
        _entity(named, collector)
    elif "relationtype" in named or named.get("type") == "relation":
        collector.source = collector.source or "a knowledge graph"
        _relation(_name(named, "from"), _name(named, "relationType"), _name(named, "to"), named, collector)
    elif "text" in columns.fields:
        collector.source = collector.source or ("mem0 memories" if columns.text_name == "memory" else "a list of notes")
        rows.read(columns, list(item.values()), collector)
    elif "relationship" in named:
        target = _name(named, "target" if "target" in named else "destination")
        _relation(_name(named, "source"), _name(named, "relationship"), target, named, collector)
    else:
        raise row_error("has no `memory` or `text`. Pass --text-column with the name of the field that holds the text.")


def _entity(entity: JsonObject, collector: Collector) -> None:
    """Each observation is a note that starts with the entity's name, so that it stands alone."""
    name, observations = _name(entity, "name"), entity.get("observations") or []
    entity_type = _name(entity, "entityType") if entity.get("entitytype") else ""
    if not isinstance(observations, list):
        raise row_error("`observations` must be a list.")
    fields: JsonObject = {"tags": _tags(name), "metadata": {"entity": name, "entityType": entity_type}}
    kind = vocabulary.KINDS.get(vocabulary.normalize(entity_type))
    # The observations of an entity that is a task or a lesson are facts about it, not more tasks or lessons.
    if kind and kind not in (NoteKind.PROMISE, NoteKind.LESSON):
        fields["kind"] = kind
    entity_date = _date(entity, collector)
    dated = [_observation(observation, collector) for observation in observations]
    for text, date in [(text, date) for text, date in dated if text] or [(entity_type, None)]:
        note = {"text": f"{name}: {text}" if text else name, **fields}
        collector.add_note(note | {"createdAt": date or entity_date}, former=note)


def _observation(observation: object, collector: Collector) -> tuple[str, datetime | None]:
    item = observation if isinstance(observation, dict) else {"text": observation}
    if not isinstance(text := _field(item, "text"), str):
        raise row_error("`observations` must hold texts, or objects with a `text`.")
    return text.strip(), _date(item, collector)


def _relation(source: str, relation: str, target: str, item: JsonObject, collector: Collector) -> None:
    metadata = {"from": source, "relationType": relation, "to": target}
    text = f"{source} {relation.replace('_', ' ')} {target}"
    note = {"text": text, "tags": _tags(source, target), "metadata": metadata}
    collector.add_note(note | {"createdAt": _date(item, collector)}, former=note)


def _field(item: JsonObject, field: str) -> Any:
    at = _columns(tuple(item), None).fields.get(field)
    return None if at is None else list(item.values())[at]


def _date(item: JsonObject, collector: Collector) -> datetime | None:
    """The time of creation. The time of the last change would make every observation a new note after each change."""
    value = rows.clean(_field(item, "createdAt"))
    return collector.optional_date(value, "createdAt") if value else None


def _name(item: JsonObject, field: str) -> str:
    value = item.get(field.lower())
    if not isinstance(value, str) or not value.strip():
        raise row_error(f"`{field}` is missing, blank or not text.")
    return value.strip()


def _tags(*names: str) -> list[str]:
    return [name for name in names if len(name) <= bounds.NAME]
