"""The lessons, verdicts and closing text in a model's reply to the reflection prompt."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, WithJsonSchema
from pydantic.json_schema import SkipJsonSchema

from models.reflections.claims import MAX_LESSONS
from models.reflections.sentences import opening_sentences
from scheduler.llm import fields
from scheduler.llm.failures import EMPTY, Failure
from scheduler.llm.fields import LenientModel, Text, as_list, known_as
from scheduler.llm.parsing import NO_ANSWER, parse
from scheduler.reflection.instructions import MAX_REPLACED

QUOTED_CHARACTERS = 200
_HELPFUL = {"helpful": True, "true": True, "yes": True, "harmful": False, "false": False, "no": False}


class Lesson(LenientModel):
    """A model writes the fields in this order, so it has chosen its evidence before it words the lesson."""

    evidence: fields.Sources = known_as([], "evidence", "evidenceids")
    # Without a least length, small models put a number here.
    text: Annotated[Text, AfterValidator(opening_sentences)] = known_as("", "text", "lesson", "content", minLength=20)
    importance: fields.Importance = fields.DEFAULT_IMPORTANCE
    supersedes: fields.Notes = known_as([], "supersedes", "replaces", maxItems=MAX_REPLACED)


class Rating(LenientModel):
    ids: fields.OneNote = known_as([], "id", "lessonid", "lesson")
    helpful: Annotated[object, WithJsonSchema({"type": "boolean"})] = known_as(None, "helpful", "verdict", "rating")


def _most_important(lessons: list[Lesson]) -> list[Lesson]:
    """At most four distinct lessons, in the model's order."""
    distinct: dict[str, Lesson] = {}
    for lesson in lessons:
        if lesson.text:
            distinct.setdefault(lesson.text.casefold(), lesson)
    best = sorted(distinct.values(), key=lambda lesson: -lesson.importance)[:MAX_LESSONS]
    return [one.model_copy(update={"importance": min(one.importance, 5)}) for one in sorted(best, key=lessons.index)]


class Reply(LenientModel):
    lessons: Annotated[list[Lesson], BeforeValidator(as_list), AfterValidator(_most_important)] = known_as(
        [], "lessons", minItems=1, maxItems=MAX_LESSONS
    )
    ratings: Annotated[list[Rating], BeforeValidator(as_list)] = known_as([], "verdicts", "ratings")
    closing: Text = known_as("", "closing", "summary", "reflection")
    is_prose: SkipJsonSchema[bool] = False

    @property
    def verdicts(self) -> dict[int, bool]:
        """Whether each lesson helped. Two verdicts that disagree count as none."""
        pairs = {(id, _HELPFUL.get(str(one.helpful).strip().lower())) for one in self.ratings for id in one.ids}
        return {id: helpful for id, helpful in pairs if helpful is not None and (id, not helpful) not in pairs}


def read(content: str) -> Reply:
    """Raises `Failure` unless the reply has a lesson or a closing text. Prose must not open as an error does."""
    answer = parse(content, "lessons", "verdicts", "closing", "importance")
    if isinstance(answer, str):
        if not (prose := fields.as_text(answer)):
            raise Failure(EMPTY)
        if NO_ANSWER.match(prose):
            raise Failure("The model's reply was an error message or a refusal.", prose[:QUOTED_CHARACTERS])
        return Reply.model_construct(closing=prose, is_prose=True)
    if not isinstance(answer, dict):
        answer = {"lessons": answer}
    elif "lessons" not in map(str.lower, answer):
        answer = {"lessons": answer, **answer}  # The object may be a single lesson.
    reply = Reply.model_validate(answer)
    if not (reply.lessons or reply.closing):
        raise Failure("The model's reply held no lesson.")
    return reply
