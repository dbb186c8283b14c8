"""Stored text, made safe to show on a terminal."""

import re

# Control characters start escape sequences, direction overrides reorder what follows, and surrogates cannot be written.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def escape_controls(text: str) -> str:
    """Escapes the characters that a terminal would interpret, except line breaks and tabs."""
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return escape_controls(" ".join(text.split()))
