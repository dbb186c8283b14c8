"""History and bare dates in exports and imports."""

import json

import pytest

from models.transfer import export
from tests.support.api import refused, texts
from tests.support.history import histories, notes_at, set_zone, texts_at

IMPORT = """mutation($records: [JSON!]!, $scope: String) {
    memoryImport(records: $records, scope: $scope) { notes looseLinks } }"""


@pytest.fixture
def past(agent, clock):
    """Gives the agent notes with each kind of past."""
    old = agent.save("Oak from Aldr", createdAt="2025-01-10", tags=["oak"])["id"]
    promise = agent.save("Send the quote", "PROMISE", dueAt="2026-03-05", metadata={"to": "Lena"})["id"]
    settled = agent.save("Paid on the spot", "PROMISE", status="KEPT")["id"]
    for changes in ({"text": "Send the invoice", "dueAt": "2026-03-09"}, {"status": "KEPT"}):
        clock.advance(days=1)
        agent.update(promise, **changes)
    agent("mutation($id: ID!) { noteReinforce(id: $id) { id } }", id=settled)
    agent.update(old, text="Oak from Alder")
    agent.save("Oak from Birch", createdAt="2025-03-20", supersedes=[old])
    return promise


@pytest.mark.slow
@pytest.mark.usefixtures("past")
def test_history_survives_an_export_of_many_pages(agent, cli, other, monkeypatch):
    monkeypatch.setattr(export, "ROWS_PER_PAGE", 3)
    for _ in range(2):
        other.load(cli.export())
        assert histories(other.api) == histories(agent)
    assert other.records() == cli.records()
    assert len(cli.records("noteVersion")) == 4
    assert texts_at(other.api, "2025-03-03", tags=["oak"]) == ["Oak from Aldr"]


@pytest.mark.usefixtures("past")
def test_history_can_be_imported_into_a_scope_and_exported_from_it(agent, other):
    records = agent("{ memoryExport { records } }")["records"]
    assert other.api(IMPORT, records=records, scope="ann") == {"notes": 4, "looseLinks": 0}
    assert histories(other.api, "ann") == histories(agent)
    exported = other.api('{ memoryExport(scope: "ann") { records } }')["records"]
    assert [record["type"] for record in exported] == [record["type"] for record in records]
    assert other.api('{ memoryExport(scope: "bob") { records } }')["records"] == []


def test_a_later_import_does_not_rewrite_a_history_that_has_gone_its_own_way(agent, cli, other, clock, past):
    other.load(cli.export())
    copy = notes_at(other.api, None, statuses=["KEPT"])[0]["id"]
    for step in range(3):
        clock.advance(days=1)
        agent.update(past, text=f"There {step}")
    other.api.update(copy, text="Here")
    before = histories(other.api)
    other.load(cli.export())
    assert histories(other.api) == before


def test_a_file_cannot_give_a_past_to_a_note_that_was_made_here(agent, past):
    before = histories(agent)
    version = next(one for one in agent("{ memoryExport { records } }")["records"] if one["type"] == "noteVersion")
    assert agent(IMPORT, records=[version | {"version": 2, "text": "Forged"}, version | {"note": "nobody"}]) == {
        "notes": 0,
        "looseLinks": 1,
    }
    assert histories(agent) == before
    for field, value in (("until", "2020-01-01"), ("text", " "), ("importance", 6), ("archiveReason", "REQUESTED")):
        with refused("INVALID", field):
            agent(IMPORT, records=[version | {field: value}])


@pytest.mark.usefixtures("past")
@pytest.mark.parametrize("format", ["version 1", "csv"])
def test_a_file_without_history_gets_an_estimate(agent, cli, other, format):
    if format == "csv":
        other.load(cli.export("--format", "csv"))
    else:
        records = agent("{ memoryExport { records } }")["records"]
        plain = [{name: one[name] for name in one if name != "since"} for one in records]
        other.api(IMPORT, records=[one for one in plain if one["type"] != "noteVersion"])
    assert [texts_at(other.api, day) for day in ("2025-03-03", "2025-04-01")] == [
        ["Oak from Alder"],
        ["Oak from Birch"],
    ]
    assert "Send the invoice" in texts_at(other.api, "2026-03-03", statuses=["OPEN"])
    assert [[one["estimated"] for one in versions] for versions in histories(other.api)][:2] == [[True, False], [False]]


@pytest.mark.parametrize("format", ["jsonl", "csv", "markdown"])
def test_a_due_date_stays_a_date_and_a_time_stays_a_time(agent, cli, other, format):
    due = {"A date": "2026-03-02", "A time": "2026-03-02T00:00:00Z"}
    agent.save_all([{"text": text, "dueAt": at} for text, at in due.items()], "PROMISE")
    other.load(cli.export("--format", format))
    assert [(note["text"], note["dueDate"], note["overdue"]) for note in notes_at(other.api, None)] == [
        ("A date", "2026-03-02", False),
        ("A time", None, True),
    ]


@pytest.mark.parametrize(
    ("written", "due"),
    [
        *((text, "2026-03-24") for text in ("2026-03-24", "20260324", "24/03/2026", "Tue, March 24 2026", "46105")),
        *((text, "2026-03-24T00:00:00") for text in ("2026-03-24 00:00", "24 March 2026 12 am")),
        ("1774310400", "2026-03-24T00:00:00Z"),
        ("24/03/2026 01:00", "2026-03-24T01:00:00"),
        ("46105.5", "2026-03-24T12:00:00"),
    ],
)
def test_a_date_in_a_file_is_bare_unless_it_has_a_time(read, written, due):
    assert read(f'text,due\nCall Lena,"{written}"\n')[0]["dueAt"] == due


def test_a_dated_file_is_of_that_day_for_the_agent_and_keeps_its_identity(operator, agent, cli):
    set_zone(operator, "America/New_York")
    assert cli.load(json.dumps([{"text": "Rain", "kind": "OUTCOME", "createdAt": "2026-02-01"}]))["notes"] == 1
    assert cli.load(json.dumps([{"text": "Rain", "kind": "OUTCOME", "createdAt": "2026-02-01T00:00Z"}]))["known"] == 1
    assert (texts_at(agent, "2026-01-31"), texts(notes_at(agent, "2026-02-01"))) == ([], ["Rain"])
