"""Pydantic AI's messages in the shape of OpenAI's Chat Completions. They are known by their fields, with no import."""

from collections.abc import Iterator
from typing import Any

# The framework asks the model to try again. Earlier versions use the first.
_RETRIES = ("retry-prompt", "retry-feedback")


def is_message(given: object) -> bool:
    return getattr(given, "kind", None) in ("request", "response") and hasattr(given, "parts")


def items(message: Any) -> Iterator[dict[str, Any]]:
    """A request holds what the host, the user and the tools said, so each of its parts is an item."""
    if message.kind == "response":
        yield _response(message.parts)
        return
    for part in message.parts:
        if getattr(part, "tool_name", None):
            outcome = getattr(part, "outcome", "retried" if part.part_kind in _RETRIES else "success")
            marks = {} if outcome == "success" else {"outcome": outcome}
            result = {"role": "tool", "tool_call_id": part.tool_call_id, "tool_name": part.tool_name}
            yield result | marks | {"content": _for_model(part)}
        elif part.part_kind == "user-prompt":
            content = part.content
            yield {"role": "user", "content": content if isinstance(content, str) else list(map(_user_part, content))}
        elif part.part_kind == "speech":
            yield {"role": "user", "content": part.transcript}
        elif part.part_kind == "system-prompt" or part.part_kind in _RETRIES:
            yield {"role": "system", "content": _for_model(part)}


def _response(parts: list[Any]) -> dict[str, Any]:
    said = (part.content if part.part_kind == "text" else getattr(part, "transcript", None) for part in parts)
    text = "\n\n".join(filter(None, said))
    calls = [
        {
            "id": part.tool_call_id,
            "type": "function",
            "function": {"name": part.tool_name, "arguments": part.args_as_json_str()},
        }
        for part in parts
        if part.part_kind == "tool-call"
    ]
    return {"role": "assistant", "content": text, "tool_calls": calls}


def _for_model(part: Any) -> Any:
    """The text that the model was shown. A tool may have returned any Python object."""
    if part.part_kind in _RETRIES:
        return part.model_response()
    return part.model_response_str() if hasattr(part, "model_response_str") else part.content


def _user_part(part: Any) -> Any:
    """Of an image or a file, only its kind and its address are kept."""
    text = getattr(part, "content", part)
    return text if isinstance(text, str) else {"type": part.kind, "url": getattr(part, "url", None)}
