"""The notes and the settled promises in a model's reply to the extraction prompt."""

from contextlib import suppress
from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from models import bounds
from models.conversations.findings import Finding, Settlement
from models.reflections.sentences import opening_sentences
from models.tables.notes import NoteKind, NoteStatus
from scheduler.extraction.instructions import EXAMPLE
from scheduler.llm.failures import Failure
from scheduler.llm.fields import Ids, LenientModel, Ranked, Text, as_list, known_as
from scheduler.llm.parsing import is_no_answer, parse

_KINDS = {kind.lower(): kind for kind in NoteKind} | {
    "preference": NoteKind.PERSON,
    "commitment": NoteKind.PROMISE,
    "event": NoteKind.OUTCOME,
    "plan": NoteKind.THREAD,
}
_STATUSES = {"kept": NoteStatus.KEPT, "done": NoteStatus.KEPT, "broken": NoteStatus.BROKEN}

Word = Annotated[str, BeforeValidator(lambda value: str(value).strip().lower())]


def _due(value: object) -> datetime | None:
    """A bare date, or a time. One without an offset is in the agent's zone, since the prompt showed the agent's own
    times."""
    with suppress(ValueError):
        if isinstance(value, str) and (due := bounds.time(value.strip())).year < 9999:
            return due
    return None


class Note(Ranked):
    text: Annotated[Text, AfterValidator(opening_sentences)] = known_as("", "text", "note", "content")
    kind: Word = known_as("", "kind", "type")
    due: Annotated[datetime | None, BeforeValidator(_due)] = known_as(None, "due", "dueat", "duedate")
    sources: Ids = known_as([], "sources", "source", "sourceids")
    supersedes: Ids = known_as([], "supersedes", "replaces")


class Settled(LenientModel):
    ids: Ids = known_as([], "id", "promiseid", "promise")
    status: Word = ""
    sources: Ids = known_as([], "sources", "source", "sourceids")


class Reply(LenientModel):
    notes: Annotated[list[Note], BeforeValidator(as_list)] = []
    settled: Annotated[list[Settled], BeforeValidator(as_list)] = []

    @property
    def findings(self) -> list[Finding]:
        return [
            Finding(
                _KINDS.get(note.kind, NoteKind.WORLDVIEW),
                *(note.text, note.importance, note.due, note.sources, note.supersedes),
            )
            for note in self.notes
            if note.text
        ]

    @property
    def settlements(self) -> list[Settlement]:
        known = (one for one in self.settled if one.status in _STATUSES)
        return [Settlement(id, _STATUSES[one.status], one.sources) for one in known for id in one.ids]


def read(content: str) -> Reply:
    """An empty reply says that nothing is worth keeping. Prose, which could as well be a refusal, raises `Failure`."""
    # A program that echoes the prompt must not have its example taken for the answer.
    answer = parse(content.replace(EXAMPLE, ""), "notes", "settled") if content.strip() else {}
    if isinstance(answer, list):
        answer = {"notes": answer}
    if isinstance(answer, dict) and "text" in answer and "kind" in answer:
        answer = {"notes": [answer]}
    fields = {name.lower(): value for name, value in answer.items()} if isinstance(answer, dict) else None
    if fields is None or (fields and not fields.keys() & {"notes", "settled"}) or isinstance(fields.get("notes"), str):
        raise Failure("The model's reply was not the JSON object that the prompt asks for.")
    reply = Reply.model_validate(fields)
    # Unless the model called it a note of some kind, a text such as "Error: 429" is not one.
    if reply.notes and not any(note.text and (note.kind or not is_no_answer(note.text)) for note in reply.notes):
        raise Failure("None of the notes in the model's reply could be read.")
    return reply
