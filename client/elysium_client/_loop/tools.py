"""The memory as functions for a model. A framework shows it their names, types and docstrings.

The types are those that OpenAI's strict schemas allow. Results are JSON, so stored text cannot pass for anything else.
"""

import inspect
import json
from collections.abc import Callable, Coroutine
from datetime import date, datetime
from functools import partial, update_wrapper
from typing import Any, Literal, get_args

from elysium_client._inputs import NoteChanges, NoteFilter
from elysium_client._loop.runner import Awaited, Runner
from elysium_client._results import Experience, Message, Note, NoteKind, NoteStatus
from elysium_client._subscriptions import log
from elysium_client.errors import ElysiumError, InvalidError, NotFoundError

# Lessons come from reflections, so that no user can talk the model into writing one.
Kind = Literal["PROMISE", "PERSON", "OUTCOME", "WORLDVIEW", "THREAD", "IDEA"]
Result = dict[str, Any]

MAX_RESULTS = 10
# The most that a result shows of one message or experience, or of a note that it only refers to.
PREVIEW_CHARACTERS = 1_000


class Tools:
    def __init__(self, memory: Awaited) -> None:
        self._memory = memory

    async def remember(
        self,
        text: str,
        kind: Kind = "WORLDVIEW",
        importance: int = 3,
        due: str | None = None,
        supersedes: list[str] | None = None,
    ) -> Result:
        """Save a fact or a promise to long-term memory, if a later conversation will need it.

        Args:
            text: One fact that can be understood alone, with full names and dates.
            kind: PROMISE for what you undertook to do, PERSON for a fact about someone, OUTCOME for an event, THREAD
                for a matter under way, IDEA for something to consider, and WORLDVIEW for any other fact.
            importance: From 1, the least, to 5.
            due: When a promise is due, as 2026-03-24 or as 2026-03-24T09:30:00+01:00.
            supersedes: The ids of the notes that this one makes out of date.
        """
        if kind not in get_args(Kind):
            raise InvalidError(f"`kind` must be one of {', '.join(get_args(Kind))}.")
        saved = await self._memory.remember(
            text, kind, importance=importance, due_at=_due(due), supersedes=supersedes or (), find_similar=True
        )
        return {
            "saved": _note(saved.note, PREVIEW_CHARACTERS),
            "archived": [_note(note, PREVIEW_CHARACTERS) for note in saved.archived],
            "similar_notes_to_archive_if_outdated": [_note(note, PREVIEW_CHARACTERS) for note in saved.similar],
        }

    async def recall(self, query: str, kinds: list[NoteKind] | None = None) -> Result:
        """Search long-term memory for notes, for what was said in earlier conversations, and for what was tried.

        Args:
            query: A question, or a few words.
            kinds: Search only notes of these kinds. Usually leave it empty.
        """
        filter: NoteFilter = {"kinds": kinds} if kinds else {}
        found = await self._memory.search(query, first=MAX_RESULTS, thorough=True, **filter)
        return {
            "notes": [_note(hit.note) for hit in found.hits] or "No note matches.",
            "said": [_message(hit.message) for hit in found.messages],
            "tried": [_experience(hit.experience) for hit in found.experience],
            "warning": "Search is degraded, so some matches may be missing." if found.degraded else None,
        }

    async def update_note(
        self, id: str, status: NoteStatus | None = None, text: str | None = None, due: str | None = None
    ) -> Result:
        """Mark a promise as kept or broken, archive a note that no longer holds, or correct one.

        Args:
            id: The id of the note, from your briefing or from recall.
            status: KEPT or BROKEN for a promise, ARCHIVED to hide a note, or OPEN to undo either.
            text: The corrected text, if it changes.
            due: The new due date, as 2026-03-24 or as 2026-03-24T09:30:00+01:00, if it changes.
        """
        changes: NoteChanges = {}
        if status:
            changes["status"] = status
        if text:
            changes["text"] = text
        if due_at := _due(due):
            changes["due_at"] = due_at
        if not changes:
            raise InvalidError("Nothing was changed. Give `status`, `text` or `due`.")
        note = await self._memory.note(id)
        if note is None:
            raise NotFoundError("No note has this `id`. Use recall to find the note.")
        if note.kind == "LESSON":
            raise InvalidError("This note is a lesson, which only a reflection changes. Use record_experience.")
        return {"updated": _note(await self._memory.update(id, **changes), PREVIEW_CHARACTERS)}

    async def record_experience(self, action: str, succeeded: bool, result: str | None = None) -> Result:
        """Record something that you did and how it went, so that you can learn from it. Failures matter most.

        Args:
            action: What you did.
            succeeded: Whether it worked.
            result: What happened, and why if you know.
        """
        recorded = await self._memory.record(action, status="CONFIRMED", succeeded=succeeded, result=result or None)
        return {"recorded": _experience(recorded)}

    async def check_limit(self, name: str, amount: float) -> Result:
        """Check an amount against a limit that the operator has set, before you spend it or agree to it.

        Args:
            name: The exact name of the limit, as your briefing gives it.
            amount: The amount in question.
        """
        check = await self._memory.check_limit(name, amount)
        if check.limit:
            return {"allowed": check.allowed, "maximum": str(check.limit.maximum), "unit": check.limit.unit}
        names = [limit.name for limit in (await self._memory.agent()).limits]
        return {"allowed": False, "reason": "There is no limit of this name, so nothing is allowed.", "limits": names}


def functions(runner: Runner) -> list[Callable[..., Any]]:
    tools = Tools(runner.memory)
    return [_function(runner, getattr(tools, name)) for name in vars(Tools) if not name.startswith("_")]


def _function(runner: Runner, method: Callable[..., Coroutine[Any, Any, Result]]) -> Callable[..., Any]:
    """An error is returned and not raised, because most frameworks would end the run and not tell the model."""

    async def awaited(*args: object, **kwargs: object) -> str:
        try:
            result = await method(*args, **kwargs)
        except ElysiumError as error:
            if not isinstance(error, InvalidError | NotFoundError):
                log.warning("The tool %s failed. %s", method.__name__, error)
            result = {"error": error.code, "message": error.message}
        return json.dumps(_without_empty(result), ensure_ascii=False)

    def blocking(*args: object, **kwargs: object) -> str:
        return runner.run(partial(awaited, *args, **kwargs))

    function: Any = update_wrapper(blocking if runner.blocks else awaited, method)
    # A framework that unwrapped it would find an async function, with another return type.
    del function.__wrapped__
    function.__signature__ = inspect.signature(method).replace(return_annotation=str)
    function.__annotations__ = method.__annotations__ | {"return": str}
    return function  # type: ignore[no-any-return]


def _due(text: str | None) -> date | None:
    """A model that must fill in every argument sends an empty string for none."""
    if not (text := (text or "").strip()):
        return None
    try:
        return datetime.fromisoformat(text) if ":" in text else date.fromisoformat(text)
    except ValueError:
        raise InvalidError("`due` must be a date such as 2026-03-24, or 2026-03-24T09:30:00+01:00.") from None


def _note(note: Note, width: int | None = None) -> Result:
    due = note.due_date.isoformat() if note.due_date else note.due_at and _time(note.due_at)
    facts = {"id": note.id, "kind": note.kind, "status": note.status, "saved": _time(note.created_at)}
    warnings = {"overdue": note.overdue or None, "discredited": note.is_discredited or None}
    return facts | {"due": due, **warnings, "text": _shortened(note.text, width)}


def _message(message: Message) -> Result:
    """It has no id, since a model could take that for the id of a note. Neither has an experience."""
    return {
        "role": message.role,
        "speaker": message.speaker,
        "at": _time(message.created_at),
        "text": _shortened(message.text, PREVIEW_CHARACTERS),
    }


def _experience(experience: Experience) -> Result:
    return {
        "at": _time(experience.created_at),
        "text": _shortened(experience.text, PREVIEW_CHARACTERS),
        "succeeded": experience.succeeded,
        "result": experience.result and _shortened(experience.result, PREVIEW_CHARACTERS),
    }


def _time(moment: datetime) -> str:
    return moment.isoformat(timespec="minutes")


def _shortened(text: str, width: int | None) -> str:
    return text if width is None or len(text) <= width else text[: width - 1] + "…"


def _without_empty(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without_empty(inner) for name, inner in value.items() if inner not in (None, [])}
    return list(map(_without_empty, value)) if isinstance(value, list) else value
