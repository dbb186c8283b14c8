"""Dates as people and spreadsheets write them. A time without a zone is UTC, as in the API."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, timezone

from api.cli.transfer.faults import fault, shown

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_CLOCK = re.compile(
    r"(?:,? (?:at )?|(?<=\d)t)(?P<hour>\d\d?)"
    r"(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<part>\d+))?)?|(?= ?[ap]))"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?(?:z|utc|gmt)? ?(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?$"
)
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?) ?[.日일]?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)\.?")
_DAY, _MONTH, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<month>[a-z]{3,9})", r"(?P<year>\d{4}|\d\d)"
_GAP = r"(?: of |[-/., ]{0,2})"
_NAMED = [re.compile(f"{_DAY}{_GAP}{_MONTH}{_GAP}{_YEAR}"), re.compile(f"{_MONTH}{_GAP}{_DAY}[-/., ]{{1,2}}{_YEAR}")]
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)


@dataclass
class _Column:
    # The first place that proves each order, by whether the day comes first, and the first value that fits both.
    proofs: dict[bool, str] = field(default_factory=dict)
    doubt: str | None = None


class Dates:
    """Reads the dates of one file. 03/04/2026 takes its order from the flag, or else from the rest of its column.

    Until the whole column has been seen its order is a guess, so a file with such a date is read twice.
    """

    def __init__(self, day_first: bool | None) -> None:
        self.place = ""
        self._day_first = day_first
        self._columns: dict[str, _Column] = {}

    @property
    def guessed(self) -> bool:
        return any(column.doubt for column in self._columns.values())

    def unsettled(self) -> list[str]:
        faults = []
        for name, column in self._columns.items():
            if len(column.proofs) == 2:
                day, month = column.proofs[True], column.proofs[False]
                faults.append(f"`{name}` is day-first in {day} and month-first in {month}. Write its dates one way.")
            elif column.doubt and not column.proofs:
                faults.append(f"{column.doubt} could be day-first or month-first. Pass --day-first or --month-first.")
        return faults

    def read(self, value: object, column: str) -> datetime:
        text = " ".join(str(value).split()).lower()
        try:
            if len(text) < 80 and (time := _number(text) or _iso(text) or self._written(text, column)):
                return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
        except (ValueError, OverflowError, OSError):
            pass
        order = {None: "", True: " with the day first", False: " with the month first"}[self._day_first]
        raise fault(f"`{column}` is {shown(value)}, which is no date{order}. Write it as 2026-03-24 or 24.03.2026.")

    def _written(self, text: str, column: str) -> datetime | None:
        text = _WEEKDAY.sub("", text)
        clock = _CLOCK.search(text)
        day = self._day(text[: clock.start()] if clock else text, column)
        return _at(day, clock) if day and clock else day

    def _day(self, text: str, column: str) -> datetime | None:
        if match := _YEAR_FIRST.fullmatch(text):
            return _date(*match.groups())
        if match := _YEAR_LAST.fullmatch(text):
            first, mark, second, year = match.groups()
            if mark == "-" and len(year) == 2 and self._day_first is None:
                raise fault(f"`{column}` is {shown(text)}, where the year could come first or last. Write it in full.")
            day, month = (first, second) if self._order(int(first), int(second), text, column) else (second, first)
            return _date(year, month, day)
        for match in filter(None, (pattern.fullmatch(text) for pattern in _NAMED)):
            for number, name in enumerate(_MONTHS.split(), 1):
                if name.startswith(match["month"]):
                    return _date(match["year"], str(number), match["day"])
        return None

    def _order(self, first: int, second: int, text: str, name: str) -> bool:
        if self._day_first is not None:
            return self._day_first
        if first == second or min(first, second) not in range(1, 13) or max(first, second) > 31:
            return True
        column = self._columns.setdefault(name, _Column())
        if max(first, second) > 12:
            column.proofs.setdefault(first > 12, self.place)
            return first > 12
        column.doubt = column.doubt or f"{self.place}: `{name}` is {shown(text)}, which"
        # While the order is unknown, the earlier of the two readings cannot be wrongly refused as in the future.
        return next(iter(column.proofs), second < first)


def _number(text: str) -> datetime | None:
    """A spreadsheet's count of days, or Unix seconds or milliseconds."""
    if not (match := re.fullmatch(r"([0-9]+)(?:[.,][0-9]+)?", text)):
        return None
    number, digits = float(text.replace(",", ".")), len(match[1])
    if 25_000 <= number < 75_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    if digits in (9, 10, 12, 13) and not (digits == 12 and text.startswith("20")):
        return datetime.fromtimestamp(number / (1000 if digits > 10 else 1), UTC)
    return None


def _iso(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text.upper()) if re.match(r"\d{4}-|(19|20)\d{6}(t|$)", text) else None
    except ValueError:
        return None


def _date(year: str, month: str, day: str) -> datetime:
    century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900
    return datetime(century + int(year), int(month), int(day), tzinfo=UTC)


def _at(day: datetime, clock: re.Match[str]) -> datetime:
    hour, minute, second, hours, minutes = (
        int(clock[name] or 0) for name in ("hour", "minute", "second", "hours", "minutes")
    )
    if clock["half"] and hour <= 12:
        hour = hour % 12 + 12 * (clock["half"] == "p")
    zone = timezone(timedelta(hours=hours, minutes=minutes) * (-1 if clock["sign"] == "-" else 1))
    microsecond = int((clock["part"] or "").ljust(6, "0")[:6])
    return day.replace(hour=hour, minute=minute, second=second, microsecond=microsecond, tzinfo=zone)
