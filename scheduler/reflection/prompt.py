"""The reflection prompt: the period, the book and the task, within a budget of characters."""

from collections import Counter
from collections.abc import Mapping

from models.leases import Shown
from models.notes import book as books
from models.reflections import period
from models.reflections.period import PROMISE, Strand
from models.scopes import View
from models.tables.reflections import Reflection, StudiedScope
from scheduler.reflection import instructions, lines
from scheduler.reflection.sampling import Budget
from scheduler.task import Prompt, section
from search.engine import Engine

MIN_CHARACTERS = 1_000
# No line is shorter, which bounds how many can be shown.
MIN_LINE_CHARACTERS = 30
# Texts are truncated to this length at first, and expanded if any budget remains.
INITIAL_TEXT_CHARACTERS = 300
# Failures get this share of the budget first. The book, and then archived lessons, each get a share of the rest.
FAILURE_SHARE = 2 / 3
BOOK_SHARE = 1 / 2
ARCHIVE_SHARE = 1 / 3

FAILURES = "## What failed"
EXPERIENCE = "## Experience, oldest first"
KEPT = "## Promises kept"
BOOK = "## Your lesson book, strongest first"
SHARED = "## Lessons that you already follow everywhere (do not repeat them)"
ONE_SCOPE = "All of it was for one user or project, and only there will your lessons be read."
ARCHIVE = "## Archived lessons that match what failed (repeat one word for word to bring it back)"


async def compose(engine: Engine, reflection: Reflection, max_characters: int) -> Prompt:
    view = await View.of_job(engine.store, reflection)
    agent = view.agent
    strands = await period.strands(reflection, max_characters // MIN_LINE_CHARACTERS)
    lessons = await books.lessons(engine.store, view.scope_id)
    # Even a trusted scope is shown no private lesson, since its own lessons can be read with a bound key.
    common = [one for one in await books.lessons(engine.store, agent.unscoped_id) if one.shared] if view.scope else []
    reader = lines.PeriodLines(engine.store, view, {lesson.id for lesson in lessons})
    groups = [reader.of(strand) for strand in strands]
    totals = Counter({"lessons": len(lessons) + len(common)})
    for strand in strands:
        totals[_name(strand)] += strand.total

    today = engine.store.now().astimezone(view.zone).date()
    opening = f"You are an AI agent, reflecting on your own recent work. Today is {today} ({view.zone})."
    if view.scope:
        opening += f" {ONE_SCOPE}"
    elif await StudiedScope.exists(reflection_id=reflection.id):
        opening += f" {instructions.MANY_USERS}"
    is_full = max_characters >= 2 * len(instructions.FULL)
    # The task comes last, because some servers silently cut the start of a prompt that is too long for them.
    task = instructions.FULL if is_full else instructions.BRIEF
    book_heading = f"{BOOK}\n{instructions.RECORDS}" if is_full and any(lesson.shown for lesson in lessons) else BOOK
    headings = {book_heading, *map(_heading, strands), *([ARCHIVE] if is_full else []), *([SHARED] if common else [])}
    fixed_parts = [opening, *headings, _omitted(totals, Counter()), task]
    budget = Budget(max_characters - len("\n\n".join(fixed_parts)), min(INITIAL_TEXT_CHARACTERS, max_characters // 16))

    failing = {strand.kind: group for strand, group in zip(strands, groups, strict=True) if strand.failed}
    await budget.allocate(list(failing.values()), FAILURE_SHARE)
    failed = [reader.failures[kind, id] for kind, group in failing.items() for id in group.lines]
    in_force = {id for _, ids in failed for id in ids}
    book = lines.of_book(await books.keeping_order(engine.store, agent, lessons), in_force)
    shared = lines.without_ids(common, "shared")
    evicted = await lines.evicted_matches(engine, view, [text for text, _ in failed]) if is_full and failed else []
    archive = lines.without_ids(evicted, "archived")
    await budget.allocate([book, shared], BOOK_SHARE)
    await budget.allocate([archive], ARCHIVE_SHARE)
    await budget.allocate(groups)
    await budget.allocate([book, shared, archive])
    await budget.expand([*groups, book, shared, archive])

    sections: dict[str, list[tuple[bool, int, str]]] = {FAILURES: [], EXPERIENCE: [], KEPT: []}
    shown = Counter({"lessons": len(book.lines) + len(shared.lines)})
    experience, notes = set[int](), {*book.lines, *shared.lines, *archive.lines}
    for strand, group in zip(strands, groups, strict=True):
        sections[_heading(strand)] += [(strand.kind == PROMISE, id, line) for id, line in group.lines.items()]
        shown[_name(strand)] += len(group.lines)
        (notes if strand.kind == PROMISE else experience).update(group.lines)
    parts = [
        opening,
        *(section(heading, [line for *_, line in sorted(found)]) for heading, found in sections.items()),
        section(book_heading, [book.lines[lesson.id] for lesson in lessons if lesson.id in book.lines]),
        section(SHARED, shared.lines.values()),
        section(ARCHIVE, archive.lines.values()),
        _omitted(totals, shown),
        task,
    ]
    text = "\n\n".join(filter(None, parts))
    return Prompt(text, Shown(frozenset(experience), frozenset(notes)))


def _heading(strand: Strand) -> str:
    return FAILURES if strand.failed else KEPT if strand.kind == PROMISE else EXPERIENCE


def _name(strand: Strand) -> str:
    return "failures" if strand.failed else f"{strand.kind.lower()}s"


def _omitted(totals: Mapping[str, int], shown: Mapping[str, int]) -> str:
    missing = [f"{total - shown[name]} of {total} {name}" for name, total in totals.items() if total > shown[name]]
    return f"This is a sample. Left out for lack of room: {', '.join(missing)}." if missing else ""
