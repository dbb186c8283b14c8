"""Which notes a list or a search may return."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from models import bounds
from models.tables.notes import UNARCHIVED, NoteKind, NoteStatus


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
