"""Collects the records that a reader finds in one file: checks each, gives it its identity, and spools it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime

from elysium_cli.transfer.errors import FileRefused, quoted, row_error
from elysium_cli.transfer.readers.dates import YEAR_LAST, Dates
from elysium_cli.transfer.spool import JsonObject, Spool
from models import bounds
from models.errors import ServiceError
from models.tables.agents import UNSCOPED
from models.tables.notes import NoteKind
from models.transfer import links, records
from models.transfer.records import (
    LESSON_LINKS,
    LinkRecord,
    MessageRecord,
    NoteRecord,
    NoteVersionRecord,
    ScopedRecord,
    StudiedScopeRecord,
    TimeZoneRecord,
)

MAX_ERRORS = 1_000


@dataclass(frozen=True)
class Options:
    """The import command's flags."""

    format: str | None = None
    encoding: str | None = None
    day_first: bool | None = None
    text_column: str | None = None
    kind: NoteKind | None = None
    conversation: str | None = None
    # The scope of the whole import.
    scope: str | None = None
    scope_column: str | None = None
    scope_prefix: str = ""
    without_scope: str | None = None


@dataclass
class Collector:
    spool: Spool
    options: Options
    now: datetime
    file_name: str
    encoding: str
    dates: Dates
    # What the file turned out to be, such as "a table".
    source: str = ""
    place: str = ""
    repeats: int = 0
    # The records that go into a scope, and those that were left out because they have none.
    scoped: int = 0
    skipped: int = 0
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # The columns that were read with `optional_date`.
    optional_dates: set[str] = field(default_factory=set)

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        """Records an error that is raised inside the block under this place, and lets reading continue."""
        self.place = place
        try:
            yield
        except ServiceError as error:
            self.errors.append(f"{place}: {error}")
            if len(self.errors) >= MAX_ERRORS:
                raise FileRefused(*self.errors, f"Stopped looking after {MAX_ERRORS:,} errors.") from None

    def optional_date(self, value: object, name: str) -> datetime | None:
        """A date that a note can do without. One that is unreadable, ambiguous or in the future is only a warning."""
        self.optional_dates.add(name)
        try:
            date = self.dates.read(value, name, self.place)
            bounds.past(date, name, self.now)
        except ServiceError as error:
            self.warnings.append(f"{self.place}: {error} The date was not used.")
            return None
        return None if name in self.dates.order_errors() and YEAR_LAST.match(str(value)) else date

    def add_note(
        self, fields: JsonObject, former: JsonObject | None = None, source_id: str | None = None, key_text: str = ""
    ) -> None:
        """Adds a note that is not a line of an export, and so is identified by its content.

        `former` is the note as version 0.1.0 read it, where that differs. An agent may hold it under that identity.
        `key_text` stands for the text in the identity, if the text holds parts that may change.
        """
        former = former or fields
        try:
            note = self._checked(fields)
        except ServiceError as error:
            # A title or the other cells of a row can take a note past a bound that it meets without them.
            note = self._checked(former)
            self.warnings.append(f"{self.place}: {error} The note was read without its context.")
        if note.key:
            self._add(note)
            return
        if not self._place(note):
            return
        identity = note.model_copy(update={"text": key_text}) if key_text else note
        content = identity.content_key(source_id)
        if note.can_repeat and self._count_occurrence(note, f"open {content}"):
            self.repeats += 1
            return
        key = self._key(identity, source_id)
        note.key = None if key == note.content_key() else key
        self.spool.add(note.plain(), self.place)

    def add_record(self, value: object) -> None:
        """Adds a line of an export."""
        record = records.checked(value, self.now)
        if isinstance(record, NoteRecord) and not record.key:
            self.add_note(record.plain())
        else:
            self._add(record)

    def _add(self, record: records.AnyRecord) -> None:
        if isinstance(record, ScopedRecord) and not self._place(record):
            return
        if isinstance(record, MessageRecord) and not record.key:
            if self._count_occurrence(record, f"message {record.conversation!a} {record.external_id!a}"):
                self.repeats += 1
                return
        elif isinstance(record, LinkRecord):
            if record.kind in LESSON_LINKS:
                links.check_lessons(len({*self.spool.targets(record.source, *LESSON_LINKS), record.target}))
            # The lesson may be missing from an export that was made while its agent was writing.
            if record.lesson and (lesson := self.spool.find("note", record.lesson)):
                record.check_lesson(lesson[1]["kind"])
        elif (
            not isinstance(record, NoteVersionRecord | StudiedScopeRecord | TimeZoneRecord)
            and record.key
            and (earlier := self.spool.find(record.type, record.key, scope=getattr(record, "scope", None)))
        ):
            if earlier[1] != record.plain():
                raise row_error(f"has the same key as {earlier[0]}. Clear the key of a note that is new.")
            self.repeats += 1
            return
        self.spool.add(record.plain(), self.place)

    def _place(self, record: ScopedRecord) -> bool:
        """Gives the record the import's scope. Returns False if it is to be left out."""
        record.place(self.options.scope or UNSCOPED)
        if record.scope:
            self.scoped += 1
        elif self.options.without_scope == "skip":
            self.skipped += 1
            return False
        elif self.options.scope_column and not self.options.without_scope:
            # It may be as private as the rest, and every user can read what is shared.
            cause = f"has no {quoted(self.options.scope_column)} to name its scope."
            raise row_error(f"{cause} Pass --without-scope share, or --without-scope skip.")
        return True

    def _count_occurrence(self, record: ScopedRecord, name: str) -> int:
        """The same record in two scopes is two records."""
        return self.spool.count_occurrence(f"{record.scope!a} {name}")

    def _checked(self, fields: JsonObject) -> NoteRecord:
        note = records.checked({"kind": self.options.kind or NoteKind.WORLDVIEW, **fields, "type": "note"}, self.now)
        assert isinstance(note, NoteRecord)
        return note

    def _key(self, note: NoteRecord, source_id: str | None) -> str:
        """Identical outcomes in one file are separate events, so they are numbered."""
        number = self._count_occurrence(note, f"{self.file_name!a} {note.content_key(source_id)}")
        return note.content_key(source_id, number) if number or source_id else note.content_key()
