"""The text of one part of a briefing, written within a budget of characters."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from models.reflections.shown import Part, Shown
from models.revisions import Document, Source, text_of
from search.passages import FIELDS
from search.text.quoting import CLOSING_TAG, OPENING_TAG

# The characters that a shortened text keeps.
MIN_WIDTH = 80
# An entry takes about this many characters beside its text.
ENTRY_OVERHEAD = 32


@dataclass(eq=False)
class Entry:
    """A document as a briefing may show it. Of entries with the same `identity`, only the first is shown."""

    document: Document
    identity: str
    # It takes the most characters of a text to keep. The `length` is what it takes to keep all.
    write: Callable[[int], str]
    length: int
    # Why it is shown, if not just because it matches. What does match has its `row` in the corpus.
    reason: str = ""
    row: int | None = None
    # The message before it, for a message.
    asked: str = ""
    # How many times the usual width it is worth.
    stretch: int = 1
    line: str = ""
    width: int = 0
    # It says what is quoted at a width. Without it, a text keeps its start.
    parts: Callable[[int], list[Part]] | None = None

    def shown(self, section: str, why: list[str] | None) -> Shown:
        document, width = self.document, self.width
        starts = [(name, 0, width - 1) for name in FIELDS if len(getattr(document, name, None) or "") > width]
        parts, why = self.parts(width) if self.parts else starts, why or [self.reason or "comes closest"]
        return Shown(section, Source.of(document), document.id, why, parts, len(text_of(document)))


@dataclass(eq=False)
class Section:
    name: str = ""
    remark: str = ""
    entries: list[Entry] = field(default_factory=list)
    # These follow the entries, and stand for no document.
    sentences: list[str] = field(default_factory=list)
    size: int = 0

    @property
    def heading(self) -> str:
        return self.name and f"## {self.name}" + (self.remark and f" ({self.remark})")


class Layout:
    """Sections appear in the order in which they were created, whatever the order in which they are filled."""

    def __init__(self, budget: float, shown: Iterable[str] = ()) -> None:
        # Each section is charged for the blank line after it, which the last one does without.
        self.remaining = budget - len(OPENING_TAG + CLOSING_TAG)
        self.sections: list[Section] = []
        self.shown = set(shown)

    def section(self, name: str = "", remark: str = "") -> Section:
        self.sections.append(Section(name, remark))
        return self.sections[-1]

    def room(self, section: Section, share: float) -> float:
        """Return what the section may still take if it is to stay within `share` characters."""
        return min(share - section.size, self.remaining)

    def say(self, section: Section, sentence: str, room: float) -> None:
        if self._charge(section, sentence, room):
            section.sentences.append(sentence)

    def add(self, section: Section, entry: Entry, width: int, room: float) -> bool:
        """Add the entry, with at most `width` characters of its text, if that takes at most `room` and is no copy."""
        if entry.identity in self.shown or min(entry.length, width) + ENTRY_OVERHEAD / 2 > room:
            return False
        if not self._charge(section, line := entry.write(width), room):
            return False
        entry.line, entry.width = line, width
        section.entries.append(entry)
        self.shown.add(entry.identity)
        return True

    def fill(self, section: Section, entries: Iterable[Entry], width: int, share: float) -> None:
        """Add those entries that keep the section within `share` characters."""
        for entry in entries:
            self.add(section, entry, width, self.room(section, share))

    def widen(self, section: Section, room: float, limit: int | None = None) -> None:
        """Give shortened entries all of their text, or `limit` characters, in order and for at most `room` in all."""
        for entry in section.entries:
            width = min(entry.length, limit or entry.length)
            if 0 < width - entry.width <= room and (cost := len(line := entry.write(width)) - len(entry.line)) <= room:
                entry.line, entry.width = line, width
                section.size, self.remaining, room = section.size + cost, self.remaining - cost, room - cost

    def text(self) -> str:
        """Return the part between the tags by which the server knows it when it comes back inside a message."""
        blocks = (
            "\n".join(filter(None, (section.heading, *(entry.line for entry in section.entries), *section.sentences)))
            for section in self.sections
            if section.size
        )
        return (body := "\n\n".join(blocks)) and f"{OPENING_TAG}\n{body}\n{CLOSING_TAG}"

    def _charge(self, section: Section, line: str, room: float) -> bool:
        cost = len(line) + 1 + (0 if section.size else len(section.heading) + 1 + bool(section.name))
        if cost <= room:
            section.size, self.remaining = section.size + cost, self.remaining - cost
        return cost <= room
