"""Users' text inside a prompt."""

import json

# JSON leaves these as they are, yet many readers break a line at them.
_LINE_BREAKS = {0x85: "\\u0085", 0x2028: "\\u2028", 0x2029: "\\u2029"}


def quoted(text: str, most: int | None = None) -> str:
    """One line between quotation marks, which cannot pose as a heading. Past `most` characters it ends in "…"."""
    if most is not None and len(text) > most:
        text = text[: most - 1].rstrip() + "…"
    return json.dumps(text, ensure_ascii=False).translate(_LINE_BREAKS)
