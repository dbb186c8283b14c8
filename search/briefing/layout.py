"""The text of a briefing, written within a budget of characters."""

from dataclasses import dataclass, field
from datetime import datetime

from models.quoting import quoted
from models.tables.notes import Note, NoteKind, NoteStatus


@dataclass
class Section:
    heading: str
    lines: list[str] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    size: int = 0


class Sheet:
    """Sections appear in the order of their making, whatever the order in which they are filled."""

    def __init__(self, budget: int, now: datetime) -> None:
        # Each section is charged for the blank line after it, which the last one does without.
        self.room = budget + 2
        self._now = now
        self._sections: list[Section] = []
        self._shown: set[int] = set()
        self._shortened: dict[int, tuple[Section, int]] = {}

    def section(self, heading: str = "") -> Section:
        self._sections.append(Section(heading))
        return self._sections[-1]

    def write(self, section: Section, line: str, within: float | None = None) -> bool:
        """Add the line if it costs at most `within` characters: by default, the room that is left."""
        cost = len(line) + 1
        if not section.lines:
            cost += len(section.heading) + 2 if section.heading else 1
        if cost > (self.room if within is None else within):
            return False
        section.lines.append(line)
        section.size += cost
        self.room -= cost
        return True

    def show(self, section: Section, note: Note, width: int, within: float | None = None) -> bool:
        """Add the note's entry, with at most `width` characters of its text, if it fits and is not there yet."""
        hopeless = min(len(note.text), width) > (self.room if within is None else within)
        if hopeless or note.id in self._shown or not self.write(section, self.entry(note, width), within):
            return False
        self._shown.add(note.id)
        if len(note.text) > width:
            self._shortened[note.id] = section, len(section.notes)
        section.notes.append(note)
        return True

    def widen(self, section: Section, within: float) -> None:
        """Give shortened entries their whole text back, in order, for at most `within` characters in all."""
        for id, (holder, place) in list(self._shortened.items()):
            if holder is section:
                whole = self.entry(section.notes[place], None)
                cost = len(whole) - len(section.lines[place])
                if cost <= within:
                    section.lines[place] = whole
                    section.size += cost
                    self.room -= cost
                    within -= cost
                    del self._shortened[id]

    def entry(self, note: Note, width: int | None) -> str:
        facts = note.created_at.date().isoformat()
        if note.status is not NoteStatus.OPEN:
            facts = f"{note.kind.lower()}, {note.status.lower()}, {facts}"
        elif note.kind not in (NoteKind.PROMISE, NoteKind.LESSON):
            facts = f"{note.kind.lower()}, {facts}"
        if note.due_at:
            overdue = note.status is NoteStatus.OPEN and note.due_at < self._now
            facts += f", {'OVERDUE since' if overdue else 'due'} {note.due_at:%Y-%m-%d %H:%M} UTC"
        return f"- [id {note.id}, {facts}] {quoted(note.text, width)}"

    def text(self) -> str:
        filled = (section for section in self._sections if section.lines)
        return "\n\n".join("\n".join(filter(None, (section.heading, *section.lines))) for section in filled)
