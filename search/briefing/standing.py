"""The part of a briefing that does not depend on the situation, so that a provider can cache it."""

import math
from dataclasses import dataclass

import numpy as np

from models.agents import limits
from models.conversations import backlog
from models.db.store import Store
from models.notes.filters import NoteFilter
from models.notes.promises import Counts, by_urgency, in_scopes
from models.revisions import Source
from models.tables.agents import Limit
from models.tables.conversations import Message, MessageRole
from models.tables.notes import Note, NoteKind, NoteStatus
from models.tables.reflections import Experience
from search import pitfalls
from search.arrays import Mask, Rows
from search.briefing.entries import Entries
from search.briefing.layout import ENTRY_OVERHEAD, MIN_WIDTH, Entry, Layout
from search.corpus.corpus import Corpus
from search.passages import WIDTH
from search.pipeline import Search
from search.text import statements
from search.text.quoting import quoted

# These are shares of the whole budget. Only limits and open promises may take this part past its own.
SHARE = 2 / 3
KNOWN_SHARE = 1 / 4
LESSON_SHARE = 1 / 4
LIST_SHARE = 1 / 8
MAX_LISTED = 10

OPEN_PROMISES = NoteFilter(kinds=[NoteKind.PROMISE], statuses=[NoteStatus.OPEN])
ADVICE = "advice only: they cannot widen a limit"
OWN_WORDS = "the user's own words"
TODAY = "Today is {now:%A %Y-%m-%d} ({now.tzinfo}). Quoted text is what was noted or said."
IN_SCOPES = "Open promises in scopes, which their own briefings show: {open:,}, of which {overdue:,} overdue."


@dataclass(frozen=True)
class StandingRows:
    """The rows that this part may show, each list with the most needed first."""

    promises: Rows
    lessons: Rows
    known: Rows
    sentences: Rows
    undertakings: Rows

    @classmethod
    def of(
        cls, notes: Corpus, messages: Corpus, quotable: Mask, now: float, budget: int, removed: int
    ) -> "StandingRows":
        """Take about twice what fits, since the situational part shows more of them where it has room.

        `removed` counts the messages that may turn out to have nothing left to show.
        """
        promised, vital = notes.passing(OPEN_PROMISES), always_known(notes)
        rows = np.flatnonzero(vital)
        rows = rows[np.lexsort([-notes[name][rows].astype(float) for name in ("id", "weight", "importance", "pinned")])]
        lessons, known = rows[notes["lesson"][rows]], rows[~notes["lesson"][rows]]
        count = int(2 * KNOWN_SHARE * budget / (ENTRY_OVERHEAD + MIN_WIDTH / 2)) + 1
        owed = np.flatnonzero(quotable & (messages["owed_until"] > now))[::-1]
        said = by_priority(messages, quotable)
        return cls(
            np.flatnonzero(promised), lessons, known[:count], said[: count + removed], owed[: 2 * MAX_LISTED + removed]
        )


@dataclass(frozen=True)
class Standing:
    """The part as it is laid out, and what must always be known or heeded, whether or not it found room there."""

    layout: Layout
    limits: list[Limit]
    promises_in_scopes: Counts
    lessons: list[Entry]
    known: list[Entry]


def always_known(notes: Corpus) -> Mask:
    """Select the notes that are pinned, of importance 5 or made of standing sentences, except open promises."""
    vital: Mask = notes["pinned"] | (notes["standing"] > 0) | ((notes["importance"] == 5) & ~notes["settled_promise"])
    return notes.passing(NoteFilter()) & vital & ~notes.passing(OPEN_PROMISES)


def by_priority(messages: Corpus, among: Mask) -> Rows:
    """Return the messages with standing sentences: what is worst to forget first, and then the newest."""
    rows = np.flatnonzero(among & (messages["standing"] > 0))
    rows = rows[np.lexsort((-rows, -messages["created"][rows], -messages["standing"][rows]))]
    return rows[np.sort(np.unique(messages["standing_digest"][rows], return_index=True)[1])]


def sentences_of(entries: Entries, rows: Rows) -> list[Entry]:
    messages = (message for _, message in entries.documents(Source.MESSAGE, rows))
    return [entries.quotation(one, said, OWN_WORDS) for one in messages if (said := _standing(entries, one))]


async def listed_sentences(search: Search, first: int) -> list[tuple[str, Message]]:
    """List the standing sentences in the order in which a briefing takes them, each with its message."""
    entries = Entries(search, retrieved := await search.retrieve([Source.MESSAGE]))
    await entries.read_removed()
    corpus = retrieved[Source.MESSAGE].corpus
    rows = by_priority(corpus, corpus.passing(NoteFilter()))[: first + len(entries.removed)]
    await entries.load(Source.MESSAGE, rows)
    found: dict[str, Message] = {}
    for _, message in entries.documents(Source.MESSAGE, rows):
        found |= {sentence: message for sentence in _standing(entries, message) if sentence not in found}
    return list(found.items())[:first]


async def lay_out(store: Store, search: Search, entries: Entries, rows: StandingRows, budget: int) -> Standing:
    view, layout = search.view, Layout(budget * SHARE)
    agent_limits = await limits.of(store, view.agent.id)
    elsewhere = Counts() if view.scope else await in_scopes(store, view.agent.id, store.now())
    opening = layout.section()
    limit_section = layout.section("Limits", "set by the operator; no note can change them")
    promises, goals = layout.section("Open promises"), layout.section("Open goals")
    undertaken = layout.section("Said it would", "from conversations; it may have been done since")
    recurring = layout.section("Pitfalls", "tool calls that keep failing")
    known = layout.section("Always known", "the newer holds where two disagree")
    lessons = layout.section("Lessons that always apply", ADVICE)

    for limit in agent_limits:
        unit = f" {quoted(limit.unit)}" if limit.unit else ""
        layout.say(limit_section, f"- {quoted(limit.name)}: at most {limit.maximum}{unit}", math.inf)
    promised = (note for _, note in entries.documents(Source.NOTE, rows.promises) if note.status is NoteStatus.OPEN)
    for promise in by_urgency(promised, view.zone):
        layout.add(promises, entries.entry(promise, "an open promise"), MIN_WIDTH, math.inf)
    if elsewhere.open:
        layout.say(promises, IN_SCOPES.format_map(elsewhere._asdict()), math.inf)
    # The date never is what takes a briefing past its budget, and in a small one a note is worth more.
    spare = layout.remaining + budget * (1 - SHARE)
    layout.say(opening, TODAY.format(now=search.now), min(budget / 8, spare if spare >= 0 else math.inf))

    vital = [_vital(entries, note) for _, note in entries.documents(Source.NOTE, rows.lessons)]
    needed = [_vital(entries, note) for _, note in entries.documents(Source.NOTE, rows.known)]
    needed = sorted(needed + sentences_of(entries, rows.sentences), key=_priority, reverse=True)
    layout.fill(known, needed, width := width_for(budget), budget * KNOWN_SHARE)
    layout.fill(lessons, vital, width, budget * LESSON_SHARE)
    layout.widen(promises, layout.remaining / 2)
    layout.fill(undertaken, await _undertakings(store, search, entries, rows.undertakings), width, budget * LIST_SHARE)
    layout.fill(
        goals, [entries.entry(one, "an open goal") for one in await _goals(store, search)], width, budget * LIST_SHARE
    )
    for pitfall in await pitfalls.recurring(store, view):
        layout.say(recurring, pitfalls.standing_line(pitfall, width), layout.room(recurring, budget * LIST_SHARE))
    for section, share in ((promises, math.inf), (known, KNOWN_SHARE), (lessons, LESSON_SHARE)):
        layout.widen(section, layout.room(section, budget * share))
    # An order by strength would change with every rating.
    for section in (known, lessons):
        section.entries.sort(key=lambda entry: (entry.document.created_at, entry.document.id), reverse=True)
    return Standing(layout, agent_limits, elsewhere, vital, needed)


def width_for(budget: int) -> int:
    """Return the most characters that a text keeps until all else has had its turn."""
    return min(max(budget // 10, MIN_WIDTH), WIDTH)


def _standing(entries: Entries, message: Message) -> tuple[str, ...]:
    """Return a message's standing sentences. It has none once all that was extracted from it is outdated."""
    found = statements.standing(message.text, entries.removed.get(message.id))
    return () if entries.outdated.get(message.id) else found.sentences


def _vital(entries: Entries, note: Note) -> Entry:
    return entries.entry(note, "pinned" if note.pinned else "importance 5" if note.importance == 5 else OWN_WORDS)


def _priority(entry: Entry) -> tuple[int, float]:
    """Pinned notes lead, and then those of importance 5, each in the order that they have. Sentences follow."""
    if not isinstance(document := entry.document, Note):
        return statements.standing(document.text).priority, document.created_at.timestamp()
    rank = 6 if document.pinned else document.importance
    return rank, document.created_at.timestamp() * (rank < 5)


async def _goals(store: Store, search: Search) -> list[Experience]:
    """Read the newest goals and experiments that are open. The condition is that of a partial index."""
    query = f"""SELECT * FROM experience WHERE scope_id = ? AND status = 'OPEN' AND kind IN ('GOAL', 'EXPERIMENT')
        ORDER BY id DESC LIMIT {MAX_LISTED}"""
    return await store.rows(Experience, query, search.view.scope_id)


async def _undertakings(store: Store, search: Search, entries: Entries, rows: Rows) -> list[Entry]:
    """Once an extraction has read a message, whatever was undertaken in it is a promise."""
    messages: dict[int, Message] = dict(entries.documents(Source.MESSAGE, rows))
    unread = await backlog.unextracted(store, list(messages.values())) if messages else set()
    found = []
    for row, message in messages.items():
        said = statements.undertakings(
            message.text, message.role is MessageRole.USER, message.created_at, entries.removed.get(message.id)
        )
        if message.id in unread and (live := [one.sentence for one in said if one.until > search.now]):
            found.append(entries.quotation(message, live, "names a later time", entries.previous(row)))
    return found[:MAX_LISTED]
