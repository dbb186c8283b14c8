"""Calendar days, which begin and end in a scope's time zone, or else its agent's. Times are stored in UTC."""

from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cache
from importlib import resources

from models.errors import invalid

# A later time could not be converted to every zone.
_LATEST = datetime(9999, 12, 30, tzinfo=UTC)


class BareDate(datetime):
    """A date that was given without a time. It equals its midnight in UTC, so digests cannot tell the two apart."""

    @classmethod
    def of(cls, day: date) -> "BareDate":
        return cls(day.year, day.month, day.day, tzinfo=UTC)


class LocalTime(datetime):
    """A time that was given without an offset. It equals that reading of a clock in UTC until `zoned` places it, so
    digests and the identity of imported rows do not depend on a time zone."""

    @classmethod
    def of(cls, time: datetime) -> "LocalTime":
        return cls.combine(time.date(), time.time(), UTC)


def in_utc(given: datetime) -> datetime:
    """The same moment in UTC. The name of its zone keeps the offset that it was given with, for `given_offset`."""
    minutes = given_offset(given) or round((given.utcoffset() or timedelta()) / timedelta(minutes=1))
    return given.astimezone(timezone(timedelta(), f"{minutes:+d}") if minutes else UTC)


def given_offset(time: datetime | None) -> int | None:
    """In minutes. UTC counts as no offset, since programs write it wherever their users are."""
    name = time and not time.utcoffset() and time.tzname()
    return int(name) if name and name[0] in "+-" else None


def zoned(given: datetime, zone: tzinfo) -> datetime:
    """A time without an offset as that time in the zone, and any other time or bare date as it is."""
    if not isinstance(given, LocalTime):
        return given
    return datetime.combine(min(given.date(), _LATEST.date()), given.time(), zone).astimezone(UTC)


def as_given(time: datetime, usual_form: Callable[[datetime], str]) -> str:
    """Write a bare date or a time without an offset as it was given."""
    if isinstance(time, LocalTime):
        return time.replace(tzinfo=None).isoformat()
    return time.date().isoformat() if isinstance(time, BareDate) else usual_form(time)


def checked_zone(name: str) -> str:
    if name not in _zone_names():
        raise invalid("timeZone", "is not the IANA name of a time zone. Give one such as `Europe/Lisbon` or `UTC`.")
    return name


def local(moment: datetime, zone: tzinfo) -> datetime:
    """The same moment in the zone, or in UTC at the very end of the calendar."""
    return moment.astimezone(zone if moment < _LATEST else UTC)


def start_of(day: date, zone: tzinfo) -> datetime:
    return datetime.combine(day, time.min, zone).astimezone(UTC)


def end_of(day: date, zone: tzinfo) -> datetime:
    """The first moment after the day."""
    return start_of(min(day, _LATEST.date()) + timedelta(days=1), zone)


def deadline(due_at: datetime | None, is_date: bool, zone: tzinfo) -> datetime | None:
    """From when something is overdue: its due time, or the end of its due date."""
    return end_of(due_at.date(), zone) if due_at and is_date else due_at


def earliest(given: datetime, zone: tzinfo) -> datetime:
    """A time in UTC, and a bare date as the start of its day."""
    return start_of(given.date(), zone) if isinstance(given, BareDate) else zoned(given, zone)


def after(given: datetime, zone: tzinfo) -> datetime:
    """A time in UTC, and a bare date as the first moment after its day."""
    return end_of(given.date(), zone) if isinstance(given, BareDate) else zoned(given, zone)


def latest(given: datetime, zone: tzinfo) -> datetime:
    """A time in UTC, and a bare date as the last moment of its day."""
    return after(given, zone) - timedelta.resolution * isinstance(given, BareDate)


@cache
def _zone_names() -> frozenset[str]:
    # The system's own folder of zones also has names such as `localtime`, which differ from one replica to the next.
    return frozenset(resources.files("tzdata").joinpath("zones").read_text().split())
