"""The records of an export, and the checks of one that is imported."""

import hashlib
import json
import unicodedata
from datetime import datetime
from enum import auto
from typing import Annotated, Any, ClassVar, Literal, Self, cast
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from models import bounds, days, leases
from models.conversations import messages
from models.errors import Code, NameEnum, ServiceError, invalid
from models.notes import content
from models.notes.content import Content, Time
from models.tables.agents import UNSCOPED
from models.tables.conversations import MessageRole, ToolCall
from models.tables.notes import REFLECTED, ArchiveReason, NoteKind, NoteOrigin, NoteStatus
from models.tables.reflections import ExperienceKind, ExperienceStatus, ReflectionStatus
from models.transfer.identity import qualified

# Raise it when a reader of the present version would refuse or misread a record.
VERSION = 3
# This leaves a 32-bit counter room to grow after the import.
MAX_COUNT = 1_000_000_000

Count = Annotated[int, Field(strict=True, ge=0, le=MAX_COUNT)]
Tokens = Annotated[int, Field(strict=True, ge=0, lt=2**31)]
Key = Annotated[str, Field(pattern=r"^[!-~]{1,64}$")]


class Record(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True, extra="forbid")
    past_fields: ClassVar[tuple[str, ...]] = ()

    type: str

    @classmethod
    def of(cls, row: object, **given: Any) -> Self:
        """The record of a row. Each field that is not given is the row's attribute of the same name."""
        stored = {name: getattr(row, name) for name in cls.model_fields.keys() - {"type", *given}}
        return cast(Self, cls.model_construct(**stored, **given))

    def check(self, now: datetime, zone: ZoneInfo) -> None:
        """Refuses values that the server itself would never store.

        It does store future times while its clock is ahead, so in an exported record they are taken as now.
        """
        for name in self.past_fields:
            if given := getattr(self, name):
                if self.is_exported and days.earliest(given, zone) > now + bounds.CLOCK_SKEW:
                    setattr(self, name, now)
                else:
                    bounds.past(days.earliest(given, zone), to_camel(name), now)

    def localize(self, zone: ZoneInfo) -> None:
        """Place its bare dates and its times without an offset in the zone."""
        for name in self.past_fields:
            setattr(self, name, (given := getattr(self, name)) and days.earliest(given, zone))

    @property
    def is_exported(self) -> bool:
        return bool(getattr(self, "key", True))

    def drop_privileged(self) -> None:
        """Removes what only the operator or the server may vouch for. It is not refused, as every export holds it."""

    def place(self, scope: str) -> None:
        """Puts the record in the scope of an import that has one, and makes its keys those of its scope."""

    def plain(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True)


class ScopedRecord(Record):
    scope: str | None = None
    id: str | None = None
    key: Key | None = None

    def check(self, now: datetime, zone: ZoneInfo) -> None:
        if self.scope is not None:
            bounds.scope(self.scope)
        super().check(now, zone)

    def place(self, scope: str) -> None:
        if scope != UNSCOPED and self.scope not in (None, scope):
            raise invalid("scope", "names another scope than the import does. Import the record without a scope.")
        self.scope = self.scope or scope or None
        self.key = self.key and qualified(self.key, self.scope or UNSCOPED)


class NoteRecord(ScopedRecord, Content):
    past_fields = ("created_at", "updated_at", "reinforced_at", "since", "last_shown_at")

    type: Literal["note"] = "note"
    note_key: str | None = None
    kind: NoteKind
    origin: NoteOrigin = NoteOrigin.IMPORT
    extracted: bool = False
    rewritten: bool = False
    helpful: Count = 0
    harmful: Count = 0
    shown: Count = 0
    succeeded: Count = 0
    failed: Count = 0
    last_shown_at: Time | None = None
    incidental: Count = 0
    relearned: Count = 0
    archive_reason: ArchiveReason | None = None
    version: Annotated[Count, Field(ge=1)] = 1
    created_at: Time | None = None
    updated_at: Time | None = None
    reinforced_at: Time | None = None
    # When its present version began. A note that has changed and is not open gets an estimate if this is missing.
    since: Time | None = None

    def check(self, now: datetime, zone: ZoneInfo) -> None:
        _check_content(self, self.kind, zone)
        if self.note_key is not None:
            bounds.note_key(self.note_key, "noteKey")
        super().check(now, zone)
        if self.kind is not NoteKind.LESSON:
            if self.archive_reason is ArchiveReason.BOOK_FULL:
                raise invalid("archiveReason", "is BOOK_FULL, and only lessons leave a full book.")
            if self.helpful or self.harmful:
                raise invalid("helpful" if self.helpful else "harmful", "is not 0, and only lessons are rated.")
            if self.shown or self.last_shown_at or self.relearned:
                raise invalid("shown", "is given, and only lessons have a track record.")
        if self.succeeded + self.failed > self.shown:
            raise invalid("shown", "is less than `succeeded` and `failed` together.")
        if self.incidental > self.succeeded:
            raise invalid("incidental", "is more than `succeeded`, which includes it.")

    def drop_privileged(self) -> None:
        if self.origin is NoteOrigin.OPERATOR:
            self.origin = NoteOrigin.IMPORT

    @property
    def is_exported(self) -> bool:
        return bool(self.key and self.created_at and self.updated_at and self.reinforced_at)

    @property
    def is_shared(self) -> bool:
        """Where the record does not say, what a model derived, a LangGraph item and a user's imported row are not."""
        if self.scope or self.shared is not None:
            return not self.scope and bool(self.shared)
        names_user = self.origin is NoteOrigin.IMPORT and any(tag.startswith("user:") for tag in self.tags)
        is_item = (self.note_key or "").startswith("langgraph:")
        return not (self.extracted or self.origin in REFLECTED or names_user or is_item)

    @property
    def can_repeat(self) -> bool:
        return self.kind is not NoteKind.OUTCOME and self.status is NoteStatus.OPEN

    def content_key(self, *more: object) -> str:
        """The key of a note that has none. Stored keys depend on it, so it must never change.

        Status and importance are left out: a task that has been ticked since the last import is not a new note.
        """
        times = [time and time.isoformat() for time in (self.due_at, self.created_at)]
        parts = [self.kind, " ".join(self.text.split()), sorted(self.tags), self.metadata or None, *times, *more]
        if self.note_key is not None:
            parts.append(self.note_key.encode().hex())  # Unlike the text, it depends on letter case.
        folded = unicodedata.normalize("NFKC", json.dumps(parts, sort_keys=True, ensure_ascii=False)).casefold()
        return hashlib.sha256(folded.encode(errors="surrogatepass")).hexdigest()[:32]


class NoteVersionRecord(Record, Content):
    """An earlier version of the note with the key `note`."""

    past_fields = ("since", "until")

    type: Literal["noteVersion"] = "noteVersion"
    note: Key
    version: Annotated[Count, Field(ge=1)]
    archive_reason: ArchiveReason | None = None
    since: Time
    until: Time
    estimated: bool = False
    rewritten: bool = False

    def check(self, now: datetime, zone: ZoneInfo) -> None:
        _check_content(self, NoteKind.IDEA, zone)  # A lesson's shorter limit is checked once its note is known.
        super().check(now, zone)
        if self.until < self.since:
            raise invalid("until", "is before `since`.")

    def place(self, scope: str) -> None:
        self.note = qualified(self.note, scope) if scope else self.note


def _check_content(record: NoteRecord | NoteVersionRecord, kind: NoteKind, zone: ZoneInfo) -> None:
    content.columns(kind, content.of(record), zone)
    if record.archive_reason and record.status is not NoteStatus.ARCHIVED:
        raise invalid("archiveReason", "is given for a note that is not archived. Leave it out.")


class ExperienceRecord(ScopedRecord):
    past_fields = ("created_at", "settled_at")

    type: Literal["experience"] = "experience"
    key: Key
    kind: ExperienceKind
    text: str
    status: ExperienceStatus
    succeeded: bool | None = None
    result: str | None = None
    studied: bool = False
    studied_in_scope: bool = False
    created_at: Time
    settled_at: Time | None = None

    def check(self, now: datetime, zone: ZoneInfo) -> None:
        bounds.text(self.text, "text", bounds.LONG_TEXT)
        bounds.text(self.result or "", "result", bounds.LONG_TEXT, blank=True)
        super().check(now, zone)
        if (self.status is ExperienceStatus.OPEN) != (self.settled_at is None):
            raise invalid("settledAt", "must be given for settled experience, and left out for open experience.")


class MessageRecord(ScopedRecord):
    past_fields = ("created_at",)

    type: Literal["message"] = "message"
    conversation: str
    role: MessageRole
    text: str
    speaker: str | None = None
    created_at: Time | None = None
    external_id: str | None = None
    payload: Any = None
    tool_call: ToolCall | None = None
    # The key of the thought of its turn.
    thought: Key | None = None
    # True is not extracted again. Any other message is held for the operator, since nobody has agreed to pay for it.
    extracted: bool | None = None
    withdrawn: bool = False
    # It was withdrawn because it gave way to another.
    replaced: bool = False
    # Its place in its conversation. Left out, it goes at the end.
    position: Annotated[float, Field(ge=0, le=MAX_COUNT)] = 0
    # The standing sentences that a person has taken out of briefings, each on a line of its own.
    removed_sentences: str | None = None
    # In minutes. Left out, it is that of `createdAt`.
    utc_offset: Annotated[int, Field(gt=-1440, lt=1440)] | None = None

    def check(self, now: datetime, zone: ZoneInfo) -> None:
        super().check(now, zone)
        messages.checked_name(self.conversation)
        messages.build(self.draft, now, zone)
        bounds.text(self.removed_sentences or "", "removedSentences", bounds.MESSAGE_TEXT, blank=True)
        if not self.key and not self.external_id:
            raise invalid("externalId", "is missing, and so is `key`. Give one, so that a second import knows it.")

    def place(self, scope: str) -> None:
        super().place(scope)
        self.thought = self.thought and qualified(self.thought, self.scope or UNSCOPED)

    @property
    def draft(self) -> messages.Draft:
        return messages.Draft(
            self.role, self.text, self.speaker, self.created_at, self.external_id, self.payload, self.tool_call
        )


class PitfallRecord(ScopedRecord):
    """An import learns pitfalls from the messages again. This restores what outlasted the retention of those."""

    past_fields = ("last_failed_at",)

    type: Literal["pitfall"] = "pitfall"
    tool: str
    input: str
    error: str
    action: str
    signature: str
    failures: Annotated[Count, Field(ge=1)]
    last_failed_at: Time
    fix: str | None = None
    fix_actions: str = ""
    fix_words: str = ""
    is_routine: bool = False
    has_faded: bool = False

    def check(self, now: datetime, zone: ZoneInfo) -> None:
        super().check(now, zone)
        for name in ("tool", "action", "signature"):
            bounds.text(getattr(self, name), name, bounds.TOOL, blank=name == "signature")
        for name in ("input", "error", "fix", "fix_actions", "fix_words"):
            bounds.text(getattr(self, name) or "", to_camel(name), bounds.NOTE_TEXT, blank=True)

    @property
    def is_exported(self) -> bool:
        return True


class ReflectionRecord(ScopedRecord):
    past_fields = ("due_at", "claimed_at", "ended_at")

    type: Literal["reflection"] = "reflection"
    key: Key
    status: ReflectionStatus
    attempts: Count = 1
    last_error: str | None = None
    closing: str | None = None
    model: str | None = None
    by_hand: bool = False
    prompt_tokens: Tokens | None = None
    completion_tokens: Tokens | None = None
    due_at: Time
    claimed_at: Time | None = None
    ended_at: Time

    def check(self, now: datetime, zone: ZoneInfo) -> None:
        if self.status not in (ReflectionStatus.COMPLETED, ReflectionStatus.FAILED):
            raise invalid("status", "must be COMPLETED or FAILED: an unfinished reflection stays with its agent.")
        bounds.text(self.closing or "", "closing", bounds.LONG_TEXT, blank=True)
        bounds.text(self.last_error or "", "lastError", leases.ERROR_TEXT, blank=True)
        bounds.text(self.model or "", "model", leases.ERROR_TEXT, blank=True)
        super().check(now, zone)

    def place(self, scope: str) -> None:
        """The agent's own reflection tells of all scopes, so it is never put in one."""
        super().place(scope if self.scope else UNSCOPED)

    def drop_privileged(self) -> None:
        self.model = self.prompt_tokens = self.completion_tokens = None


class LinkKind(NameEnum):
    SUPERSEDED_BY = auto()
    EVIDENCE = auto()
    FIRST_SAVED_IN = auto()
    LEARNED = auto()
    CLOSED_WITH = auto()
    STUDIED = auto()
    SAW_OPEN = auto()
    EXTRACTED_FROM = auto()
    YIELDS_TO = auto()
    SETTLED_BY = auto()


class LinkRecord(Record):
    type: Literal["link"] = "link"
    source: Key
    kind: LinkKind
    target: Key

    def place(self, scope: str) -> None:
        if scope:
            self.source, self.target = qualified(self.source, scope), qualified(self.target, scope)


class StudiedScopeRecord(Record):
    """A reflection saw something of a scope, so its closing text goes when that scope is erased."""

    type: Literal["studiedScope"] = "studiedScope"
    reflection: Key
    scope: str

    def check(self, now: datetime, zone: ZoneInfo) -> None:
        bounds.scope(self.scope)


class TimeZoneRecord(Record):
    """The zone in which the due dates of the export end. An operator's import into an empty agent adopts it.

    With a `scope` it is that scope's own, and is adopted if the scope has none.
    """

    type: Literal["timeZone"] = "timeZone"
    name: str
    scope: str | None = None

    def check(self, now: datetime, zone: ZoneInfo) -> None:
        days.checked_zone(self.name)
        if self.scope is not None:
            bounds.scope(self.scope)


TYPES: dict[str, type[Record]] = {
    one.model_fields["type"].default: one
    for one in (*ScopedRecord.__subclasses__(), *Record.__subclasses__())
    if one is not ScopedRecord
}


def checked(value: object, now: datetime, zone: ZoneInfo | None = None) -> Record:
    name = value.get("type") if isinstance(value, dict) else None
    if not isinstance(name, str) or name not in TYPES:
        raise invalid("type", f"must be one of {', '.join(TYPES)}. Limits, keys and settings are never imported.")
    try:
        record = TYPES[name].model_validate(value)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        field = bounds.made_storable(str(first["loc"][0] if first["loc"] else name))[: bounds.NAME]
        cause = first["msg"].removeprefix("Value error, ")
        raise ServiceError(Code.INVALID, f"`{field}`: {cause[0].lower()}{cause[1:]}.", field) from None
    record.check(now, zone or ZoneInfo("UTC"))
    return record
