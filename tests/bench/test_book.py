"""The benchmark's simulation of the book."""

from contextlib import closing

import pytest

from bench.harness.client import Client
from bench.sections.book import Book, Recent
from bench.sections.simulation import Encounter, scenario, simulate


def test_a_seed_fixes_the_life_and_some_answers_change():
    days = scenario(0, 180)
    assert days == scenario(0, 180) != scenario(1, 180)
    answers = {(one.situation, one.right) for day in days for one in day}
    assert len(answers) > len({situation for situation, _ in answers})


def test_rewording_changes_nothing_but_the_words():
    plain, reworded = ([one for day in scenario(0, 5, flag) for one in day] for flag in (False, True))
    assert [(one.situation, one.right, one.guess) for one in plain] == [
        (one.situation, one.right, one.guess) for one in reworded
    ]
    assert len({one.sentence for one in reworded}) > len({one.sentence for one in plain})


@pytest.mark.slow
def test_the_book_stops_repeats_and_follows_a_change(server, clock):
    before, after = (
        Encounter(("refund", "Alder"), "Alder's refund", "Sort out Alder's refund.", 3, right, "wait a day")
        for right in ("phone first", "ask a manager")
    )
    days = [[before]] * 3 + [[after]] * 3
    with closing(Client(server.url, server.operator.key)) as client:
        assert simulate(days, Book(client, clock, reads_tried=False)).repeated == 0
        # Before the day's reflection, only what was tried can prevent a repeat.
        assert [simulate([[before] * 2], Book(client, clock, reads)).repeated for reads in (False, True)] == [1, 0]
    assert simulate(days, Recent(60)).repeated == 0
    assert simulate(days, Recent(0)).repeated == 4
