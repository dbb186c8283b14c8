"""The records of an export, with the bounds of each field. `models.transfer.checks` has the rules between fields."""

import hashlib
import json
import unicodedata
from enum import auto
from typing import Annotated, Any, Literal, Self, cast

from pydantic import AfterValidator, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from models import bounds, days, leases
from models.conversations import messages
from models.errors import NameEnum
from models.notes.content import Content, Time
from models.tables.conversations import MessageRole, ToolCall
from models.tables.notes import REFLECTED, ArchiveReason, NoteKind, NoteOrigin, NoteStatus
from models.tables.reflections import ExperienceKind, ExperienceStatus, ReflectionStatus

# Raise it when a reader of the present version would refuse or misread a record.
VERSION = 3
# This leaves a 32-bit counter room to grow after the import.
MAX_COUNT = 1_000_000_000

Count = Annotated[int, Field(strict=True, ge=0, le=MAX_COUNT)]
Tokens = Annotated[int, Field(strict=True, ge=0, lt=2**31)]
Key = Annotated[str, Field(pattern=r"^[!-~]{1,64}$")]
ScopeName = Annotated[str, AfterValidator(bounds.scope)]


def _text(maximum: int, *, blank: bool = True) -> AfterValidator:
    return AfterValidator(lambda text, info: bounds.text(text, to_camel(info.field_name), maximum, blank=blank))


ToolName = Annotated[str, _text(bounds.TOOL, blank=False)]
ErrorText = Annotated[str, _text(leases.ERROR_TEXT)]
NoteText = Annotated[str, _text(bounds.NOTE_TEXT)]
LongText = Annotated[str, _text(bounds.LONG_TEXT)]


class Record(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True, extra="forbid")

    type: str

    @classmethod
    def of(cls, row: object, **given: Any) -> Self:
        """The record of a row. Each field that is not given is the row's attribute of the same name."""
        stored = {name: getattr(row, name) for name in cls.model_fields.keys() - {"type", *given}}
        return cast(Self, cls.model_construct(**stored, **given))

    def plain(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True)


class ScopedRecord(Record):
    scope: ScopeName | None = None
    id: str | None = None
    key: Key | None = None


class NoteRecord(ScopedRecord, Content):
    type: Literal["note"] = "note"
    note_key: Annotated[str, _text(bounds.NOTE_KEY, blank=False)] | None = None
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

    type: Literal["noteVersion"] = "noteVersion"
    note: Key
    version: Annotated[Count, Field(ge=1)]
    archive_reason: ArchiveReason | None = None
    since: Time
    until: Time
    estimated: bool = False
    rewritten: bool = False


class ExperienceRecord(ScopedRecord):
    type: Literal["experience"] = "experience"
    key: Key
    kind: ExperienceKind
    text: Annotated[str, _text(bounds.LONG_TEXT, blank=False)]
    status: ExperienceStatus
    succeeded: bool | None = None
    result: LongText | None = None
    studied: bool = False
    studied_in_scope: bool = False
    created_at: Time
    settled_at: Time | None = None


class MessageRecord(ScopedRecord):
    type: Literal["message"] = "message"
    conversation: Annotated[str, AfterValidator(messages.checked_name)]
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
    removed_sentences: Annotated[str, _text(bounds.MESSAGE_TEXT)] | None = None
    # In minutes. Left out, it is that of `createdAt`.
    utc_offset: Annotated[int, Field(gt=-1440, lt=1440)] | None = None

    @property
    def draft(self) -> messages.Draft:
        return messages.Draft(
            self.role, self.text, self.speaker, self.created_at, self.external_id, self.payload, self.tool_call
        )


class PitfallRecord(ScopedRecord):
    """An import learns pitfalls from the messages again. This restores what outlasted the retention of those."""

    type: Literal["pitfall"] = "pitfall"
    tool: ToolName
    input: NoteText
    error: NoteText
    action: ToolName
    signature: Annotated[str, _text(bounds.TOOL)]
    failures: Annotated[Count, Field(ge=1)]
    last_failed_at: Time
    fix: NoteText | None = None
    fix_actions: NoteText = ""
    fix_words: NoteText = ""
    is_routine: bool = False
    has_faded: bool = False


class ReflectionRecord(ScopedRecord):
    type: Literal["reflection"] = "reflection"
    key: Key
    status: ReflectionStatus
    attempts: Count = 1
    last_error: ErrorText | None = None
    closing: LongText | None = None
    model: ErrorText | None = None
    by_hand: bool = False
    prompt_tokens: Tokens | None = None
    completion_tokens: Tokens | None = None
    due_at: Time
    claimed_at: Time | None = None
    ended_at: Time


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


class StudiedScopeRecord(Record):
    """A reflection saw something of a scope, so its closing text goes when that scope is erased."""

    type: Literal["studiedScope"] = "studiedScope"
    reflection: Key
    scope: ScopeName


class TimeZoneRecord(Record):
    """The zone in which the due dates of the export end. An operator's import into an empty agent adopts it.

    With a `scope` it is that scope's own, and is adopted if the scope has none.
    """

    type: Literal["timeZone"] = "timeZone"
    name: Annotated[str, AfterValidator(days.checked_zone)]
    scope: ScopeName | None = None


TYPES: dict[str, type[Record]] = {
    one.model_fields["type"].default: one
    for one in (*ScopedRecord.__subclasses__(), *Record.__subclasses__())
    if one is not ScopedRecord
}
