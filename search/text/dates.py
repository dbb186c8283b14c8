"""Dates in English or in digits: the periods that a query names, and the dates that a document mentions."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from search.arrays import Floats, Mask
from search.text.words import STOP_WORDS

MAX_PERIODS = 16
# How far back a month or a day without a year is looked for.
YEARS_BACK = 10
RECENT_DAYS = 14
MAX_DATE_LENGTH = 20

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
SECONDS = {"min": 60, "minute": 60, "h": 3_600, "hr": 3_600, "hour": 3_600}
DAYS_AHEAD = {"day before yesterday": -2, "yesterday": -1, "last night": -1, "tomorrow": 1}

_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY = r"(?<!\d[.,:])(?P<day>\d{1,2})(?P<ordinal>st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_COUNT = rf"(?P<count>\d{{1,3}}|an?|(?:a )?few|(?:a )?couple(?: of)?|{'|'.join(COUNTS)})"
_UNIT = r"(?P<unit>day|week|month|year)"
_ANY_UNIT = rf"(?P<unit>{'|'.join([*DAYS, *SECONDS])})"
# "May", "march" and "2048" are dates only after such words, or beside another part of a date.
_PREPOSITION = (
    r"(?:in|during|from|since|early|mid|late|last|(?:as|start|beginning|end|half|spring|summer|autumn|fall|winter) of)"
)
_BEFORE_A_DAY = re.compile(r"\b(?:on|by|for|from|since|until|till|before|after|the|of|due) $", re.IGNORECASE)
_NEXT_WORD = re.compile(r"[.,]\d| ?[%€$£]| ([a-z]+)")


def _compiled(*forms: str) -> list[re.Pattern[str]]:
    return [re.compile(rf"\b{form}\b", re.IGNORECASE | re.ASCII) for form in forms]


# The longer forms come first, and take their words out of the text.
_WRITTEN = _compiled(
    rf"{_YEAR}(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)(?:T[\d:.]+Z?)?",
    rf"(?<!\d\.)(?P<day>\d\d?)(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark){_YEAR}",
    rf"{_YEAR}[-/](?P<month>\d\d)(?![-/]\d)",
    rf"{_DAY}(?:\.? | of |-){_MONTH}\.?(?:, ?|[ -]){_YEAR}",
    rf"{_MONTH}\.? {_DAY}(?:, ?| ){_YEAR}",
    rf"{_MONTH}\.?(?:, ?| of | ){_YEAR}",
    rf"{_DAY} (?:of )?{_MONTH}",
    rf"{_MONTH}\.? {_DAY}",
    rf"(?:(?P<preposition>{_PREPOSITION})|of|around|this)[ -]{_MONTH}",
)
_IN_NOTES = [*_WRITTEN, *_compiled(rf"(?-i:(?!May)(?=[A-Z])){_MONTH}")]
_IN_QUERIES = _WRITTEN + _compiled(
    rf"q(?P<quarter>[1-4]) (?:of )?{_YEAR}",
    rf"{_PREPOSITION}[ -]{_YEAR}",
    rf"(?P<named>{'|'.join(DAYS_AHEAD)}|today|tonight|this (?:morning|afternoon|evening))",
    r"(?<!most )(?P<recent>recent(?:ly)?|lately)",
    rf"{_COUNT} ?{_ANY_UNIT}s? (?P<ago>ago)",
    rf"(?:last|past|previous) {_COUNT} ?{_ANY_UNIT}s?",
    rf"(?:the last|past|last(?= hour)) {_ANY_UNIT}(?! of)",
    rf"(?P<which>last|previous|this) (?:{_UNIT}|(?P<weekend>weekend))(?! of)",
    rf"(?:last|on) (?P<weekday>{'|'.join(WEEKDAYS)})",
)
_LATER = _compiled(
    rf"(?:in|within)(?: the next)? {_COUNT} ?(?:business |working )?{_ANY_UNIT}s?",
    rf"(?:by|on|before|until|next|this) (?:next |this )?(?P<weekday>{'|'.join(WEEKDAYS)})",
    rf"(?P<which>next|this|end of(?: the)?) {_UNIT}",
    r"(?P<named>tomorrow|tonight|(?:later|by) today|this (?:afternoon|evening|weekend)|by (?:noon|midnight|eod))",
    r"(?P<named>(?:by|at|before) \d\d?(?::\d\d|(?::\d\d)? ?[ap]\.?m))",
)
_ANY_DATE = re.compile(rf"\b(?:{_MONTH}\b|{_YEAR})", re.IGNORECASE | re.ASCII)


class Date(NamedTuple):
    """A day or a month, however it was spelt. What was not given is 0."""

    year: int
    month: int
    day: int

    def indexed_terms(self) -> list[str]:
        """The terms that find it. A day is also found by its month, and both without their year."""
        return [f"0y{year}m{self.month}d{day}" for year in (self.year, "") for day in (self.day, 0)]

    def asked_terms(self) -> list[str]:
        """The terms to ask for. A date that a document gives without a year may be in any."""
        return [f"0y{year}m{self.month}d{self.day}" for year in ((self.year, 0) if self.year else ("",))]


@dataclass(frozen=True)
class Period:
    start: datetime
    end: datetime

    def holds(self, timestamps: Floats) -> Mask:
        return (timestamps >= self.start.timestamp()) & (timestamps < self.end.timestamp())


@dataclass(frozen=True)
class Mention:
    """Some `words` of a query, the periods that they may mean, and the dates by which a text would mention those."""

    words: str
    periods: list[Period]
    dates: list[Date]

    @property
    def may_be_future(self) -> bool:
        """Whether the words, such as "today" and "on Friday", may be said of what is still to come."""
        return self.words.lower().startswith(("on ", "this", "to"))


def mentions(query: str, now: datetime) -> tuple[list[Mention], str]:
    """The periods named, and the query without the words that name them. Days are those of the time zone of `now`."""
    found: list[Mention] = []

    def take(match: re.Match[str]) -> str:
        parts = _parts(match)
        if len(found) >= MAX_PERIODS or not (named := list(_periods(parts, now))):
            return match[0]
        dates = _dates(parts)
        if "named" in parts:
            dates = [Date(*named[0].start.timetuple()[:3])]
        found.append(Mention(match[0], named, dates))
        return " "

    for form in _IN_QUERIES:
        query = form.sub(take, query)
    return found, query


def later_time(sentence: str, said: datetime) -> datetime | None:
    """Return about the latest time to come that a sentence names, if it names one."""
    found = []
    for match in (match for form in _LATER for match in form.finditer(sentence)):
        parts = _parts(match)
        days: float = {"tomorrow": 1, "this weekend": 6 - said.weekday()}.get(parts.get("named", ""), 0)
        if weekday := parts.get("weekday"):
            days = (WEEKDAYS.index(weekday) - said.weekday()) % 7 or 7
        elif (unit := parts.get("unit", "")) in DAYS:
            days = DAYS[unit] * (1.5 if parts.get("which") == "next" else _count(parts.get("count", "a")))
        found.append(said + timedelta(days=days))
    for year, month, day in written_dates(sentence):
        with suppress(ValueError):  # 29 February.
            then = said.replace(year or said.year + (month < said.month), month, day or 28)
            found += [then] * (then >= said)
    return max(found, default=None)


def written_dates(text: str) -> list[Date]:
    found: list[Date] = []

    def take(match: re.Match[str]) -> str:
        found.extend(dates := _dates(_parts(match)))
        return " " if dates else match[0]

    # Only the words around a month or a year are read, which is many times quicker than trying each form everywhere.
    spans: list[list[int]] = []
    for hint in _ANY_DATE.finditer(text):
        start = text.rfind(" ", 0, max(hint.start() - MAX_DATE_LENGTH, 0)) + 1
        end = text.find(" ", hint.end() + MAX_DATE_LENGTH) + 1 or len(text)
        if spans and start <= spans[-1][1]:
            spans[-1][1] = end
        else:
            spans.append([start, end])
    text = "\n".join(text[start:end] for start, end in spans)
    for form in _IN_NOTES if text else ():
        text = form.sub(take, text)
    return found


def _parts(match: re.Match[str]) -> dict[str, str]:
    """The named parts of a date. There are none if its words mean something else where they stand."""
    parts = {name: value for name, value in match.groupdict().items() if value}
    if parts.keys() == {"year"}:
        # "In 2000 steps" is a count.
        following = _NEXT_WORD.match(match.string, match.end())
        if following and following[1] not in STOP_WORDS and not (following[1] or "").endswith("ed"):
            return {}
    elif parts.get("month") in ("may", "march", "mar") and not parts.keys() & {"year", "ordinal", "preposition"}:
        # So is "step 3 may fail" no date, but "on 3 may" is, and "3 may" with nothing after it.
        before = match.string[max(match.start() - 8, 0) : match.start()]
        if not _BEFORE_A_DAY.search(before) and _NEXT_WORD.match(match.string, match.end()):
            return {}
    return {name: value.lower() for name, value in parts.items()}


def _dates(parts: dict[str, str]) -> list[Date]:
    """Read a date in every possible way: 04/09/2027 is in September or in April, depending on the country."""
    if "month" not in parts:
        return []
    month = int(parts["month"]) if parts["month"].isdigit() else MONTHS.index(parts["month"][:3]) + 1
    readings = [Date(int(parts.get("year", 0)), month, int(parts.get("day", 0)))]
    if parts.get("mark") in ("/", "-") and next(iter(parts)) == "day":
        readings.append(Date(readings[0].year, readings[0].day, month))
    return [reading for reading in dict.fromkeys(readings) if _exists(reading, "day" in parts)]


def _exists(reading: Date, has_day: bool) -> bool:
    with suppress(ValueError):
        return bool(date(reading.year or 2000, reading.month, reading.day if has_day else 1))
    return False


def _periods(parts: dict[str, str], now: datetime) -> Iterator[Period]:
    today = now.replace(hour=0, minute=0, second=0, microsecond=0, fold=0)
    if "month" in parts:
        for given, month, day in _dates(parts):
            for year in [given] if given else range(today.year - YEARS_BACK, today.year + 1):
                with suppress(ValueError):  # 29 February.
                    yield _days(today.replace(year, month, day), 0, 1) if day else _months(today, year, month, 1)
    elif "quarter" in parts:
        yield _months(today, int(parts["year"]), 3 * int(parts["quarter"]) - 2, 3)
    elif "year" in parts:
        yield _months(today, int(parts["year"]), 1, 12)
    elif "named" in parts:
        yield _days(today, DAYS_AHEAD.get(parts["named"], 0), 1)
    elif "recent" in parts:
        yield _days(today, -RECENT_DAYS, RECENT_DAYS + 1)
    elif "weekday" in parts:
        yield _days(today, -((today.weekday() - WEEKDAYS.index(parts["weekday"])) % 7 or 7), 1)
    elif "which" in parts:
        yield _calendar(parts.get("unit", "weekend"), today, back=int(parts["which"] != "this"))
    elif parts.get("unit") in SECONDS:
        # Hours are counted in UTC, which has no change to summer time.
        end, unit = now.astimezone(UTC), timedelta(seconds=SECONDS[parts["unit"]])
        span = unit * _count(parts.get("count", "a"))
        margin = max(unit, span / 2)
        yield Period(end - span - margin, end - span + margin) if "ago" in parts else Period(end - span, end + unit)
    elif "unit" in parts:
        length = DAYS[parts["unit"]]
        days = length * _count(parts.get("count", "a"))
        # "Two weeks ago" is said of a few days either side.
        yield _days(today, -days - length // 2, length) if "ago" in parts else _days(today, -days, days + 1)


def _calendar(unit: str, today: datetime, back: int) -> Period:
    if unit == "year":
        return _months(today, today.year - back, 1, 12)
    if unit == "month":
        year, month = divmod(12 * today.year + today.month - 1 - back, 12)
        return _months(today, year, month + 1, 1)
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


def _months(today: datetime, year: int, month: int, count: int) -> Period:
    years, last = divmod(month - 1 + count, 12)
    return Period(today.replace(year, month, 1), today.replace(year + years, last + 1, 1))
