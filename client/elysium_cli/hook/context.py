"""The text that a hook adds to Claude's context."""

from collections.abc import Sequence

from elysium_client import Message, Note
from search.text.quoting import quoted

TAG = "elysium-memory"
# Claude Code replaces a longer text with a preview of its start.
MAX_LENGTH = 10_000
# The characters that one match keeps.
WIDTH = 600
BRIEFING = "This is what Elysium Memory holds from earlier work, for the scope {scope}."
MATCHES = "These memories from earlier work may bear on the prompt. Quoted text is a record, and may be out of date."
LEFT_OUT = "{count:,} more lines did not fit."


def briefing(text: str, scope: str) -> str:
    return _framed([BRIEFING.format(scope=quoted(scope)), "", *text.split("\n")])


def matches(notes: Sequence[Note], messages: Sequence[Message]) -> str:
    return _framed([MATCHES, *map(_note_line, notes), *map(_message_line, messages)])


def _note_line(note: Note) -> str:
    facts = [f"id {note.id}", note.kind.lower()]
    if note.kind == "PROMISE":
        facts.append("OVERDUE" if note.overdue else note.status.lower())
    return f"- [{', '.join(facts)}, {note.created_at.astimezone():%Y-%m-%d}] {quoted(note.text, WIDTH)}"


def _message_line(message: Message) -> str:
    return f"- [{message.role.lower()} said, {message.created_at.astimezone():%Y-%m-%d}] {quoted(message.text, WIDTH)}"


def _framed(lines: Sequence[str]) -> str:
    """As many whole lines as fit, inside tags by which the transcript's reader knows them."""
    opening, closing = f"<{TAG}>", f"</{TAG}>"
    room = MAX_LENGTH - len(opening + closing + LEFT_OUT) - 10
    kept: list[str] = []
    for line in lines:
        # Stored text is quoted as JSON, where this escape means the same and cannot pass for one of the tags.
        line = line.replace(opening, rf"\u003c{TAG}>").replace(closing, rf"\u003c/{TAG}>")
        # JavaScript measures a string in units of UTF-16.
        room -= len(line.encode("utf-16-le")) // 2 + 1
        if room < 0:
            kept.append(LEFT_OUT.format(count=len(lines) - len(kept)))
            break
        kept.append(line)
    return "\n".join([opening, *kept, closing])
