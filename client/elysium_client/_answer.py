"""Parses a model's answer to the reflection prompt. The client cannot use the server's parser or its libraries."""

import json
import re
from contextlib import suppress
from typing import Any

from elysium_client._inputs import LessonInput
from elysium_client.errors import InvalidError

MAX_LESSONS = 4
_REASONING = re.compile(r"\A.*</think(?:ing)?>", re.S)
_OBJECT = re.compile(r'\{\s*"')
_LOOKS_LIKE_JSON = re.compile(r"""\A(?:\{|\[\s*[\[{"]|<)|```json|["'](?:lessons|verdicts)["']\s*:""")


def read(answer: str) -> tuple[list[LessonInput], str, dict[str, bool]]:
    """The lessons, the closing text, and the verdicts by lesson id. Prose is a closing text. No id is checked."""
    text = _REASONING.sub("", answer).strip()
    if given := _last_object(text):
        lessons = [lesson for lesson in map(_lesson, _list(given["lessons"])) if lesson.text]
        best = sorted(lessons, key=lambda lesson: -lesson.importance)[:MAX_LESSONS]
        ratings = (verdict for verdict in _list(given.get("verdicts")) if isinstance(verdict, dict))
        verdicts = {_id(one.get("id")): one["helpful"] for one in ratings if isinstance(one.get("helpful"), bool)}
        return sorted(best, key=lessons.index), _text(given.get("closing")), verdicts
    if _LOOKS_LIKE_JSON.search(text):
        raise InvalidError("The answer is neither the JSON that the prompt asks for nor prose. It may be cut off.")
    return [], text, {}


def _last_object(text: str) -> dict[str, Any] | None:
    for start in reversed(list(_OBJECT.finditer(text))):
        with suppress(ValueError, RecursionError):
            # Not strict, since models put raw line breaks in strings.
            found: dict[str, Any] = json.JSONDecoder(strict=False).raw_decode(text, start.start())[0]
            if "lessons" in found:
                return found
    return None


def _lesson(item: Any) -> LessonInput:
    given = item if isinstance(item, dict) else {"text": item}
    importance = given.get("importance")
    return LessonInput(
        _text(given.get("text")),
        importance=int(min(5, max(1, importance))) if isinstance(importance, int | float) else 3,
        evidence=[_id(id) for id in _list(given.get("evidence"))],
        supersedes=[_id(id) for id in _list(given.get("supersedes"))],
    )


def _text(value: object) -> str:
    """Blank unless the value has a letter, which excludes placeholders such as "..."."""
    return value.strip() if isinstance(value, str) and any(map(str.isalpha, value)) else ""


def _id(value: object) -> str:
    return str(value).strip("#[] ")


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
