"""Finding the JSON or the prose in a model's reply, whatever task it answers."""

import json
import re
from contextlib import suppress
from typing import Any

import json_repair

from models import bounds
from scheduler.llm.failures import BROKEN, Failure
from scheduler.llm.fields import normalize

# A failed decode can cost a pass over the whole reply, so the passes may cover this many characters in all.
MAX_RESCANNED_CHARACTERS = 4_000_000

# Not strict, because models put raw line breaks in strings.
_DECODER = json.JSONDecoder(strict=False)
_TAGS = "think|thinking|thought|reasoning"
_MARKER = re.compile(
    rf"""(?P<open><(?:{_TAGS})>|\[think\])|(?P<close></(?:{_TAGS})>|\[/think\])|\{{(?=\s*["'])""", re.I
)
_STRING_OR_BRACKET = re.compile(r"""(["'])(?:\\.|(?!\1).)*\1?|[][{}]""", re.S)
_FENCE = re.compile(r"\A(?:```|~~~)[\w-]*|(?:```|~~~)\Z")
_LOOKS_LIKE_JSON = r"""\A(?:\{|\[\s*(?:[\[\]{"']|\Z))|```json|\{\s*(?:["']\w*["']?)?\Z|["'](?:%s|text)["']\s*:"""
# How an error, a web page or a refusal opens, as a careless wrapper returns them when its call to the model has failed.
NO_ANSWER = re.compile(
    r"\W{0,4}(?:(?:API |HTTP )?[\w.]{0,80}(?:error|exception)(?: code)? ?[]:(]|(?:HTTP )?[45]\d\d (?-i:[A-Z])|traceback"
    r"|doctype|html>|(?:I['’]m )?sorry\b|I can(?:not|['’]t) \w+ (?:with|that)\b)",
    re.I,
)


def parse(content: str, key: str, *other_keys: str) -> object:
    """The last JSON object that has `key`, or else the whole reply as JSON, or else its prose. Reasoning is skipped.

    Raises `Failure` for JSON that is cut off or beyond repair. Text that names a key as JSON does is never prose.
    """
    text, answer = _scan(content, key)
    if answer is not None:
        return answer
    bare = _FENCE.sub("", text).strip()
    with suppress(ValueError, RecursionError):
        return _DECODER.decode(bare)
    pattern = _LOOKS_LIKE_JSON % key + rf"""|[{{,]\s*["']?(?:{"|".join([key, *other_keys])})["']?\s*:"""
    if re.search(pattern, bare, re.I) or re.search(pattern, text, re.I):
        raise Failure(BROKEN)
    return text if "```" in bare else bare


def _scan(content: str, key: str) -> tuple[str, dict[str, Any] | None]:
    """The text after any reasoning, and the last answer in it. A tag inside a JSON string is only text."""
    answer = malformed_at = None
    start = position = rescanned = 0
    reasoning = broken = False
    while marker := _MARKER.search(content, position):
        position = marker.end()
        if marker["open"]:
            reasoning = True
        elif marker["close"]:
            # The opening tag may be missing, because some chat templates write it themselves.
            answer, malformed_at, start, reasoning = None, None, position, False
        elif not reasoning and rescanned < MAX_RESCANNED_CHARACTERS:
            try:
                value, position = _DECODER.raw_decode(content, marker.start())
                answer = _object_with(key, value) or answer
            except (ValueError, RecursionError):
                rescanned += len(content)
                if key in content[position : position + 40]:
                    answer, malformed_at, broken = None, marker.start(), True  # Any earlier answer was a draft.
                elif malformed_at is None:
                    malformed_at = marker.start()
    if answer is None and reasoning:
        raise Failure("The model's reply ended in the middle of its reasoning.")
    if answer is None and malformed_at is not None:
        answer = _object_with(key, _repair(content[malformed_at : malformed_at + bounds.LONG_TEXT]))
    if answer is None and broken:
        raise Failure(BROKEN)
    return content[start:].strip().removeprefix("\ufeff"), answer


def _repair(text: str) -> object:
    """The object that `text` starts with, if the model closed it. json-repair would also complete a cut-off one."""
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(text):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if depth == 0:
            with suppress(ValueError, RecursionError):
                return json_repair.loads(text[: token.end()], strict=True)
            break
    return None


def _object_with(key: str, value: object) -> dict[str, Any] | None:
    """Models sometimes wrap the answer in another object."""
    candidates = (value, *value.values()) if isinstance(value, dict) else ()
    return next((item for item in candidates if isinstance(item, dict) and key in map(normalize, item)), None)
