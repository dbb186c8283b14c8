"""The text of a briefing, written within a budget of characters."""

from dataclasses import dataclass, field
from datetime import datetime
from zoneinfo import ZoneInfo

from models.tables.notes import Note, NoteKind, NoteStatus
from search.lines import note_line


@dataclass
class Section:
    heading: str
    lines: list[str] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    size: int = 0


class Layout:
    """Sections appear in the order in which they were created, whatever the order in which they are filled."""

    def __init__(self, budget: int, now: datetime, zone: ZoneInfo) -> None:
        # Each section is charged for the blank line after it, which the last one does without.
        self.remaining = budget + 2
        self._now = now
        self._zone = zone
        self._sections: list[Section] = []
        self._shown: set[int] = set()
        self._shortened: dict[int, tuple[Section, int]] = {}

    def section(self, heading: str = "") -> Section:
        self._sections.append(Section(heading))
        return self._sections[-1]

    def add_line(self, section: Section, line: str, max_cost: float | None = None) -> bool:
        """Add the line if it costs at most `max_cost` characters: by default, all that remain."""
        cost = len(line) + 1
        if not section.lines:
            cost += len(section.heading) + 2 if section.heading else 1
        if cost > (self.remaining if max_cost is None else max_cost):
            return False
        section.lines.append(line)
        section.size += cost
        self.remaining -= cost
        return True

    def add_note(self, section: Section, note: Note, width: int, max_cost: float | None = None) -> bool:
        """Add the note's entry, with at most `width` characters of its text, if it fits and is not there yet."""
        too_long = min(len(note.text), width) > (self.remaining if max_cost is None else max_cost)
        if too_long or note.id in self._shown or not self.add_line(section, self.entry(note, width), max_cost):
            return False
        self._shown.add(note.id)
        if len(note.text) > width:
            self._shortened[note.id] = section, len(section.notes)
        section.notes.append(note)
        return True

    def expand(self, section: Section, max_cost: float) -> None:
        """Give shortened entries their whole text back, in order, for at most `max_cost` characters in all."""
        for id, (owner, position) in list(self._shortened.items()):
            if owner is section:
                whole = self.entry(section.notes[position], None)
                cost = len(whole) - len(section.lines[position])
                if cost <= max_cost:
                    section.lines[position] = whole
                    section.size += cost
                    self.remaining -= cost
                    max_cost -= cost
                    del self._shortened[id]

    def entry(self, note: Note, width: int | None) -> str:
        # The headings already say what open promises and lessons are.
        has_heading = note.status is NoteStatus.OPEN and note.kind in (NoteKind.PROMISE, NoteKind.LESSON)
        return note_line(note, self._zone, self._now, width, kind=not has_heading)

    def text(self) -> str:
        filled = (section for section in self._sections if section.lines)
        return "\n\n".join("\n".join(filter(None, (section.heading, *section.lines))) for section in filled)
