"""The lines of the reflection prompt, each with its texts cut to a width."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

from models.notes import book
from models.reflections import period
from models.reflections.claims import MAX_LESSONS
from models.reflections.period import PROMISE, Item, Strand
from models.tables.notes import Note
from scheduler.reflection import failures
from scheduler.reflection.sampling import Candidates
from search import lines

MAX_IN_FORCE = 5


@dataclass
class StrandLines:
    """Reads the lines of a strand. Of failures it keeps what it has read, and the lessons in force at each."""

    strand: Strand
    zone: ZoneInfo
    book: Collection[int]
    failed: dict[int, Item] = field(default_factory=dict)
    in_force: dict[int, list[int]] = field(default_factory=dict)

    async def __call__(self, ids: Sequence[int], width: int) -> dict[int, str]:
        is_promise = self.strand.kind == PROMISE
        # One extra character is read, to tell a truncated text from one that fits exactly.
        items = await (period.promise_items if is_promise else period.experience_items)(ids, width + 1)
        if self.strand.failed:
            self.failed |= {item.id: item for item in items}
            self.in_force |= {} if is_promise else await failures.in_force(items, self.book)
        return {item.id: self._line(item, width) for item in items}

    def _line(self, item: Item, width: int) -> str:
        if self.strand.kind == PROMISE:
            # The id is omitted, because a model would cite it as evidence and note ids overlap with experience ids.
            return lines.line([f"{item.status.lower()} promise", lines.day(item.at, self.zone)], item.text, width)
        line = lines.outcome_line(item, self.strand.kind, item.at, self.zone, width)
        if lessons := self.in_force.get(item.id):
            line += f" In force: {', '.join(f'lesson {id}' for id in lessons[:MAX_IN_FORCE])}."
        return line


def of_book(lessons: Sequence[Note], in_force: Collection[int]) -> Candidates:
    """Takes them in keeping order.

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
