"""Tokens that are made of parts: names in code, versions, addresses, tickets and hashes."""

import re
from functools import lru_cache
from typing import NamedTuple

# Git shortens a commit's hash to between this many digits.
SHORT_HASH = range(7, 13)
# C++, C# and .NET.
SYMBOL_NAME = r"(?<![A-Za-z0-9])(?:[A-Za-z]\+\+|[A-Za-z]#(?![A-Za-z])|\.(?:NET|[Nn]et)(?![A-Za-z]))"

_SPELT_OUT = str.maketrans({"+": "plus", "#": "sharp", ".": "dot"})
# A dot between digits belongs to a number.
_SEPARATOR = re.compile(r"[-_]|(?<!\d)\.|\.(?!\d)")
_ONE_NUMBER = re.compile(r"(?:[vV](?=\d))?(\D*)(\d+(?:\.\d+)*)(\D*)")
_CAMEL_HUMP = re.compile("(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_TICKET = re.compile(r"(?<!\w)(?:[A-Z]{2,}-|#)\d")
_QUANTITY = re.compile(r"\d+(?:\.\d+)?\D+")
_HASH = re.compile(r"(?=.*\d)(?=.+[a-f])[0-9a-f]{7,}")


class Token(NamedTuple):
    """A token in `parts`, and `whole` without its separators. A `code` is one name, where others are several words."""

    whole: str
    parts: tuple[str, ...]
    code: bool = False
    identifier: bool = False


@lru_cache(maxsize=50_000)
def split(token: str) -> Token:
    if re.fullmatch(SYMBOL_NAME, token):
        name = token.translate(_SPELT_OUT)
        return Token(name, (name,), code=True)
    chunks = [chunk for chunk in _SEPARATOR.split(token.lstrip("#")) if chunk]
    parts = tuple(part for chunk in chunks for part in _parts(chunk) if part)
    whole = "".join(parts)
    # A count, a year and a quantity are not identifiers.
    numbered = sum(map(str.isdigit, whole)) >= 3 and len(whole) >= 5 and not _QUANTITY.fullmatch(token)
    identifier = numbered or is_hash(whole.lower()) or bool(_TICKET.match(token))
    labelled = whole[-1].isdigit() and not whole.isdigit()
    code = identifier or labelled or "_" in token or len(parts) > len(chunks)
    # The range 6-9 is not 69.
    return Token(whole if code or not whole[-1].isdigit() or len(parts) == 1 else "", parts, code, identifier)


def is_hash(term: str) -> bool:
    return bool(_HASH.fullmatch(term))


def _parts(chunk: str) -> list[str]:
    """Split a chunk at its humps and its number. One with several numbers, such as a hash, stays whole."""
    if number := _ONE_NUMBER.fullmatch(chunk):
        return [*_CAMEL_HUMP.split(number[1]), number[2], *_CAMEL_HUMP.split(number[3])]
    return [chunk] if any(map(str.isdigit, chunk)) else _CAMEL_HUMP.split(chunk)
