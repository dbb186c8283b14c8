"""Printing text so that a terminal shows it and does not obey it."""

import re
import sys

import click

# Control characters start escape sequences, direction overrides reorder what follows, and surrogates cannot be written.
_UNSAFE = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


def escape_controls(text: str) -> str:
    """Escapes the characters that a terminal would interpret, except line breaks and tabs."""
    return re.sub(_UNSAFE, lambda found: found[0].encode("unicode_escape").decode(), text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return escape_controls(" ".join(text.split()))


def echo(text: str, *, err: bool = False) -> None:
    """Prints the text with its control characters escaped, and any character that the stream cannot encode."""
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    click.echo(escape_controls(text).encode(encoding, "backslashreplace").decode(encoding), err=err)
