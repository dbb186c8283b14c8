"""The lessons, verdicts and closing text in a model's reply to the reflection prompt."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from models.reflections.claims import MAX_LESSONS
from models.reflections.sentences import opening_sentences
from scheduler.llm.failures import Failure
from scheduler.llm.fields import Ids, LenientModel, Ranked, Text, as_list, known_as
from scheduler.llm.parsing import is_no_answer, parse

_HELPFUL = {"helpful": True, "true": True, "yes": True, "harmful": False, "false": False, "no": False}


class Lesson(Ranked):
    text: Annotated[Text, AfterValidator(opening_sentences)] = known_as("", "text", "lesson", "content")
    evidence: Ids = known_as([], "evidence", "evidenceids")
    supersedes: Ids = known_as([], "supersedes", "replaces")


class Rating(LenientModel):
    ids: Ids = known_as([], "id", "lessonid", "lesson")
    verdict: object = known_as(None, "helpful", "verdict", "rating")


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
    closing: Text = known_as("", "closing", "summary", "reflection")
    lessons: Annotated[list[Lesson], BeforeValidator(as_list), AfterValidator(_most_important)] = []
    verdicts: Annotated[dict[int, bool], BeforeValidator(_verdicts)] = known_as({}, "verdicts", "ratings")


def read(content: str) -> Reply:
    """Raises `Failure` unless the reply has a lesson or a closing text."""
    answer = parse(content, "lessons", "verdicts", "closing", "importance")
    if not isinstance(answer, dict):
        answer = {"lessons" if isinstance(answer, list) else "closing": answer}
    elif "lessons" not in map(str.lower, answer):
        answer = {"lessons": answer, **answer}  # The object may be a single lesson.
    reply = Reply.model_validate(answer)
    if not reply.lessons and (not reply.closing or is_no_answer(reply.closing)):
        raise Failure("The model's reply held no lesson.")
    return reply
