"""The extraction prompt: the task, what the scope already knows, and the messages, within a budget of characters."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from itertools import accumulate
from zoneinfo import ZoneInfo

from models import bounds, days
from models.conversations import extractions
from models.errors import not_found
from models.leases import Shown
from models.tables.conversations import Extraction, Message
from models.tables.notes import Note
from scheduler.extraction import instructions, known
from scheduler.task import Prompt
from search.engine import Engine
from search.text.quoting import quoted

MIN_CHARACTERS = 3_000
EARLIER_MESSAGES = 3
# The most that is shown of a note, or of an earlier message.
SHORT_WIDTH = 300
SPEAKER_WIDTH = 40
MESSAGE_SHARE = 0.7

NOTES = "## Notes so far"
PROMISES = "## Open promises"
EARLIER = "## Earlier messages, already noted"
NEW = "## New messages"


async def compose(engine: Engine, extraction: Extraction, max_characters: int) -> Prompt:
    bounds.between(max_characters, "maxCharacters", MIN_CHARACTERS, bounds.BUDGET)
    view = await known.view_of(engine.store, extraction)
    zone = view.agent.zone
    if not (messages := await extractions.messages(extraction)):
        raise not_found("claim", "claim")
    calendar = _calendar(messages[0], zone)
    fixed = [instructions.TASK, calendar, NOTES, PROMISES, EARLIER, NEW, instructions.CLOSING]
    room = max_characters - len("\n\n".join(fixed))

    def take(lines: Mapping[int, str], share: float = 1) -> dict[int, str]:
        """The first lines that fit into this share of the room that is left."""
        nonlocal room
        totals = accumulate(len(line) + 1 for line in lines.values())
        kept = {id: line for (id, line), total in zip(lines.items(), totals, strict=True) if total <= room * share}
        room -= sum(len(line) + 1 for line in kept.values())
        return kept

    new = take({one.id: _new_line(one, zone, int(room * MESSAGE_SHARE) - 1) for one in messages}, MESSAGE_SHARE)
    notes, promises = await known.related(engine, view, [one for one in messages if one.id in new])
    before = await extractions.earlier_messages(extraction, EARLIER_MESSAGES)
    promise_lines = take({note.id: _note_line(note, zone) for note in promises}, 1 / 2)
    earlier = take(
        {one.id: f"- [{_about(one, zone)}] {_excerpt(one.text, SHORT_WIDTH)}" for one in before[::-1]}, 1 / 2
    )
    note_lines = take({note.id: _note_line(note, zone) for note in notes})
    parts = [
        instructions.TASK,
        calendar,
        _section(NOTES, list(note_lines.values())),
        _section(PROMISES, list(promise_lines.values())),
        _section(EARLIER, list(earlier.values())[::-1]),
        _section(NEW, list(new.values())),
        instructions.CLOSING,
    ]
    shown = Shown(frozenset(new), frozenset(note_lines | promise_lines))
    return Prompt("\n\n".join(filter(None, parts)), shown, instructions.json_schema(shown.sources))


def _calendar(first: Message, zone: ZoneInfo) -> str:
    """Models are poor at counting from one weekday to another."""
    start = days.local(first.created_at, zone).date()
    week = ", ".join(f"{start + timedelta(days=n):%A %Y-%m-%d}" for n in range(1, 8))
    return f"## Calendar\nTimes are in {zone}. The days after {start} are {week}."


def _new_line(message: Message, zone: ZoneInfo, limit: int) -> str:
    """Escapes make a text longer, so it is cut until its line fits."""
    width = extractions.WIDTHS[message.role]
    while len(line := f"- [id {message.id}, {_about(message, zone)}] {_excerpt(message.text, width)}") > limit:
        width = min(width, len(message.text)) * 3 // 4
    return line


def _about(message: Message, zone: ZoneInfo) -> str:
    speaker = f" {quoted(message.speaker, SPEAKER_WIDTH)}" if message.speaker else ""
    return f"{message.role.lower()}{speaker}, {days.local(message.created_at, zone):%A %Y-%m-%d %H:%M}"


def _excerpt(text: str, width: int) -> str:
    """What surrounds a pasted document says most about its sender, so the middle is left out."""
    return quoted(text if len(text) <= width else f"{text[: width // 2]} […] {text[-(width // 2) :]}")


def _note_line(note: Note, zone: ZoneInfo) -> str:
    due = note.due_at and (note.due_date or days.local(note.due_at, zone).date())
    facts = f"id {note.id}, {note.kind.lower()}, {days.local(note.created_at, zone):%Y-%m-%d}"
    return f"- [{facts}{f', due {due}' if due else ''}] {quoted(note.text, SHORT_WIDTH)}"


def _section(heading: str, lines: Sequence[str]) -> str:
    return "\n".join([heading, *lines]) if lines else ""
