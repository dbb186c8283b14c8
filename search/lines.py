"""The line that a model reads for a note, a message or an experience, in briefings, prompts and tools' results.

A line is `- [facts] "text"`. Whatever a user wrote is quoted, and a `width` is the most characters of a text to keep.
"""

from collections.abc import Iterable
from datetime import datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo

from models import days
from models.tables.conversations import Message
from models.tables.notes import ArchiveReason, Note, NoteKind, NoteStatus, NoteVersion, Versioned
from models.tables.reflections import Experience, ExperienceKind, ExperienceStatus
from search.ranking.neighbours import QUESTION_MARK, SHORT_REPLY
from search.text.quoting import quoted

TAGS_WIDTH = 80
NAME_WIDTH = 80
CALL_WIDTH = 200


def line(facts: Iterable[str | None], text: str, width: int | None) -> str:
    return f"- [{', '.join(filter(None, facts))}] {quoted(text, width)}"


def day(moment: datetime, zone: tzinfo) -> str:
    return days.local(moment, zone).date().isoformat()


def note_line(
    note: Note, zone: ZoneInfo, now: datetime | None, width: int | None, *, kind: bool = True, details: bool = False
) -> str:
    """Without `now`, nothing is called overdue. `details` are for a model that can edit the note."""
    facts: list[str | None] = [f"id {note.id}", note.kind.lower() if kind else None]
    if note.status is not NoteStatus.OPEN or (details and note.kind is NoteKind.PROMISE):
        facts.append("expired" if note.archive_reason is ArchiveReason.EXPIRED else note.status.lower())
    facts += [f"importance {note.importance}" if details else None, day(note.created_at, zone)]
    overdue = now and note.is_overdue(now, zone)
    if note.due_date:
        facts.append(f"{'OVERDUE, was due' if overdue else 'due'} {note.due_date}")
    elif note.due_at:
        facts.append(f"{'OVERDUE since' if overdue else 'due'} {days.local(note.due_at, zone):%Y-%m-%d %H:%M %Z}")
    facts += _terms(note, zone)
    if note.is_discredited:
        facts.append("DISCREDITED: rated harmful")
    if details and note.key:
        facts.append(f"key {quoted(note.key)}")
    tags = f" Tags: {quoted(', '.join(note.tags), None if details else TAGS_WIDTH)}" if note.tags else ""
    return line(facts, note.text, width) + tags


def version_line(version: NoteVersion, zone: ZoneInfo, width: int | None) -> str:
    period = f"{day(version.since, zone)} to {day(version.until, zone) if version.until else 'now'}"
    return line([period, version.status.lower(), *_terms(version, zone)], version.text, width)


def message_line(
    message: Message,
    zone: ZoneInfo,
    width: int | None,
    *,
    previous: Message | None = None,
    conversation: str = "",
    outdated: bool | None = None,
) -> str:
    """It has no id, which a model could mistake for a note's. A short reply is shown with the `previous` message.

    It is `outdated` if the notes that were extracted from it no longer hold, and that is False if only some do not.
    """
    place = conversation and f"in {quoted(conversation, NAME_WIDTH)}"
    mark = {True: "OUTDATED", False: "partly OUTDATED", None: None}[outdated]
    said = line([_speaker(message), day(message.created_at, message.zone(zone)), place, mark], message.text, width)
    if previous and previous.is_spoken and previous.text.strip() and _needs_context(message.text, previous.text):
        # A question is at the end of its message.
        kept = max(width // 2, 2) if width else len(previous.text)
        asked = previous.text if len(previous.text) <= kept else f"…{previous.text[1 - kept :]}"
        return f"{said} In reply to: {quoted(asked)}"
    return said


def transcript_line(message: Message, zone: tzinfo, width: int, *, citable: bool) -> str:
    """A message among its neighbours. What surrounds a pasted document says most, so the middle is what is left out."""
    text = message.text
    excerpt = text if len(text) <= width else f"{text[: width // 2]} […] {text[-(width // 2) :]}"
    moment = f"{days.local(message.created_at, message.zone(zone)):%A %Y-%m-%d %H:%M}"
    return line([f"id {message.id}" if citable else None, _speaker(message), moment], excerpt, None)


def experience_line(experience: Experience, zone: ZoneInfo, width: int | None) -> str:
    # Few thoughts are ever settled, so it says nothing that one is open.
    kind = experience.kind
    is_open = experience.status == ExperienceStatus.OPEN and kind != ExperienceKind.THOUGHT
    facts = [
        f"id {experience.id}",
        f"open {kind.lower()}" if is_open else kind.lower(),
        "dropped" if experience.status == ExperienceStatus.DROPPED else None,
        {True: "succeeded", False: "FAILED", None: None}[experience.succeeded],
        day(experience.settled_at or experience.created_at, zone),
    ]
    result = f" Result: {quoted(experience.result, width)}" if experience.result else ""
    return line(facts, experience.text, width) + result


def _terms(note: Versioned, zone: ZoneInfo) -> list[str | None]:
    """Whether it is pinned, and its end. One at midnight is given as the last day on which the note holds."""
    end = note.expires_at and days.local(note.expires_at, zone)
    until = end and (f"{end:%Y-%m-%d %H:%M %Z}" if end.time() != time.min else (end - timedelta(days=1)).date())
    return ["pinned" if note.pinned else None, f"holds until {until}" if until else None]


def _needs_context(text: str, previous: str) -> bool:
    """Whether it is a short answer to a question, or too short to be understood alone whatever it follows."""
    answers = QUESTION_MARK.search(previous) and not QUESTION_MARK.search(text)
    return len(text) <= (SHORT_REPLY if answers else SHORT_REPLY / 3)


def _speaker(message: Message) -> str:
    """The role is always given, since a user may go by the name "Assistant"."""
    if message.tool:
        return f"tool call {quoted(message.heading or '', CALL_WIDTH)}" + (", FAILED" if message.failed else "")
    return message.role.lower() + (f" {quoted(message.speaker, NAME_WIDTH)}" if message.speaker else "")
