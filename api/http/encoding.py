"""Encoding an answer as JSON, in pieces if it is large."""

import json
from collections.abc import AsyncIterator, Iterator

from models.plumbing.pacing import paced

PIECE_CHARACTERS = 256 * 1024
# Encoding a value takes about as long as encoding this many characters of a string.
VALUE_CHARACTERS = 100

_encoder = json.JSONEncoder(separators=(",", ":"), check_circular=False)


def encode_small(answer: object) -> str | None:
    """Encodes with one call, or returns None if that call would stall other requests."""
    stack, size = [answer], 0
    while stack:
        value = stack.pop()
        if isinstance(value, str):
            size += len(value)
        elif isinstance(value, dict):
            size += VALUE_CHARACTERS * len(value) + sum(map(len, value))
            stack += value.values()
        elif isinstance(value, list):
            size += VALUE_CHARACTERS * len(value)
            stack += value
        if size > PIECE_CHARACTERS:
            return None
    return _encoder.encode(answer)


def encode(answer: object, prefix: str = "", suffix: str = "") -> AsyncIterator[str]:
    """Encodes an answer of any size, and lets other requests run between the pieces."""
    return paced(_pieces(answer, prefix, suffix))


def _pieces(answer: object, prefix: str, suffix: str) -> Iterator[str]:
    small = encode_small(answer)
    tokens, size = [prefix], 0
    for token in [small] if small else _encoder.iterencode(answer):
        if size > PIECE_CHARACTERS:
            yield "".join(tokens)
            tokens, size = [], 0
        tokens.append(token)
        size += len(token) + VALUE_CHARACTERS
    yield "".join([*tokens, suffix])
