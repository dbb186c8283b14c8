import csv
import io
import json
import os
import pty
import subprocess
from contextlib import closing
from datetime import UTC, datetime

import pytest

from elysium_cli.transfer import writers
from elysium_cli.transfer.formats import Format
from elysium_cli.transfer.readers import files
from elysium_cli.transfer.readers.collector import Options
from elysium_cli.transfer.spool import Spool
from models.tables.notes import Note
from models.transfer.records import LinkKind, NoteRecord
from tests.support.api import texts
from tests.support.extraction import extract, note
from tests.support.servers import ELYSIUM, environment
from tests.transfer.samples import AWKWARD, EXPORT_V1, live

LINKED = """{ notes(orderBy: OLDEST, first: 100, filter: {statuses: [OPEN, KEPT, BROKEN, ARCHIVED]}) { nodes {
    kind text status importance strength tags metadata dueAt origin helpful harmful archiveReason version createdAt
    updatedAt reinforcedAt supersededBy { text } evidence { text } reflection { closing } } } }"""
HISTORY = """{ agent { reflections { nodes { status attempts lastError closing dueAt endedAt lessons { text }
    experience { nodes { kind text status succeeded result createdAt settledAt } } } } } }"""


@pytest.mark.slow
def test_export_import_and_export_agree_across_installations(start, command):
    first = start()
    agent = first.operator.new_key("AGENT")
    live(first, agent)
    extract(first, note("Ann lives in Berlin.", *agent.say("I moved to Berlin")))
    export, records = command(agent).export(), command(agent).records()
    shown = agent(LINKED), agent(HISTORY)
    assert {record["kind"] for record in records if record["type"] == "link"} == set(LinkKind) - {
        LinkKind.YIELDS_TO,
        LinkKind.SETTLED_BY,
    }
    first.stop()

    second = start().operator
    second.save("A note that takes the first id")
    copy = second.new_agent("copy")
    command(second).load(export, "--agent", "copy")
    assert command(copy).records() == records
    assert (copy(LINKED), copy(HISTORY)) == shown
    assert texts(copy.lessons())[0] in copy.find("deploy on Friday")
    assert second.count() == 1


@pytest.mark.slow
def test_nothing_is_added_twice_here_there_or_back_again(server, agent, cli, other):
    live(server, agent)
    export = cli.export()
    added = other.load(export)
    copied = other.export()
    server.clock.advance(days=1)
    for target, file in ((other, export), (cli, export), (cli, copied), (other, export + export)):
        counts = target.load(file)
        assert (counts["notes"], counts["experience"], counts["reflections"]) == (0, 0, 0)
        assert counts["known"] == added["notes"] + added["experience"] + added["reflections"]
    assert (cli.export(), other.export()) == (export, copied)


def test_an_old_export_undoes_no_later_edit(agent, cli, other):
    old = agent.save("Dana works at Acme")
    agent.save("Dana works at Birch", supersedes=[old["id"]])
    export = cli.export()
    other.load(export)
    for side in (cli, other):
        side.api.update(json.loads(side.export().splitlines()[1])["id"], status="OPEN", text="Dana left Acme")
        edited = side.export()
        side.load(export)
        assert side.export() == edited


@pytest.mark.slow
def test_two_installations_with_the_same_ids_keep_both_notes(start, command):
    first = start()
    first.operator.save("From the first")
    export = command(first.operator).export()
    first.stop()
    second = start().operator
    assert second.save("From the second")["id"] == json.loads(export.splitlines()[1])["id"]
    assert command(second).load(export)["notes"] == 1


@pytest.mark.slow
def test_studied_history_causes_no_reflection_and_new_thoughts_still_count(server, agent, cli, other):
    live(server, agent)
    other.load(cli.export())
    other.api.think(3)
    server.tick(hours=25)
    assert other.api.claim() is None
    other.api.think(1)
    server.tick()
    assert other.api.claim()
    studied = other.api(HISTORY)["reflections"]["nodes"][0]["experience"]["nodes"]
    assert sorted(one["kind"] for one in studied) == ["GOAL"] + ["THOUGHT"] * 6


@pytest.mark.slow
def test_a_running_reflection_stays_behind_and_follows_once_it_ends(server, operator, agent, cli, other):
    agent.think(6)
    operator.request()
    claim = agent.claim()
    agent('mutation($c: ID!) { lessonSave(claim: $c, lesson: {text: "Go slowly"}) { outcome } }', c=claim)
    export = cli.export()
    assert claim.partition(".")[2].encode() not in export
    assert other.load(export)["reflections"] == 0
    assert other.records() == cli.records()

    agent.complete(claim)
    other.load(cli.export())
    assert other.records() == cli.records()
    server.tick(hours=25)
    assert other.api.claim() is None


def test_importing_history_leaves_a_live_claim_alone(server, operator, cli):
    server.clock.advance(days=30)
    operator.request()
    claim = cli.api.claim()
    assert cli.load(EXPORT_V1.read_bytes())["reflections"] == 3
    assert cli.api.complete(claim, "Still mine")["status"] == "COMPLETED"


@pytest.mark.slow
def test_erasing_an_imported_fallback_lesson_clears_its_closing_text(server, operator, agent, cli, other):
    live(server, agent)
    other.load(cli.export())
    operator.erase(next(one["id"] for one in other.api.lessons() if one["origin"] == "CLOSING_REFLECTION"))
    for format in ("jsonl", "csv", "markdown"):
        assert b"Smaller steps" not in other.export("--format", format)


@pytest.mark.parametrize("role", ["OPERATOR", "AGENT"])
def test_the_first_format_is_read_for_ever(server, operator, agent, command, role):
    """The file stands for the exports that people keep. Never change it."""
    server.clock.advance(days=30)
    cli = command(operator if role == "OPERATOR" else agent)
    cli.load(EXPORT_V1.read_bytes())
    text = EXPORT_V1.read_text().replace('"OPERATOR"', '"OPERATOR"' if role == "OPERATOR" else '"IMPORT"')
    kept = [json.loads(line) for line in text.splitlines()[1:-1]]

    def ordered(records):
        """The order of STUDIED links means nothing."""
        return sorted(records, key=lambda one: (one["source"], one["target"]) if one.get("kind") == "STUDIED" else ())

    # The versions are estimates, which the import added.
    exported = [record for record in cli.records()[1:-1] if record["type"] != "noteVersion"]
    for then, now in zip(ordered(kept), ordered(exported), strict=True):
        assert {name: now[name] for name in then if name != "id"} | {"id": None} == then | {"id": None}


@pytest.mark.slow
@pytest.mark.parametrize("format", ["csv", "markdown"])
def test_notes_come_back_unchanged_from_the_other_formats(format, server, operator, agent, cli, other, command):
    live(server, agent)
    for text in AWKWARD:
        agent.save(text, "PROMISE", tags=[text[:64]], metadata=text)
    agent.save("Odd labels", tags=["a, b", "none", "[c]", "#d"], metadata=-5)
    export = cli.export("--format", format)
    command(operator).load(export, "--agent", "other")

    def by_key(side):
        return {note["key"]: note for note in side.records("note")}

    assert by_key(other) == by_key(cli)
    assert other.records("link") == [link for link in cli.records("link") if link["kind"] == "SUPERSEDED_BY"]
    assert cli.load(export)["notes"] == 0


@pytest.mark.slow
@pytest.mark.parametrize("format", ["jsonl", "csv", "markdown"])
def test_what_was_stored_while_the_clock_was_ahead_is_imported(format, server, agent, cli, other, clock):
    present = clock.now
    clock.advance(days=36)
    live(server, agent)
    clock.now = present
    export = cli.export("--format", format)
    assert other.load(export)["notes"] == len(cli.records("note"))
    assert other.load(export)["notes"] == cli.load(export)["notes"] == 0
    assert max(note["createdAt"] for note in other.records("note")) == "2026-03-02T09:00:00Z"


@pytest.mark.parametrize("format", ["jsonl", "csv", "markdown"])
def test_the_audience_the_source_and_the_time_zone_go_along(format, server, operator, agent, cli, other, command):
    operator('mutation { agentUpdate(name: "default", timeZone: "Asia/Tokyo") { id } }')
    agent.save("Call Ilse", "PROMISE", dueAt="2026-03-24", shared=False)
    agent.save("Opens at nine")
    extract(server, note("Ann lives in Berlin.", *agent.say("I moved to Berlin")))
    assert command(operator).load(cli.export("--format", format), "--agent", "other")["timeZone"] == "Asia/Tokyo"
    copied = other.api("{ notes(orderBy: OLDEST) { nodes { shared extracted overdueAt } } }")["nodes"]
    assert {tuple(one.values()) for one in copied} == {
        (False, False, "2026-03-24T15:00:00+00:00"),
        (True, False, None),
        (False, True, None),
    }


@pytest.mark.parametrize("format", ["jsonl", "csv", "markdown"])
def test_fields_that_the_command_has_never_heard_of_go_along(format, agent, cli):
    class Later(NoteRecord):
        pinned: bool = False
        topic: str | None = None
        expires_at: datetime | None = None
        rank: int = 0
        aliases: list[str] = []

    later = Format.of(3, Later.model_json_schema())
    added = {"pinned": True, "topic": "007", "expiresAt": "2027-01-01", "rank": 4, "aliases": ["a, b"]}
    agent.save("Opens at nine")
    with closing(Spool()) as exported, closing(Spool()) as imported:
        exported.add(json.loads(cli.export().splitlines()[1]) | added)
        file = io.BytesIO("".join(writers.write(format, exported, later)).encode())
        files.read_file(file, "", Options(later, datetime.now(UTC)), imported)
        [record] = imported.records("note")
    assert record | added == record and not record.get("metadata")


def test_a_user_called_assistant_is_shown_as_a_user(agent, cli):
    agent.say({"text": "Refund me", "speaker": "Assistant"}, {"text": "No", "role": "ASSISTANT"})
    said = cli.export("--format", "markdown").decode().splitlines()[-2:]
    assert [line.partition(" *(")[0] for line in said] == ["  - User (Assistant): Refund me", "  - Assistant: No"]


@pytest.mark.parametrize("format", ["jsonl", "csv", "markdown"])
def test_a_terminal_gets_no_escape_sequence(format, agent, cli):
    text = "Red \x1b[31m \x9b2J \u202e \x07 over\rwritten"
    agent.save(text, tags=[text], metadata=text, key=text)
    ours, theirs = pty.openpty()
    with os.fdopen(ours, "rb", 0) as screen, os.fdopen(theirs, "wb"):
        cli.export("--format", format, "-o", os.ttyname(theirs))
        shown = b""
        while shown.count(b"written") < 4:
            shown += screen.read(65536)
    assert not set(shown.decode().replace("\r\n", "")) & set("\x1b\x9b\u202e\x07\r")


def test_no_cell_is_a_formula_and_no_note_is_markup(agent, cli):
    for text in AWKWARD:
        agent.save(text, tags=[text[:64]])
    rows = list(csv.reader(io.StringIO(cli.export("--format", "csv").decode("utf-8-sig"), newline="")))
    assert len(rows) == len(AWKWARD) + 1
    assert not [cell for row in rows for cell in row if cell.lstrip(" ").startswith(tuple("=+-@\t\r"))]
    lines = cli.export("--format", "markdown").decode().splitlines()
    assert [line for line in lines if line.startswith("#")] == ["# Memory", "## Worldview"]
    assert sum(line.startswith("- ") for line in lines) == len(AWKWARD)
    assert len(cli.export().decode().splitlines()) == len(AWKWARD) + 2


@pytest.mark.process
@pytest.mark.slow
def test_a_memory_of_many_pages_goes_through_a_pipe_whole(server, agent, cli, other):
    notes = [
        {"text": f"Fact {n}", "createdAt": server.clock.ago(hours=n), "status": "OPEN" if n % 5 else "ARCHIVED"}
        for n in range(2_500)
    ]
    first, *_ = agent.save_all(notes)
    agent.save("Fact zero, corrected", supersedes=[first])
    variables = environment(url=server.url, key=other.api.key)
    done = subprocess.run([ELYSIUM, "import", "-"], input=cli.export(), env=variables, capture_output=True)
    assert done.stdout.decode().strip() == "Added 2,501 notes.", done.stderr
    assert other.records() == cli.records()


def test_a_file_is_replaced_only_by_a_whole_export(server, agent, cli, tmp_path):
    agent.save("Worth keeping")
    file = tmp_path / "out" / "memory.csv"
    assert "Cannot read or write" in cli.run("export", "-o", file).stderr
    file.parent.mkdir()
    assert cli.export("-o", file) == b""
    assert file.read_bytes() == cli.export("--format", "csv")
    assert cli.run("export", "-o", file, "--agent", "nobody").exit_code == 5
    assert b"Worth keeping" in file.read_bytes()
    assert list(file.parent.iterdir()) == [file]


def test_pages_of_any_size_give_the_same_export(server, agent, cli, monkeypatch):
    live(server, agent)
    whole = cli.export()
    for size in (1, 3):
        monkeypatch.setattr("models.transfer.export.ROWS_PER_PAGE", size)
        assert cli.export() == whole


@pytest.mark.slow
def test_a_cursor_from_another_agents_export_gives_none_of_its_links(server, agent, other, monkeypatch):
    live(server, agent)
    monkeypatch.setattr("models.transfer.export.ROWS_PER_PAGE", 1)
    document, cursor = "query($after: String) { memoryExport(after: $after) { records next } }", None
    while cursor := agent(document, after=cursor)["next"]:
        assert other.api(document, after=cursor) == {"records": [], "next": None}


def test_a_reflections_lessons_keep_their_order_when_a_later_one_is_the_older_note(operator, agent, cli, other):
    agent.save("Known before", "LESSON")
    operator.request()
    claim = agent.claim()
    save = "mutation($claim: ID!, $text: String!) { lessonSave(claim: $claim, lesson: {text: $text}) { outcome } }"
    for text in ("Quite new", "Known before"):
        agent(save, claim=claim, text=text)
    agent.complete(claim)
    other.load(cli.export())
    assert texts(other.api(HISTORY)["reflections"]["nodes"][0]["lessons"]) == ["Quite new", "Known before"]


def test_every_column_of_a_note_is_exported_or_made_again():
    linked = {"id", "agent", "agent_id", "scope_id", "source_key", "reflection", "reflection_id", "superseded_by"}
    linked |= {"superseded_by_id", "yields_to_id", "settled_by_id"}
    converted = {"tags_json", "metadata_json", "due_is_date", "changed_at"}
    derived = {"tag_digests", "filter_digests", "fingerprint", "weight", "revision", "overdue_at", "announced_at"}
    assert Note._meta.fields_map.keys() - NoteRecord.model_fields.keys() <= {
        *linked,
        *converted,
        *derived,
        "shared_position",
        "shared_by_default",
    }
