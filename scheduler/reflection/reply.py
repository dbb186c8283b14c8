"""Reading a model's reply. It is generous about form, and takes nothing for a lesson that was not meant as one."""

import json
import math
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from models import bounds
from models.reflections.claims import MAX_LESSONS, opening_sentences
from scheduler.llm.failures import REFUSED, Failure

USUAL_IMPORTANCE = 3
# Each failure to decode can cost a pass over the whole text. Those passes may cover this many characters in all.
MISREAD_CHARACTERS = 4_000_000
# No list of a real answer is longer.
MAX_ITEMS = 200
BROKEN = "The model's reply was broken JSON."

_IMPORTANCE = {"trivial": 1, "low": 2, "minor": 2, "high": 4, "major": 4, "very high": 5, "critical": 5}
_VERDICTS = {"helpful": True, "true": True, "yes": True, "harmful": False, "false": False, "no": False}
_TEXT = ("text", "lesson", "content")
_CLOSING = ("closing", "summary", "reflection")

# Not strict: models put raw line breaks in strings.
_DECODER = json.JSONDecoder(strict=False)
_REASONING = "think|thinking|thought|reasoning"
_LANDMARK = re.compile(
    rf"""(?P<opens><(?:{_REASONING})>|\[think\])|(?P<closes></(?:{_REASONING})>|\[/think\])|\{{(?=\s*")""", re.I
)
_FENCED = re.compile(r"\A(?:```|~~~)[\w-]*|(?:```|~~~)\Z")
_MEANT_AS_JSON = re.compile(
    r"""\A(?:\{|\[\s*(?:[\[\]{"']|\Z))|```json|[{,]\s*["']?(?:lessons|verdicts|closing|importance)["']?\s*:
    |["'](?:lessons|text)["']\s*:|\{\s*(?:"\w*"?)?\Z""",
    re.I | re.X,
)
_PAGE = re.compile(r"<(?:!doctype|html|head|body|\?xml)\b", re.I)
_UNABLE = r"I(?: can ?not| can['’]t| won['’]t| will not|(?: am|['’]m) (?:unable|not able) to)"
_REFUSAL = re.compile(
    rf"(?:(?:I['’]m |I am )?(?:sorry|afraid)|I apologi[sz]e|As an AI\b[^.,]{{0,40}})[,.!]? (?:but )?{_UNABLE}"
    rf"|(?:Unfortunately, )?{_UNABLE} (?:help|assist|comply|fulfill?|do|answer)(?: you)?(?: with)?"
    r"(?: (?:that|this|your)(?: request| task)?)?(?:[.!]|\Z)",
    re.I,
)
_ID = re.compile(r"(?:[A-Za-z]{1,12}[ :_]{0,2})?#?([0-9]{1,18})")


@dataclass(frozen=True)
class Lesson:
    """The ids are as the model gave them: nothing says yet that they exist."""

    text: str
    importance: int
    evidence: list[int]
    supersedes: list[int]


@dataclass(frozen=True)
class Reply:
    """It has one to four lessons, or a closing text, or both."""

    closing: str
    lessons: list[Lesson] = field(default_factory=list)
    verdicts: dict[int, bool] = field(default_factory=dict)


def read(content: str) -> Reply:
    """Raises `Failure` for a reply that holds nothing to learn."""
    text, answer = _scan(content)
    bare = _FENCED.sub("", text).strip()
    if answer is None:
        with suppress(ValueError, RecursionError):
            answer = _as_answer(_DECODER.decode(bare))
    if answer is not None:
        reply = Reply(_prose(_first(answer, *_CLOSING)), _lessons(answer), _verdicts(answer))
        if not reply.lessons and (not reply.closing or _REFUSAL.match(reply.closing)):
            raise Failure("The model's reply held no lesson.")
        return reply
    if _MEANT_AS_JSON.search(bare) or _MEANT_AS_JSON.search(text):
        raise Failure(BROKEN)
    if _PAGE.match(bare):
        raise Failure("The model's reply was a web page.")
    if _REFUSAL.match(bare):
        raise Failure(REFUSED)
    if closing := _prose(text if "```" in bare else bare):
        return Reply(closing)
    raise Failure("The model's reply was empty.")


def _scan(content: str) -> tuple[str, dict[str, Any] | None]:
    """The text after any reasoning, and the last answer in it. Tags inside JSON strings are only text."""
    answer: dict[str, Any] | None = None
    start = at = misread = 0
    reasoning = broken = False
    while mark := _LANDMARK.search(content, at):
        at = mark.end()
        if mark["opens"]:
            reasoning = True
        elif mark["closes"]:
            # It may come without an opening tag, which some chat templates write themselves.
            answer, start, reasoning = None, at, False
        elif not reasoning and misread < MISREAD_CHARACTERS:
            try:
                value, at = _DECODER.raw_decode(content, mark.start())
            except (ValueError, RecursionError):
                misread += len(content)
                if "lessons" in content[at : at + 40]:
                    answer, broken = None, True  # What came before was a draft.
            else:
                value = _lowered(value)
                inner = [_lowered(item) for item in value.values() if isinstance(item, dict)]
                answer = next((one for one in (value, *inner) if "lessons" in one), answer)
    if broken and answer is None:
        raise Failure(BROKEN)
    if reasoning and answer is None:
        raise Failure("The model's reply ended in the middle of its reasoning.")
    return content[start:].strip().removeprefix("\ufeff"), answer


def _as_answer(value: object) -> dict[str, Any]:
    """A reply that is JSON and nothing else may be just the list of lessons, or just one."""
    if isinstance(value, dict):
        answer = _lowered(value)
        return {"lessons": [answer]} | answer
    return {"lessons": value} if isinstance(value, list) else {"closing": value}


def _lessons(answer: dict[str, Any]) -> list[Lesson]:
    """The four most important, in the model's order."""
    found: dict[str, tuple[float, Lesson]] = {}
    for item in _listed(answer.get("lessons")):
        given = _lowered(item) if isinstance(item, dict) else {"text": item}
        if text := opening_sentences(_prose(_first(given, *_TEXT))):
            # Ranked before it is brought into range, for a model that counts to ten.
            rank = _importance(given.get("importance"))
            evidence = _ids(_first(given, "evidence", "evidenceids"))
            supersedes = _ids(_first(given, "supersedes", "replaces"))
            lesson = Lesson(text, round(min(max(rank, 1), 5)), evidence, supersedes)
            found.setdefault(text.casefold(), (rank, lesson))
    best = [lesson for _, lesson in sorted(found.values(), key=lambda pair: -pair[0])[:MAX_LESSONS]]
    return [lesson for _, lesson in found.values() if lesson in best]


def _importance(value: object) -> float:
    if isinstance(value, str):
        number = re.match(r"\s*(-?[0-9]{1,6}(?:\.[0-9]+)?)", value)
        return float(number[1]) if number else _IMPORTANCE.get(value.strip().lower(), USUAL_IMPORTANCE)
    if isinstance(value, bool) or not isinstance(value, int | float) or not -math.inf < value < math.inf:
        return USUAL_IMPORTANCE
    return value


def _verdicts(answer: dict[str, Any]) -> dict[int, bool]:
    """One for each lesson. Two that disagree count as none."""
    said: dict[int, set[bool]] = {}
    for item in _listed(_first(answer, "verdicts", "ratings")):
        given = _lowered(item) if isinstance(item, dict) else {}
        verdict = _first(given, "helpful", "verdict", "rating")
        if isinstance(verdict, bool | str) and (word := str(verdict).strip().lower()) in _VERDICTS:
            for id in _ids(_first(given, "id", "lessonid", "lesson")):
                said.setdefault(id, set()).add(_VERDICTS[word])
    return {id: verdicts.pop() for id, verdicts in said.items() if len(verdicts) == 1}


def _ids(value: object) -> list[int]:
    items = value.split(",") if isinstance(value, str) else value
    matches = (_ID.fullmatch(str(item).strip()) for item in _listed(items) if isinstance(item, int | str))
    return list(dict.fromkeys(int(match[1]) for match in matches if match))


def _prose(value: object) -> str:
    """Blank unless it is text with a letter in it, which a placeholder such as "..." is not."""
    text = bounds.made_storable(value.strip()[: bounds.LONG_TEXT]) if isinstance(value, str) else ""
    return text if any(map(str.isalpha, text[: bounds.LESSON_TEXT])) else ""


def _listed(value: object) -> list[Any]:
    return value[:MAX_ITEMS] if isinstance(value, list) else [value]


def _lowered(record: dict[str, Any]) -> dict[str, Any]:
    """So that `evidence_ids` and `evidenceIds` are one name."""
    return {name.lower().replace("_", ""): value for name, value in record.items()}


def _first(record: dict[str, Any], *names: str) -> object:
    return next((record[name] for name in names if record.get(name) is not None), None)
