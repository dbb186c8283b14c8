"""A scope has at most one unarchived note for a key, however notes get there."""

from functools import partial

import pytest

from tests.scopes.calls import book, listed, load, note_record, save
from tests.support.api import refused
from tests.support.waiting import at_once

EVERY_STATUS = ["OPEN", "KEPT", "BROKEN", "ARCHIVED"]


def successor(client, id):
    note = client.note(id)
    assert (note["archiveReason"] == "SUPERSEDED") == bool(note["supersededBy"])
    return note["supersededBy"] and note["supersededBy"]["id"]


def test_saving_again_supersedes_within_the_scope(agent, ann, bob):
    shared, old, bobs = (save(client, "Elm Street", "address") for client in (agent, ann, bob))
    new = save(ann, "Oak Street", "address", "PERSON")
    assert [successor(agent, id) for id in (shared, old, bobs, new)] == [None, new, None, None]
    assert listed(ann, key="address") == ["Elm Street", "Oak Street"]
    assert listed(bob, key="address", statuses=["ARCHIVED"]) == []


def test_the_same_content_reinforces_only_under_the_same_key(ann):
    first = save(ann, "Elm Street", "home")
    assert save(ann, "elm  street", "home") == first
    assert (
        len({first, save(ann, "Elm Street", "Home"), save(ann, "Elm Street", "home "), save(ann, "Elm Street", None)})
        == 4
    )
    save(ann, "Oak Street", "home")
    assert save(ann, "Elm Street", "home") != first
    assert listed(ann, key="home") == ["Elm Street"]


def test_a_batch_is_saved_as_if_one_by_one(ann):
    stored = save(ann, "a", "k")
    notes = [{"text": text, "key": "k"} for text in "abbac"] + [{"text": "d", "key": "k", "status": "ARCHIVED"}]
    a, b, b_again, a_anew, c, d = ann.save_all(notes)
    assert (a, b_again) == (stored, b)
    assert [successor(ann, id) for id in (a, b, a_anew, c, d)] == [b, a_anew, c, None, None]
    assert listed(ann) == ["c"]


def test_a_refused_batch_supersedes_nothing(ann):
    save(ann, "Old", "k")
    with refused("INVALID", "text"):
        ann.save_all([{"text": "New", "key": "k"}, " "])
    assert listed(ann) == ["Old"]


def test_racing_saves_leave_one(ann):
    at_once([partial(save, ann, f"Racer {n}", "k") for n in range(8)])
    assert (len(listed(ann)), len(listed(ann, statuses=EVERY_STATUS))) == (1, 8)


def test_a_restored_note_supersedes_the_holder(ann):
    old, new = save(ann, "Old", "k"), save(ann, "New", "k")
    ann.update(new, status="KEPT")
    assert ann.update(old, status="OPEN")["status"] == "OPEN"
    assert (successor(ann, old), successor(ann, new)) == (None, old)


def test_an_evicted_lesson_that_is_repeated_takes_its_key_back(agent):
    evicted = save(agent, "Weak", "k", "LESSON", importance=1)
    agent.save_all([f"Lesson {n}" for n in range(60)], "LESSON")
    holder = save(agent, "Meanwhile", "k")
    assert save(agent, "Weak", "k", "LESSON", importance=1) == evicted
    assert successor(agent, holder) == evicted and len(book(agent)) == 60


def test_in_an_import_the_newest_wins(agent, ann, bob, clock):
    save(ann, "Stored", "k", createdAt=clock.ago(days=2))
    save(bob, "Stored", "k", createdAt=clock.ago(days=9))
    records = [note_record(f"{days} days old", noteKey="k", createdAt=clock.ago(days=days)) for days in (3, 5)]
    for client, winner in ((ann, "Stored"), (bob, "3 days old")):
        assert load(client, records) == {"notes": 2}
        assert load(client, records) == {"known": 2}
        assert listed(client) == [winner]
    assert load(agent, [note_record("Same", noteKey=key) for key in ("a", "A", None)]) == {"notes": 3}


def test_in_a_move_the_newest_wins(operator, ann, clock):
    for key, days in (("older", 3), ("newer", 1)):
        save(ann, f"Stored, against the {key}", key, createdAt=clock.ago(days=2))
        save(operator, f"Moved and {key}", key, createdAt=clock.ago(days=days), tags=["ann"])
    assert operator.move("ann", "ann") == 2
    assert listed(ann) == ["Stored, against the older", "Moved and newer"]


@pytest.mark.parametrize("key", ["", " ", "k" * 501, "a\x00"], ids=["empty", "blank", "long", "NUL"])
def test_a_bad_key_is_refused(ann, key):
    for field, call in (
        ("key", partial(save, ann, "Text", key)),
        ("key", partial(listed, ann, key=key)),
        ("noteKey", partial(load, ann, [note_record("Text", noteKey=key)])),
    ):
        with refused("INVALID", field):
            call()


@pytest.mark.slow
def test_a_full_batch_of_the_longest_keys(ann):
    keys = ["".join(chr(0x20000 + (n * 7919 + at * at * 31) % 40_000) for at in range(500)) for n in range(3)]
    keys += [f"key {n}" for n in range(997)]
    ann.save_all([{"text": "Text", "key": key} for key in keys])
    assert ann.count(key=keys[0]) == 1 and ann.count() == 1000


def test_a_models_fact_does_not_take_a_lessons_key(ann):
    fact, lesson = save(ann, "Elm Street", "address"), save(ann, "Confirm the address", "address", "LESSON")
    for document in (
        """mutation($scope: String) { noteSave(scope: $scope, byModel: true,
            note: {kind: WORLDVIEW, text: "Oak Street", key: "address"}) { outcome } }""",
        f"mutation {{ noteRestore(id: {fact}, byModel: true) {{ note {{ id }} }} }}",
    ):
        with refused("CONFLICT"):
            ann(document)
    assert (listed(ann), successor(ann, fact)) == (["Confirm the address"], lesson)
