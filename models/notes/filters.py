"""Which notes a list or a search may return."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from tortoise.queryset import QuerySet

from models import bounds
from models.tables.notes import UNARCHIVED, Note, NoteKind, NoteStatus


def tag_digest(tag: str) -> str:
    """A form of the tag that LIKE matches the same way on both databases, letter case included."""
    return f"<{hashlib.sha256(tag.encode()).hexdigest()[:16]}>"


@dataclass(frozen=True)
class NoteFilter:
    """Times are in UTC. `created_after` includes its instant and `created_before` does not."""

    kinds: Sequence[NoteKind] | None = None
    statuses: Sequence[NoteStatus] = UNARCHIVED
    tags: Sequence[str] = ()
    min_importance: int | None = None
    created_after: datetime | None = None
    created_before: datetime | None = None

    def __post_init__(self) -> None:
        bounds.tags(self.tags)
        if self.min_importance is not None:
            bounds.importance(self.min_importance, "minImportance")

    def notes(self, agent_id: int) -> QuerySet[Note]:
        conditions = {
            "kind__in": None if self.kinds is None else set(self.kinds),
            "importance__gte": self.min_importance,
            "created_at__gte": self.created_after,
            "created_at__lt": self.created_before,
        }
        notes = Note.filter(agent_id=agent_id, status__in=set(self.statuses))
        for tag in self.tags:
            notes = notes.filter(tag_digests__contains=tag_digest(tag))
        return notes.filter(**{name: value for name, value in conditions.items() if value is not None})
