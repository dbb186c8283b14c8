from datetime import UTC, datetime, timedelta

import pytest

from models import decay

NOW = datetime(2026, 3, 2, tzinfo=UTC)


@pytest.mark.parametrize(("days", "expected"), [(0, 1), (30, 0.5), (90, 0.125), (-1, 1)])
def test_recency_halves_every_30_days_and_is_never_above_1(days, expected):
    assert decay.recency(NOW - timedelta(days=days), NOW) == expected


def test_ratings_scale_strength_between_0_and_2():
    assert decay.rating(0, 0) == decay.rating(7, 7) == 1
    assert 0 < decay.rating(0, 1000) < decay.rating(0, 1) < 1 < decay.rating(1, 0) < decay.rating(1000, 0) < 2


def test_the_order_by_weight_is_the_order_by_strength_at_any_later_time():
    notes = [(importance, NOW - timedelta(days=age)) for importance in range(1, 6) for age in (0, 7, 45, 400)]
    by_weight = sorted(notes, key=lambda note: decay.weight(*note))
    for now in (NOW, NOW + timedelta(days=1000)):
        assert sorted(notes, key=lambda note, now=now: note[0] * decay.recency(note[1], now)) == by_weight
