"""The digest that stands for a message in a transcript. The clients make the same ones.

It is the first letter of the role, 11 hexadecimal digits for the text, 6 for whatever else tells two messages apart,
and 12 more for the id, if the message has one.
"""

import hashlib
import json
import re

from models.conversations.messages import Draft
from models.tables.conversations import Message

# Where the digits for the text end, and those for the content as a whole.
TEXT, CONTENT = 12, 18
MAX_MESSAGES = 100_000
VALID = re.compile(r"[uats][0-9a-f]{17}(?:[0-9a-f]{12})?")


def hashed(text: str, digits: int) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:digits]


def of_text(role: str, text: str) -> str:
    return role[0].lower() + hashed(text, TEXT - 1)


def of(draft: Draft, with_id: bool) -> str:
    details = [draft.speaker or "", *([draft.tool_call.tool, draft.tool_call.input] if draft.tool_call else [])]
    return of_text(draft.role, draft.text) + hashed("\n".join(details), 6) + of_id(draft.external_id) * with_id


def of_id(external_id: str | None) -> str:
    return hashed(external_id, 12) if external_id else ""


def system_id(message: Message) -> str:
    """A system message is stored once for each text, under this id. Stored ids depend on it, so it must not change."""
    return "system:" + hashed(json.dumps(["SYSTEM", message.text, hashed(json.dumps([message.speaker, [[]]]), 16)]), 16)
