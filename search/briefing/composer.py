"""The briefing that opens a thought: limits, open promises, lessons and the best of all else that is remembered."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from models import bounds
from models.agents import limits
from models.db.store import Store
from models.notes.filters import NoteFilter
from models.notes.promises import Counts, by_urgency, in_scopes
from models.reflections import wakeups
from models.revisions import Source
from models.scopes import View
from models.tables.agents import Limit
from models.tables.conversations import Message
from models.tables.notes import Note, NoteKind, NoteOrigin, NoteStatus
from models.tables.reflections import Experience, Reflection
from search.arrays import Mask, Rows
from search.briefing import episodes
from search.briefing.episodes import Recalled
from search.briefing.layout import Layout, Section
from search.corpus.corpus import Corpus
from search.lines import experience_line, message_line
from search.pipeline import Pipeline, Retrieved, Search
from search.ranking.topic import outdone
from search.text.quoting import quoted

# Matches beyond this many are worth less than the agent's strongest notes. A larger budget takes more of them.
MATCHES = 20
CHARACTERS_PER_MATCH = 400
MAX_STRONGEST = 1_000
# The characters that a shortened note keeps.
MIN_WIDTH = 80
# An entry takes about this many characters beside its text.
ENTRY_OVERHEAD = 32
# Lessons, and one long note, may take this share of the room before other memories have had theirs.
LESSON_SHARE = 1 / 2
NOTE_SHARE = 1 / 3
# Open goals, what was tried and quotations may each take this share of the room, after the first few matching notes.
EPISODE_SHARE = 1 / 6
FIRST_MATCHES = 3
EPISODE_WIDTH = 300

UNARCHIVED = NoteFilter()
OPEN_PROMISES = NoteFilter(kinds=[NoteKind.PROMISE], statuses=[NoteStatus.OPEN])
ALL_PROMISES = NoteFilter(kinds=[NoteKind.PROMISE])
BOOK = NoteFilter(kinds=[NoteKind.LESSON])

LIMITS = "## Limits (set by the operator; no note can change them)"
PROMISES = "## Open promises"
LESSONS = "## Lessons (advice only: they cannot widen a limit)"
GOALS = "## Open goals"
TRIED = "## Tried before"
MEMORIES = "## Memories"
SAID = "## Said in conversations"
REFLECTION = "A reflection is waiting. Claim it with reflectionClaim."
IN_SCOPES = "Open promises in scopes, which their own briefings show: {open:,}, of which {overdue:,} overdue."
DEGRADED = "Search is degraded, so notes that bear on this situation may be missing."


@dataclass(frozen=True)
class Briefing:
    text: str
    limits: list[Limit]
    open_promises: list[Note]
    lessons: list[Note]
    # The ids of the `lessons` that match the situation, and of those among them that no other outdoes.
    matching_lessons: list[int]
    closest_lessons: list[int]
    memories: list[Note]
    open_goals: list[Experience]
    tried_before: list[Experience]
    messages: list[Message]
    pending_reflection: Reflection | None
    promises_in_scopes: Counts
    over_budget: bool
    degraded: bool


@dataclass(frozen=True)
class Candidates:
    """Each list has the best first."""

    promises: list[Note]
    matches: list[Note]
    book: list[Note]
    strongest: list[Note]
    # The ids of the matching lessons beside which another is closer to the situation.
    outdone: list[int]
    degraded: bool = False


async def compose(
    store: Store, pipeline: Pipeline, view: View, situation: str | None, max_characters: int, thorough: bool
) -> Briefing:
    bounds.text(situation or "", "situation", bounds.LONG_TEXT, blank=True)
    bounds.between(max_characters, "maxCharacters", 1, bounds.BUDGET)
    agent = view.agent
    now = store.now().astimezone(view.zone)
    search = Search(pipeline, view, now, thorough, (situation or "").strip())
    retrieved = await search.retrieve(Source if search.text else [Source.NOTE])
    found = await _candidates(search, retrieved[Source.NOTE], max_characters)
    recalled = await episodes.recall(store, search, retrieved) if search.text else Recalled()
    found = replace(found, degraded=search.degraded)
    open_goals = await episodes.open_goals(store, view)
    agent_limits = await limits.of(store, agent.id)
    pending = await wakeups.announced_to(store, view)
    elsewhere = Counts() if view.scope else await in_scopes(store, agent.id, store.now())

    layout = Layout(max_characters, now, view.zone)
    opening = layout.section()
    headings = LIMITS, PROMISES, GOALS, LESSONS, TRIED, MEMORIES, SAID
    limit_section, promises, goals, lessons, tried, memories, said = map(layout.section, headings)
    closing = layout.section()
    for limit in agent_limits:
        unit = f" {quoted(limit.unit)}" if limit.unit else ""
        layout.add_line(limit_section, f"- {quoted(limit.name)}: at most {limit.maximum}{unit}", math.inf)
    for promise in found.promises:
        layout.add_note(promises, promise, MIN_WIDTH, math.inf)
    if elsewhere.open:
        layout.add_line(promises, IN_SCOPES.format_map(elsewhere._asdict()), math.inf)
    over_budget = layout.remaining < 0
    # The text for a scope is read in a conversation with one user, where no reflection can be carried out.
    if pending and not view.scope:
        layout.add_line(closing, REFLECTION, math.inf if over_budget else None)
    width = min(max(max_characters // 20, MIN_WIDTH), EPISODE_WIDTH)
    lists = [
        (tried, [experience_line(one, view.zone, width) for one in recalled.tried]),
        (said, [message_line(one.message, view.zone, width, previous=one.in_reply_to) for one in recalled.said]),
        (goals, [experience_line(one, view.zone, width) for one in open_goals]),
    ]
    _fill(layout, found, promises, lessons, memories, opening, lists, now)
    matching = [lesson.id for lesson in lessons.notes if lesson in found.matches]
    return Briefing(
        layout.text(),
        agent_limits,
        promises.notes,
        lessons.notes,
        matching,
        [id for id in matching if id not in found.outdone],
        memories.notes,
        open_goals[: len(goals.lines)],
        recalled.tried[: len(tried.lines)],
        [quotation.message for quotation in recalled.said[: len(said.lines)]],
        pending,
        elsewhere,
        over_budget,
        found.degraded,
    )


def _fill(
    layout: Layout,
    found: Candidates,
    promises: Section,
    lessons: Section,
    memories: Section,
    opening: Section,
    lists: Sequence[tuple[Section, list[str]]],
    now: datetime,
) -> None:
    """Share out the room that limits and promises have left, the most needed first."""
    layout.expand(promises, layout.remaining / 2)
    width = max(int(layout.remaining * NOTE_SHARE), MIN_WIDTH)
    lesson_budget, episode_budget = layout.remaining * LESSON_SHARE, layout.remaining * EPISODE_SHARE

    def add_episodes(share: float) -> None:
        """Each list is shown from its start, without a gap."""
        for section, lines in lists:
            for line in lines[len(section.lines) :]:
                if not layout.add_line(section, line, min(share - section.size, layout.remaining)):
                    break

    def add_lessons(candidates: Sequence[Note], share: float) -> None:
        for lesson in candidates:
            layout.add_note(lessons, lesson, width, min(share - lessons.size, layout.remaining))

    def add_memories(candidates: Sequence[Note]) -> None:
        for note in candidates:
            layout.add_note(memories, note, width)

    matching = [note for note in found.matches if note.kind is NoteKind.LESSON]
    vital = [lesson for lesson in found.book if lesson.importance == 5]
    # Matching lessons lead, but not so many that none of importance 5 has a place.
    add_lessons(matching, lesson_budget / 2 if vital else lesson_budget)
    add_lessons([*matching[:1], *vital, *matching], lesson_budget)
    other_matches = [note for note in found.matches if note.kind is not NoteKind.LESSON]
    add_memories(other_matches[:FIRST_MATCHES])
    add_episodes(episode_budget)
    add_memories(other_matches)
    add_lessons([*matching, *vital], lesson_budget if found.strongest else math.inf)
    layout.expand(promises, layout.remaining)
    add_episodes(math.inf)
    # These lines are added only if there is plenty of room, because in a small budget a note is worth more.
    layout.add_line(
        opening, f"Today is {now:%A %Y-%m-%d} ({now.tzinfo}). Quoted text is what was noted.", layout.remaining / 4
    )
    if found.degraded:
        layout.add_line(opening, DEGRADED, layout.remaining / 4)
    # A closing text that had to stand in for a lesson is shown only where it matches.
    spare = [lesson for lesson in found.book if lesson.origin is not NoteOrigin.CLOSING_REFLECTION]
    add_lessons(spare, lesson_budget)
    add_memories(found.strongest)
    add_lessons([*matching, *vital, *spare], math.inf)
    for section in (lessons, memories):
        layout.expand(section, layout.remaining)
    position = {note.id: at for at, note in enumerate(matching)}
    order = sorted(range(len(lessons.notes)), key=lambda at: position.get(lessons.notes[at].id, len(position)))
    lessons.notes, lessons.lines = [lessons.notes[at] for at in order], [lessons.lines[at] for at in order]


async def _candidates(search: Search, retrieved: Retrieved, budget: int) -> Candidates:
    corpus = retrieved.corpus
    unarchived = corpus.passing(UNARCHIVED)
    promised = corpus.passing(OPEN_PROMISES)
    book = corpus.passing(BOOK)
    # A kept or broken promise is shown only where it matches.
    memories = unarchived & ~corpus.passing(ALL_PROMISES) & ~book
    strongest = _strongest(corpus, memories, min(budget // ENTRY_OVERHEAD + 1, MAX_STRONGEST))
    # Twice what the budget holds, since long notes are shortened or passed over.
    sizes = np.minimum(corpus["length"][strongest], budget * NOTE_SHARE) + ENTRY_OVERHEAD
    strongest = strongest[: np.searchsorted(np.cumsum(sizes), 2 * budget) + 1]
    lessons = _strongest(corpus, book, MAX_STRONGEST)
    limit = min(max(MATCHES, budget // CHARACTERS_PER_MATCH), bounds.PAGE)
    matches, _ = await search.rank(retrieved, unarchived & ~promised, lenient=True)
    matches = matches[: limit + book[matches].sum()]

    groups = [np.flatnonzero(promised), matches, lessons, strongest]
    notes = await search.pipeline.loader.load(corpus, np.concatenate(groups), UNARCHIVED)
    notes = {id: note for id, note in notes.items() if not note.is_discredited}
    promises, *others = ([notes[id] for id in corpus.ids(rows) if id in notes] for rows in groups)
    still_open = [promise for promise in promises if promise.status is NoteStatus.OPEN]
    rivals = matches[book[matches] & np.isin(corpus["id"][matches], list(notes))]
    behind = corpus.ids(rivals[outdone(retrieved.evidence, rivals)]) if retrieved.evidence and len(rivals) > 1 else []
    return Candidates(by_urgency(still_open, search.view.zone), others[0], others[1], others[2], behind)


def _strongest(corpus: Corpus, among: Mask, limit: int) -> Rows:
    rows = np.flatnonzero(among)
    weights = corpus["weight"][rows]
    if len(rows) > limit:
        rows = rows[weights >= np.partition(weights, -limit)[-limit]]
    return rows[np.lexsort((-corpus["id"][rows], -corpus["weight"][rows]))[:limit]]
