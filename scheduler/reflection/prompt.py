"""The reflection prompt: the period, the book and the task, within a budget of characters."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from models import bounds
from models.notes import book
from models.quoting import quoted
from models.reflections import period
from models.reflections.claims import MAX_LESSONS
from models.reflections.period import PROMISE, Strand
from models.tables.notes import Note
from models.tables.reflections import ExperienceKind, ExperienceStatus, Reflection
from scheduler.reflection import instructions
from scheduler.reflection.sampling import Pool, Room, spread

LEAST = 1_000
# No line is shorter, which bounds how many can be shown.
SHORTEST_LINE = 30
# What a text keeps until everything else has had its turn.
WIDTH = 300
# The share of the room that failures take first, and the share of the rest that the book takes next.
FAILURE_SHARE = 2 / 3
BOOK_SHARE = 1 / 2

FAILURES = "## What failed"
EXPERIENCE = "## Experience, oldest first"
KEPT = "## Promises kept"
BOOK = "## Your lesson book, strongest first"


@dataclass(frozen=True)
class Prompt:
    """With the ids that it shows, which are the only ones that a reply can know."""

    text: str
    experience: frozenset[int]
    lessons: frozenset[int]


async def prompt(reflection: Reflection, max_characters: int, now: datetime) -> str:
    return (await compose(reflection, max_characters, now)).text


async def compose(reflection: Reflection, max_characters: int, now: datetime) -> Prompt:
    bounds.between(max_characters, "maxCharacters", LEAST, bounds.BUDGET)
    strands = await period.strands(reflection, max_characters // SHORTEST_LINE)
    lessons = await book.lessons(reflection.agent_id)
    pools = [Pool(partial(_lines, strand), spread(strand.ids)) for strand in strands]
    shelf = _shelf(lessons)
    totals = Counter({"lessons": len(lessons)})
    for strand in strands:
        totals[_name(strand)] += strand.total

    opening = f"You are an AI agent, reflecting on your own recent work. Today is {now:%Y-%m-%d} (UTC)."
    # The task comes last, because some servers silently cut the start of a prompt that is too long for them.
    asked = instructions.FULL if max_characters >= 2 * len(instructions.FULL) else instructions.BRIEF
    frame = [opening, *{_heading(strand) for strand in strands}, BOOK, _left_out(totals, Counter()), asked]
    room = Room(max_characters - len("\n\n".join(frame)), min(WIDTH, max_characters // 16))
    await room.share([pool for pool, strand in zip(pools, strands, strict=True) if strand.failed], FAILURE_SHARE)
    await room.share([shelf], BOOK_SHARE)
    await room.share(pools)
    await room.share([shelf])
    await room.widen([*pools, shelf])

    sections: dict[str, list[tuple[bool, int, str]]] = {FAILURES: [], EXPERIENCE: [], KEPT: []}
    shown = Counter({"lessons": len(shelf.lines)})
    citable: set[int] = set()
    for strand, pool in zip(strands, pools, strict=True):
        sections[_heading(strand)] += [(strand.kind == PROMISE, id, line) for id, line in pool.lines.items()]
        shown[_name(strand)] += len(pool.lines)
        citable.update(() if strand.kind == PROMISE else pool.lines)
    parts = [
        opening,
        *(_section(heading, [line for *_, line in sorted(lines)]) for heading, lines in sections.items()),
        _section(BOOK, [shelf.lines[lesson.id] for lesson in lessons if lesson.id in shelf.lines]),
        _left_out(totals, shown),
        asked,
    ]
    return Prompt("\n\n".join(filter(None, parts)), frozenset(citable), frozenset(shelf.lines))


def _shelf(lessons: Sequence[Note]) -> Pool:
    """The lessons that this reflection could push out are shown first, while a verdict can still save them."""
    safe, leaving = lessons[: book.CAPACITY - MAX_LESSONS], lessons[book.CAPACITY - MAX_LESSONS :]
    by_id = {lesson.id: lesson for lesson in (*leaving, *safe)}

    def line(lesson: Note, width: int) -> str:
        facts = [f"lesson {lesson.id}", f"importance {lesson.importance}"]
        if lesson.helpful or lesson.harmful:
            facts.append(f"helped {lesson.helpful}, harmed {lesson.harmful}")
        if lesson in leaving:
            facts.append("next to go when the book is full")
        return f"- [{', '.join(facts)}] {quoted(lesson.text, width)}"

    async def read(ids: Sequence[int], width: int) -> dict[int, str]:
        return {id: line(by_id[id], width) for id in ids}

    return Pool(read, list(by_id))


async def _lines(strand: Strand, ids: Sequence[int], width: int) -> dict[int, str]:
    lines = {}
    # One character more than is shown tells a text that was cut from one that just fits.
    for item in await period.items(strand.kind, ids, width + 1):
        status, kind = item.status.lower(), strand.kind.lower()
        if strand.kind == PROMISE:
            # Without its id, which a model would cite as evidence: notes and experience are numbered apart.
            facts = [f"{status} {kind}"]
        elif strand.kind != ExperienceKind.THOUGHT and item.status == ExperienceStatus.OPEN:
            facts = [f"id {item.id}", f"{status} {kind}"]
        else:
            facts = [f"id {item.id}", kind]
        if item.succeeded is not None:
            facts.append("succeeded" if item.succeeded else "failed")
        result = f" Result: {quoted(item.result, width)}" if item.result else ""
        lines[item.id] = f"- [{', '.join(facts)}, {item.at:%Y-%m-%d}] {quoted(item.text, width)}{result}"
    return lines


def _heading(strand: Strand) -> str:
    return FAILURES if strand.failed else KEPT if strand.kind == PROMISE else EXPERIENCE


def _name(strand: Strand) -> str:
    return "failures" if strand.failed else f"{strand.kind.lower()}s"


def _section(heading: str, lines: Sequence[str]) -> str:
    return "\n".join([heading, *lines]) if lines else ""


def _left_out(totals: Mapping[str, int], shown: Mapping[str, int]) -> str:
    missing = [f"{total - shown[name]} of {total} {name}" for name, total in totals.items() if total > shown[name]]
    return f"This is a sample. Left out for lack of room: {', '.join(missing)}." if missing else ""
