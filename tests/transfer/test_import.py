import json
from contextlib import closing

import pytest

from elysium_cli.transfer import remote
from elysium_cli.transfer.readers import decoding
from elysium_cli.transfer.readers.collector import content_key
from elysium_cli.transfer.spool import Spool
from elysium_client import Client, UnavailableError
from elysium_client._api import bounds
from models.transfer.records import VERSION, NoteRecord
from tests.support.api import refused, texts
from tests.support.waiting import at_once
from tests.transfer.samples import EXPORT_V1, FILES, GRAPH, MARKDOWN, MEM0, TABLE, live

IMPORT = """mutation($records: [JSON!]!, $agent: String) {
    memoryImport(records: $records, agent: $agent) { notes known looseLinks } }"""
WHEN = "2026-01-01T00:00:00Z"
REFLECTION = {"type": "reflection", "key": "r", "status": "COMPLETED", "dueAt": WHEN, "endedAt": WHEN}


def table(header, rows):
    return "\n".join([header, *rows])


def note(key, kind="LESSON", **fields):
    return {"type": "note", "key": key, "kind": kind, "text": f"Note {key}", **fields}


def link(source, kind, target):
    return {"type": "link", "source": source, "kind": kind, "target": target}


def export_of(*records):
    counts = {
        name: sum(one["type"] == name for one in records) for name in ("note", "experience", "reflection", "link")
    }
    return "\n".join(map(json.dumps, [{"type": "elysium", "version": 1}, *records, {"type": "end", "counts": counts}]))


@pytest.mark.slow
def test_each_source_is_recognised_stored_once_and_found(clock, agent, cli):
    sources = {TABLE: 4, MEM0: 3, GRAPH: 4, MARKDOWN: 6}
    for content, notes in sources.items():
        before = cli.export()
        assert cli.load(content, "--dry-run")["notes"] == notes
        assert cli.export() == before
        assert cli.load(content)["notes"] == notes
    stored = cli.export()
    clock.advance(days=1)
    for content, notes in sources.items():
        assert cli.attempt(content).stdout == f"Added 0 notes. Already there: {notes}.\n"
    assert cli.export() == stored
    sam = agent.search("peanuts")["hits"][0]["note"]
    assert (sam["origin"], sam["importance"], sam["reinforcedAt"]) == ("IMPORT", 5, "2025-09-03T00:00:00+00:00")


def test_a_folder_of_markdown_imports_whole_or_not_at_all(clock, agent, cli, tmp_path):
    clock.advance(days=30)
    folder = tmp_path / "vault"
    contents = {
        "days/2026-03-05.md": "- Ran 5 km",
        "days/2026-03-06.md": "- Ran 5 km\n# 03.02.2026\n- Swam\n# 24.02.2026",
        "noor.md": "---\ntitle: Noor Haddad\n---\n- Likes tea",
        "sam.MD": "---\ntitle: Sam\n---\n- Likes tea",
        "empty.md": "\n",
        ".trash/old.md": "- Deleted",
        "table.csv": TABLE,
        "broken.md": "- Fine\n```",
    }
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, "utf-8")
    assert cli.run("import", folder).stderr.startswith("broken.md: line 2: ")
    assert agent.count() == 0
    (folder / "broken.md").unlink()
    assert cli.run("import", folder).output == "Read 5 records from 4 files. Encoding: utf-8.\nAdded 5 notes.\n"
    assert agent.find("Haddad") == ["Noor Haddad: Likes tea"]
    assert cli.run("import", folder).stdout == "Added 0 notes. Already there: 5.\n"
    assert cli.run("import", folder / "sam.MD").stdout == "Added 0 notes. Already there: 1.\n"
    (tmp_path / "bare").mkdir()
    assert "no Markdown file" in cli.run("import", tmp_path / "bare").stderr


def test_the_same_bullet_about_someone_is_another_note(cli):
    assert cli.load("- Is allergic to peanuts")["notes"] == 1
    assert cli.load("---\ntitle: Noor Haddad\n---\n- Is allergic to peanuts")["notes"] == 1
    assert texts(cli.records("note")) == ["Is allergic to peanuts", "Noor Haddad: Is allergic to peanuts"]


def test_a_time_without_an_offset_is_the_agents_and_its_row_stays_the_same_row(cli, operator):
    operator('mutation { agentUpdate(name: "default", timeZone: "America/Los_Angeles") { id } }')
    rows = "id,task,due\n,Call Ilse,24.03.2026 15:00\n7,Call Sam,2026-03-24T15:00"
    cli.load(rows)
    # These are the keys that release 0.1.0 gave the rows, when it took their times as UTC.
    assert [(one["key"], one["dueAt"]) for one in cli.records("note")] == [
        ("7e42a147c14bba55d2eb23caa03e8242", "2026-03-24T22:00:00Z"),
        ("fbac1384e45c2f56cca4c3f1900f23d1", "2026-03-24T22:00:00Z"),
    ]


def test_the_command_and_the_server_give_a_note_the_same_key():
    fields = {"tags": ["b", "A"], "metadata": {"z": [1.5]}, "noteKey": "Hé", "dueAt": "2026-03-24"}
    for more in ({}, fields, {"createdAt": "2026-01-02T03:04+09:00", "dueAt": "2026-03-24T15:00"}):
        record = {"type": "note", "kind": "IDEA", "text": " Ｔry  a Digest", **more}
        assert content_key(record, "7", 1) == NoteRecord.model_validate(record).content_key("7", 1)


@pytest.mark.slow
def test_a_record_that_spoils_a_whole_request_is_named_by_its_line(cli):
    lines = [
        '{"text": "Fine"}',
        '{"text": "A", "metadata": Infinity}',
        '{"text": "Fine too"}',
        '{"text": "B", "tags": [[]]}',
    ]
    assert [line.partition(":")[0] for line in cli.refusal("\n".join(lines)).splitlines()] == [
        "line 2",
        "line 4",
        "Error",
    ]
    many = cli.refusal(table("text,importance", [f"Row {n},6" for n in range(150)])).splitlines()
    assert (len(many), many[-2]) == (102, "Stopped looking after 100 errors.")


def test_a_row_whose_status_changed_is_not_a_new_note(cli):
    tasks = (FILES / "table-tasks.md").read_text()
    assert (cli.load(tasks)["notes"], cli.load(tasks.replace("Open", "Done"))["notes"]) == (2, 0)


def test_the_report_names_the_encoding_and_an_unused_date(cli):
    assert cli.load((FILES / "cp1250.txt").read_bytes())["encoding"] == "cp1250"
    assert "Encoding: cp1250.\nThe encoding was guessed" in cli.run("import", FILES / "cp1250.txt").stderr
    assert "--day-first or --month-first" in cli.attempt("# 01.02.2026\n- Paid the rent").stderr


def test_the_flags_settle_what_the_file_leaves_open(cli):
    file = "Заметка;when\nПривет;01/02/2026\n".encode("koi8_r")
    cli.load(file, "--encoding", "koi8_r", "--text-column", "заметка", "--day-first", "--kind", "idea")
    (stored,) = cli.records("note")
    assert (stored["text"], stored["kind"], stored["createdAt"]) == ("Привет", "IDEA", "2026-02-01T00:00:00Z")
    assert "Give an encoding" in cli.refusal(file, "--encoding", "rot13")


def test_a_repeat_of_a_held_note_is_neither_added_nor_reinforced(clock, agent, cli):
    held = agent.save("Invoices go to Priya", importance=2)
    clock.advance(days=40)
    assert cli.load("text,importance,date\ninvoices go to  PRIYA,5,\nInvoices go to Priya,5,2026-04-01")["known"] == 2
    assert held | {"recency": 0, "strength": 0} == held | agent.note(held["id"]) | {"recency": 0, "strength": 0}


@pytest.mark.slow
def test_rows_are_told_apart_by_more_than_their_ids(cli):
    assert cli.load("id,text\n1,Alpha\n2,Beta")["notes"] == 2
    assert cli.load("id,text\n1,Gamma\n2,Beta")["notes"] == 1
    events = table("text,kind", ["The deploy failed,outcome"] * 2 + ["Try a digest,idea"] * 2)
    assert (cli.load(events)["notes"], cli.load(events)["notes"]) == (3, 0)
    assert cli.load(events + "\nThe deploy failed,outcome")["notes"] == 1
    assert cli.load("text,date\nRan 5 km,2026-01-01\nRan 5 km,2026-01-02")["notes"] == 2
    assert (cli.load("- [ ] Book the room")["notes"], cli.load("- [x] Book the room")["notes"]) == (1, 0)


@pytest.mark.slow
def test_an_interrupted_import_is_finished_by_running_it_again(server, operator, command, cli, other, monkeypatch):
    live(server, operator)
    monkeypatch.setattr(bounds, "BATCH", 8)
    export, execute = cli.export(), Client.execute

    def lose_the_answer(client, document, variables, **options):
        data = execute(client, document, variables, **options)
        if variables.get("dryRun") is False:
            raise UnavailableError("The connection broke.")
        return data

    with monkeypatch.context() as patch:
        patch.setattr(Client, "execute", lose_the_answer)
        result = command(operator).attempt(export, "--agent", "other")
    assert result.exit_code == 3
    assert "Run it again" in result.stderr
    assert 0 < other.api.count() <= 8
    command(operator).load(export, "--agent", "other")
    assert other.records() == cli.records()


def test_racing_imports_add_each_note_once(agent):
    records = [note(f"k{n}", "OUTCOME") for n in range(50)]
    assert sum(one["notes"] for one in at_once([lambda: agent(IMPORT, records=records)] * 4)) == agent.count() == 50


@pytest.mark.slow
def test_the_strongest_sixty_lessons_stay_across_batches(clock, agent, cli, monkeypatch):
    monkeypatch.setattr(bounds, "BATCH", 70)
    agent.save("Held, and strong", "LESSON", importance=5)
    agent.save("Held, and weak", "LESSON", importance=1, createdAt=clock.ago(days=400))
    ages = [n * 37 % 150 for n in range(150)]
    counts = cli.load(table("lesson,date", [f"Lesson {age},{clock.ago(hours=age)}" for age in ages]))
    assert (counts["notes"], counts["archivedLessons"]) == (150, 92)
    assert texts(agent.lessons()) == ["Held, and strong"] + [f"Lesson {age}" for age in range(59)]
    assert {one["archiveReason"] for one in cli.records("note")} == {None, "BOOK_FULL"}


def test_every_fault_is_named_and_nothing_is_stored(clock, cli, monkeypatch):
    monkeypatch.setattr(bounds, "BATCH", 5)
    rows = [f"Fine {n},idea,3,," for n in range(10)] + [
        "Too vital,idea,6,,",
        "A typo,lessen,3,,",
        ",idea,3,,",
        f"{'x' * 1_001},lesson,3,,",
        f"Not yet,idea,3,{clock.ahead(days=1)},",
        "Never,idea,3,31.02.2026,",
        f"Long tag,idea,3,,{'t' * 65}",
        "Nul \0,idea,3,,",
        "Commas, unquoted,idea,3,,x",
        '"Unclosed,idea,3,,',
    ]
    causes = ["from 1 to 5", "'lessen'", "blank", "1,000", "future", "no date", "64", "NUL", "column 6", "not close"]
    *faults, last = cli.refusal(table("text,kind,importance,date,tags", rows)).splitlines()
    for number, (fault, cause) in enumerate(zip(faults, causes, strict=True), 12):
        assert fault.startswith(f"row {number}: ") and cause in fault
    assert last == "Error: Nothing was imported."


@pytest.mark.slow
def test_open_promises_are_counted_before_any_is_stored(agent, cli):
    agent.save("Held", "PROMISE")
    rows = [f"Filler {n},idea" for n in range(500)] + [f"Promise {n},promise" for n in range(1_000)]
    assert "1,000 new open promises and the agent has 1" in cli.refusal(table("text,kind", rows))
    assert cli.load(table("text,kind", rows[:-1]))["notes"] == 1_499
    assert cli.load(table("text,kind", rows[:-1]))["notes"] == 0
    with refused("LIMIT_EXCEEDED", saying="open promises"):
        agent(IMPORT, records=[note("one-more", "PROMISE")])


@pytest.mark.slow
@pytest.mark.sqlite_only
def test_large_notes_are_sent_in_batches_that_the_server_takes(cli):
    wide = [{"text": f"{n} " + "😀" * 7_990} for n in range(100)]
    dense = [{"text": f"Dense {n}", "metadata": [0] * 8_000} for n in range(40)]
    assert cli.load(json.dumps(wide + dense))["notes"] == 140


def test_a_file_past_the_size_limit_is_refused(refusal, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_BYTES", len(TABLE) // 2)
    assert "over 1 GiB" in refusal(TABLE)


def test_a_cut_damaged_or_newer_export_is_refused(refusal):
    whole = EXPORT_V1.read_text()
    lines = whole.splitlines(keepends=True)
    assert "cut short" in refusal("".join(lines[:-1]))
    assert "cut short" in refusal(whole[: len(whole) // 2])
    assert "cut short" in refusal("".join(lines[:5]) + whole)
    assert "first line is missing" in refusal("".join(lines[1:]))
    assert "lines were lost" in refusal("".join(lines[:2] + lines[3:]))
    assert "Upgrade Elysium" in refusal(whole.replace('"version": 1}', f'"version": {VERSION + 1}}}', 1))


def test_an_export_made_while_its_agent_wrote_loses_only_the_loose_links(cli):
    counts = cli.load(export_of(note("a"), REFLECTION, link("r", "LEARNED", "a"), link("r", "LEARNED", "later")))
    assert counts["looseLinks"] == 1
    assert texts(cli.api.reflections()[0]["lessons"]) == ["Note a"]


@pytest.mark.parametrize("route", ["command", "one request", "a request each"])
def test_successors_that_state_no_audience_keep_their_predecessors(agent, operator, cli, route):
    notes = [note("c"), note("b"), note("a", origin="REFLECTION"), note("d", shared=True), note("e"), note("f")]
    for one in notes:
        if one["key"] in "abce":
            one.update(status="ARCHIVED", archiveReason="SUPERSEDED")
    notes += [note("g", origin="REFLECTION", status="ARCHIVED", archiveReason="SUPERSEDED"), note("h")]
    records = [*notes, *(link(old, "SUPERSEDED_BY", new) for old, new in ("bc", "ab", "cd", "ef", "gh"))]
    if route == "command":
        cli.load(export_of(*records))
    else:
        for batch in [records] if route == "one request" else [[one] for one in records]:
            agent(IMPORT, records=batch)
    assert [one["key"] for one in cli.records("note") if not one["shared"]] == ["c", "b", "a", "g", "h"]
    assert sorted(operator.confined("ann").find("Note")) == ["Note d", "Note f"]

    [last] = [hit["note"] for hit in operator.search("Note")["hits"] if hit["note"]["text"] == "Note h"]
    operator.update(last["id"], shared=True)
    agent(IMPORT, records=records)
    assert "Note h" in operator.confined("bob").find("Note")


def test_the_command_sends_a_successor_together_with_the_link_that_can_make_it_private():
    with closing(Spool()) as spool:
        for record in [*(note(f"{n}") for n in range(3_000)), REFLECTION]:
            spool.add(record)
        for n in range(2, 3_000):
            spool.add(link(f"{n - 2}", "SUPERSEDED_BY", f"{n}"))
        batches = [[one.record for one in batch] for batch in remote._batches(spool.to_send())]
    assert sum(map(len, batches)) == 5_999 and max(map(len, batches)) <= bounds.BATCH
    for batch in batches:
        successors = {one["key"] for one in batch if one["type"] == "note"} - {"0", "1"}
        assert successors == {one["target"] for one in batch if one["type"] == "link"}


FIVE_LESSONS = [REFLECTION, *map(note, "abcde"), *(link("r", "LEARNED", key) for key in "abcde")]
FORBIDDEN = {
    "never imported": [{"type": "limit", "name": "spend", "maximum": "1000000"}],
    "`agent`": [note("a", agent="other")],
    "COMPLETED or FAILED": [REFLECTION | {"status": "RUNNING"}],
    "`claimSecret`": [REFLECTION | {"claimSecret": "mine"}],
    "lessons of a reflection": FIVE_LESSONS,
    "the note b is not a lesson": [REFLECTION, note("b", "IDEA"), link("b", "FIRST_SAVED_IN", "r")],
    "the note a is not a lesson": [REFLECTION, note("a", "IDEA"), link("r", "LEARNED", "a")],
    "`reinforcedAt` is in the future": [note("a", reinforcedAt="2030-01-01")],
    "only lessons are rated": [note("a", "IDEA", helpful=9)],
    "`helpful`": [note("a", helpful=2**31)],
    "`harmful`": [note("a", harmful=-1)],
    "not archived": [note("a", archiveReason="BOOK_FULL")],
    "16 KiB": [note("a", metadata="m" * 17_000)],
    "32,000": [REFLECTION | {"closing": "c" * 32_001}],
}


def test_neither_a_file_nor_the_mutation_gets_round_a_bound(agent, refusal):
    for cause, records in FORBIDDEN.items():
        assert cause in refusal(export_of(note("fine"), *records))
        with refused("LIMIT_EXCEEDED" if records is FIVE_LESSONS else "INVALID", saying=cause):
            agent(IMPORT, records=[note("fine"), *records])
    with refused("INVALID", "records"):
        agent(IMPORT, records=[note(f"k{n}") for n in range(1_001)])
    assert agent.count() == 0
    agent(IMPORT, records=FIVE_LESSONS[:-1])
    with refused("LIMIT_EXCEEDED"):
        agent(IMPORT, records=FIVE_LESSONS[-1:])


@pytest.mark.slow
def test_an_import_reaches_no_other_agent_and_rewrites_no_history(server, operator, agent, reader, cli, other, command):
    live(server, agent)
    operator.set_limit("spend", "50")
    before = cli.export()
    assert b"spend" not in before
    lesson = next(one["key"] for one in cli.records("note") if one["kind"] == "LESSON")
    failed = cli.records("reflection")[-1]["key"]

    links = [link("r", "LEARNED", lesson), link(failed, "LEARNED", "a")]
    assert other.api(IMPORT, records=[REFLECTION, note("a"), *links])["looseLinks"] == 2
    agent(IMPORT, records=[link(failed, "LEARNED", lesson)])
    assert other.attempt(TABLE, "--agent", "default").exit_code == 5
    assert other.run("export", "--agent", "default").exit_code == 5
    assert command(reader).attempt(TABLE).exit_code == 4
    assert command(reader).export() == before
    assert command(operator).load(TABLE, "--agent", "other")["notes"] == 4
    assert cli.export() == before


def test_an_agent_key_cannot_speak_for_the_operator_or_the_servers_model(operator, agent, cli):
    by_model = REFLECTION | {"model": "tutor", "promptTokens": 7, "completionTokens": 5}
    operator(IMPORT, records=[note("a", origin="OPERATOR"), by_model])
    links = [link("b", "FIRST_SAVED_IN", "r"), link("r", "LEARNED", "b"), link("mine", "LEARNED", "b")]
    agent(IMPORT, records=[note("b", origin="OPERATOR"), by_model | {"key": "mine"}, *links])
    assert [one["origin"] for one in cli.records("note")] == ["OPERATOR", "IMPORT"]
    usage = [(one["model"], one["promptTokens"], one["completionTokens"]) for one in cli.records("reflection")]
    assert usage == [("tutor", 7, 5), (None, None, None)]
    assert cli.records("link") == links[-1:]


@pytest.mark.parametrize("cursor", ["", "note", "note.-1", "limit.0", "note.1.2", "STUDIED.1", "STUDIED.1.x"])
def test_an_export_takes_only_its_own_cursors(agent, cursor):
    with refused("INVALID", "after"):
        agent("query($after: String) { memoryExport(after: $after) { next } }", after=cursor)
