"""The input types of the client's methods."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any, TypedDict

from elysium_client._results import NoteKind, NoteStatus


@dataclass(frozen=True)
class NoteInput:
    """A note for `remember_all`. The fields are the arguments of `remember`."""

    text: str
    kind: NoteKind = "WORLDVIEW"
    _: KW_ONLY
    importance: int = 3
    status: NoteStatus = "OPEN"
    tags: Sequence[str] = ()
    metadata: Any = None
    due_at: date | None = None
    created_at: date | None = None
    supersedes: Sequence[str] = ()
    key: str | None = None


@dataclass(frozen=True)
class LessonInput:
    """A lesson of a reflection. `evidence` holds ids of experience, and `supersedes` ids of notes."""

    text: str
    _: KW_ONLY
    importance: int = 3
    evidence: Sequence[str] = ()
    supersedes: Sequence[str] = ()


@dataclass(frozen=True)
class Conclusion:
    """How a reflection ends: with up to four lessons. With none, `closing` becomes the lesson."""

    lessons: Sequence[LessonInput | str] = ()
    closing: str = ""


class NoteFilter(TypedDict, total=False):
    """A note must have one of the kinds, one of the statuses (left out: any but ARCHIVED), all of `tags`, one of
    `any_tags`, and each entry of `metadata`."""

    kinds: Sequence[NoteKind]
    statuses: Sequence[NoteStatus]
    tags: Sequence[str]
    any_tags: Sequence[str]
    ignore_tag_case: bool
    key: str
    metadata: Mapping[str, Any]
    min_importance: int
    created_after: date
    created_before: date


class NoteChanges(TypedDict, total=False):
    """What is left out is kept, and None clears."""

    text: str
    importance: int
    status: NoteStatus
    tags: Sequence[str]
    metadata: Any
    due_at: date | None
    reinforced_at: datetime


class LimitChanges(TypedDict, total=False):
    """What is left out is kept, and None clears the unit."""

    maximum: Decimal | float | str
    unit: str | None


class SettingsChanges(TypedDict, total=False):
    """What is left out is kept, and None inherits again."""

    reflection_hours: float | None
    reflection_min_thoughts: int | None
