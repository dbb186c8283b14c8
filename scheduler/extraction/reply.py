"""The notes and the settled promises in a model's reply to the extraction prompt."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, WithJsonSchema

from models import bounds
from models.reflections.sentences import opening_sentences
from models.tables.notes import NoteKind, NoteStatus
from scheduler.extraction.instructions import EXAMPLE
from scheduler.llm import fields
from scheduler.llm.failures import Failure
from scheduler.llm.fields import LenientModel, Text, as_list, known_as
from scheduler.llm.parsing import NO_ANSWER, parse

KINDS = tuple(kind for kind in NoteKind if kind is not NoteKind.LESSON)
MAX_NOTES = 30
MAX_REPLACED = 3
MAX_FORGOTTEN = 10
_KINDS = {kind.lower(): kind for kind in NoteKind} | {
    "preference": NoteKind.PERSON,
    "commitment": NoteKind.PROMISE,
    "event": NoteKind.OUTCOME,
    "plan": NoteKind.THREAD,
}
_STATUSES = {"kept": NoteStatus.KEPT, "done": NoteStatus.KEPT, "broken": NoteStatus.BROKEN}
_STATUSES |= dict.fromkeys(["cancelled", "canceled"], NoteStatus.ARCHIVED)


def _one_of(words: Mapping[str, object], otherwise: object = None) -> BeforeValidator:
    return BeforeValidator(lambda value: words.get(str(value).strip().lower(), otherwise))


def _due(value: object) -> datetime | None:
    """A bare date, or a time. One without an offset is in the zone of the prompt's times."""
    with suppress(ValueError):
        if isinstance(value, str) and (due := bounds.time(value.strip())).year < 9999:
            return due
    return None


Kind = Annotated[NoteKind | None, _one_of(_KINDS, NoteKind.WORLDVIEW), WithJsonSchema({"type": "string"})]
Status = Annotated[NoteStatus | None, _one_of(_STATUSES), WithJsonSchema({"type": "string"})]
Flag = Annotated[bool, _one_of({"true": True, "yes": True}, False)]
Due = Annotated[datetime | None, BeforeValidator(_due), WithJsonSchema({"type": ["string", "null"]})]


class Finding(LenientModel):
    """A note as a model gave it. Its ids may not exist."""

    text: Annotated[Text, AfterValidator(opening_sentences)] = known_as("", "text", "note", "content", minLength=8)
    kind: Kind = known_as(None, "kind", "type", enum=[kind.lower() for kind in KINDS])
    due: Due = known_as(None, "due", "dueat", "duedate")
    until: Due = known_as(None, "until", "expires", "expiresat")
    pinned: Flag = known_as(False, "pinned", "pin")
    supersedes: fields.Notes = known_as([], "supersedes", "replaces", maxItems=MAX_REPLACED)
    importance: fields.Importance = fields.DEFAULT_IMPORTANCE
    sources: fields.Sources = known_as([], "sources", "source", "sourceids")


class Settled(LenientModel):
    ids: fields.OneNote = known_as([], "id", "promiseid", "promise")
    status: Status = known_as(None, "status", enum=["kept", "broken", "cancelled"])
    sources: fields.Sources = known_as([], "sources", "source", "sourceids")


class Forgetting(LenientModel):
    request: Text = known_as("", "request", "quote")
    ids: fields.Notes = known_as([], "ids", "id", "noteids", maxItems=MAX_FORGOTTEN)
    messages: fields.Sources = known_as([], "messages", minItems=0)


class Reply(LenientModel):
    notes: Annotated[list[Finding], BeforeValidator(as_list)] = known_as([], "notes", maxItems=MAX_NOTES)
    settled: Annotated[list[Settled], BeforeValidator(as_list)] = known_as([], "settled", maxItems=MAX_NOTES)
    forget: Annotated[list[Forgetting], BeforeValidator(as_list)] = known_as([], "forget", maxItems=MAX_FORGOTTEN)


def read(content: str) -> Reply:
    """An empty reply says that nothing is worth keeping. Prose, which could as well be a refusal, raises `Failure`."""
    # A program that echoes the prompt must not have its example taken for the answer.
    answer = parse(content.replace(EXAMPLE, ""), "notes", "settled", "forget") if content.strip() else {}
    if isinstance(answer, list):
        answer = {"notes": answer}
    if isinstance(answer, dict) and "text" in answer and "kind" in answer:
        answer = {"notes": [answer]}
    given = {name.lower(): value for name, value in answer.items()} if isinstance(answer, dict) else None
    if (
        given is None
        or (given and not given.keys() & {"notes", "settled", "forget"})
        or isinstance(given.get("notes"), str)
    ):
        raise Failure("The model's reply was not the JSON object that the prompt asks for.")
    reply = Reply.model_validate(given)
    # Unless the model called it a note of some kind, a text such as "Error: 429" is not one.
    if reply.notes and not any(note.text and (note.kind or not NO_ANSWER.match(note.text)) for note in reply.notes):
        raise Failure("None of the notes in the model's reply could be read.")
    reply.notes = [note for note in reply.notes if note.text][:MAX_NOTES]
    return reply
