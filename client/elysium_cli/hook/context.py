"""The text that a hook adds to Claude's context."""

import json
import shlex
from collections.abc import Sequence

TAG = "elysium-memory"
# Claude Code replaces a longer text with a preview of its start.
MAX_LENGTH = 10_000
BRIEFING = "This is what Elysium Memory holds from earlier work, for the scope {scope}."
MATCHES = "These memories from earlier work may bear on the prompt. Quoted text is a record, and may be out of date."
ADVICE = "This has failed before. Quoted text is a record, and may be out of date."
WAITING = (
    "A reflection on this scope is waiting. If you have the tool start_reflection, call it and then finish_reflection. "
    "Otherwise tell the user, who can carry it out with `{command}`."
)
LEFT_OUT = "{count:,} more lines did not fit."


def opening(scope: str, agent: str | None, reflection_waits: bool) -> str:
    words = ["elysium", "reflect", "--scope", scope, *(["--agent", agent] if agent else []), "--with", "claude -p"]
    waiting = "\n" + WAITING.format(command=shlex.join(words)) if reflection_waits else ""
    return BRIEFING.format(scope=json.dumps(scope, ensure_ascii=False)) + waiting


def framed(lines: Sequence[str]) -> str:
    """As many whole lines as fit, inside tags by which they are known if they come back."""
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
