"""The reflection prompt: the period, the book and the task, within a budget of characters."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import partial
from zoneinfo import ZoneInfo

from models import bounds
from models.agents import registry
from models.leases import Shown
from models.notes import book
from models.quoting import quoted
from models.reflections import period
from models.reflections.claims import MAX_LESSONS
from models.reflections.period import PROMISE, Strand
from models.tables.notes import Note
from models.tables.reflections import ExperienceKind, ExperienceStatus, Reflection, StudiedScope
from scheduler.reflection import instructions
from scheduler.reflection.sampling import Budget, Candidates, spread
from scheduler.task import Prompt

MIN_CHARACTERS = 1_000
# No line is shorter, which bounds how many can be shown.
MIN_LINE_CHARACTERS = 30
# Texts are truncated to this length at first, and expanded if any budget remains.
INITIAL_TEXT_CHARACTERS = 300
# Failures get this share of the budget first. The lesson book then gets its share of the rest.
FAILURE_SHARE = 2 / 3
BOOK_SHARE = 1 / 2

FAILURES = "## What failed"
EXPERIENCE = "## Experience, oldest first"
KEPT = "## Promises kept"
BOOK = "## Your lesson book, strongest first"


async def compose(reflection: Reflection, max_characters: int, now: datetime) -> Prompt:
    bounds.between(max_characters, "maxCharacters", MIN_CHARACTERS, bounds.BUDGET)
    zone = await registry.zone(reflection.agent_id)
    strands = await period.strands(reflection, max_characters // MIN_LINE_CHARACTERS)
    lessons = await period.lessons(reflection)
    groups = [Candidates(partial(_lines, strand, zone), spread(strand.ids)) for strand in strands]
    book_lines = _book_lines(lessons)
    totals = Counter({"lessons": len(lessons)})
    for strand in strands:
        totals[_name(strand)] += strand.total

    today = now.astimezone(zone).date()
    opening = f"You are an AI agent, reflecting on your own recent work. Today is {today} ({zone})."
    if await StudiedScope.exists(reflection_id=reflection.id):
        opening += f" {instructions.MANY_USERS}"
    # The task comes last, because some servers silently cut the start of a prompt that is too long for them.
    task = instructions.FULL if max_characters >= 2 * len(instructions.FULL) else instructions.BRIEF
    fixed_parts = [opening, *{_heading(strand) for strand in strands}, BOOK, _omitted(totals, Counter()), task]
    budget = Budget(max_characters - len("\n\n".join(fixed_parts)), min(INITIAL_TEXT_CHARACTERS, max_characters // 16))
    await budget.allocate(
        [group for group, strand in zip(groups, strands, strict=True) if strand.failed], FAILURE_SHARE
    )
    await budget.allocate([book_lines], BOOK_SHARE)
    await budget.allocate(groups)
    await budget.allocate([book_lines])
    await budget.expand([*groups, book_lines])

    sections: dict[str, list[tuple[bool, int, str]]] = {FAILURES: [], EXPERIENCE: [], KEPT: []}
    shown = Counter({"lessons": len(book_lines.lines)})
    experience, notes = set[int](), set(book_lines.lines)
    for strand, group in zip(strands, groups, strict=True):
        sections[_heading(strand)] += [(strand.kind == PROMISE, id, line) for id, line in group.lines.items()]
        shown[_name(strand)] += len(group.lines)
        (notes if strand.kind == PROMISE else experience).update(group.lines)
    parts = [
        opening,
        *(_section(heading, [line for *_, line in sorted(lines)]) for heading, lines in sections.items()),
        _section(BOOK, [book_lines.lines[lesson.id] for lesson in lessons if lesson.id in book_lines.lines]),
        _omitted(totals, shown),
        task,
    ]
    return Prompt("\n\n".join(filter(None, parts)), Shown(frozenset(experience), frozenset(notes)))


def _book_lines(lessons: Sequence[Note]) -> Candidates:
    """Lessons that this reflection could evict are selected first, so that a verdict can still keep them."""
    lessons = book.keeping_order(lessons)
    safe, evictable = lessons[: book.CAPACITY - MAX_LESSONS], lessons[book.CAPACITY - MAX_LESSONS :]
    by_id = {lesson.id: lesson for lesson in (*evictable, *safe)}

    def line(lesson: Note, width: int) -> str:
        facts = [f"lesson {lesson.id}", f"importance {lesson.importance}"]
        if lesson.helpful or lesson.harmful:
            facts.append(f"helped {lesson.helpful}, harmed {lesson.harmful}")
        if lesson in evictable:
            facts.append("next to go when the book is full")
        return f"- [{', '.join(facts)}] {quoted(lesson.text, width)}"

    async def read(ids: Sequence[int], width: int) -> dict[int, str]:
        return {id: line(by_id[id], width) for id in ids}

    return Candidates(read, list(by_id))


async def _lines(strand: Strand, zone: ZoneInfo, ids: Sequence[int], width: int) -> dict[int, str]:
    lines = {}
    # One extra character is read, to tell a truncated text from one that fits exactly.
    for item in await period.items(strand.kind, ids, width + 1):
        status, kind = item.status.lower(), strand.kind.lower()
        if strand.kind == PROMISE:
            # The id is omitted, because a model would cite it as evidence and note ids overlap with experience ids.
            facts = [f"{status} {kind}"]
        elif strand.kind != ExperienceKind.THOUGHT and item.status == ExperienceStatus.OPEN:
            facts = [f"id {item.id}", f"{status} {kind}"]
        else:
            facts = [f"id {item.id}", kind]
        if item.succeeded is not None:
            facts.append("succeeded" if item.succeeded else "failed")
        result = f" Result: {quoted(item.result, width)}" if item.result else ""
        lines[item.id] = (
            f"- [{', '.join(facts)}, {item.at.astimezone(zone):%Y-%m-%d}] {quoted(item.text, width)}{result}"
        )
    return lines


def _heading(strand: Strand) -> str:
    return FAILURES if strand.failed else KEPT if strand.kind == PROMISE else EXPERIENCE


def _name(strand: Strand) -> str:
    return "failures" if strand.failed else f"{strand.kind.lower()}s"


def _section(heading: str, lines: Sequence[str]) -> str:
    return "\n".join([heading, *lines]) if lines else ""


def _omitted(totals: Mapping[str, int], shown: Mapping[str, int]) -> str:
    missing = [f"{total - shown[name]} of {total} {name}" for name, total in totals.items() if total > shown[name]]
    return f"This is a sample. Left out for lack of room: {', '.join(missing)}." if missing else ""
