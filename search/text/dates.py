"""The periods that a query names, in English or as ISO dates. Days begin at midnight UTC."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

MAX_PERIODS = 16
# How far back a month or a day without a year is looked for.
YEARS_BACK = 10

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}

_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_COUNT = rf"(?P<count>\d{{1,3}}|an?|(?:a )?few|(?:a )?couple of|{'|'.join(COUNTS)})"
_UNIT = r"(?P<unit>day|week|month|year)"
# "May", "march" and "2048" are dates only after such a word, or beside another part of a date.
_PREPOSITION = r"(?:in|during|of|from|since|around|early|mid|late|last|this)[ -]"
# The longer forms come first, and take their words out of the query.
_FORMS = [
    re.compile(rf"\b{form}\b", re.IGNORECASE | re.ASCII)
    for form in (
        rf"{_YEAR}[-/](?P<month>\d\d)(?:[-/](?P<day>\d\d)(?:T[\d:.]+Z?)?)?",
        rf"{_DAY} (?:of )?{_MONTH}\.?(?:, ?| ){_YEAR}",
        rf"{_MONTH}\.? {_DAY}(?:, ?| ){_YEAR}",
        rf"{_MONTH}\.?(?:, ?| of | ){_YEAR}",
        rf"q(?P<quarter>[1-4]) (?:of )?{_YEAR}",
        rf"{_DAY} (?:of )?{_MONTH}",
        rf"{_MONTH} {_DAY}",
        rf"{_PREPOSITION}{_MONTH}",
        rf"{_PREPOSITION}{_YEAR}",
        r"(?P<named>day before yesterday|yesterday|last night|today|tonight|this (?:morning|afternoon|evening))",
        rf"{_COUNT} {_UNIT}s? (?P<ago>ago)",
        rf"(?:last|past|previous) {_COUNT} {_UNIT}s",
        rf"(?:the last|past) {_UNIT}(?! of)",
        rf"(?P<which>last|previous|this) (?:{_UNIT}|(?P<weekend>weekend))(?! of)",
        rf"(?:last|on) (?P<weekday>{'|'.join(WEEKDAYS)})",
    )
]


@dataclass(frozen=True)
class Period:
    start: datetime
    end: datetime
    # "Today" and "on Friday" may be said of what is still to come.
    may_be_future: bool = False


def periods(query: str, now: datetime) -> tuple[list[Period], str]:
    """The periods named, and the query without the words that name them."""
    today = now.astimezone(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    found: list[list[Period]] = []

    def take(match: re.Match[str]) -> str:
        parts = {name: value.lower() for name, value in match.groupdict().items() if value}
        if len(found) < MAX_PERIODS and (named := list(_periods(parts, today))):
            may_be_future = match[0].lower().startswith(("on ", "this", "today", "tonight"))
            found.append([replace(period, may_be_future=may_be_future) for period in named])
            return " "
        return match[0]

    for form in _FORMS:
        query = form.sub(take, query)
    return [period for named in found for period in named], query


def _periods(parts: dict[str, str], today: datetime) -> Iterator[Period]:
    if "year" in parts or "month" in parts:
        years = [int(parts["year"])] if "year" in parts else range(today.year - YEARS_BACK, today.year + 1)
        for year in years:
            with suppress(ValueError):  # No such day.
                yield _dated(parts, year)
    elif named := parts.get("named"):
        yield _days(today, -{"day before yesterday": 2, "yesterday": 1, "last night": 1}.get(named, 0), 1)
    elif weekday := parts.get("weekday"):
        yield _days(today, -((today.weekday() - WEEKDAYS.index(weekday)) % 7 or 7), 1)
    elif "which" in parts:
        yield _calendar(parts.get("unit", "weekend"), today, back=int(parts["which"] != "this"))
    else:
        unit = DAYS[parts["unit"]]
        days = unit * _count(parts.get("count", "a"))
        # "Two weeks ago" is said of a few days either side.
        yield _days(today, -days - unit // 2, unit) if "ago" in parts else _days(today, -days, days + 1)


def _dated(parts: dict[str, str], year: int) -> Period:
    if "quarter" in parts:
        return _months(year, 3 * int(parts["quarter"]) - 2, 3)
    if "month" not in parts:
        return _months(year, 1, 12)
    month = int(parts["month"]) if parts["month"].isdigit() else MONTHS.index(parts["month"][:3]) + 1
    if "day" in parts:
        return _days(datetime(year, month, int(parts["day"]), tzinfo=UTC), 0, 1)
    return _months(year, month, 1)


def _calendar(unit: str, today: datetime, back: int) -> Period:
    if unit == "year":
        return _months(today.year - back, 1, 12)
    if unit == "month":
        year, month = divmod(12 * today.year + today.month - 1 - back, 12)
        return _months(year, month + 1, 1)
    if unit == "day":
        return _days(today, -back, 1)
    monday = -today.weekday() - 7 * back
    return _days(today, monday, 7) if unit == "week" else _days(today, monday + 5, 2)


def _count(words: str) -> int:
    if words.isdigit():
        return int(words)
    if words in COUNTS:
        return COUNTS.index(words) + 1
    return 3 if "few" in words else 2 if "couple" in words else 1


def _days(origin: datetime, offset: int, count: int) -> Period:
    start = origin + timedelta(days=offset)
    return Period(start, start + timedelta(days=count))


def _months(year: int, month: int, count: int) -> Period:
    years, last = divmod(month - 1 + count, 12)
    return Period(datetime(year, month, 1, tzinfo=UTC), datetime(year + years, last + 1, 1, tzinfo=UTC))
