"""Dates as people and spreadsheets write them. A time without a zone, and a date without a time, stay so."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta

from dateutil import parser

from elysium_cli.transfer.errors import RowRefused, quoted

_WEEKDAY = r"\b(?:mon|tue|wed|thu|fri|sat|sun)(?:[a-z]*day|s|rs?)?\b\.?,? "
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
# A whole date inside a heading or a file's name.
IN_TEXT = re.compile(
    rf"(?:{_WEEKDAY})?(?<![\d.])(?P<date>\d{{4}}[-/._年]\d\d?[-/._月]\d\d?日?|20\d\d[01]\d[0-3]\d"
    rf"|(?:\d\d?[-/.]\d\d?[-/.]|{_DAY}[- ](?:of )?{_MONTH},?[- ]|\b{_MONTH} {_DAY},? )\d{{4}})(?!\d)",
    re.IGNORECASE,
)
_YEAR_FIRST = re.compile(r"^(\d{4}) ?[-/._年년] ?(\d\d?) ?[-/._月월] ?(\d\d?)(?: ?[.日일])?")
YEAR_LAST = re.compile(r"^(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)\.?")
_SPREADSHEET_EPOCH = datetime.fromisoformat("1899-12-30")


class _English(parser.parserinfo):
    def convertyear(self, year: int, century_specified: bool = False) -> int:
        """dateutil's own rule depends on today's date, and a file must give the same notes in every year."""
        return year if century_specified or year > 99 else year + (2000 if year < 69 else 1900)


_ENGLISH = _English()


@dataclass
class _Column:
    # The place of the first date that can only be day-first (True), and of the first that can only be month-first.
    evidence: dict[bool, str] = field(default_factory=dict)
    # The first date that fits both orders, with its place.
    ambiguous: str | None = None


class Dates:
    """Reads the dates of one file. 03/04/2026 takes its order from the flag, or else from the rest of its column.

    The order is only known once the whole column has been seen, so a file with such a date is read twice.
    """

    def __init__(self, day_first: bool | None) -> None:
        self._day_first = day_first
        self._columns: dict[str, _Column] = {}

    @property
    def guessed(self) -> bool:
        return any(column.ambiguous for column in self._columns.values())

    def order_errors(self) -> dict[str, str]:
        """An error for each column whose dates do not settle whether the day or the month comes first."""
        errors = {}
        for name, column in self._columns.items():
            if len(column.evidence) == 2:
                day, month = column.evidence[True], column.evidence[False]
                errors[name] = f"`{name}` is day-first in {day} and month-first in {month}. Write its dates one way."
            elif column.ambiguous and not column.evidence:
                errors[name] = f"{column.ambiguous} could be read both ways. Pass --day-first or --month-first."
        return errors

    def read(self, value: object, column: str, place: str) -> str:
        """Returns the date or the time in ISO 8601."""
        text = re.sub(f"^{_WEEKDAY}", "", " ".join(str(value).split()).lower())
        with suppress(ValueError, ArithmeticError, OSError):
            if len(text) < 80 and (time := _number(text) or self._written(text, column, place)):
                return time.isoformat()
        order = {None: "", True: " with the day first", False: " with the month first"}[self._day_first]
        raise RowRefused(f"`{column}` is {quoted(value)}, which is no date{order}. Write it as 2026-03-24.")

    def _written(self, text: str, column: str, place: str) -> date | None:
        """dateutil would guess the order of a date in numbers, so it gets such a date with the year first."""
        if re.match(r"\d{4}-|(19|20)\d{6}(t|$)", text):
            with suppress(ValueError):
                return date.fromisoformat(text.upper())
            with suppress(ValueError):
                return datetime.fromisoformat(text.upper())
        if match := YEAR_LAST.match(text):
            first, separator, second, year = match.groups()
            if separator == "-" and len(year) == 2 and self._day_first is None:
                raise RowRefused(f"`{column}` is {quoted(text)}. The year could come first or last: write it in full.")
            day_first = self._is_day_first(int(first), int(second), column, place, match[0])
            day, month = (first, second) if day_first else (second, first)
            text = f"{_ENGLISH.convertyear(int(year))}-{month}-{day}{text[match.end() :]}"
        elif not (_YEAR_FIRST.match(text) or re.search(_MONTH, text)):
            return None
        # dateutil reads GMT+1 as POSIX does, as an hour behind UTC, and the M of P.M. as a zone.
        text = re.sub(r"(?:utc|gmt) ?(?=[+-])|(?<=[\d ][ap])\.(?=m)", "", _YEAR_FIRST.sub(r"\1-\2-\3 ", text)).upper()
        # dateutil fills a missing year, month or day from the default, so only a whole date gives one result twice.
        # It fills a missing hour in the same way, which tells a bare date.
        defaults = map(datetime.fromisoformat, ("2000-01-01T00", "2004-03-03T01"))
        one, other = (parser.parse(text, _ENGLISH, default=default, tzinfos=_offset) for default in defaults)
        if one.date() != other.date():
            return None
        return one if one == other or one.utcoffset() else one.date()

    def _is_day_first(self, first: int, second: int, name: str, place: str, text: str) -> bool:
        if self._day_first is not None:
            return self._day_first
        if first == second or min(first, second) not in range(1, 13) or max(first, second) > 31:
            return True
        column = self._columns.setdefault(name, _Column())
        if max(first, second) > 12:
            column.evidence.setdefault(first > 12, place)
            return first > 12
        column.ambiguous = column.ambiguous or f"{place}: `{name}` is {quoted(text)}, which"
        # While the order is unknown, take the earlier reading, which cannot be wrongly refused as in the future.
        return next(iter(column.evidence), second < first)


def _offset(zone: str | None, seconds: int | None) -> int | None:
    if zone and seconds is None:
        raise ValueError(f"An abbreviation such as {zone} can stand for several time zones.")
    return seconds


def _number(text: str) -> date | None:
    """A spreadsheet's count of days, or Unix seconds or milliseconds."""
    if not (match := re.fullmatch(r"([0-9]+)(?:[.,][0-9]+)?", text)):
        return None
    number, digits = float(text.replace(",", ".")), len(match[1])
    if 25_000 <= number < 75_000:
        time = _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
        return time.date() if number.is_integer() else time
    if digits in (9, 10, 12, 13) and not (digits == 12 and text.startswith("20")):
        return datetime.fromtimestamp(number / (1000 if digits > 10 else 1), UTC)
    return None
