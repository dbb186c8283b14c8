"""Reading the items of a transcript: OpenAI's Chat Completions and Responses shapes, Anthropic's, and their like."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Any

from elysium_client._api import bounds
from elysium_client._api.results import MessageRole
from elysium_client._conversations import pydantic_ai

ROLES: dict[str, MessageRole] = {
    **dict.fromkeys(["user", "human"], "USER"),
    **dict.fromkeys(["assistant", "ai", "model"], "ASSISTANT"),
    **dict.fromkeys(["tool", "function"], "TOOL"),
    **dict.fromkeys(["system", "developer"], "SYSTEM"),
}
_CONTENTS = ("content", "parts", "text", "output")
_TIMES = ("created_at", "createdAt", "timestamp")
_SPEAKERS = ("speaker", "name")
_IDS = ("external_id", "externalId", "id")
# Besides its content, these tell one tool call or result from another.
_CALLS = ("tool_calls", "function_call", "tool_call_id", "call_id", "arguments")
_TEXT_TYPES = (None, "text", "input_text", "output_text", "refusal")
# OpenAI's Agents SDK gives this id to every item from a Chat Completions model.
_NO_ID = "__fake_id__"
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
# Unix times beyond this are in milliseconds.
_MAX_SECONDS = 10**11


@dataclass(frozen=True)
class Entry:
    """A message to store. `digest` stays the same whether its content is a string, a list of parts or an object."""

    role: MessageRole
    text: str
    speaker: str | None
    created_at: date | str | None
    own_id: str | None
    payload: Any
    digest: str

    def as_input(self, external_id: str | None) -> dict[str, Any]:
        said = {"role": self.role, "text": self.text, "speaker": self.speaker}
        return said | {"createdAt": self.created_at, "externalId": external_id, "payload": self.payload}


def is_one_item(given: object) -> bool:
    """As opposed to a list of them. A dict and a Pydantic model can be iterated too."""
    return isinstance(given, str | Mapping) or hasattr(given, "model_dump") or not isinstance(given, Iterable)


def read(given: object) -> list[Entry]:
    """One item is one message, unless its text is too long for one or it holds both tool results and a user's words.

    Raises ValueError, with a sentence that lacks its subject.
    """
    if pydantic_ai.is_message(given):
        return [entry for item in pydantic_ai.items(given) for entry in read(item)]
    try:
        # The Agents SDK wraps each new item of a run.
        item = plain(given.to_input_item() if hasattr(given, "to_input_item") else given)
    except RecursionError:
        raise ValueError("is nested too deep.") from None
    if not isinstance(item, dict):
        raise ValueError("is not a message. Give an object with `role` and `content`.")
    role, content = _role(item), _first(item, _CONTENTS)
    parts = content if isinstance(content, list) else [] if content is None else [content]
    results = [part for part in parts if isinstance(part, dict) and part.get("type") == "tool_result"]
    others = [part for part in parts if not isinstance(part, dict) or part.get("type") != "tool_result"]
    spoken = [item.get("refusal"), item["audio"].get("transcript") if isinstance(item.get("audio"), dict) else None]
    text = json.dumps(content, ensure_ascii=False) if role == "TOOL" and _is_data(content) else _text(others + spoken)

    pieces: list[tuple[MessageRole, str]] = [("TOOL", piece) for piece in _split(_text(results))] if results else []
    if others or not results:
        pieces += [(role, piece) for piece in _split(text)]
    speaker = _first(item, _SPEAKERS) if "role" in item else None
    own_id = next((str(item[name]) for name in _IDS if item.get(name) not in (None, "", _NO_ID)), None)
    details = [[item.get(name) for name in _CALLS], [part for part in parts if not _is_text(part)]]
    identity = digest([speaker, _essence(details)])
    return [
        Entry(
            role=role,
            text=text,
            speaker=speaker if isinstance(speaker, str) else None,
            created_at=_time(_first(item, _TIMES)),
            own_id=own_id and (f"{own_id}#{number + 1}" if number else own_id),
            payload=None if number or _is_only_text(item) else _fitted(item),
            digest=digest([role, text, identity]),
        )
        for number, (role, text) in enumerate(pieces)
    ]


def plain(value: Any) -> Any:
    """JSON data that the server can store, from dicts or from the Pydantic objects of an SDK."""
    if hasattr(value, "model_dump"):
        value = value.model_dump(by_alias=True, exclude_none=True)
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, Mapping):
        return {plain(str(name)): plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, date):
        return value.isoformat()
    if not isinstance(value, int | float | None):
        raise ValueError(f"holds a {type(value).__name__}, which is not JSON. Give dicts, lists or an SDK's objects.")
    return value


def storable(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)


def described(error: BaseException) -> str:
    return storable(f"{type(error).__name__}: {error}".removesuffix(": "))


def _first(item: Mapping[str, Any], names: tuple[str, ...]) -> Any:
    return next((item[name] for name in names if item.get(name) is not None), None)


def _role(item: Mapping[str, Any]) -> MessageRole:
    name = _first(item, ("role", "type"))
    if role := ROLES.get(str(name).strip().lower()):
        return role
    if item.get("role") is not None:
        raise ValueError(f"has the role {str(name)[:40]!r}. Use user, assistant, tool or system.")
    if name in (None, "message", "text") or not isinstance(name, str):
        raise ValueError("has no `role`. Give the messages themselves, not a response or its content.")
    # The items of the Responses API that have no role are the model's calls and reasoning, and what the calls gave.
    return "TOOL" if "output" in item or name.endswith("_output") else "ASSISTANT"


def _is_data(content: object) -> bool:
    """A tool's result may be any JSON, where a provider's format would have parts."""
    parts = content if isinstance(content, list) else [content]
    return bool(content) and not all(isinstance(one, str) or (isinstance(one, dict) and "type" in one) for one in parts)


def _is_text(part: object) -> bool:
    if isinstance(part, dict):
        return part.get("type") in _TEXT_TYPES and isinstance(_first(part, ("text", "refusal")), str)
    return isinstance(part, str)


def _text(parts: list[Any]) -> str:
    """Reasoning, tool calls, images and files are not text. They stay in the payload."""

    def texts(part: Any) -> Iterator[str]:
        if isinstance(part, list):
            yield _text(part)
        elif not isinstance(part, dict):
            yield "" if part is None else str(part)
        elif _is_text(part):
            yield _first(part, ("text", "refusal"))
        elif part.get("type") == "tool_result":
            yield from texts(part.get("content"))

    return "\n\n".join(text for part in parts for text in texts(part) if text)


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
    return is_usual and rest in ({"role", "content"}, {"role", "text"}) and isinstance(_first(item, _CONTENTS), str)


def _fitted(item: dict[str, Any]) -> Any:
    """Makes room by leaving out the longest strings, such as an inline image, and says so in their place."""

    def shortened(value: Any, longest: int) -> Any:
        if isinstance(value, dict):
            return {name: shortened(inner, longest) for name, inner in value.items()}
        if isinstance(value, list):
            return [shortened(inner, longest) for inner in value]
        return f"[{len(value):,} characters left out]" if isinstance(value, str) and len(value) > longest else value

    longest = bounds.PAYLOAD_BYTES
    while (
        longest > 100
        and len(json.dumps(item, ensure_ascii=False, separators=(",", ":")).encode()) > bounds.PAYLOAD_BYTES
    ):
        item, longest = shortened(item, longest), longest // 2
    return item


def _essence(value: Any) -> Any:
    """Without nulls, which SDKs write or leave out, and cache marks, which callers move from turn to turn."""
    if isinstance(value, dict):
        return {name: _essence(inner) for name, inner in value.items() if inner is not None and name != "cache_control"}
    return [_essence(inner) for inner in value if inner] if isinstance(value, list) else value


def digest(value: object) -> str:
    """Stored ids depend on it, so it must never change."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
