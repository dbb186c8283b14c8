"""The limits on input, and their checks. A value out of range is refused, never clamped."""

import json
import re
from collections.abc import Callable, Sequence, Sized
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import TypeVar

from models.days import BareDate, LocalTime, in_utc
from models.errors import Code, ServiceError, invalid
from models.plumbing.pacing import offload, paced

T = TypeVar("T")
U = TypeVar("U")

NOTE_TEXT = 8_000
LESSON_TEXT = 1_000
LONG_TEXT = 32_000
MESSAGE_TEXT = 100_000
REPLY_TEXT = 2_000_000
PAYLOAD_BYTES = 1024 * 1024
PAYLOAD_DEPTH = 32
# Well below what one request may hold, so that any stored message can be imported again.
PAYLOAD_VALUES = 100_000
CONVERSATION = 255
SPEAKER = 200
TOOL = 200
EXTERNAL_ID = 255
NAME = 64
SCOPE = 200
NOTE_KEY = 500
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
WEBHOOKS = 10
URL = 2_000
REQUEST_BYTES = 8 * 1024 * 1024

CLOCK_SKEW = timedelta(minutes=5)
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(value: str, field: str) -> str:
    """Refuse what SQLite and PostgreSQL would treat differently."""
    if _UNSTORABLE.search(value):
        raise invalid(field, "holds a NUL or half of a surrogate pair. Send well-formed Unicode.")
    return value


def made_storable(value: str) -> str:
    """Replace those characters, in text whose sender cannot be asked to fix it, such as a model's reply."""
    return _UNSTORABLE.sub("\ufffd", value)


def text(value: str, field: str, maximum: int, *, blank: bool = False) -> str:
    if len(value) > maximum:
        raise invalid(field, f"has {len(value):,} characters; the most is {maximum:,}. Shorten or split it.")
    if not blank and not value.strip():
        raise invalid(field, "is blank. Give it some text.")
    return storable(value, field)


def label(value: str, field: str, maximum: int) -> str:
    if not text(value, field, maximum).isprintable():
        raise invalid(field, "holds a line break or another unprintable character. Use one line of plain text.")
    return value


def scope(name: str) -> str:
    return label(name, "scope", SCOPE)


def between(value: float, field: str, minimum: int, maximum: int) -> None:
    if not minimum <= value <= maximum:
        raise invalid(field, f"must be from {minimum:,} to {maximum:,}, not {value}.")


def count(values: Sized, field: str, maximum: int) -> None:
    if len(values) > maximum:
        raise invalid(field, f"has {len(values):,} items; the most is {maximum:,}. Send fewer.")


def capacity(count_after: int, maximum: int, what: str, fix: str, field: str | None = None) -> None:
    """Refuse a write after which more than `maximum` of something would be stored."""
    if count_after > maximum:
        raise ServiceError(Code.LIMIT_EXCEEDED, f"The most {what} is {maximum:,}. {fix}", field)


def importance(value: int, field: str = "importance") -> int:
    between(value, field, 1, 5)
    return value


def time(value: object) -> datetime:
    """Parse a time into UTC, a `LocalTime` or a `BareDate`. Raises ValueError, as parsers expect."""
    with suppress(ValueError):
        if isinstance(value, str) and (day := date.fromisoformat(value.upper())).year >= 1000:
            return BareDate.of(day)
    with suppress(ValueError, OverflowError):
        parsed = datetime.fromisoformat(value.upper()) if isinstance(value, str) else value
        if isinstance(parsed, datetime):
            parsed = in_utc(parsed) if parsed.tzinfo else LocalTime.of(parsed)
            if parsed.year >= 1000:
                return parsed
    raise ValueError('give a time such as "2026-03-24T09:30:00Z" or a date such as "2026-03-24"')


async def each(check: Callable[[T], U], values: Sequence[T], is_slow: Callable[[T], bool] = lambda _: False) -> list[U]:
    """Check each item of a batch, a slow one on a thread. An error names the item's index."""
    checked = []
    async for index, value in paced(enumerate(values)):
        try:
            checked.append(await offload(check, value) if is_slow(value) else check(value))
        except ServiceError as error:
            prefix = f"At index {index}: " if len(values) > 1 else ""
            raise ServiceError(error.code, f"{prefix}{error}", error.field, index=index) from None
    return checked


def past(value: datetime, field: str, now: datetime) -> datetime:
    """Refuse a time in the future. One that is only just ahead comes from clock skew, and is taken as now."""
    if value > now + CLOCK_SKEW:
        raise invalid(field, "is in the future. Give an earlier time, or leave it out.")
    return min(value, now).astimezone(UTC)


def tags(values: Sequence[str], field: str = "tags") -> list[str]:
    count(values, field, TAGS)
    return list(dict.fromkeys(text(tag, field, NAME) for tag in values))


def note_key(value: str, field: str = "key") -> str:
    return text(value, field, NOTE_KEY)


def metadata(value: object) -> str | None:
    return _json_text(value, "metadata", METADATA_BYTES, METADATA_DEPTH)


def payload(value: object) -> str | None:
    return _json_text(value, "payload", PAYLOAD_BYTES, PAYLOAD_DEPTH)


def _json_text(value: object, field: str, max_bytes: int, max_depth: int) -> str | None:
    """The JSON text to store."""
    limit = f"{max_bytes // 1024:,} KiB"
    if value is None:
        return None
    level, depth, values = [value], 0, 0
    while containers := [item for item in level if isinstance(item, (dict, list))]:
        if (depth := depth + 1) > max_depth:
            raise invalid(field, f"is nested past the greatest depth, {max_depth}. Flatten it.")
        if (longest := max(map(len, containers))) > max_bytes:
            raise invalid(field, f"has {longest:,} items, which cannot fit in {limit}.")
        if (values := values + sum(map(len, containers))) > PAYLOAD_VALUES:
            raise invalid(field, f"holds over {PAYLOAD_VALUES:,} values. Send a long list as one string.")
        level = [item for one in containers for item in (one.values() if isinstance(one, dict) else one)]
    try:
        encoded = json.dumps(value, ensure_ascii=False, allow_nan=False, check_circular=False, separators=(",", ":"))
    except ValueError:
        raise invalid(field, "holds NaN or an infinity, which JSON cannot. Use null or a string.") from None
    except TypeError:
        raise invalid(field, "holds a variable that was left out or is not JSON. Pass it as one JSON value.") from None
    # JSON escapes a NUL, and that escape is one only if its backslash is not itself escaped.
    storable(encoded.replace("\\\\", "").replace("\\u0000", "\0"), field)
    if (size := len(encoded.encode())) > max_bytes:
        raise invalid(field, f"takes {size:,} bytes as JSON; the most is {limit} ({max_bytes:,} bytes).")
    return encoded
