"""The lessons, verdicts and closing text in a model's reply to the reflection prompt."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, AliasChoices, BeforeValidator, Field

from models.reflections.claims import MAX_LESSONS
from models.reflections.sentences import opening_sentences
from scheduler.llm.failures import Failure
from scheduler.llm.parsing import REFUSAL, LenientModel, Text, as_list, parse

DEFAULT_IMPORTANCE = 3
_IMPORTANCE = {"trivial": 1, "low": 2, "minor": 2, "high": 4, "major": 4, "very high": 5, "critical": 5}
_HELPFUL = {"helpful": True, "true": True, "yes": True, "harmful": False, "false": False, "no": False}
_ID = re.compile(r"(?:[A-Za-z]{1,12}[ :_]{0,2})?#?([0-9]{1,18})")


def _field(default: object, *names: str) -> Any:
    return Field(default, validation_alias=AliasChoices(*names))


def _rank(value: object) -> float:
    text = str(value).strip().lower()
    number = re.match(r"-?[0-9]{1,6}(?:\.[0-9]+)?(?:e[+-][0-9]+)?", text)
    return float(number[0]) if number else _IMPORTANCE.get(text, DEFAULT_IMPORTANCE)


def _ids(value: object) -> list[int]:
    items = as_list(value.split(",") if isinstance(value, str) else value)
    return list(dict.fromkeys(int(match[1]) for item in items if (match := _ID.fullmatch(str(item).strip()))))


# The ids are as the model gave them, and may not exist.
Ids = Annotated[list[int], BeforeValidator(_ids)]


class Lesson(LenientModel):
    text: Annotated[Text, AfterValidator(opening_sentences)] = _field("", "text", "lesson", "content")
    # The importance before it is clamped, which keeps the order of a model that counts to ten.
    rank: Annotated[float, BeforeValidator(_rank)] = _field(DEFAULT_IMPORTANCE, "importance")
    evidence: Ids = _field([], "evidence", "evidenceids")
    supersedes: Ids = _field([], "supersedes", "replaces")

    @property
    def importance(self) -> int:
        return round(min(max(self.rank, 1), 5))


class Rating(LenientModel):
    ids: Ids = _field([], "id", "lessonid", "lesson")
    verdict: object = _field(None, "helpful", "verdict", "rating")


def _most_important(lessons: list[Lesson]) -> list[Lesson]:
    """At most four distinct lessons, in the model's order."""
    distinct: dict[str, Lesson] = {}
    for lesson in lessons:
        if lesson.text:
            distinct.setdefault(lesson.text.casefold(), lesson)
    best = sorted(distinct.values(), key=lambda lesson: -lesson.rank)[:MAX_LESSONS]
    return sorted(best, key=lessons.index)


def _verdicts(value: object) -> dict[int, bool]:
    """Whether each lesson helped. Two verdicts that disagree count as none."""
    ratings = map(Rating.model_validate, as_list(value))
    pairs = {(id, _HELPFUL.get(str(rating.verdict).strip().lower())) for rating in ratings for id in rating.ids}
    return {id: helpful for id, helpful in pairs if helpful is not None and (id, not helpful) not in pairs}


class Reply(LenientModel):
    closing: Text = _field("", "closing", "summary", "reflection")
    lessons: Annotated[list[Lesson], BeforeValidator(as_list), AfterValidator(_most_important)] = []
    verdicts: Annotated[dict[int, bool], BeforeValidator(_verdicts)] = _field({}, "verdicts", "ratings")


def read(content: str) -> Reply:
    """Raises `Failure` unless the reply has a lesson or a closing text."""
    answer = parse(content, "lessons", "verdicts", "closing", "importance")
    if not isinstance(answer, dict):
        answer = {"lessons" if isinstance(answer, list) else "closing": answer}
    elif "lessons" not in map(str.lower, answer):
        answer = {"lessons": answer, **answer}  # The object may be a single lesson.
    reply = Reply.model_validate(answer)
    if not reply.lessons and (not reply.closing or REFUSAL.match(reply.closing)):
        raise Failure("The model's reply held no lesson.")
    return reply
