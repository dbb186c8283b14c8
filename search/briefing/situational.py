"""The part of a briefing that goes beside the newest message: what matches, and then the strongest of the rest."""

from collections.abc import Sequence

from models.revisions import Source
from search.briefing.layout import Entry, Layout
from search.briefing.standing import ADVICE, Standing, width_for
from search.passages import WIDTH

# Matches keep this share of the budget, whatever the standing part takes.
MATCH_SHARE = 1 / 3
# Lessons may take this share of the room before other memories have had theirs.
LESSON_SHARE = 1 / 2
# With room to spare, a quotation grows to this many characters, and a note is shown whole.
MAX_QUOTATION = 4 * WIDTH
UNRELATED = "they may have no bearing on this situation"


class Situational:
    """`others` is the most characters for what does not match. `spare` is what the standing part left of the budget."""

    def __init__(self, standing: Standing, budget: int, others: float) -> None:
        self._standing, self._budget, self._others = standing, budget, others
        self.spare = budget - len(text := standing.layout.text()) - 2 * bool(text)
        self.layout = layout = Layout(room := max(self.spare, budget * MATCH_SHARE), standing.layout.shown)
        self._borrowed = room - self.spare
        self.opening, self._lessons = layout.section(), layout.section("Lessons", ADVICE)
        self._tables = {
            Source.EXPERIENCE: layout.section("Tried before"),
            Source.NOTE: layout.section("Memories"),
            Source.MESSAGE: layout.section("Said in conversations", "the newest day first"),
        }
        self._other_lessons, self._other_memories = (
            layout.section("Other lessons", ADVICE),
            layout.section("Other memories", UNRELATED if others < budget else ""),
        )
        self.closing = layout.section()

    def fill(
        self, lessons: Sequence[Entry], matches: Sequence[Entry], book: Sequence[Entry], strongest: Sequence[Entry]
    ) -> None:
        """Share out the room. Each list has the best first."""
        layout, width = self.layout, width_for(self._budget)
        layout.fill(self._lessons, lessons, width, layout.remaining * LESSON_SHARE)
        # However much matches, the strongest memories keep a little of the room, though none of the matches' share.
        reserve = min(self._others / 2, max(self.spare - self._budget * MATCH_SHARE, 0))
        matched = {entry.identity for entry in (*lessons, *matches)}
        book, strongest = ([one for one in listed if one.identity not in matched] for listed in (book, strongest))
        for kept, share in ((reserve, reserve), (0, self._others)) if book or strongest else [(0, self._others)]:
            for entry in matches:
                section, room = self._tables[Source.of(entry.document)], layout.remaining - kept
                layout.add(section, entry, max(min(entry.stretch * width, int(room / 3)), width), room)
            layout.fill(self._lessons, lessons, width, self._lessons.size + layout.remaining - kept)
            self._fill_others(book, strongest, width, share)
        for section in (self._lessons, *self._tables.values()):
            limit = None if section in (self._lessons, self._tables[Source.NOTE]) else MAX_QUOTATION
            layout.widen(section, layout.remaining, limit)
        for section in (self._other_lessons, self._other_memories):
            layout.widen(section, self._room(self._others) - self._borrowed)
        # A conversation is understood in its order.
        self._tables[Source.MESSAGE].entries.sort(
            key=lambda one: (-one.document.created_at.toordinal(), one.document.id)
        )

    def _fill_others(self, book: Sequence[Entry], strongest: Sequence[Entry], width: int, share: float) -> None:
        """What found no room in the standing part comes first, and it alone may take the briefing past its budget."""
        for section, entries, limit, borrowed in (
            (self._other_lessons, self._standing.lessons, share / 2, 0),
            (self._other_memories, self._standing.known, share if self._borrowed or not book else share * 3 / 4, 0),
            (self._other_lessons, book, share / 2, self._borrowed),
            (self._other_memories, strongest, share, self._borrowed),
            (self._other_lessons, book, share, self._borrowed),
        ):
            for entry in entries:
                self.layout.add(section, entry, width, min(limit - section.size, self._room(share) - borrowed))

    def _room(self, share: float) -> float:
        return min(share - self._other_lessons.size - self._other_memories.size, self.layout.remaining)
