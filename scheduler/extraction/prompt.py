"""The extraction prompt: the task, what the scope already knows, and the messages, within a budget of characters."""

from collections.abc import Mapping, Sequence
from datetime import timedelta, tzinfo
from itertools import accumulate

from models import days
from models.conversations import extractions
from models.errors import not_found
from models.leases import Shown
from models.notes import expiry
from models.scopes import View
from models.tables.conversations import Extraction, Message
from models.tables.notes import Note
from scheduler.extraction import instructions, known
from scheduler.task import Prompt, section
from search.engine import Engine
from search.lines import note_line, transcript_line

MIN_CHARACTERS = 3_000
EARLIER_MESSAGES = 3
# The most that is shown of a note, or of an earlier message.
SHORT_WIDTH = 300
MESSAGE_SHARE = 0.7

OPERATOR = "## Further instructions from your operator"
NOTES = "## Notes so far"
PROMISES = "## Open promises"
EARLIER = "## Earlier messages, already noted"
NEW = "## New messages"


async def compose(engine: Engine, extraction: Extraction, max_characters: int) -> Prompt:
    view = await View.of_job(engine.store, extraction)
    if not (messages := await extractions.messages(extraction)):
        raise not_found("claim", "claim")
    await expiry.catch_up(engine.store, view.agent)
    zone = extractions.users_zone(messages, view.zone)
    calendar = _calendar(messages[0], zone)
    fixed = [instructions.TASK, OPERATOR, calendar, NOTES, PROMISES, EARLIER, NEW, instructions.CLOSING]
    room = max_characters - len("\n\n".join(fixed))
    wishes = (view.agent.extraction_instructions or "")[: room // 3]
    room -= len(wishes) + 1

    def take(lines: Mapping[int, str], share: float = 1) -> dict[int, str]:
        """The first lines that fit into this share of the room that is left."""
        nonlocal room
        totals = accumulate(len(line) + 1 for line in lines.values())
        kept = {id: line for (id, line), total in zip(lines.items(), totals, strict=True) if total <= room * share}
        room -= sum(len(line) + 1 for line in kept.values())
        return kept

    new = take({one.id: _new_line(one, zone, int(room * MESSAGE_SHARE) - 1) for one in messages}, MESSAGE_SHARE)
    standing, related, promises = await known.about(engine, view, [one for one in messages if one.id in new])
    before = await extractions.earlier_messages(extraction, EARLIER_MESSAGES)
    promise_lines = take(_lines(promises, view), 1 / 2)
    earlier = take({one.id: transcript_line(one, zone, SHORT_WIDTH, citable=False) for one in before[::-1]}, 1 / 2)
    note_lines = take(_lines(standing, view), 1 / 2)
    note_lines |= take(_lines([note for note in related if note.id not in note_lines], view))
    parts = [
        instructions.TASK,
        section(OPERATOR, [wishes] if wishes else []),
        calendar,
        section(NOTES, note_lines.values()),
        section(PROMISES, promise_lines.values()),
        section(EARLIER, list(earlier.values())[::-1]),
        section(NEW, new.values()),
        instructions.CLOSING,
    ]
    return Prompt("\n\n".join(filter(None, parts)), Shown(frozenset(new), frozenset(note_lines | promise_lines)))


def _lines(notes: Sequence[Note], view: View) -> dict[int, str]:
    return {note.id: note_line(note, view.zone, None, SHORT_WIDTH) for note in notes}


def _calendar(first: Message, zone: tzinfo) -> str:
    """Models are poor at counting from one weekday to another."""
    start = days.local(first.created_at, zone).date()
    week = ", ".join(f"{start + timedelta(days=n):%A %Y-%m-%d}" for n in range(1, 8))
    return f"## Calendar\nTimes are in {zone}. The days after {start} are {week}."


def _new_line(message: Message, zone: tzinfo, limit: int) -> str:
    """Escapes make a text longer, so it is cut until its line fits."""
    width = extractions.WIDTHS[message.role]
    while len(line := transcript_line(message, zone, width, citable=True)) > limit:
        if (width := min(width, len(message.text)) * 3 // 4) < 2:
            return line[:limit]
    return line
