"""What a thought's briefing showed, and why. Only ids and positions are kept, so no text outlasts an erasure."""

import json
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from models.db.store import AgentTransaction
from models.notes import track_records
from models.revisions import Document, Source, text_of
from models.tables.notes import Showing
from models.tables.reflections import Briefed, Experience

# A stretch of a document's `text` or `result`: that field's name, the start and the end.
Part = tuple[str, int, int]


class Shown(NamedTuple):
    """`parts` are what was quoted of the texts that were not shown whole. `length` is what the document had then."""

    section: str
    source: Source
    id: int
    why: list[str]
    parts: Sequence[Part] = ()
    length: int = 0

    def passages(self, document: Document) -> list[str]:
        """The positions mean nothing once an edit has changed the length."""
        parts = self.parts if len(text_of(document)) == self.length else ()
        return [getattr(document, field)[start:end] for field, start, end in parts]


class Opening(NamedTuple):
    """What a thought opened with: all that was shown, the lessons that matched, and the closest of those."""

    shown: Sequence[Shown]
    matching_lessons: Sequence[int]
    closest_lessons: Sequence[int]


async def record(tx: AgentTransaction, thought: Experience, opening: Opening) -> None:
    await track_records.record_shown(tx, thought, opening.matching_lessons, opening.closest_lessons)
    if shown := opening.shown:
        listed = json.dumps(shown, ensure_ascii=False, separators=(",", ":"))
        await tx.store.sql(
            "INSERT INTO briefed (thought_id, shown_at, shown_json) VALUES (?, ?, ?)", thought.id, tx.now, listed
        )


async def to(thought_ids: Sequence[int]) -> list[list[Shown]]:
    """What was shown to each of these thoughts."""
    listed = {row.thought_id: json.loads(row.shown_json) for row in await Briefed.filter(thought_id__in=thought_ids)}
    return [[Shown(name, Source(source), *rest) for name, source, *rest in listed.get(one, ())] for one in thought_ids]


async def expire(now: datetime) -> None:
    for table in (Briefed, Showing):
        await table.filter(shown_at__lt=now - track_records.RETENTION).delete()
