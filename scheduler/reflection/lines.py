"""The lines of the reflection prompt, each with its texts cut to a width."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, zip_longest
from typing import Any

from models.db.store import Store
from models.errors import ServiceError
from models.notes import book, track_records
from models.notes.filters import NoteFilter
from models.reflections import period
from models.reflections.claims import MAX_LESSONS
from models.reflections.period import PROMISE, Strand
from models.revisions import text_of
from models.scopes import View
from models.tables.notes import ArchiveReason, Note, NoteKind, NoteStatus
from models.tables.pitfalls import Pitfall
from models.tables.reflections import Experience
from scheduler.reflection.sampling import Candidates, spread
from search import lines, pitfalls
from search.engine import Engine

MAX_IN_FORCE = 5
MAX_SEARCHES = 20
MAX_ARCHIVED = 8
ARCHIVED_LESSONS = NoteFilter(kinds=[NoteKind.LESSON], statuses=[NoteStatus.ARCHIVED])


@dataclass
class PeriodLines:
    """Reads the lines of a period. Of failures it keeps the text, and the lessons of the book that were in force."""

    store: Store
    view: View
    book: Collection[int]
    failures: dict[tuple[str, int], tuple[str, list[int]]] = field(default_factory=dict)

    def of(self, strand: Strand) -> Candidates:
        return Candidates(partial(self._read, strand), spread(strand.ids))

    async def _read(self, strand: Strand, ids: Sequence[int], width: int) -> dict[int, str]:
        # One extra character is read, to tell a truncated text from one that fits exactly.
        table: Any = Note if strand.kind == PROMISE else Experience
        items = await period.items(self.store, table, ids, width + 1)
        if strand.failed:
            thoughts = {item.id: item.thought_id or item.id for item in items if isinstance(item, Experience)}
            shown = await track_records.shown_to(set(thoughts.values()))
            for item in items:
                lessons = [id for id in shown[thoughts[item.id]] if id in self.book] if thoughts else []
                self.failures[strand.kind, item.id] = text_of(item), lessons
        moves = [item for item in items if isinstance(item, Experience) and item.pitfall]
        found = await pitfalls.of_moves(self.store, self.view, moves)
        return {item.id: self._line(item, found.get(item.id), width) for item in items}

    def _line(self, item: Experience | Note, pitfall: Pitfall | None, width: int) -> str:
        zone = self.view.zone
        if isinstance(item, Note):
            # The id is omitted, because a model would cite it as evidence and note ids overlap with experience ids.
            facts = [f"{item.status.lower()} promise", lines.day(item.reinforced_at, zone)]
            return lines.line(facts, item.text, width)
        _, lessons = self.failures.get((item.kind, item.id), ("", []))
        in_force = ", ".join(f"lesson {id}" for id in lessons[:MAX_IN_FORCE])
        line = pitfalls.line(pitfall, zone, width, id=item.id) if pitfall else lines.experience_line(item, zone, width)
        return line + (f" In force: {in_force}." if in_force else "")


async def evicted_matches(engine: Engine, view: View, failures: Sequence[str]) -> list[Note]:
    """The lessons that left the view's own book and match one of the first failures. The best match of each leads.

    Those that were archived on request, superseded or discredited left for a reason, and are not offered again.
    """
    archived = Note.filter(scope_id=view.scope_id, kind=NoteKind.LESSON, status=NoteStatus.ARCHIVED)
    if not await archived.filter(archive_reason=ArchiveReason.BOOK_FULL).exists():
        return []
    matches, own = [], replace(view, reads_unscoped=False)
    for query in list(dict.fromkeys(failures))[:MAX_SEARCHES]:
        with suppress(ServiceError):  # A reflection goes on while search is unavailable.
            found = (hit.document for hit in (await engine.search(own, query, ARCHIVED_LESSONS, MAX_ARCHIVED)).hits)
            matches.append([n for n in found if n.archive_reason is ArchiveReason.BOOK_FULL and not n.is_discredited])
    best = {lesson.id: lesson for lesson in chain.from_iterable(zip_longest(*matches)) if lesson}
    return list(best.values())[:MAX_ARCHIVED]


def of_book(lessons: Sequence[Note], in_force: Collection[int]) -> Candidates:
    """The lines of the book. `lessons` must be in the order in which it keeps them, the first to leave at the end.

    Those that await a verdict are selected first: the ones in force at a failure, then the ones about to leave.
    """
    evictable = {lesson.id for lesson in lessons[book.CAPACITY - MAX_LESSONS :]}

    def facts(lesson: Note) -> list[str]:
        leaving = ["next to go when the book is full"] if lesson.id in evictable else []
        return [f"lesson {lesson.id}", *_record(lesson), *leaving]

    ordered = sorted(lessons, key=lambda lesson: (lesson.id not in in_force, lesson.id not in evictable))
    return _candidates({lesson.id: (facts(lesson), lesson.text) for lesson in ordered})


def without_ids(lessons: Sequence[Note], label: str) -> Candidates:
    """Lessons that are not in the book. They have no ids, since they take no verdict and cannot be superseded."""
    return _candidates({lesson.id: ([label, *_record(lesson)], lesson.text) for lesson in lessons})


def _record(lesson: Note) -> list[str]:
    facts = [f"importance {lesson.importance}"]
    if lesson.helpful or lesson.harmful:
        facts.append(f"helped {lesson.helpful}, harmed {lesson.harmful}")
    if lesson.shown:
        facts.append(f"shown {lesson.shown}, then succeeded {lesson.succeeded}, failed {lesson.failed}")
    return facts


def _candidates(entries: dict[int, tuple[list[str], str]]) -> Candidates:
    async def read(ids: Sequence[int], width: int) -> dict[int, str]:
        return {id: lines.line(*entries[id], width) for id in ids}

    return Candidates(read, list(entries))
