"""Exporting and importing scopes, and moving notes into one."""

from unittest.mock import patch

import pytest

from models import bounds
from models.transfer import export as exporting
from tests.scopes.calls import book, export, listed, load, note_record, ranked, save, scope_names
from tests.support.api import assert_tags_list_their_notes, refused


def without_ids(records):
    return [{name: value for name, value in record.items() if name != "id"} for record in records]


def unordered(records):
    return sorted(without_ids(records), key=repr)


@pytest.fixture
def filled(operator, agent, ann, bob):
    agent.save("Shared")
    save(ann, "Elm Street", "address")
    save(ann, "Oak Street", "address")
    bob.save("Bob's")
    evidence = [ann.record("Annika was late"), bob.record("It rained"), agent.record("Unscoped")]
    operator.request()
    agent.complete(agent.claim(), {"text": "Leave early", "evidence": evidence[1:]}, closing="Annika again")
    operator.scoped("ann").request()
    agent.complete(ann.claim(), {"text": "Remind Annika twice", "evidence": evidence[:1]})


@pytest.mark.parametrize("page", [1, 250])
def test_a_whole_agent_comes_back_with_its_scopes(operator, agent, filled, monkeypatch, page):
    monkeypatch.setattr(exporting, "ROWS_PER_PAGE", page)
    records, copy = export(agent), operator.new_agent("copy")
    assert {record["scope"] for record in records if record["type"] == "studiedScope"} == {"ann", "bob"}
    assert load(copy, records) == {"notes": 6, "experience": 3, "reflections": 2}
    assert unordered(export(copy)) == unordered(records)
    assert load(copy, records) == load(agent, records) == {"known": 11}
    assert book(copy) == {"Leave early": None, "Remind Annika twice": "ann"}
    operator.erase_scope("ann", agent="copy")
    assert "Annika" not in str(export(copy))
    assert export(agent) == records


def test_the_export_of_a_scope_holds_its_own_rows_and_reflections(operator, agent, ann, bound, filled):
    records = export(ann)
    assert export(bound) == records
    rows = [record["text"] for record in records if "id" in record and "text" in record]
    assert rows == ["Elm Street", "Oak Street", "Remind Annika twice", "Annika was late"]
    assert [record["kind"] for record in records if record["type"] == "link"] == [
        "SUPERSEDED_BY",
        "EVIDENCE",
        "FIRST_SAVED_IN",
        "LEARNED",
        "STUDIED",
    ]
    assert export(agent.scoped("nobody")) == []
    operator.erase_scope("ann")
    assert load(ann, records) == {"notes": 3, "experience": 1, "reflections": 1}
    assert without_ids(export(ann)) == without_ids(records)


def test_the_cursors_of_a_scope_name_nothing_of_another(agent, bound, filled, monkeypatch):
    monkeypatch.setattr(exporting, "ROWS_PER_PAGE", 1)
    cursors = [None]
    while cursor := bound("query($a: String) { memoryExport(after: $a) { next } }", a=cursors[-1])["next"]:
        cursors.append(cursor)
    assert len(cursors[1:]) == len(export(bound))


def test_a_record_of_one_scope_is_refused_by_another(operator, agent, ann, bob, filled):
    records = export(ann)
    for client in (bob, operator.new_key("AGENT", scope="bob")):
        with refused("INVALID", "scope"):
            load(client, records[:2])
    assert listed(bob) == ["Shared", "Bob's"]


def test_one_file_goes_into_several_scopes(operator, agent, ann, bob):
    source = operator.new_agent("source")
    source.save("New", supersedes=[source.save("Old")["id"]])
    thought = source.record("Tried")
    operator.request("source")
    source.complete(source.claim(), {"text": "Learned", "evidence": [thought]})
    records = [*export(source), note_record("Without a key"), note_record("With the longest key", key="k" * 64)]
    for client in (ann, bob):
        assert load(client, records, dry_run=True) == {"notes": 5, "experience": 1, "skippedReflections": 1}
        assert load(client, records).items() >= {"notes": 5, "experience": 1, "skippedReflections": 1}.items()
        assert load(client, records)["known"] == 6
        assert [record["kind"] for record in export(client) if record["type"] == "link"] == [
            "SUPERSEDED_BY",
            "EVIDENCE",
        ]
    assert (agent.count(), agent.reflections()) == (0, [])
    assert load(agent, records)["notes"] == 5
    assert load(agent, export(agent)) == {"known": 19}


def test_a_file_cannot_link_into_another_scope(agent, ann, bob, bound):
    load(bob, [note_record("Bob's", key="b", status="ARCHIVED", archiveReason="SUPERSEDED")])
    load(ann, [note_record("Ann's", key="a")])
    [bobs], [anns] = export(bob), export(ann)
    link = {"type": "link", "kind": "SUPERSEDED_BY", "source": bobs["key"], "target": anns["key"]}
    assert load(agent, [link]) == load(bound, [link]) == {"looseLinks": 1}
    # Were it counted as known, the key would learn what another scope holds.
    assert load(bound, [note_record("Bob's", key=bobs["key"])]) == {"notes": 1}
    assert export(bob) == [bobs]


def test_erasing_the_source_of_notes_that_supersede_each_other_ends(operator):
    replaced = {"status": "ARCHIVED", "archiveReason": "SUPERSEDED"}
    records = [note_record(name, key=name, extracted=name != "old", **replaced) for name in ("old", "one", "two")]
    records.append({"type": "message", "key": "said", "conversation": "chat", "role": "USER", "text": "Hello"})
    for kind, pairs in {
        "SUPERSEDED_BY": [("old", "one"), ("one", "two"), ("two", "one")],
        "EXTRACTED_FROM": [("one", "said"), ("two", "said")],
    }.items():
        records += [{"type": "link", "kind": kind, "source": source, "target": target} for source, target in pairs]
    assert load(operator, records) == {"notes": 3}
    operator('mutation { conversationErase(conversation: "chat") }')
    assert [(one["text"], one["status"]) for one in export(operator) if one["type"] == "note"] == [("old", "OPEN")]


def test_links_find_scoped_records_by_their_plain_keys(agent, ann, bob):
    replaced = {"status": "ARCHIVED", "archiveReason": "SUPERSEDED"}
    keys = [("old", "k" * 64, "ann"), ("twice", "again", "ann"), ("twice", "again", "bob")]
    for old, new, scope in keys:
        load(agent, [note_record(old, key=old, scope=scope, **replaced), note_record(new, key=new, scope=scope)])
    sure, unsure, _ = ({"type": "link", "kind": "SUPERSEDED_BY", "source": old, "target": new} for old, new, _ in keys)
    assert load(bob, [sure]) == load(agent, [sure, unsure]) == {"looseLinks": 1}
    notes = agent('{ notes(scope: "ann") { nodes { text supersedes { text } } } }')["nodes"]
    assert {note["text"]: note["supersedes"] for note in notes} == {"k" * 64: [{"text": "old"}], "again": []}


def test_an_import_keeps_when_scopes_and_conversations_were_last_active(operator, agent, ann, bob, clock, filled):
    def activity(client):
        chats = client("{ conversations(allScopes: true) { nodes { name lastActiveAt } } }")
        return chats, client("{ agent { scopes { nodes { name lastActiveAt } } } }")

    for conversation in ("first", "second", "first"):
        clock.advance(days=1)
        ann.say("Hello", conversation=conversation)
    clock.advance(days=30)
    copy = operator.new_agent("copy")
    load(copy, export(agent))
    assert activity(copy) == activity(agent)
    late = {"type": "message", "key": "late", "scope": "ann", "conversation": "first", "role": "USER", "text": "Hi"}
    load(copy, [{**late, "createdAt": clock.ago(days=90)}])
    assert activity(copy) == activity(agent)


@pytest.mark.slow
def test_a_move_takes_the_shared_notes_with_the_tag(server, operator, agent, ann, bob):
    tagged = [{"text": f"Parcel {n}", "tags": ["user:ann"], "status": ["OPEN", "ARCHIVED"][n % 2]} for n in range(5)]
    [first, *_] = agent.save_all([*tagged, {"text": "Parcel for all", "tags": ["user:Ann"]}])
    bob.save("Parcel for Bob", tags=["user:ann"])
    server.settle()
    before = agent.note(first)
    assert operator.move("user:ann", "ann", dry_run=True) == 5 and scope_names(agent) == ["bob"]
    with patch.object(bounds, "PAGE", 2):
        assert operator.move("user:ann", "ann") == 5
    assert operator.move("user:ann", "ann") == 0
    for _ in ("before the index has it", "after"):
        assert agent.find("parcel") == listed(agent) == ["Parcel for all"]
        assert sorted(ann.find("parcel")) == listed(ann) == ["Parcel 0", "Parcel 2", "Parcel 4", "Parcel for all"]
        assert len(ranked(agent, "parcel", all_scopes=True)) == 5
        server.settle()
    assert agent.note(first) == before | {"version": 2}
    assert ann.count(tags=["user:ann"], statuses=["ARCHIVED"]) == 2
    assert_tags_list_their_notes(agent)
    assert ann.save("Parcel 0", tags=["user:ann"])["outcome"] == "REINFORCED"
    with refused("INVALID", "tag"):
        operator.move(" ", "ann")


def test_a_moved_note_keeps_its_identity_in_the_scope(operator, agent, ann):
    records = [note_record("Imported", tags=["t"], key="a"), note_record("In both", tags=["t"], key="b")]
    load(agent, records)
    load(ann, records[1:])
    agent.save("Saved", tags=["t"])
    backup = [record for record in export(agent) if not record["scope"]]
    assert operator.move("t", "ann") == 3
    assert load(ann, records) == {"known": 2}
    assert load(ann, backup) == {"known": 3}


def test_reflections_that_saw_a_moved_note_forget_it_with_the_scope(operator, agent, clock):
    def reflect(closing):
        clock.advance(hours=1)
        operator.request()
        agent.complete(agent.claim(), "Keep promises", closing=closing)
        clock.advance(hours=1)

    reflect("Before")
    agent.save("Call Annika", "PROMISE", status="BROKEN", tags=["ann"])
    reflect("Annika was not called")
    operator.move("ann", "ann")
    operator.erase_scope("ann")
    assert [reflection["closing"] for reflection in agent.reflections()] == [None, "Before"]
