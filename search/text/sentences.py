"""Splitting a text into sentences."""

import re
from itertools import pairwise

MAX_LENGTH = 320

# A number that opens a list's item, an initial, a title and a quotation in mid-sentence end no sentence.
_END = re.compile(
    r"""[.!?。！？\n](?:(?<=[。！？\n])
    |(?<!^\d\.)(?<!^\d\d\.)(?<!\b[A-Za-z]\.)(?<!\b[DMS][rst]\.)(?<!\bMrs\.)
    (?:(?=\s)|["'”’)*]+(?=\s(?![a-z]))))""",
    re.MULTILINE | re.VERBOSE,
)


def spans(text: str, limit: int = MAX_LENGTH, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
    """Return where each sentence starts and ends. A line's end ends one too, and a long one is cut between words."""
    pieces = re.compile(rf"\S(?:.{{0,{max(limit - 2, 0)}}}\S(?!\S)|\S{{0,{limit - 1}}})")
    end = len(text) if end is None else end
    cuts = [start, *(found.end() for found in _END.finditer(text, start, end)), end]
    return [piece.span() for first, last in pairwise(cuts) for piece in pieces.finditer(text, first, last)]
