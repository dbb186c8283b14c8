"""Where readers put what they find: each record is checked, given its identity, and spooled."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from api.cli.transfer.dates import Dates
from api.cli.transfer.faults import FileRefused, fault
from api.cli.transfer.spool import Plain, Spool
from models.errors import ServiceError
from models.tables.notes import NoteKind
from models.transfer import links, records
from models.transfer.records import LESSON_LINKS, LinkRecord, NoteRecord

MAX_FAULTS = 1_000
# One row, line or JSON item. The longest that an export writes is a tenth of this.
ITEM_CHARACTERS = 4 * 1024 * 1024


@dataclass(frozen=True)
class Options:
    """The command's flags. Each settles what a file may leave open."""

    format: str | None = None
    encoding: str | None = None
    day_first: bool | None = None
    text_column: str | None = None
    kind: NoteKind | None = None


class Intake:
    def __init__(self, spool: Spool, options: Options, dates: Dates, now: datetime) -> None:
        self.spool, self.options, self.dates, self.now = spool, options, dates, now
        self.source = ""
        self.remarks: list[str] = []
        self.faults: list[str] = []
        self.repeats = 0
        self._place = ""

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        """A refusal inside the block becomes a fault at this place."""
        self._place = self.dates.place = place
        try:
            yield
        except ServiceError as refusal:
            self.faults.append(f"{place}: {refusal}")
            if len(self.faults) >= MAX_FAULTS:
                raise FileRefused(*self.faults, f"Stopped looking after {MAX_FAULTS:,} faults.") from None

    def note(self, fields: Plain, source_id: str | None = None, likely: NoteKind = NoteKind.WORLDVIEW) -> None:
        """A note of another source. `likely` is its kind if neither it nor the user names one."""
        self.record({"kind": self.options.kind or likely, **fields, "type": "note"}, source_id)

    def record(self, value: object, source_id: str | None = None) -> None:
        record = records.checked(value, self.now)
        if isinstance(record, LinkRecord):
            self._check_link(record)
        elif record.key:
            if earlier := self.spool.find(record.type, record.key):
                if earlier[1] != record.plain():
                    raise fault(f"has the same key as {earlier[0]}. Clear the key of a note that is new.")
                self.repeats += 1
                return
        elif isinstance(record, NoteRecord) and not self._identify(record, source_id):
            self.repeats += 1
            return
        self.spool.add(record.plain(), self._place)

    def _identify(self, note: NoteRecord, source_id: str | None) -> bool:
        """False for the repeat of an open note. Other notes that read alike are as many events, and are numbered."""
        content = note.content_key(source_id)
        if note.can_repeat and self.spool.sight(f"open {content}"):
            return False
        if (before := self.spool.sight(content)) or source_id:
            note.key = note.content_key(source_id, before)
        return True

    def _check_link(self, link: LinkRecord) -> None:
        if link.kind in LESSON_LINKS:
            links.check_lessons(len({*self.spool.targets(link.source, *LESSON_LINKS), link.target}))
        # An end may be missing from an export that was made while its agent wrote.
        if (key := link.lesson) and (note := self.spool.find("note", key)):
            link.check_lesson(note[1]["kind"])
