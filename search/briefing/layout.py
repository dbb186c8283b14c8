"""The text of a briefing, written within a budget of characters."""

from dataclasses import dataclass, field
from datetime import datetime
from zoneinfo import ZoneInfo

from models import days
from models.tables.notes import Note, NoteKind, NoteStatus
from search.text.quoting import quoted

TAGS_WIDTH = 80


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
        facts = days.local(note.created_at, self._zone).date().isoformat()
        if note.status is not NoteStatus.OPEN:
            facts = f"{note.kind.lower()}, {note.status.lower()}, {facts}"
        elif note.kind not in (NoteKind.PROMISE, NoteKind.LESSON):
            facts = f"{note.kind.lower()}, {facts}"
        overdue = note.is_overdue(self._now, self._zone)
        if note.due_date:
            facts += f", {'OVERDUE, was due' if overdue else 'due'} {note.due_date}"
        elif note.due_at:
            due = days.local(note.due_at, self._zone)
            facts += f", {'OVERDUE since' if overdue else 'due'} {due:%Y-%m-%d %H:%M %Z}"
        tags = f" Tags: {quoted(', '.join(note.tags), TAGS_WIDTH)}" if note.tags else ""
        return f"- [id {note.id}, {facts}] {quoted(note.text, width)}{tags}"

    def text(self) -> str:
        filled = (section for section in self._sections if section.lines)
        return "\n\n".join("\n".join(filter(None, (section.heading, *section.lines))) for section in filled)
