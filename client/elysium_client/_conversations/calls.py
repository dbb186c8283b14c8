"""Reading tool calls and their results, in the shapes of every provider and framework that `shapes` reads."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from elysium_client._api import bounds

if TYPE_CHECKING:
    from elysium_client._conversations.shapes import Entry

_IDS = ("call_id", "tool_call_id", "toolCallId", "tool_use_id", "toolUseId")
_NAMES = ("name", "toolName", "tool_name")
_INPUTS = ("arguments", "args", "input", "rawInput", "action", "operation")
_OUTPUTS = ("errorText", "content", "output", "response", "result")
# Some providers wrap a call or a result in an object under one of these names.
_CALL_WRAPPERS = ("function", "custom", "function_call", "functionCall", "toolUse")
_RESULT_WRAPPERS = ("function_response", "functionResponse", "toolResult")
_RESULT_TYPES = ("tool_result", "mcp_tool_result", "tool-result", "tool-error")
# The AI SDK's parts hold a call and, in these states, its result.
_ANSWERED = ("output-available", "output-error", "result")
_FAILED = ("error", "failed", "retried", "output-error", "tool-error", "error-text", "error-json")
_NOT_RUN = ("denied", "interrupted", "skipped", "execution-denied")
_EXIT_CODES = ("exit_code", "exitCode", "returncode", "return_code")
_EXIT_CODE = re.compile(
    r"^\W?(?:process |command )?exit(?:ed)?(?: with)?[ _](?:code|status):? (-?\d+)", re.I | re.M | re.A
)
# The Agents SDK gives a dict as its repr. Only the keys before anything nested are read.
_FAILED_DICT = re.compile(
    rf"""\{{(?:'[^{{\[]*?, )?'(?:error': (?:\{{'|['"][^'"])|(?:{"|".join(_EXIT_CODES)})': -?[1-9]|success': False)"""
)
_ERROR = re.compile(
    r"\W{0,3}(?:(?:\w*error|\w*exception|fatal|failed|failure)(?: ?[:!(>\]](?! ?0\b)| - | [a-z]*\d|$)"
    r"|error (?:while|when|from|in tool|occurred|(?!handling|logging|reporting|tracking)\w+ing)\b"
    r"|failed to |(?:command|request|tool(?: \S+)?) failed|an error occurred|traceback \(most|npm err|(?:ba|z)?sh: )",
    re.I | re.A,
)


class Call(NamedTuple):
    id: str | None
    tool: str | None
    # None if it is not known.
    input: str | None


class Result(NamedTuple):
    """`call` is what the result itself says of its call. `failed` is None if the call was never carried out."""

    call: Call
    output: Any
    failed: bool | None


def is_failure(output: object) -> bool:
    """Whether a tool's output is an exception, has an exit code other than 0, or starts as an error does."""
    if isinstance(output, str):
        # `advised` may have added to it.
        output = output.partition("\n\n<elysium-memory>")[0]
        with suppress(ValueError, RecursionError):
            if output.startswith(("{", "[{")):
                return is_failure(json.loads(output))
        if _FAILED_DICT.match(output):
            return True
        stated = _EXIT_CODE.search(f"{output[:300]}\n{output[-100:]}")
        return stated[1] != "0" if stated else bool(_ERROR.match(output[:300].strip()))
    if isinstance(output, list):
        return any(is_failure(one) for one in output[:20] if isinstance(one, dict) and {"type", "outcome"} & one.keys())
    fields = output if isinstance(output, Mapping) else getattr(output, "__dict__", {})
    if isinstance(code := first(_unwrapped(dict(fields), ["outcome"]), _EXIT_CODES), int):
        return code != 0
    is_marked = first(fields, ("error", "is_error", "isError")) or first(fields, ("success", "ok")) is False
    is_marked = is_marked or fields.get("status") == "error" or isinstance(output, BaseException)
    return bool(is_marked) or (fields.get("type") == "text" and is_failure(str(fields.get("text"))))


def first(item: object, names: Sequence[str]) -> Any:
    if isinstance(item, Mapping):
        for name in names:
            if item.get(name) is not None:
                return item[name]
    return None


def made_in(item: dict[str, Any], parts: list[Any]) -> Iterator[Call]:
    """The calls that an item of the assistant makes."""
    listed = (item[name] for name in ("tool_calls", "invalid_tool_calls") if isinstance(item.get(name), list))
    for one in (item, *(call for calls in listed for call in calls), *parts):
        if (call := _call(_unwrapped(one, _CALL_WRAPPERS))).tool and (
            call.input is not None or (call.id and one is not item)
        ):
            yield call._replace(input=call.input or "")


def result_in(part: object) -> Result | None:
    """The result that a part of a message holds, if it holds one."""
    if not isinstance(part, dict):
        return None
    fields = _unwrapped(part, (*_RESULT_WRAPPERS, "toolInvocation"))
    is_answered = fields.get("state") in _ANSWERED and "toolCallId" in fields
    if not (is_answered or part.get("type") in _RESULT_TYPES or first(part, _RESULT_WRAPPERS)):
        return None
    return result(fields, first(fields, _OUTPUTS), (*_IDS, "id"))


def result(fields: dict[str, Any], output: Any, ids: Sequence[str] = _IDS) -> Result:
    marks = [fields.get(name) for name in ("type", "state", "status", "outcome")]
    # The AI SDK says of what type an output is.
    if fields.get("type") == "tool-result" and isinstance(output, dict) and "type" in output:
        marks, output = [output["type"]], first(output, ("value", "reason"))
    output = fields.get("error") if output is None else output
    is_marked = first(fields, ("is_error", "isError", "error")) or any(mark in _FAILED for mark in marks)
    failed = None if any(mark in _NOT_RUN for mark in marks) else bool(is_marked) or is_failure(output)
    return Result(_call(fields, ids), output, failed)


def pair(entries: Iterable["Entry"]) -> None:
    """Gives each result its call. One without an id answers the first open call of its tool."""
    by_id: dict[str | None, Call] = {}
    unanswered: list[Call] = []
    for entry in entries:
        by_id.update((call.id, call) for call in entry.made)
        unanswered = list(entry.made) or unanswered
        if (result := entry.result) and (said := result.call).input is None:
            open_calls = (unanswered.pop(at) for at, one in enumerate(unanswered) if said.tool in (None, one.tool))
            entry.result = result._replace(call=by_id.get(said.id, said) if said.id else next(open_calls, said))


def shortened(text: str, most: int) -> str:
    """A long text keeps its start and its end, which is where a question or an error usually is."""
    return text if len(text) <= most else f"{text[: most // 2 - 1]}…{text[-(most // 2) :]}"


def as_input(call: Call, failed: bool | None) -> dict[str, Any] | None:
    tool, text = " ".join((call.tool or "").split()), shortened(call.input or "", bounds.MESSAGE_TEXT // 2)
    return {"tool": tool[:200], "input": text, "failed": failed} if tool and failed is not None else None


def _unwrapped(part: object, wrappers: Sequence[str]) -> dict[str, Any]:
    inner = first(part, wrappers)
    return {} if not isinstance(part, dict) else part | inner if isinstance(inner, dict) else part


def _call(fields: dict[str, Any], ids: Sequence[str] = (*_IDS, "id")) -> Call:
    id, tool, given = first(fields, ids), first(fields, _NAMES), first(fields, _INPUTS)
    # OpenAI's own tools, and the AI SDK's parts, have the tool's name in their type.
    if tool is None and given is not None and (typed := re.fullmatch(r"tool-(.+)|(.+)_call", str(fields.get("type")))):
        tool = typed[1] or typed[2]
    text = given if isinstance(given, str | None) else json.dumps(given, ensure_ascii=False)
    return Call(id if isinstance(id, str) else None, tool if isinstance(tool, str) else None, text)
