"""Which notes a list or a search may return."""

import hashlib
import json
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from models import bounds
from models.tables.notes import UNARCHIVED, NoteKind, NoteOrigin, NoteStatus

MAX_METADATA_ENTRIES = 32


def tag_digest(tag: str) -> str:
    """A form of the tag that LIKE matches the same way on both databases, letter case included."""
    return f"<{hashlib.sha256(tag.encode()).hexdigest()[:16]}>"


def caseless_digest(tag: str) -> str:
    return tag_digest("#" + unicodedata.normalize("NFKC", tag).casefold())


def metadata_digests(metadata_json: str | None) -> list[str]:
    """A digest for each entry of an object, or one for any other value. Values that are equal as JSON get the same."""
    if metadata_json is None:
        return []
    value = json.loads(
        metadata_json, parse_float=lambda text: int(number) if (number := float(text)) % 1 == 0 else number
    )
    entries = value.items() if isinstance(value, dict) else [(None, value)]
    return [tag_digest(json.dumps(entry, sort_keys=True)) for entry in entries]


def filter_digests(tags: Iterable[str], metadata_json: str | None) -> str:
    """What a note's column of this name holds. Stored rows depend on it, so a change needs a migration."""
    return "".join([*map(caseless_digest, tags), *metadata_digests(metadata_json)])


@dataclass(frozen=True)
class NoteFilter:
    """Times are in UTC. `created_after` includes its instant and `created_before` does not.

    With `as_of`, the conditions apply to the notes as they were at that moment.
    """

    kinds: Sequence[NoteKind] | None = None
    statuses: Sequence[NoteStatus] = UNARCHIVED
    tags: Sequence[str] = ()
    any_tags: Sequence[str] | None = None
    ignore_tag_case: bool = False
    key: str | None = None
    metadata: object = None
    min_importance: int | None = None
    shared: bool | None = None
    pinned: bool | None = None
    origin: NoteOrigin | None = None
    created_after: datetime | None = None
    created_before: datetime | None = None
    as_of: datetime | None = None

    def __post_init__(self) -> None:
        bounds.tags(self.tags)
        bounds.tags(self.any_tags or (), "anyTags")
        bounds.count(self.metadata_digests, "metadata", MAX_METADATA_ENTRIES)
        if self.key is not None:
            bounds.note_key(self.key)
        if self.min_importance is not None:
            bounds.importance(self.min_importance, "minImportance")

    @property
    def exact_tags(self) -> Sequence[str]:
        return () if self.ignore_tag_case else self.tags

    @property
    def metadata_digests(self) -> list[str]:
        return metadata_digests(bounds.metadata(self.metadata))
