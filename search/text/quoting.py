"""Users' text inside a prompt."""

import re
from json.encoder import encode_basestring

# JSON leaves these as they are, yet many readers break a line at them.
_LINE_BREAKS = {0x85: "\\u0085", 0x2028: "\\u2028", 0x2029: "\\u2029"}
# Each part of a briefing stands between these.
OPENING_TAG, CLOSING_TAG = "<elysium-memory>", "</elysium-memory>"
_TAG = re.compile("<(?=/?elysium-memory)", re.IGNORECASE)


def quoted(text: str, limit: int | None = None) -> str:
    """Quote text on one line, so that it cannot pass for a heading. Past `limit` characters it ends in "…"."""
    if limit is not None and len(text) > limit:
        text = text[: limit - 1].rstrip() + "…"
    encoded = _TAG.sub(r"\\u003c", encode_basestring(text))
    return encoded if text.isascii() else encoded.translate(_LINE_BREAKS)
