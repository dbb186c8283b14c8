"""What a note holds. Drafts, edits and the records of an export take their fields from `Content`."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator, Strict, WrapSerializer

from models import bounds, days
from models.tables.notes import NoteKind, NoteStatus, Versioned

# A time that keeps the form in which it was given: with an offset, without one, or as a bare date.
Time = Annotated[datetime, BeforeValidator(bounds.time), WrapSerializer(days.as_given, when_used="json")]


@dataclass(frozen=True, kw_only=True)
class Content:
    """What an author gives a note and can edit. Each field is a column of `Versioned`, unless `columns` converts it."""

    text: str
    status: NoteStatus = NoteStatus.OPEN
    importance: Annotated[int, Strict()] = 3
    tags: Sequence[str] = ()
    metadata: Any = None
    due_at: Time | None = None
    # A bare date is the end of that day.
    expires_at: Time | None = None
    # Left out, it is pinned if it replaces or repeats a pinned note.
    pinned: bool | None = None
    # Left out, it follows from where the note came from.
    shared: bool | None = None


NAMES = tuple(field.name for field in fields(Content))


def of(source: Content | Versioned) -> dict[str, Any]:
    """The content of a draft or a record, or that of a row as an author would give it."""
    values = {name: getattr(source, name) for name in NAMES}
    return values | {"due_at": source.due_as_given} if isinstance(source, Versioned) else values


def checked_text(kind: NoteKind, text: str) -> str:
    return bounds.text(text, "text", bounds.LESSON_TEXT if kind is NoteKind.LESSON else bounds.NOTE_TEXT)


def columns(kind: NoteKind, values: Mapping[str, Any], zone: ZoneInfo) -> dict[str, Any]:
    """Check some of a note's content, and return the columns that store it."""
    stored: dict[str, Any] = {}
    for name, value in values.items():
        match name:
            case "text":
                stored[name] = checked_text(kind, value)
            case "importance":
                stored[name] = bounds.importance(value)
            case "tags":
                stored["tags_json"] = json.dumps(bounds.tags(value))
            case "metadata":
                stored["metadata_json"] = bounds.metadata(value)
            case "due_at":
                stored |= {name: value and days.zoned(value, zone), "due_is_date": isinstance(value, days.BareDate)}
            case "expires_at":
                stored[name] = value and days.after(value, zone)
            case "shared" | "pinned":
                stored[name] = bool(value)
            case _:
                stored[name] = value
    return stored
