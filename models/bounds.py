"""The bounds on input, and the checks that name them. A value out of range is refused, never clamped."""

import json
import math
import re
from collections.abc import Sequence, Sized
from datetime import UTC, datetime, timedelta

from models.errors import Code, Refusal, invalid

NOTE_TEXT = 8_000
LESSON_TEXT = 1_000
LONG_TEXT = 32_000
NAME = 64
TAGS = 32
METADATA_BYTES = 16 * 1024
METADATA_DEPTH = 10
OPEN_PROMISES = 1_000
BATCH = 1_000
LINKS = 100
PAGE = 100
IDEMPOTENCY_KEY = 255
BUDGET = 1_000_000
LIMITS = 100
REQUEST_BYTES = 8 * 1024 * 1024

CLOCK_SKEW = timedelta(minutes=5)
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(value: str, field: str) -> str:
    """Refuse what SQLite and PostgreSQL would treat differently."""
    if _UNSTORABLE.search(value):
        raise invalid(field, "holds a NUL or half of a surrogate pair. Send well-formed Unicode.")
    return value


def made_storable(value: str) -> str:
    """For text that has no sender to refuse, such as a model's reply."""
    return _UNSTORABLE.sub("\ufffd", value)


def text(value: str, field: str, most: int, *, blank: bool = False) -> str:
    if len(value) > most:
        raise invalid(field, f"has {len(value):,} characters; the most is {most:,}. Shorten or split it.")
    if not blank and not value.strip():
        raise invalid(field, "is blank. Give it some text.")
    return storable(value, field)


def between(value: float, field: str, least: int, most: int) -> None:
    if not least <= value <= most:
        raise invalid(field, f"must be from {least:,} to {most:,}, not {value}.")


def count(values: Sized, field: str, most: int) -> None:
    if len(values) > most:
        raise invalid(field, f"has {len(values):,} items; the most is {most:,}. Send fewer.")


def room(held: int, most: int, what: str, fix: str, field: str | None = None) -> None:
    """Refuse a write after which more than `most` of something would be held."""
    if held > most:
        raise Refusal(Code.LIMIT_EXCEEDED, f"The most {what} is {most:,}. {fix}", field)


def importance(value: int, field: str = "importance") -> int:
    between(value, field, 1, 5)
    return value


def past(value: datetime, field: str, now: datetime) -> datetime:
    """A time that has come. One just ahead is the sender's clock, and is taken as now."""
    if value > now + CLOCK_SKEW:
        raise invalid(field, "is in the future. Give an earlier time, or leave it out.")
    return min(value, now).astimezone(UTC)


def tags(values: Sequence[str]) -> list[str]:
    count(values, "tags", TAGS)
    return list(dict.fromkeys(text(tag, "tags", NAME) for tag in values))


def metadata(value: object) -> str | None:
    """The JSON text to store."""
    if value is None:
        return None
    _check_json(value, 1)
    encoded = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    size = len(storable(encoded, "metadata").encode())
    if size > METADATA_BYTES:
        raise invalid("metadata", f"takes {size:,} bytes as JSON; the most is 16 KiB ({METADATA_BYTES:,} bytes).")
    return encoded


def _check_json(value: object, depth: int) -> None:
    if isinstance(value, str):
        storable(value, "metadata")
    elif isinstance(value, float) and not math.isfinite(value):
        raise invalid("metadata", "holds NaN or an infinity, which JSON cannot. Use null or a string.")
    elif isinstance(value, dict | list):
        if depth > METADATA_DEPTH:
            raise invalid("metadata", f"is nested past the greatest depth, {METADATA_DEPTH}. Flatten it.")
        if len(value) > METADATA_BYTES:
            raise invalid("metadata", f"has {len(value):,} items, which cannot fit in 16 KiB.")
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_json(item, depth + 1)
