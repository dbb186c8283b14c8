"""Collects the records that a reader finds in one file: gives each its identity and its audience, and spools it.

The server checks them afterwards, in a dry run. Only what takes more than one record to see is checked here.
"""

import hashlib
import json
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

from elysium_cli.transfer.errors import RowRefused
from elysium_cli.transfer.formats import LESSON_LINKS, Format
from elysium_cli.transfer.readers.dates import YEAR_LAST, Dates
from elysium_cli.transfer.spool import JsonObject, Spool
from elysium_client._api import bounds

# The end of each kind of link that must be a lesson.
_LESSON_ENDS = dict.fromkeys(LESSON_LINKS, "target") | dict.fromkeys(("EVIDENCE", "FIRST_SAVED_IN"), "source")


@dataclass(frozen=True, eq=False)
class Options:
    """What the server has said, and the import command's flags."""

    server: Format
    # In the agent's time zone.
    now: datetime
    format: str | None = None
    encoding: str | None = None
    day_first: bool | None = None
    text_column: str | None = None
    kind: str | None = None
    conversation: str | None = None
    # The scope of the whole import.
    scope: str | None = None
    scope_column: str | None = None
    scope_prefix: str = ""
    without_scope: str | None = None

    @property
    def means_notes(self) -> bool:
        return bool(self.text_column or self.kind)


@dataclass
class Collector:
    spool: Spool
    options: Options
    file_name: str
    # In a folder, the file's name, which goes before a place such as "row 7".
    prefix: str
    encoding: str
    dates: Dates
    # Whether the file's notes name their users. One that names none may be as personal as the rest.
    names_users: bool
    # What the file turned out to be, such as "a table".
    source: str = ""
    place: str = ""
    found_user: bool = False
    # What was left out, by its name in the import's report.
    counts: Counter[str] = field(default_factory=Counter)
    # The notes that name no scope.
    unscoped: int = 0
    warnings: list[str] = field(default_factory=list)
    # The columns that were read with `optional_date`.
    optional_dates: set[str] = field(default_factory=set)
    # What ChatGPT's chats tell of its memory: when in seconds, whether it is the whole list, the text, and its date.
    remembered: list[tuple[float, bool, str, object]] = field(default_factory=list)

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        """Records an error that is raised inside the block under this place, and lets reading continue."""
        self.place = place
        try:
            yield
        except RowRefused as error:
            self.spool.add_error(f"{self.prefix}{place}: {error}")

    def optional_date(self, value: object, name: str) -> str | None:
        """A date that a note can do without. One that is unreadable, ambiguous or in the future is only a warning."""
        self.optional_dates.add(name)
        try:
            date = self.dates.read(value, name, self.place)
            time, now = datetime.fromisoformat(date), self.options.now
            if time.replace(tzinfo=time.tzinfo or now.tzinfo) > now:
                raise RowRefused(f"`{name}` is in the future.")
        except RowRefused as error:
            self.warnings.append(f"{self.place}: {error} The date was not used.")
            return None
        return None if name in self.dates.order_errors() and YEAR_LAST.match(str(value)) else date

    def add_note(
        self, fields: JsonObject, bare_text: str = "", source_id: str | None = None, lasting: str = ""
    ) -> None:
        """Adds a note that is identified by its content, unless it has a record's key.

        `bare_text` is its text without the titles and cells that were put around it. `lasting` stands for the text in
        its identity, if the text holds parts that may change.
        """
        note = {"kind": self.options.kind or "WORLDVIEW", **fields, "type": "note"}
        most = bounds.LESSON_TEXT if note["kind"] == "LESSON" else bounds.NOTE_TEXT
        if bare_text and len(bare_text) <= most < len(note["text"]):
            note["text"], lasting = bare_text, ""
            self.warnings.append(f"{self.place}: The note was read without its context, which made it too long.")
        if note.get("key"):
            return self.add_record(note)
        if not self._keeps(note):
            return None
        identity = note | {"text": lasting} if lasting else note
        content = content_key(identity, source_id)
        can_repeat = note["kind"] != "OUTCOME" and note.get("status", "OPEN") == "OPEN"
        if can_repeat and self._is_repeat(note, "open", content):
            return None
        # Identical outcomes in one file are separate events, so they are numbered.
        number = self.spool.count_occurrence(note.get("scope"), self.file_name, content)
        key = content_key(identity, source_id, number) if number or source_id else content_key(identity)
        return self._spool(note if key == content_key(note) else note | {"key": key})

    def add_message(self, fields: JsonObject) -> None:
        """Adds a message of a chat, unless another chat or file has given it already."""
        record = fields | {"type": "message"}
        if not self._is_repeat(record, fields.get("key") or (fields["conversation"], fields["externalId"])):
            self._spool(record)

    def add_record(self, record: object) -> None:
        """Adds a line of an export."""
        if not isinstance(record, dict):
            raise RowRefused("is not an object with a `type`.")
        match record:
            case {"type": "note", "kind": _} if not record.get("key"):
                self.add_note(record)
            case {"type": "note" | "experience" | "message"} if not self._keeps(record):
                pass
            case {"type": type, "key": str(key)}:
                earlier = next(self.spool.select(type=type, key=key, scope=record.get("scope")), None)
                if not earlier:
                    self._spool(record)
                elif earlier.record == record:
                    self.counts["repeats"] += 1
                else:
                    raise RowRefused(f"has the same key as {earlier.place}. Clear the key of a note that is new.")
            case {"type": "message", "conversation": name, "externalId": str(id)} if self._is_repeat(record, name, id):
                pass
            case {"type": "link", "kind": str(kind)} if kind in _LESSON_ENDS:
                self._check_lesson(record, record.get(_LESSON_ENDS[kind]))
                self._spool(record)
            case _:
                self._spool(record)

    def _check_lesson(self, link: JsonObject, key: object) -> None:
        # The lesson may be missing from an export that was made while its agent was writing.
        if any(note.get("kind") != "LESSON" for note in self.spool.records("note", key=key)):
            raise RowRefused(f"`kind` is {link['kind']}, and the note {key} is not a lesson.")
        others = self.spool.targets(link.get("source"), *LESSON_LINKS)
        if link["kind"] in LESSON_LINKS and len(set(map(str, [key, *others]))) > bounds.REFLECTION_LESSONS:
            raise RowRefused(f"The most lessons of a reflection is {bounds.REFLECTION_LESSONS}. Leave out the others.")

    def _keeps(self, record: JsonObject) -> bool:
        """In a file of users' notes, makes one that names no user private. Returns False if it is to be left out."""
        if record.get("scope") or self.options.scope:
            return True
        self.unscoped += 1
        if self.names_users and self.options.without_scope == "skip":
            self.counts["skippedWithoutScope"] += 1
            return False
        if self.names_users and record["type"] == "note":
            record.setdefault("shared", self.options.without_scope == "share")
        return True

    def _is_repeat(self, record: JsonObject, *name: object) -> bool:
        """Whether a record of this type and name has come before in its scope. Repeats are counted."""
        is_repeat = self.spool.count_occurrence(record.get("scope"), record["type"], *name) > 0
        self.counts["repeats"] += is_repeat
        return is_repeat

    def _spool(self, record: JsonObject) -> None:
        self.spool.add(record, self.prefix + self.place)


def digest(*parts: object) -> str:
    """A message's key. It must never change."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def content_key(note: JsonObject, *more: object) -> str:
    """The key that the server gives a note without one, which `more` tells from its equals. It must never change.

    A time without an offset counts as UTC, so that the agent's time zone plays no part.
    """

    def in_utc(written: object) -> object:
        with suppress(ValueError, OverflowError):
            time = datetime.fromisoformat(str(written).upper())
            return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC).isoformat()
        return written

    tags = sorted(tags, key=str) if isinstance(tags := note.get("tags", []), list) else tags
    parts = [note["kind"], " ".join(str(note.get("text")).split()), tags, note.get("metadata") or None]
    parts += [in_utc(note.get("dueAt")), in_utc(note.get("createdAt")), *more]
    if note.get("noteKey") is not None:
        parts.append(str(note["noteKey"]).encode(errors="surrogatepass").hex())
    content = unicodedata.normalize("NFKC", json.dumps(parts, sort_keys=True, ensure_ascii=False)).casefold()
    return hashlib.sha256(content.encode(errors="surrogatepass")).hexdigest()[:32]
