"""Reading a record that is imported: refusing what the server itself would never store, and placing it in its scope."""

from datetime import datetime
from zoneinfo import ZoneInfo

from pydantic import ValidationError
from pydantic.alias_generators import to_camel

from models import bounds, days
from models.conversations import messages
from models.errors import Code, ServiceError, invalid
from models.notes import content
from models.tables.agents import UNSCOPED
from models.tables.notes import ArchiveReason, NoteKind, NoteOrigin, NoteStatus
from models.tables.reflections import ExperienceStatus, ReflectionStatus
from models.transfer import records
from models.transfer.identity import qualified
from models.transfer.records import TYPES, MessageRecord, NoteRecord, NoteVersionRecord, Record, ReflectionRecord


def checked(value: object, now: datetime, zone: ZoneInfo) -> Record:
    """Parse and check a record, and place its bare dates and its times without an offset in the zone."""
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
    _check_times(record, now, zone)
    match record:
        case NoteRecord():
            _check_content(record, record.kind, zone)
            _check_counts(record)
        case NoteVersionRecord():
            _check_content(record, NoteKind.IDEA, zone)  # A lesson's shorter limit is checked once its note is known.
            if record.until < record.since:
                raise invalid("until", "is before `since`.")
        case records.ExperienceRecord() if (record.status is ExperienceStatus.OPEN) != (record.settled_at is None):
            raise invalid("settledAt", "must be given for settled experience, and left out for open experience.")
        case MessageRecord():
            messages.build(record.draft, now, zone)
            if not record.key and not record.external_id:
                raise invalid("externalId", "is missing, and so is `key`. Give one, so that a second import knows it.")
        case ReflectionRecord() if record.status not in (ReflectionStatus.COMPLETED, ReflectionStatus.FAILED):
            raise invalid("status", "must be COMPLETED or FAILED: an unfinished reflection stays with its agent.")
    return record


def drop_privileged(record: Record) -> None:
    """Remove what only the operator or the server may vouch for. It is not refused, as every export holds it."""
    if isinstance(record, NoteRecord) and record.origin is NoteOrigin.OPERATOR:
        record.origin = NoteOrigin.IMPORT
    elif isinstance(record, ReflectionRecord):
        record.model = record.prompt_tokens = record.completion_tokens = None


def place(record: Record, scope: str) -> None:
    """Put the record in the scope of an import that has one, and make its keys those of its scope."""
    if isinstance(record, ReflectionRecord) and not record.scope:
        scope = UNSCOPED  # The agent's own reflection tells of all scopes, so it is never put in one.
    if isinstance(record, records.ScopedRecord):
        if scope and record.scope not in (None, scope):
            raise invalid("scope", "names another scope than the import does. Import the record without a scope.")
        scope = record.scope or scope
        record.scope, record.key = scope or None, record.key and qualified(record.key, scope)
    match record:
        case MessageRecord():
            record.thought = record.thought and qualified(record.thought, scope)
        case NoteVersionRecord() if scope:
            record.note = qualified(record.note, scope)
        case records.LinkRecord() if scope:
            record.source, record.target = qualified(record.source, scope), qualified(record.target, scope)


def _check_times(record: Record, now: datetime, zone: ZoneInfo) -> None:
    """Refuse a time in the future, unless it is part of a note's content.

    A server does store future times while its clock is ahead, so in a record that one exported they are taken as now.
    """
    is_exported = isinstance(record, records.PitfallRecord) or getattr(record, "key", True)
    if isinstance(record, NoteRecord):
        is_exported = all([record.key, record.created_at, record.updated_at, record.reinforced_at])
    for name, given in record:
        if isinstance(given, datetime) and not (isinstance(record, content.Content) and name in content.NAMES):
            moment = days.earliest(given, zone)
            if is_exported and moment > now + bounds.CLOCK_SKEW:
                given = moment = now
            bounds.past(moment, to_camel(name), now)
            # A note's times stay as given until it is built, so that its identity is the same in any time zone.
            setattr(record, name, given if isinstance(record, NoteRecord) else moment)


def _check_content(record: NoteRecord | NoteVersionRecord, kind: NoteKind, zone: ZoneInfo) -> None:
    content.columns(kind, content.of(record), zone)
    if record.archive_reason and record.status is not NoteStatus.ARCHIVED:
        raise invalid("archiveReason", "is given for a note that is not archived. Leave it out.")


def _check_counts(note: NoteRecord) -> None:
    if note.kind is not NoteKind.LESSON:
        if note.archive_reason is ArchiveReason.BOOK_FULL:
            raise invalid("archiveReason", "is BOOK_FULL, and only lessons leave a full book.")
        if note.helpful or note.harmful:
            raise invalid("helpful" if note.helpful else "harmful", "is not 0, and only lessons are rated.")
        if note.shown or note.last_shown_at or note.relearned:
            raise invalid("shown", "is given, and only lessons have a track record.")
    if note.succeeded + note.failed > note.shown:
        raise invalid("shown", "is less than `succeeded` and `failed` together.")
    if note.incidental > note.succeeded:
        raise invalid("incidental", "is more than `succeeded`, which includes it.")
