"""Pinning and expiry, for every reader and writer of notes."""

import json
from datetime import timedelta

import pytest

from models.notes import book, expiry
from models.tables.notes import Note
from tests.support.api import refused, texts
from tests.support.history import history, set_zone, texts_at

TERMS = "query($id: ID!) { note(id: $id) { status archiveReason pinned expiresAt } }"
RESTORE = "mutation($id: ID!) { noteRestore(id: $id) { note { id } } }"
ROME = "Ann is in Rome"


def terms(api, note):
    return tuple(api(TERMS, id=note["id"]).values())


def within(clock, **span):
    return (clock.now + timedelta(**span)).isoformat()


def test_whoever_reads_first_finds_a_note_archived_from_its_end_without_a_tick(operator, agent, clock):
    ann, reader = agent.scoped("ann"), operator.new_key("READER", "default", "ann")
    export = "{ memoryExport { records } }"
    readers = [
        lambda _: ann.find("Rome"),
        lambda _: reader.count(),
        lambda _: ROME in ann.briefing("Where is Ann?")["text"],
        lambda _: ROME in reader.tool("recall", query="Rome"),
        lambda note: reader.note(note["id"])["status"] == "OPEN",
        lambda _: [one for one in operator(export)["records"] if one["type"] == "note" and one["status"] == "OPEN"],
        lambda _: operator("{ agent { scopes { nodes { noteCount } } } }")["scopes"]["nodes"][0]["noteCount"],
    ]
    for sees in readers:
        note = ann.save(ROME, expiresAt=(end := within(clock, hours=1)))
        clock.advance(seconds=3599)
        assert sees(note)
        clock.advance(seconds=1)
        assert not sees(note)
        assert terms(ann, note) == ("ARCHIVED", "EXPIRED", False, end)


def test_the_tick_archives_them_as_of_their_end(server, agent, clock, monkeypatch):
    monkeypatch.setattr(expiry, "NOTES_PER_WRITE", 2)
    before, end = within(clock, minutes=59), within(clock, hours=1)
    first, *_ = agent.save_all([{"text": f"Fact {n}", "expiresAt": end} for n in range(5)])
    later = agent.save("Later", expiresAt=within(clock, days=9))
    server.tick(days=3)
    assert server.call(_expired()) == 5
    assert [(one["status"], one["until"]) for one in history(agent, first)] == [("OPEN", end), ("ARCHIVED", None)]
    assert agent.note(first)["updatedAt"] == end
    assert (len(texts_at(agent, before)), texts_at(agent, end)) == (6, ["Later"])
    clock.advance(days=6)
    assert agent.note(later["id"])["archiveReason"] == "EXPIRED"


async def _expired():
    return await Note.filter(archive_reason="EXPIRED").count()


def test_an_end_can_be_a_date_be_past_be_moved_and_be_undone(operator, agent, clock):
    set_zone(operator, "Asia/Tokyo")
    note = agent.save(ROME, status="KEPT", expiresAt="2026-03-04")
    assert terms(agent, note) == ("KEPT", None, False, "2026-03-04T15:00:00+00:00")
    assert "holds until 2026-03-04]" in agent.tool("recall", query="Rome")
    clock.advance(days=5)
    assert agent.update(note["id"], expiresAt="2026-03-05")["status"] == "ARCHIVED"
    assert agent.update(note["id"], expiresAt="2026-03-20")["status"] == "KEPT"
    assert agent.update(note["id"], expiresAt=clock.ago(days=1))["archiveReason"] == "EXPIRED"
    agent(RESTORE, id=note["id"])
    assert terms(agent, note) == ("KEPT", None, False, None)

    past = agent.save("Ann was in Oslo", createdAt="2026-01-01", expiresAt="2026-01-31")
    assert (past["archiveReason"], texts_at(agent, "2026-01-31"), texts_at(agent, "2026-02-01")) == (
        "EXPIRED",
        ["Ann was in Oslo"],
        [],
    )
    assert agent.update(past["id"], expiresAt=None)["status"] == "OPEN"
    agent.update(past["id"], status="ARCHIVED")
    assert agent.update(past["id"], expiresAt="2027-01-01")["archiveReason"] == "REQUESTED"


def test_a_successor_and_a_repeat_keep_the_pin_unless_they_say_otherwise(agent, clock):
    first = agent.save("Allergic to nuts", pinned=True, expiresAt=(end := within(clock, days=1)))
    assert terms(agent, agent.save("Allergic to nuts")) == ("OPEN", None, True, end)
    second = agent.save("Allergic to peanuts", supersedes=[first["id"]])
    assert terms(agent, second) == ("OPEN", None, True, None)
    pinned_at = within(clock, seconds=1)
    clock.advance(minutes=1)
    agent.save_all([{"text": "Lives in Oslo", "key": "home", "pinned": True}, {"text": "Lives in Rome", "key": "home"}])
    agent.save("Allergic to cashews", supersedes=[second["id"]], pinned=False)
    assert (texts_at(agent, None, pinned=True), agent.find("lives", pinned=True)) == (["Lives in Rome"],) * 2
    assert (agent.find("allergic", pinned=True), agent.count(pinned=False)) == ([], 1)
    assert texts_at(agent, pinned_at, pinned=True) == ["Allergic to peanuts"]
    with refused("INVALID", "pinned"):
        agent.update(second["id"], pinned=None)


def test_a_full_book_keeps_its_pinned_lessons(agent, monkeypatch):
    monkeypatch.setattr(book, "CAPACITY", 2)
    agent.save("Weak", "LESSON", importance=1, pinned=True)
    agent.save("Strong", "LESSON", importance=5)
    agent.save("New", "LESSON", pinned=True)
    assert agent.save("Newer", "LESSON", importance=5)["archiveReason"] == "BOOK_FULL"
    assert texts(agent.lessons()) == ["New", "Weak"]


def test_a_model_and_a_person_pin_and_end_notes(agent):
    assert "pinned, holds until 2026-04-01]" in agent.tool("remember", text=ROME, pinned=True, expires_at="2026-04-01")
    [note] = json.loads(agent.command("notes", "--pinned", "--json"))
    assert "`expires_at` must be a date" in agent.tool("update_note", id=note["id"], expires_at="soon")
    agent.tool("update_note", id=note["id"], pinned=False, expires_at="none")
    assert terms(agent, note) == ("OPEN", None, False, None)
    agent.command("pin", note["id"])
    agent.command("expire", note["id"], "2026-01-01")
    assert terms(agent, note) == ("ARCHIVED", "EXPIRED", True, "2026-01-02T00:00:00+00:00")
    assert "is open" in agent.command("expire", note["id"], "--never")
    agent.command("remember", "No nuts", "--pin", "--expires", "2026-05-01T12:00")
    assert "pinned, holds until 2026-05-01 12:00 UTC]" in agent.tool("recall", query="nuts")


@pytest.mark.slow
def test_each_format_of_export_keeps_both(operator, agent, clock, tmp_path):
    agent.save("No nuts", pinned=True, expiresAt=within(clock, days=9))
    agent.save(ROME, expiresAt=(end := within(clock, hours=1)))
    clock.advance(days=1)
    listed = "{ notes(filter: {statuses: [OPEN, ARCHIVED]}) { nodes { text archiveReason pinned expiresAt } } }"
    for format in ("jsonl", "csv", "md"):
        agent.command("export", "-o", path := str(tmp_path / f"memory.{format}"))
        (copy := operator.new_agent(format)).command("import", path)
        assert sorted(copy(listed)["nodes"], key=str) == sorted(agent(listed)["nodes"], key=str), format
        assert texts_at(copy, end) == ["No nuts"]
        # Markdown holds no earlier versions.
        assert format == "md" or len(texts_at(copy, clock.ago(hours=23.5))) == 2


def test_a_spreadsheet_of_ones_own_can_pin_and_end_notes(agent, tmp_path):
    (path := tmp_path / "notes.csv").write_text(
        "Note;Pinned;Expires at\nNo nuts;Yes;\nIn Rome;FALSE;2026-03-04\nTea;;\n"
    )
    agent.command("import", str(path))
    assert (texts_at(agent, None, pinned=True), agent.count()) == (["No nuts"], 3)
    assert "holds until 2026-03-04]" in agent.tool("recall", query="Rome")
