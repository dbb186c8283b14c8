"""The briefing that opens a thought: a standing part, and then what bears on the situation."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from models import bounds
from models.conversations import messages as conversations
from models.db.store import Store
from models.notes.promises import Counts
from models.plumbing.pacing import offload
from models.reflections import wakeups
from models.reflections.shown import Shown
from models.revisions import Source
from models.scopes import View
from models.tables.agents import Limit
from models.tables.conversations import Message
from models.tables.notes import Note, NoteKind
from models.tables.reflections import Experience, Reflection
from search.arrays import NO_ROWS, Mask, Rows
from search.briefing import standing
from search.briefing.entries import Entries
from search.briefing.layout import ENTRY_OVERHEAD, Entry, Section
from search.briefing.matches import Matches
from search.briefing.situational import Situational
from search.briefing.standing import StandingRows
from search.corpus.corpus import Corpus
from search.passages import WIDTH
from search.pipeline import UNFILTERED, Pipeline, Retrieved, Search
from search.ranking.topic import outdone
from search.text.cues import is_bare

# The share of the budget for memories that do not match a situation.
OTHER_SHARE = 1 / 4
MAX_OTHERS = 1_000
# Finding passages in more characters than this would hold up the event loop.
LONG_TEXTS = 200_000

REFLECTION = "A reflection is waiting. Claim it with reflectionClaim."
DEGRADED = "Search is degraded, so notes that bear on this situation may be missing."


class Request(NamedTuple):
    situation: str | None
    max_characters: int
    thorough: bool = False
    conversation: str | None = None
    in_context: int = 0
    matches_only: bool = False

    def check(self) -> None:
        bounds.text(self.situation or "", "situation", bounds.LONG_TEXT, blank=True)
        bounds.between(self.max_characters, "maxCharacters", 1, bounds.BUDGET)
        bounds.between(self.in_context, "inContext", 0, bounds.BUDGET)


@dataclass(frozen=True)
class Briefing:
    standing: str
    situational: str
    max_characters: int
    limits: list[Limit]
    promises_in_scopes: Counts
    pending_reflection: Reflection | None
    degraded: bool
    # The ids of the `lessons` that match the situation, and of those among them that no other outdoes.
    matching_lessons: list[int]
    closest_lessons: list[int]
    _sections: list[Section]
    _matches: list[Entry]
    _retrieved: dict[Source, Retrieved]

    @property
    def text(self) -> str:
        return "\n\n".join(filter(None, (self.standing, self.situational)))

    @property
    def over_budget(self) -> bool:
        return len(self.text) > self.max_characters

    @property
    def open_promises(self) -> list[Note]:
        return self._documents(Note, "Open promises")

    @property
    def lessons(self) -> list[Note]:
        return [note for note in self._documents(Note) if note.kind is NoteKind.LESSON]

    @property
    def memories(self) -> list[Note]:
        return self._documents(Note, "Always known", "Memories", "Other memories")

    @property
    def open_goals(self) -> list[Experience]:
        return self._documents(Experience, "Open goals")

    @property
    def tried_before(self) -> list[Experience]:
        return self._documents(Experience, "Tried before")

    @property
    def messages(self) -> list[Message]:
        return self._documents(Message)

    def shown(self) -> list[Shown]:
        """List what the text shows, in its order, and why."""
        listed = [(section.name, entry) for section in self._sections for entry in section.entries]
        phrases: dict[Entry, list[str]] = {}
        for source, retrieved in self._retrieved.items():
            if rows := {one: one.row for _, one in listed if one.row is not None and Source.of(one.document) is source}:
                phrases |= zip(rows, retrieved.why(np.array(list(rows.values()))), strict=True)
        return [one.shown(name, phrases.get(one)) for name, one in listed]

    def _documents(self, table: type, *names: str) -> list[Any]:
        """Return a table's documents in the sections with these names, or in all, the best matches first."""
        sections = (section for section in self._sections if section.name in names or not names)
        found = {
            one.document.id: one.document
            for section in sections
            for one in section.entries
            if isinstance(one.document, table)
        }
        matched = (one.document.id for one in self._matches if isinstance(one.document, table))
        return [found[id] for id in dict.fromkeys([*matched, *found]) if id in found]


async def compose(store: Store, pipeline: Pipeline, view: View, request: Request) -> Briefing:
    request.check()
    budget, situation, now = request.max_characters, (request.situation or "").strip(), store.now()
    asked = "" if is_bare(situation) else situation
    search = Search(pipeline, view, now.astimezone(view.zone), request.thorough, asked)
    retrieved = await search.retrieve(Source)
    notes, messages, experience = (retrieved[source].corpus for source in Source)
    quotable, tried = await _out_of_context(store, request, messages, experience)
    await (entries := Entries(search, retrieved)).read_removed()
    rows = StandingRows.of(notes, messages, quotable, now.timestamp(), budget, len(entries.removed))
    matches = await Matches.find(search, retrieved, quotable, tried, budget)
    share = 0 if request.matches_only else budget * (OTHER_SHARE if situation else 1)
    book, strongest = _strongest(notes, share)

    await entries.load(Source.NOTE, rows.promises, rows.lessons, rows.known, book, strongest, matches.rows(Source.NOTE))
    await entries.load(Source.MESSAGE, rows.sentences, rows.undertakings, matches.rows(Source.MESSAGE))
    await entries.load(Source.EXPERIENCE, matches.tried.rows)
    first = await standing.lay_out(store, search, entries, rows, budget)
    pending = await wakeups.announced_to(store, view)

    lessons = [entries.match(Source.NOTE, row) for row, _ in entries.documents(Source.NOTE, matches.lessons)]
    others = matches.by_worth(entries, first.layout.shown)
    second = Situational(first, budget, share)
    if search.degraded:
        second.layout.say(second.opening, DEGRADED, second.layout.remaining / 4)
    # The text for a scope is read in a conversation with one user, where no reflection can be carried out.
    if pending and not view.scope:
        second.layout.say(second.closing, REFLECTION, second.spare if second.spare >= 0 else math.inf)
    candidates = lessons, others, entries.spare(book), entries.spare(strongest)
    if sum(entry.length for entry in others) > LONG_TEXTS:
        await offload(second.fill, *candidates)
    else:
        second.fill(*candidates)

    shown = [entry for entry in lessons if entry.identity in second.layout.shown]
    rivals, evidence = np.array([entry.row for entry in shown], np.intp), retrieved[Source.NOTE].evidence
    closest = rivals[~outdone(evidence, rivals)] if evidence and len(rivals) > 1 else rivals
    return Briefing(
        first.layout.text(),
        second.layout.text(),
        budget,
        first.limits,
        first.promises_in_scopes,
        pending,
        search.degraded,
        notes.ids(rivals),
        notes.ids(closest),
        first.layout.sections + second.layout.sections,
        lessons + others,
        retrieved,
    )


async def _out_of_context(store: Store, request: Request, messages: Corpus, experience: Corpus) -> tuple[Mask, Mask]:
    """Select what was said and what was tried, but for the turns that the model has before it anyway.

    Tool output and system prompts are left out too, since nobody said them.
    """
    quotable = messages.passing(UNFILTERED) & messages["spoken"]
    tried = experience.passing(UNFILTERED) & experience["tried"]
    if request.conversation is not None:
        latest = await conversations.latest(store, messages.view.scope_id, request.conversation, request.in_context)
        quotable &= ~np.isin(messages["id"], list(latest))
        tried &= ~np.isin(experience["id"], list(filter(None, latest.values())))
    return quotable, tried


def _strongest(notes: Corpus, share: float) -> tuple[Rows, Rows]:
    """Return the book, and twice as many other notes as fit the share. A kept or broken promise is none of them."""
    if not share:
        return NO_ROWS, NO_ROWS
    limit, weights = min(int(2 * share) // ENTRY_OVERHEAD + 1, MAX_OTHERS), notes["weight"]
    live = notes.passing(UNFILTERED) & ~notes["open_promise"] & ~notes["settled_promise"]
    book, rows = np.flatnonzero(live & notes["lesson"]), np.flatnonzero(live & ~notes["lesson"])
    if len(rows) > limit:
        rows = rows[weights[rows] >= np.partition(weights[rows], -limit)[-limit]]
    book, rows = (among[np.lexsort((-notes["id"][among], -weights[among]))] for among in (book, rows))
    sizes = np.minimum(notes["length"][rows], WIDTH) + ENTRY_OVERHEAD
    return book, rows[: min(int(np.searchsorted(np.cumsum(sizes), 2 * share)) + 1, limit)]
