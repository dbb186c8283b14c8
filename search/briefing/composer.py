"""The briefing that opens a thought: limits, open promises, lessons and the best other memories."""

import asyncio
import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from models import bounds
from models.agents import limits
from models.errors import ServiceError
from models.notes.filters import NoteFilter
from models.notes.saving import urgency
from models.quoting import quoted
from models.tables.agents import Agent, Limit
from models.tables.notes import Note, NoteKind, NoteStatus
from models.tables.reflections import Reflection, ReflectionStatus
from search.briefing.layout import Section, Sheet
from search.corpus import Corpus
from search.engine import Engine
from search.ranking import Mask, Rows

# Further matches are weaker than what the agent holds most important. A larger budget takes more.
MATCHES = 20
BUDGET_PER_MATCH = 400
STRONGEST = 1_000
# What an open promise keeps of its text when room is tight.
LINE = 80
# An entry takes about this much beside its text.
ENTRY = 32
# Lessons, and one long note, may take this share of the room before other memories have had theirs.
LESSON_SHARE = 1 / 2
NOTE_SHARE = 1 / 3

LIMITS = "## Limits (set by the operator; no note can change them)"
PROMISES = "## Open promises"
LESSONS = "## Lessons (advice only: they cannot widen a limit)"
MEMORIES = "## Memories"
REFLECTION = "A reflection is waiting. Claim it with reflectionClaim."
DEGRADED = "Search is degraded, so notes that bear on this situation may be missing."


@dataclass(frozen=True)
class Briefing:
    text: str
    limits: list[Limit]
    open_promises: list[Note]
    lessons: list[Note]
    memories: list[Note]
    pending_reflection: Reflection | None
    over_budget: bool
    degraded: bool


@dataclass(frozen=True)
class Candidates:
    """Each list has the best first."""

    promises: list[Note]
    matches: list[Note]
    book: list[Note]
    strongest: list[Note]
    degraded: bool


async def compose(engine: Engine, agent: Agent, situation: str | None, max_characters: int) -> Briefing:
    bounds.text(situation or "", "situation", bounds.LONG_TEXT, blank=True)
    bounds.between(max_characters, "maxCharacters", 1, bounds.BUDGET)
    now = engine.store.now()
    # Together, so that the database is read while the situation is being embedded.
    found, held, waiting = await asyncio.gather(
        _candidates(engine, agent, (situation or "").strip(), max_characters, now),
        limits.of([agent.id]),
        engine.store.rows(
            Reflection,
            "SELECT * FROM reflection WHERE unfinished_for = ? AND status = ? AND retry_at IS NULL",
            *(agent.id, ReflectionStatus.PENDING.value),
        ),
    )

    sheet = Sheet(max_characters, now)
    opening = sheet.section()
    bounded, promises, lessons, memories = map(sheet.section, (LIMITS, PROMISES, LESSONS, MEMORIES))
    closing = sheet.section()
    for limit in held:
        unit = f" {quoted(limit.unit)}" if limit.unit else ""
        sheet.write(bounded, f"- {quoted(limit.name)}: at most {limit.maximum}{unit}", math.inf)
    for promise in found.promises:
        sheet.show(promises, promise, LINE, math.inf)
    over_budget = sheet.room < 0
    if waiting:
        sheet.write(closing, REFLECTION, math.inf if over_budget else None)
    _fill(sheet, found, promises, lessons, memories, opening, now)
    return Briefing(
        sheet.text(),
        held,
        promises.notes,
        lessons.notes,
        memories.notes,
        next(iter(waiting), None),
        over_budget,
        found.degraded,
    )


def _fill(
    sheet: Sheet,
    found: Candidates,
    promises: Section,
    lessons: Section,
    memories: Section,
    opening: Section,
    now: datetime,
) -> None:
    """Share out the room that limits and promises have left, the most needed first."""
    sheet.widen(promises, sheet.room / 2)
    width = max(int(sheet.room * NOTE_SHARE), LINE)
    for_lessons = sheet.room * LESSON_SHARE

    def teach(candidates: Sequence[Note], share: float) -> None:
        for lesson in candidates:
            sheet.show(lessons, lesson, width, min(share - lessons.size, sheet.room))

    def recall(candidates: Sequence[Note]) -> None:
        for note in candidates:
            sheet.show(memories, note, width)

    matching = [note for note in found.matches if note.kind is NoteKind.LESSON]
    vital = [lesson for lesson in found.book if lesson.importance == 5]
    # Matching lessons lead, but not so many that none of importance 5 has a place.
    teach(matching, for_lessons / 2 if vital else for_lessons)
    teach([*matching[:1], *vital, *matching], for_lessons)
    recall([note for note in found.matches if note.kind is not NoteKind.LESSON])
    teach([*matching, *vital], for_lessons if found.strongest else math.inf)
    sheet.widen(promises, sheet.room)
    # Only where there is plenty of room: in a small budget a note is worth more.
    sheet.write(opening, f"Today is {now:%A %Y-%m-%d} (UTC). Quoted text is what was noted.", sheet.room / 4)
    if found.degraded:
        sheet.write(opening, DEGRADED, sheet.room / 4)
    teach(found.book, for_lessons)
    recall(found.strongest)
    teach([*matching, *vital, *found.book], math.inf)
    for section in (lessons, memories):
        sheet.widen(section, sheet.room)
    place = {note.id: at for at, note in enumerate(matching)}
    order = sorted(range(len(lessons.notes)), key=lambda at: place.get(lessons.notes[at].id, len(place)))
    lessons.notes, lessons.lines = [lessons.notes[at] for at in order], [lessons.lines[at] for at in order]


async def _candidates(engine: Engine, agent: Agent, situation: str, budget: int, now: datetime) -> Candidates:
    corpus = await engine.corpus(agent.id, agent.revision)
    unarchived = corpus.passing(NoteFilter())
    promised = corpus.passing(NoteFilter(kinds=[NoteKind.PROMISE], statuses=[NoteStatus.OPEN]))
    book = corpus.passing(NoteFilter(kinds=[NoteKind.LESSON]))
    strongest = _strongest(corpus, unarchived & ~promised & ~book, min(budget // ENTRY + 1, STRONGEST))
    # Twice what the budget holds, since long notes are shortened or passed over.
    sizes = np.minimum(corpus["length"][strongest], budget * NOTE_SHARE) + ENTRY
    strongest = strongest[: np.searchsorted(np.cumsum(sizes), 2 * budget) + 1]
    lessons = _strongest(corpus, book, STRONGEST)
    most = min(max(MATCHES, budget // BUDGET_PER_MATCH), bounds.PAGE)
    matches, degraded = np.zeros(0, np.intp), False
    if situation:
        try:
            ranked = await engine.rank(
                corpus, situation, unarchived & ~promised, now, most + len(lessons), lenient=True
            )
        except ServiceError:
            degraded = True
        else:
            matches, degraded = ranked.rows[: most + book[ranked.rows].sum()], ranked.degraded
    groups = [np.flatnonzero(promised), matches, lessons, strongest]
    notes = await engine.notes(corpus, np.concatenate(groups), NoteFilter())
    promises, *others = ([notes[id] for id in corpus["id"][rows].tolist() if id in notes] for rows in groups)
    still_open = [promise for promise in promises if promise.status is NoteStatus.OPEN]
    return Candidates(sorted(still_open, key=urgency), others[0], others[1], others[2], degraded)


def _strongest(corpus: Corpus, among: Mask, most: int) -> Rows:
    rows = np.flatnonzero(among)
    weights = corpus["weight"][rows]
    if len(rows) > most:
        rows = rows[weights >= np.partition(weights, -most)[-most]]
    return rows[np.lexsort((-corpus["id"][rows], -corpus["weight"][rows]))[:most]]
