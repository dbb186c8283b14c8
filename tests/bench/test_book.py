"""The benchmark's simulation of the book."""

from contextlib import closing

from bench.harness.client import Client
from bench.sections.book import Book, Recent
from bench.sections.simulation import Encounter, scenario, simulate


def test_a_seed_fixes_the_life_and_some_answers_change():
    days = scenario(0, 180)
    assert days == scenario(0, 180) != scenario(1, 180)
    answers = {(one.situation, one.right) for day in days for one in day}
    assert len(answers) > len({situation for situation, _ in answers})


def test_the_book_stops_repeats_and_follows_a_change(server, clock):
    before, after = (
        Encounter("the refund of Alder", 3, right, "wait a day") for right in ("phone first", "ask a manager")
    )
    days = [[before]] * 3 + [[after]] * 3
    with closing(Client(server.url, server.operator.key)) as client:
        assert simulate(days, Book(client, clock)).repeated == 0
    assert simulate(days, Recent(60)).repeated == 0
    assert simulate(days, Recent(0)).repeated == 4
