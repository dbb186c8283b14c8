"""The bounds on input, and the checks that name them. A value out of range is refused, never clamped."""

import json
import math
import re
from collections.abc import Callable, Sequence, Sized
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import TypeVar

from models.errors import Code, ServiceError, invalid

T = TypeVar("T")
U = TypeVar("U")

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


def capacity(held: int, most: int, what: str, fix: str, field: str | None = None) -> None:
    """Refuse a write after which more than `most` of something would be held."""
    if held > most:
        raise ServiceError(Code.LIMIT_EXCEEDED, f"The most {what} is {most:,}. {fix}", field)


def importance(value: int, field: str = "importance") -> int:
    between(value, field, 1, 5)
    return value


def time(value: object) -> datetime:
    """In UTC, which is also what a time without an offset is taken to be. Raises ValueError, as parsers expect."""
    with suppress(ValueError, OverflowError):
        given = datetime.fromisoformat(value.upper()) if isinstance(value, str) else value
        if isinstance(given, datetime):
            given = given.astimezone(UTC) if given.tzinfo else given.replace(tzinfo=UTC)
            if given.year >= 1000:
                return given
    raise ValueError('give a time such as "2026-03-24T09:30:00Z" or a date such as "2026-03-24"')


def each(check: Callable[[T], U], values: Sequence[T]) -> list[U]:
    """Check a batch. A refusal names the item."""
    checked = []
    for index, value in enumerate(values):
        try:
            checked.append(check(value))
        except ServiceError as refusal:
            place = f"At index {index}: " if len(values) > 1 else ""
            raise ServiceError(refusal.code, f"{place}{refusal}", refusal.field, index=index) from None
    return checked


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
    elif not isinstance(value, int | float | None):
        raise invalid("metadata", "holds a variable that was left out or is not JSON. Pass it as one JSON value.")
