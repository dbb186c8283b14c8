import sqlite3
from contextlib import closing
from functools import partial

from tests.support.api import refused
from tests.support.waiting import at_once


def test_what_restarts_the_decay_and_what_does_not(agent, clock):
    reinforce = partial(agent, "mutation($id: ID!) { noteReinforce(id: $id) { id } }")
    for number, (status, act, restarts) in enumerate(
        [
            ("OPEN", lambda id: reinforce(id=id), True),
            ("OPEN", lambda id: agent.rate(id, True), True),
            ("OPEN", lambda id: agent.update(id, status="KEPT"), True),
            ("OPEN", lambda id: agent.update(id, status="BROKEN"), True),
            ("ARCHIVED", lambda id: agent.update(id, status="OPEN"), True),
            ("KEPT", lambda id: agent.update(id, status="KEPT"), False),
            ("KEPT", lambda id: agent.update(id, status="OPEN"), False),
            ("OPEN", lambda id: agent.update(id, status="ARCHIVED"), False),
            ("OPEN", lambda id: agent.rate(id, False), False),
            ("OPEN", lambda id: agent.update(id, text="Edited", importance=5, tags=["x"]), False),
            ("OPEN", lambda id: (agent.search("advice"), agent.briefing("advice")), False),
        ]
    ):
        id = agent.save(f"Advice {number}", "LESSON", status=status, createdAt=clock.ago(days=30))["id"]
        act(id)
        assert agent.note(id)["recency"] == (1 if restarts else 0.5), number


def test_a_field_left_out_is_kept_and_null_clears(agent):
    id = agent.save("Text", tags=["a"], metadata={"a": 1}, dueAt="2026-05-01")["id"]
    kept = agent.update(id, importance=1)
    assert (kept["tags"], kept["metadata"], kept["version"]) == (["a"], {"a": 1}, 2)
    cleared = agent.update(id, tags=None, metadata=None, dueAt=None)
    assert (cleared["tags"], cleared["metadata"], cleared["dueAt"]) == ([], None, None)
    assert agent.update(id, text="Text")["version"] == cleared["version"]
    for field in ("text", "importance", "status"):
        with refused("INVALID", field):
            agent.update(id, **{field: None})


def test_an_edit_is_held_to_the_same_bounds(agent):
    id = agent.save("Advice", "LESSON")["id"]
    with refused("INVALID", "text", "1,000"):
        agent.update(id, importance=1, text="x" * 1001)
    assert agent.note(id)["importance"] == 3


def test_an_edited_note_is_repeated_by_its_new_text(agent):
    id = agent.save("Before")["id"]
    agent.update(id, text="After")
    assert agent.save("after")["id"] == id
    assert agent.save("Before")["id"] != id


def test_if_version_refuses_an_edit_of_what_has_changed(agent):
    id = agent.save("Text")["id"]
    edit = partial(
        agent, "mutation($id: ID!) { noteUpdate(id: $id, changes: {importance: 5}, ifVersion: 1) { version } }"
    )
    assert edit(id=id) == {"version": 2}
    with refused("CONFLICT", "ifVersion"):
        edit(id=id)


def test_racing_edits_both_survive(agent):
    notes = agent.save_all([f"Promise {n}" for n in range(10)], "PROMISE")
    at_once([partial(agent.update, id, **change) for id in notes for change in ({"status": "KEPT"}, {"importance": 5})])
    assert agent.count(statuses=["KEPT"], minImportance=5) == 10


def test_only_lessons_are_rated(agent):
    with refused("INVALID", "id"):
        agent.rate(agent.save("A fact")["id"], True)


def test_an_erased_note_is_gone_from_everywhere(server, agent, operator):
    older = agent.save("An earlier rule")["id"]
    save = partial(agent.save, "The vault word is xylocarp", "LESSON", key="k", supersedes=[older])
    id = save()["id"]
    after = agent.save("Another lesson", "LESSON")["id"]
    assert agent.find("xylocarp")
    assert operator.erase(id) == id
    assert (agent.note(id), agent.find("xylocarp"), agent.note(older)["supersededBy"]) == (None, [], None)
    assert "xylocarp" not in agent.briefing("vault word")["text"]
    with agent.subscribe('subscription { lessonAdded(after: "0") { id } }') as heard:
        assert heard() == {"id": after}
    with refused("NOT_FOUND", "idempotencyKey"):
        save()
    with refused("NOT_FOUND", "id"):
        operator.erase(id)
    assert not any(b"xylocarp" in file.read_bytes() for file in server.data_dir.glob("elysium.db*"))


def test_erasing_a_fallback_lesson_clears_every_closing_text_behind_it(agent, operator):
    for _ in range(2):
        operator.request()
        reflection = agent.complete(agent.claim(), closing="A private conclusion.")
    operator.erase(reflection["lessons"][0]["id"])
    assert [(past["closing"], past["lessons"]) for past in agent.reflections()] == [(None, [])] * 2


def test_an_erasure_during_a_backup_leaves_the_disk_at_the_next_tick(start):
    server = start(database_url=None)
    id = server.operator.save("The vault word is xylocarp")["id"]
    with closing(sqlite3.connect(server.data_dir / "elysium.db")) as backup:
        backup.executescript("BEGIN; SELECT * FROM note")
        server.operator.erase(id)
    server.tick()
    assert not any(b"xylocarp" in file.read_bytes() for file in server.data_dir.glob("elysium.db*"))
