"""The parsers of terms and dates, by example and by seeded fuzzing."""

import random
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from search.text.dates import mentions, written_dates
from search.text.query import parse_query
from search.text.terms import QUERY_TERMS, document_terms, query_terms

# A Wednesday.
NOW = datetime(2026, 1, 14, 15, tzinfo=UTC)
PIECES = [
    *("in", "on", "of", "last", "this", "past", "the", "ago", "a few", "day", "weeks", "month", "years", "weekend"),
    *("May", "feb", "ſept", "Friday", "FRİDAY", "today", "Q4", "0", "00", "13", "29", "31st", "999", "2024", "2099"),
    *("٣", "²", "2024-02-30", "1900-00", '"', "\\", "*", "-", "_", "'s", "\u0301", "\u200d", "ß", "İ", "ﷺ", "ـ", "ّ"),
    *("报告", "の", "ー", "한", "ยา", "ि", "🎉", "\U00020000", "x" * 300, "é" * 99, "T100234", "\n"),
    *(".", "#", "C++", "v", "1.2", "aB", "9f3c2ab", "OPS", "hours", "ה", "وال", "Drew", "/"),
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.just(" ") | st.text(max_size=4), max_size=30)
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)


def periods(query, now):
    found, rest = mentions(query, now)
    return [period for mention in found for period in mention.periods], rest


@pytest.mark.parametrize(
    ("query", "first", "days"),
    [
        ("in March 2024", "2024-03-01", 31),
        ("on 3rd of June, 2023", "2023-06-03", 1),
        ("Dec. 31, 2023", "2023-12-31", 1),
        ("at 2024-02-29T10:00:00Z", "2024-02-29", 1),
        ("2024-02", "2024-02-01", 29),
        ("during 2024", "2024-01-01", 366),
        ("Q4 2025", "2025-10-01", 92),
        ("Yesterday", "2026-01-13", 1),
        ("the day before yesterday", "2026-01-12", 1),
        ("last week", "2026-01-05", 7),
        ("last weekend", "2026-01-10", 2),
        ("last Wednesday", "2026-01-07", 1),
        ("last month", "2025-12-01", 31),
        ("last year", "2025-01-01", 365),
        ("three days ago", "2026-01-11", 1),
        ("2 weeks ago", "2025-12-28", 7),
        ("in the past 10 days", "2026-01-04", 11),
        ("recently", "2025-12-31", 15),
        ("tomorrow", "2026-01-15", 1),
        ("24.12.2025", "2025-12-24", 1),
        ("12/24/2025", "2025-12-24", 1),
        ("9-Apr-2025", "2025-04-09", 1),
        ("on 3 may 2025", "2025-05-03", 1),
        ("in the summer of 2022", "2022-01-01", 365),
        ("trips in 2023 with Al", "2023-01-01", 365),
    ],
)
def test_a_named_period(query, first, days):
    [period], _ = periods(query, NOW)
    assert (period.start.date(), (period.end - period.start).days) == (date.fromisoformat(first), days)


def test_a_month_without_a_year_is_that_month_of_any_recent_year():
    found, rest = periods("the trip in May", NOW)
    assert {period.start.month for period in found} == {5} and {2024, 2025} < {period.start.year for period in found}
    assert rest.strip() == "the trip"


@pytest.mark.parametrize(
    ("query", "back", "hours"),
    [("in the last 2 hours", 2, 3), ("past hour", 1, 2), ("last 24h", 24, 25), ("an hour ago", 2, 2)],
)
def test_hours(query, back, hours):
    [period], _ = periods(query, NOW)
    assert (NOW - period.start, period.end - period.start) == (timedelta(hours=back), timedelta(hours=hours))


def test_days_are_those_of_the_time_zone_of_now():
    # Summer time began in Berlin on 29 March 2026, which had 23 hours.
    now = datetime(2026, 3, 29, 22, 30, tzinfo=UTC).astimezone(ZoneInfo("Europe/Berlin"))
    for query in ("yesterday", "29 March 2026"):
        [period] = parse_query(query, now).periods
        assert period.start == datetime(2026, 3, 28, 23, tzinfo=UTC)
        assert period.end == datetime(2026, 3, 29, 22, tzinfo=UTC)


def test_a_date_in_digits_is_read_both_ways_where_both_exist():
    assert written_dates("due 04/09/2027, or 25/12/2027") == [(2027, 9, 4), (2027, 4, 9), (2027, 12, 25)]


@pytest.mark.parametrize(
    "query",
    [
        *("May I march?", "port 2048", "order 20240301", "30 February", "2024-13-01", "step 3 may fail"),
        *("a budget of 2000 euros", "a budget of 2000", "in 2000 steps", "from 2000€", "this may fail"),
        *("version 1.3 may break", "release 2.1.3"),
    ],
)
def test_what_only_looks_like_a_date(query):
    assert periods(query, NOW) == ([], query)


@seeded
@given(TEXTS, st.sampled_from(["", " "]))
@pytest.mark.slow
def test_any_text_is_found_by_its_own_terms(pieces, glue):
    text = glue.join(pieces)
    asked = [term.text for term in query_terms(text)]
    assert len(set(asked)) == len(asked) <= QUERY_TERMS
    assert set(asked) <= set(document_terms(text))
    assert not any(mark in term for term in asked for mark in '"\\')


@seeded
@given(TEXTS, st.datetimes(datetime(1970, 1, 1), datetime(2200, 1, 1), timezones=st.just(UTC)))  # noqa: DTZ001
@pytest.mark.slow
def test_any_text_reads_as_a_query_at_any_time(pieces, now):
    query = parse_query(" ".join(pieces), now)
    assert all(period.start < period.end for period in query.periods)
    assert query.subject <= {term.text for term in query.terms}


def assert_each_finds_itself(api, texts):
    api.save_all(texts, "OUTCOME")
    for text in texts:
        assert text in api.find(text, first=100) or not query_terms(text)


@pytest.mark.slow
def test_any_text_can_be_saved_and_searched(api):
    chance = random.Random(7)
    pieces = [piece for piece in PIECES if len(piece) < 50]
    glued = (chance.choice(["", " "]).join(chance.choices(pieces, k=chance.randint(1, 8))) for _ in range(50))
    assert_each_finds_itself(api, [f"{text}." for text in glued])


@pytest.mark.slow
def test_the_longest_and_most_repetitive_texts(operator):
    pieces = ("1", "a", "é", "报", "ยา", "a1 ", "has ", "last ", "\u0301", "in May ")
    assert_each_finds_itself(operator, [piece * (8000 // len(piece)) for piece in pieces])
