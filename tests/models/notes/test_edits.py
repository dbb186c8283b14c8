import re
import sqlite3
from contextlib import closing
from functools import partial

import pytest

from tests.support.api import refused, texts
from tests.support.waiting import at_once


@pytest.mark.slow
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


def restore(client, id, **changes):
    document = """mutation($id: ID!, $changes: NoteChanges) {
        noteRestore(id: $id, changes: $changes) { note { status recency } archived { text } } }"""
    restored = client(document, id=id, changes=changes)
    return restored["note"]["status"], restored["note"]["recency"], texts(restored["archived"])


def test_restoring_brings_back_the_status_and_tells_what_gave_way(agent, clock):
    [id] = agent.save_all([{"text": "Call Ilse", "key": "call"}], "PROMISE")
    kept = agent.update(id, status="KEPT")
    clock.advance(days=30)
    agent.save_all([{"text": "Call Ilse again", "key": "call"}], "PROMISE")
    assert agent.update(id, importance=5)["status"] == "ARCHIVED"
    assert restore(agent, id) == ("KEPT", 1, ["Call Ilse again"])
    assert restore(agent, id) == ("KEPT", 1, [])
    agent.update(id, status="ARCHIVED")
    assert restore(agent, id, status="BROKEN", reinforcedAt=kept["reinforcedAt"]) == ("BROKEN", 0.5, [])
    assert restore(agent, agent.save("Never open", status="ARCHIVED")["id"]) == ("OPEN", 1, [])
    for moment in (None, clock.ahead(days=1)):
        with refused("INVALID", "reinforcedAt"):
            agent.update(id, reinforcedAt=moment)


def test_every_way_of_restoring_a_lesson_names_the_one_that_left(agent):
    first, second = (agent.save(text, "LESSON", importance=1)["id"] for text in ("First", "Second"))
    agent.save_all([f"Lesson {n}" for n in range(59)], "LESSON")
    assert restore(agent, first) == ("OPEN", 1, ["Second"])
    assert agent.command("unarchive", second).endswith(f"is now open: Second\nArchived {first}: First\n")
    assert agent.command("mark", first, "kept").endswith(f"Archived {second}: Second\n")
    assert re.search("Second.*Archived:.*First", agent.tool("update_note", id=second, status="open"), re.S)
    assert "Archived:" not in agent.tool("update_note", id=first, importance=2)
    assert re.search("kept.*First.*Archived:.*Second", agent.tool("update_note", id=first, restore=True), re.S)


def test_a_repeat_that_supersedes_its_note_corrects_it(agent):
    id = agent.save("deploy from main", importance=5, tags=["a", "b"])["id"]
    assert agent.save("deploy from main", importance=2, tags=["a", "b"])["importance"] == 5
    note = agent.save("Deploy from Main", importance=2, tags=["b", "a"], supersedes=[id])
    assert (note["id"], note["text"], note["importance"], note["tags"]) == (id, "Deploy from Main", 2, ["b", "a"])


def test_restoring_a_superseded_note_makes_its_successor_give_way(agent):
    chain = []
    for city in ("Lyon", "Porto", "Oslo"):
        chain.append(agent.save(f"Lives in {city}", supersedes=chain[-1:])["id"])
    document = "mutation($id: ID!) { noteRestore(id: $id) { archived { id supersededBy { id } } } }"
    assert agent(document, id=chain[0])["archived"] == [{"id": chain[2], "supersededBy": {"id": chain[0]}}]
    assert agent.find("lives") == ["Lives in Lyon"]
    agent.update(chain[1], status="OPEN")
    assert agent.find("lives") == ["Lives in Porto"]


def test_no_note_stays_superseded_by_one_that_was_erased(agent, operator):
    first = agent.save("Opens at eight")["id"]
    second = agent.save("Opens at nine", supersedes=[first])["id"]
    third = agent.save("Opens at ten", supersedes=[second])["id"]
    operator.erase(second)
    assert agent.note(first)["supersededBy"] == {"id": third}
    operator.erase(third)
    assert [agent.note(first)[name] for name in ("status", "archiveReason")] == ["ARCHIVED", "REQUESTED"]
