from functools import partial

import pytest

from tests.support.api import ids
from tests.support.waiting import at_once


def fill(agent, count=60, **fields):
    return agent.save_all([{"text": f"Lesson {n}", **fields} for n in range(count)], "LESSON")


def test_strength_is_importance_by_recency_by_ratings(agent, clock):
    id = agent.save("Advice", "LESSON", importance=4)["id"]
    for helpful in (True, True, False):
        agent.rate(id, helpful)
    clock.advance(days=30)
    assert agent.note(id)["strength"] == pytest.approx(4 * 0.5 * 2 * 3 / 5)


def test_the_weakest_leaves_a_full_book(agent, clock):
    book = fill(agent, 57)
    harmful = book[30]
    agent.rate(harmful, False)
    old = agent.save("Old but vital", "LESSON", importance=5, createdAt=clock.ago(days=90))["id"]
    slight = agent.save("Slight", "LESSON", importance=1)["id"]
    agent.save("The sixtieth", "LESSON")
    assert ids(agent.lessons())[-4:] == [book[0], harmful, slight, old]
    assert [agent.save(f"New {n}", "LESSON")["archived"] for n in range(4)] == [[old], [slight], [harmful], [book[0]]]
    assert agent.note(old)["archiveReason"] == "BOOK_FULL"
    assert len(agent.lessons()) == 60


def test_very_old_lessons_keep_their_order(agent):
    older = agent.save("Older", "LESSON", createdAt="1900-01-01")
    old = agent.save("Old", "LESSON", createdAt="1901-01-01")
    oldest = agent.save("Oldest", "LESSON", createdAt="1899-01-01")
    assert ids(agent.lessons()) == ids([old, older, oldest])


def test_a_lesson_is_exempt_from_the_eviction_that_it_causes(agent):
    book = fill(agent, importance=5)
    weak = agent.save("Weak", "LESSON", importance=1)
    assert (weak["status"], weak["archived"]) == ("OPEN", [book[0]])
    assert agent.save("Next", "LESSON")["archived"] == [weak["id"]]


def test_a_batch_that_alone_overfills_the_book_keeps_its_strongest(agent):
    agent.save("Vital", "LESSON", importance=5)
    notes = [{"kind": "LESSON", "text": f"Lesson {n}", "importance": 1 if n % 7 == 0 else 2} for n in range(70)]
    saved = agent("mutation($n: [NoteInput!]!) { notesSave(notes: $n) { note { status } archived { id } } }", n=notes)
    assert [lesson["importance"] for lesson in agent.lessons()] == [2] * 60
    assert [one["note"]["status"] == "ARCHIVED" for one in saved] == [n % 7 == 0 for n in range(70)]
    assert sum(len(one["archived"]) for one in saved) == 11


def test_kept_and_broken_lessons_take_room_and_superseding_makes_it(agent):
    book = fill(agent, status="KEPT")
    assert agent.save("Replaces one", "LESSON", supersedes=[book[9]])["archived"] == [book[9]]
    assert agent.save("Replaces none", "LESSON")["archived"] == [book[0]]


def test_restoring_or_repeating_brings_a_lesson_back_and_makes_room(agent):
    book = fill(agent)
    agent.save_all(["New 1", "New 2"], "LESSON")
    repeated = agent.save("lesson 0", "LESSON")
    assert (repeated["id"], repeated["outcome"], repeated["status"]) == (book[0], "REINFORCED", "OPEN")
    assert repeated["archived"] == [book[2]]
    assert agent.update(book[1], status="OPEN")["status"] == "OPEN"
    assert len(agent.lessons()) == 60


def test_repeating_a_lesson_that_was_archived_on_purpose_adds_it_anew(agent):
    agent.update(agent.save("Advice", "LESSON")["id"], status="ARCHIVED")
    assert agent.save("Advice", "LESSON")["outcome"] == "ADDED"


@pytest.mark.slow
def test_racing_lessons_leave_exactly_60(agent):
    fill(agent, 59)
    at_once([partial(agent.save, f"Racer {n}", "LESSON") for n in range(20)])
    assert len(agent.lessons()) == agent("{ agent { lessonCount } }")["lessonCount"] == 60
