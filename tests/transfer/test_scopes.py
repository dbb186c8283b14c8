import json

import pytest

from elysium_client._api import bounds
from tests.support.api import texts
from tests.transfer.samples import live

BY_USER = ("--scope-column", "user_id", "--scope-prefix", "user:")
# Names that a table's reader could take for an empty cell, a formula or markup.
NAMES = ["user:ann", "none", "-", "=1+1", " padded ", 'a,"b"', "<b>*小王*</b> -->"]


def mem0(*memories):
    return json.dumps({"results": [{"memory": text, "user_id": user} for user, text in memories]})


def readable(api, scope):
    return sorted(texts(api("query($scope: String) { notes(scope: $scope) { nodes { text } } }", scope=scope)["nodes"]))


def placed(command):
    return sorted((note["scope"] or "", note["text"]) for note in command.records("note"))


@pytest.mark.slow
@pytest.mark.parametrize("format", ["jsonl", "csv", "markdown"])
def test_scopes_and_note_keys_survive_every_format(agent, cli, other, format):
    for name in (None, *NAMES):
        for town in ("Lyon", "Porto"):
            document = (
                "mutation($scope: String, $note: NoteInput!) { noteSave(scope: $scope, note: $note) { outcome } }"
            )
            agent(document, scope=name, note={"kind": "PERSON", "text": f"Lives in {town}", "key": name or "n/a"})

    def notes_and_links(command):
        return sorted(command.records("note") + command.records("link"), key=str)

    export = cli.export("--format", format)
    assert other.load(export)["scopes"] == {name: {"notes": 2, "experience": 0, "messages": 0} for name in NAMES}
    assert notes_and_links(other) == notes_and_links(cli)
    assert cli.load(export)["notes"] == other.load(export)["notes"] == 0


@pytest.mark.parametrize("format", ["jsonl", "csv", "markdown"])
def test_one_scopes_export_holds_only_that_scope(agent, cli, other, format):
    for name in (None, "ann", "bob"):
        agent.scoped(name).save(f"Note of {name}")
        agent.scoped(name).record(f"Thought of {name}")
    export = cli.export("--scope", "ann", "--format", format)
    assert b"Note of ann" in export and b"bob" not in export and b"of None" not in export
    assert (b"Thought of ann" in export) == (format != "csv")
    assert export.count(b"; scope: ann)*") == (2 if format == "markdown" else 0)
    assert "names another scope" in other.refusal(export, "--scope", "bob")
    other.load(export, "--scope", "ann")
    assert placed(other) == [("ann", "Note of ann")]


@pytest.mark.slow
def test_a_whole_agent_goes_into_scopes_without_its_reflections(server, agent, cli, other):
    live(server, agent)
    export, reflections = cli.export(), len(cli.records("reflection"))
    report = other.load(export, "--scope", "ann")
    assert (report["reflections"], report["skippedReflections"]) == (0, reflections)
    assert report["scopes"] == {
        "ann": {"notes": len(cli.records("note")), "experience": report["experience"], "messages": 0}
    }
    summary = other.attempt(export, "--scope", "bob").stdout
    assert f"The agent's reflections, left out of a scope: {reflections}." in summary
    assert f"Scope bob: {report['notes']} notes" in summary
    assert other.load(export, "--scope", "ann")["notes"] == other.api.count() == 0


@pytest.mark.slow
def test_a_bound_key_is_told_before_anything_is_stored(operator, command):
    bound = command(operator.new_key("AGENT", scope="ann"))
    notes = "".join(f"- Note {n}\n" for n in range(bounds.BATCH + 1))
    assert bound.attempt(f"{notes}## Lessons\n- Always refund\n").exit_code == 4
    assert "fixes one" in bound.refusal(mem0(("bob", "Likes tea")), *BY_USER)
    bound.load("- Likes tea")
    assert placed(command(operator)) == [("ann", "Likes tea")]


def test_each_mem0_user_gets_a_scope(cli):
    file = mem0(("ann", "Likes tea"), ("Ann", "Likes tea"), (8, "Likes tea"), ("ann", "Likes tea"), ("ann", "Runs"))
    assert cli.attempt(file, *BY_USER, "--dry-run").stdout.splitlines() == [
        "Would add 4 notes. Nothing was stored. Repeated in the file: 1.",
        "Scope user:8: 1 note.",
        "Scope user:Ann: 1 note.",
        "Scope user:ann: 2 notes.",
    ]
    assert [cli.load(file, *BY_USER)["notes"] for _ in range(2)] == [4, 0]
    assert [scope for scope, _ in placed(cli)] == ["user:8", "user:Ann", "user:ann", "user:ann"]


def test_one_key_can_be_used_in_two_scopes(cli):
    notes = [{"type": "note", "key": "a", "kind": "IDEA", "text": name, "scope": name} for name in ("ann", "bob")]
    lines = [{"type": "elysium", "version": 2}, *notes, {"type": "end", "counts": {"note": 2}}]
    cli.load("\n".join(map(json.dumps, lines)))
    assert placed(cli) == [("ann", "ann"), ("bob", "bob")]


def test_a_file_that_names_users_goes_into_their_scopes_and_the_rest_is_private(cli, agent, operator):
    memories = json.loads(mem0((None, "Has a secret"), ("ann", "Likes tea"), ("bob", "Runs"), ("", "Has another")))
    file = json.dumps(memories | {"relations": [{"source": "ann", "relationship": "knows", "target": "cleo"}]})
    result = cli.attempt(file)
    assert "Without a scope: 3 notes." in result.stdout and "is private" in result.stderr
    assert agent.count() == 3
    assert readable(agent, "ann") == ["Likes tea"]
    assert readable(operator.new_key("AGENT", scope="bob"), None) == ["Runs"]
    assert cli.load(file)["notes"] == 0


@pytest.mark.parametrize(
    "content",
    [
        "text,User ID\nLikes tea,ann",
        "| Drink | user_id |\n|---|---|\n| tea | ann |",
        "---\nuser_id: ann\n---\n- Likes tea",
        '{"name": "Ann", "observations": ["Likes tea"], "userId": "ann"}',
    ],
)
def test_every_reader_knows_a_user(read, content):
    assert [note["scope"] for note in read(content, scope_prefix="user:")] == ["user:ann"]


def test_a_file_that_names_nobody_is_shared_and_a_given_scope_wins(cli, agent):
    cli.load(mem0((None, "Opens at nine")))
    cli.load(mem0(("8", "Likes tea")), "--scope", "ann")
    assert placed(cli) == [("", "Opens at nine"), ("ann", "Likes tea")]
    assert readable(agent, "bob") == ["Opens at nine"]


@pytest.mark.slow
def test_a_memory_without_a_user_is_shared_or_left_out_on_request(cli, other):
    file = mem0(("ann", "Likes tea"), (None, "Has a secret"), ("", "Has another"))
    assert "Check --scope-column" in cli.refusal(file, "--scope-column", "usr", "--without-scope", "share")
    assert "No note has 'user_id'" in cli.refusal("- Likes tea", "--scope-prefix", "user:")
    assert "unprintable" in cli.refusal(mem0(("a\nb", "Likes tea")), *BY_USER)
    assert cli.load(file, *BY_USER, "--without-scope", "skip")["skippedWithoutScope"] == 2
    assert placed(cli) == [("user:ann", "Likes tea")]
    other.load(file, "--without-scope", "share")
    assert readable(other.api, "bob") == ["Has a secret", "Has another"]


def test_notes_that_were_moved_by_tag_are_not_imported_again(cli, operator):
    note = {"type": "note", "kind": "PERSON", "text": "Likes tea", "tags": ["user:ann"]}
    operator("mutation($records: [JSON!]!) { memoryImport(records: $records) { notes } }", records=[note])
    operator.move("user:ann", "user:ann")
    assert cli.load(mem0(("ann", "Likes tea")), *BY_USER)["known"] == 1


def test_each_scope_has_its_own_room_for_promises(cli, agent, monkeypatch):
    monkeypatch.setattr(bounds, "OPEN_PROMISES", 3)
    agent.save_all(["One", "Two", "Three"], "PROMISE")
    agent.scoped("bob").save_all(["One", "Two"], "PROMISE")
    table = "text,kind,customer\n" + "".join(f"Call {n},promise,{name}\n" for name in ("ann", "bob") for n in range(2))
    refusal = cli.refusal(table, "--scope-column", "Customer")
    assert "2 new open promises and the scope 'bob' has 2" in refusal and "ann" not in refusal
    assert "the scope 'bob' has 2" in cli.refusal("- [ ] Four\n- [ ] Five", "--scope", "bob")
    assert cli.load(table.replace("bob", "cleo"), "--scope-column", "customer")["notes"] == 4
