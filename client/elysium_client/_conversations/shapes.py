"""Reading the items of a transcript: OpenAI's Chat Completions and Responses shapes, Anthropic's, and their like."""

import base64
import hashlib
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from enum import Enum
from itertools import count
from typing import Any

from elysium_client._api import bounds
from elysium_client._api.results import MessageRole
from elysium_client._conversations import calls, pydantic_ai
from elysium_client._conversations.calls import first

ROLES: dict[str, MessageRole] = {
    **dict.fromkeys(["user", "human", "humanmessagechunk"], "USER"),
    **dict.fromkeys(["assistant", "ai", "model", "aimessagechunk"], "ASSISTANT"),
    **dict.fromkeys(["tool", "function", "toolmessagechunk"], "TOOL"),
    **dict.fromkeys(["system", "developer"], "SYSTEM"),
}
_CONTENTS = ("content", "parts", "text", "output")
_TIMES = ("created_at", "createdAt", "timestamp")
_SPEAKERS = ("speaker", "name")
_IDS = ("external_id", "externalId", "id")
_TEXT_TYPES = (None, "text", "input_text", "output_text", "refusal")
# The types or fields of parts that are known to hold no text, and of the Responses API's items that have no role.
_MEDIA = re.compile("image|audio|video|file|document|data|url|binary|media|resource|screenshot|upload", re.I)
_WORK = re.compile(
    "tool|function|call|result|think|reason|thought|source|step|code|compaction|cache|approval|reference|refusal", re.I
)
# OpenAI's Agents SDK gives this id to every item from a Chat Completions model.
_NO_ID = "__fake_id__"
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
# Unix times beyond this are in milliseconds.
_MAX_SECONDS = 10**11


@dataclass(slots=True)
class Entry:
    """A message to store. `details` tell it from another with the same text, in whatever shape either was given."""

    role: MessageRole
    text: str
    details: Sequence[str]
    speaker: str | None = None
    created_at: date | str | None = None
    own_id: str | None = None
    # The item that it came from, and whether this is the one of its messages that keeps it.
    item: dict[str, Any] = field(default_factory=dict)
    keeps_item: bool = False
    # The item's place in the caller's list, by which an error names it.
    index: int = 0
    made: Sequence[calls.Call] = ()
    result: calls.Result | None = None

    def digest(self, with_id: bool) -> str:
        """What stands for it in a transcript, as the server's `transcriptSave` describes."""
        named = _hashed(self.own_id, 12) if with_id and self.own_id else ""
        return self.role[0].lower() + _hashed(self.text, 11) + _hashed("\n".join(self.details), 6) + named

    def as_input(self, external_id: str | None) -> dict[str, Any]:
        said = {"role": self.role, "text": self.text, "speaker": self.speaker, "createdAt": self.created_at}
        payload = _fitted(self.item) if self.keeps_item and not _is_only_text(self.item) else None
        call = self.result and calls.as_input(self.result.call, self.result.failed)
        return said | {"externalId": external_id, "payload": payload, "toolCall": call}


class _Described(str):
    """It stands in for a value that is not JSON."""


def is_one_item(given: object) -> bool:
    """As opposed to a list of them. A dict and a Pydantic model can be iterated too."""
    return isinstance(given, str | Mapping) or hasattr(given, "model_dump") or not isinstance(given, Iterable)


def read(given: object) -> list[Entry]:
    """One item is one message, and one more for each result of a tool in it. A long text makes several.

    Raises ValueError, with a sentence that lacks its subject.
    """
    if pydantic_ai.is_message(given):
        return [entry for item in pydantic_ai.items(given) for entry in read(item)]
    item = _message(given)
    role, content = _role(item), first(item, _CONTENTS)
    parts = content if isinstance(content, list) else [] if content is None else [content]
    found = [calls.result_in(part) for part in parts]
    results, others = list(filter(None, found)), [part for part, one in zip(parts, found, strict=True) if not one]
    if role == "TOOL" and not results:
        results, others = [calls.result(item, content)], []
    speaker = first(item, _SPEAKERS) if "role" in item or item.get("type") in ("human", "ai") else None
    speaker = speaker if isinstance(speaker, str) else None

    entries = [entry for result in results for entry in _result_entries(result, speaker or "")]
    if others or not results or role == "ASSISTANT":
        audio = first(item.get("audio"), ["transcript"])
        text = _text([first(part, ["transcript"]) or part for part in (*others, item.get("refusal"), audio)])
        made = list(calls.made_in(item, others)) if role == "ASSISTANT" else []
        if any(isinstance(part, _Described) for part in others) or not (text or made or _is_wordless(item, others)):
            raise ValueError("has content in a shape that is not known. Give its text as `content`.")
        media = [] if text or made else [digest(_essence(part)) for part in others if _is_part(part, _MEDIA)]
        details = [speaker or "", *(call.id or call.input or "" for call in made), *media]
        entries += [Entry(role, piece, details, made=made) for piece in _split(text)]
    # The AI SDK's reply gains results as it goes on, so its id and its payload stay with its text.
    main = next(entry for entry in entries if entry.role == role or role != "ASSISTANT")
    own_id = next((str(item[name]) for name in _IDS if item.get(name) not in (None, "", _NO_ID)), None)
    for number, entry in enumerate((entry for entry in entries if entry is not main), 2):
        entry.own_id = own_id and f"{own_id}#{number}"
    main.own_id, main.keeps_item = own_id, True
    for entry in entries:
        entry.item, entry.speaker, entry.created_at = item, speaker, _time(first(item, _TIMES))
    return entries


def has_own_ids(entries: Sequence[Entry]) -> bool:
    """The ids of a provider's replies are not used alone, as a reply often returns without its id in the next turn."""
    own = [entry.own_id for entry in entries if entry.role != "SYSTEM"]
    return all(own) and len(set(own)) == len(own)


def import_ids(entries: Sequence[Entry]) -> Iterator[str]:
    """The ids by which a second import knows the messages of a list. Stored ids depend on them."""
    has_ids, positions = has_own_ids(entries), count()
    for entry in entries:
        item, content = entry.item, first(entry.item, _CONTENTS)
        made = [item.get(name) for name in ("tool_calls", "function_call", "tool_call_id", "call_id", "arguments")]
        parts = [part for part in (content if isinstance(content, list) else [content]) if not _is_text(part)]
        details = _essence([made, parts if content is not None else []])
        derived = digest(
            [entry.role, entry.text, digest([first(item, _SPEAKERS) if "role" in item else None, details])]
        )
        yield (has_ids and entry.own_id) or f"{'system' if entry.role == 'SYSTEM' else next(positions)}:{derived}"


def _message(given: object) -> dict[str, Any]:
    try:
        # The Agents SDK wraps each new item of a run.
        item = plain(given.to_input_item() if hasattr(given, "to_input_item") else given)
    except RecursionError:
        raise ValueError("is nested too deep.") from None
    if not isinstance(item, dict):
        raise ValueError("is not a message. Give an object with `role` and `content`.")
    # These are what LangChain's `dumpd` and `messages_to_dict` make of a message.
    if "lc" in item and isinstance(item.get("kwargs"), dict) and item.get("id") and isinstance(item["id"], list):
        return {"type": str(item["id"][-1]).removesuffix("Message").lower(), **item["kwargs"]}
    return (
        {"type": item["type"], **item["data"]}
        if item.keys() == {"type", "data"} and isinstance(item["data"], dict)
        else item
    )


def _result_entries(result: calls.Result, speaker: str) -> list[Entry]:
    """The call goes with the piece of a long output that says what went wrong."""
    output = result.output
    parts = output if isinstance(output, list) else [output]
    is_parts = all(_is_text(one) or (_is_part(one, _MEDIA) and "type" in one) for one in parts)
    text = _text(parts) if is_parts or output is None else json.dumps(output, ensure_ascii=False)
    entries = [Entry("TOOL", piece, [speaker, result.call.id or ""]) for piece in _split(text)]
    entries[-1 if result.failed and not calls.is_failure(entries[0].text) else 0].result = result
    return entries


def plain(value: Any) -> Any:
    """JSON data that the server can store, from dicts or from an SDK's objects. Other values become text."""
    if isinstance(value, Enum):
        return plain(value.value)
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, Mapping):
        return {storable(str(name)): plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, int | None) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if hasattr(value, "model_dump"):
        return plain(value.model_dump(by_alias=True, exclude_none=True))
    if hasattr(value, "tolist"):  # It is numpy's.
        return plain(value.tolist())
    if isinstance(value, date):
        return value.isoformat()
    text = base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)
    return _Described(described(value) if isinstance(value, BaseException) else storable(text))


def storable(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)


def described(error: BaseException) -> str:
    return storable(f"{type(error).__name__}: {error}".removesuffix(": "))


def _role(item: Mapping[str, Any]) -> MessageRole:
    name = first(item, ("role", "type"))
    if first(item.get("additional_kwargs"), ["lc_source"]) == "summarization":
        return "SYSTEM"
    if role := ROLES.get(str(name).strip().lower()):
        return role
    if item.get("role") is not None:
        raise ValueError(f"has the role {str(name)[:40]!r}. Use user, assistant, tool or system.")
    if not (isinstance(name, str) and _WORK.search(name)):
        raise ValueError("has no `role`. Give the messages themselves, not a response or its content.")
    # The items of the Responses API that have no role are the model's calls and reasoning, and what the calls gave.
    return "TOOL" if "output" in item or name.endswith("_output") or item.get("error") else "ASSISTANT"


def _is_text(part: object) -> bool:
    if isinstance(part, dict):
        return part.get("type") in _TEXT_TYPES and isinstance(first(part, ("text", "refusal")), str)
    return isinstance(part, str)


def _is_part(part: object, kind: re.Pattern[str]) -> bool:
    return isinstance(part, dict) and bool(kind.search(str(part.get("type") or " ".join(part))))


def _is_wordless(item: Mapping[str, Any], parts: list[Any]) -> bool:
    """Whether an item that gave no text is known to have none."""
    if item.keys().isdisjoint(_CONTENTS) and ("role" in item or not _is_part(item, _WORK)):
        rest = item.keys() - {"role", "type", "status", *_TIMES, *_SPEAKERS, *_IDS}
        parts = [{name: item[name]} for name in rest if item[name]]
    return all(not one or _is_text(one) or _is_part(one, _MEDIA) or _is_part(one, _WORK) for one in parts)


def _text(parts: list[Any]) -> str:
    """Reasoning, tool calls, images and files are not text. They stay in the payload."""
    # Anthropic ends a block wherever a citation starts or ends, even within a sentence.
    is_cited = any(first(part, ["citations"]) for part in parts)
    text, separator = "", ""
    for part in parts:
        if _is_text(part) and not first(part, ["thought"]):
            if piece := part if isinstance(part, str) else first(part, ("text", "refusal")):
                text, separator = text + separator + piece, "" if is_cited else "\n\n"
        elif isinstance(part, int | float):
            text, separator = text + separator + json.dumps(part), "\n\n"
        elif text and part:
            separator = "\n\n"
    return text


def _split(text: str) -> Iterator[str]:
    """Splits after a line or a word where it can, so that no word or secret is cut in two."""
    start = 0
    while len(text) - start > bounds.MESSAGE_TEXT:
        ends = (
            text.rfind(space, start + bounds.MESSAGE_TEXT // 2, start + bounds.MESSAGE_TEXT) + 1
            for space in ("\n\n", "\n", " ")
        )
        end = next(filter(None, ends), start + bounds.MESSAGE_TEXT)
        yield text[start:end]
        start = end
    yield text[start:]


def _time(value: object) -> date | str | None:
    """The server checks a time that is given as text."""
    if value is None or isinstance(value, str):
        return value or None
    try:
        seconds = float(value)  # type: ignore[arg-type]
        return datetime.fromtimestamp(seconds / 1000 if seconds > _MAX_SECONDS else seconds, UTC)
    except (TypeError, ValueError, OverflowError, OSError):
        raise ValueError("has a time that cannot be read. Give ISO 8601 or Unix time.") from None


def _is_only_text(item: Mapping[str, Any]) -> bool:
    rest = {name for name, value in item.items() if value not in (None, [])} - {*_TIMES, *_SPEAKERS, *_IDS}
    is_usual = str(item.get("role")).upper() in ROLES.values()
    return is_usual and rest in ({"role", "content"}, {"role", "text"}) and isinstance(first(item, _CONTENTS), str)


def _fitted(item: dict[str, Any]) -> Any:
    """Makes room by leaving out the longest strings and lists, such as an inline image, and says so in their place."""

    def shortened(value: Any, longest: int, depth: int = 1) -> Any:
        if isinstance(value, dict | list) and (len(value) * 16 > longest or depth >= bounds.PAYLOAD_DEPTH):
            return f"[{len(value):,} items left out]"
        if isinstance(value, dict):
            return {name: shortened(inner, longest, depth + 1) for name, inner in value.items()}
        if isinstance(value, list):
            return [shortened(inner, longest, depth + 1) for inner in value]
        return f"[{len(value):,} characters left out]" if isinstance(value, str) and len(value) > longest else value

    for halvings in range(12):
        item = shortened(item, bounds.PAYLOAD_BYTES >> halvings)
        encoded = json.dumps(item, ensure_ascii=False, separators=(",", ":")).encode()
        if len(encoded) <= bounds.PAYLOAD_BYTES and sum(map(encoded.count, b",[{")) <= bounds.PAYLOAD_VALUES:
            return item
    return None


def _essence(value: Any) -> Any:
    """Without nulls, which SDKs write or leave out, and cache marks, which callers move from turn to turn."""
    if isinstance(value, dict):
        return {name: _essence(inner) for name, inner in value.items() if inner is not None and name != "cache_control"}
    return [_essence(inner) for inner in value if inner] if isinstance(value, list) else value


def digest(value: object) -> str:
    """Stored ids depend on it, so it must never change."""
    return _hashed(json.dumps(value, sort_keys=True), 16)


def _hashed(text: str, digits: int) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:digits]
