import pytest

from tests.support import extraction
from tests.support.api import refused, texts

IMPORT = (
    "mutation($records: [JSON!]!, $scope: String) { memoryImport(records: $records, scope: $scope) { messages known } }"
)
EXPORT = "query($after: String) { memoryExport(after: $after) { records next } }"
HELLO = {"type": "message", "conversation": "chat", "role": "USER", "text": "Hello"}


def chat(agent):
    agent.say({"text": "Later", "speaker": "Ana", "externalId": "1"}, {"text": "Earlier", "createdAt": "2025-01-01"})
    agent.say("Yes", "Yes", {"text": "", "payload": {"call": [1, None]}}, conversation="*another*")
    agent.scoped("ana").say("A walrus", "A narwhal")
    agent.say("Last")


def without_ids(messages):
    return [message | {"id": None} for message in messages]


def test_messages_keep_their_order_scope_and_fields(agent, cli, other):
    chat(agent)
    export = cli.export()
    assert other.load(export, "--dry-run")["messages"] == 8 and other.records("message") == []
    report = other.load(export)
    assert (report["messages"], report["scopes"]) == (8, {"ana": {"notes": 0, "experience": 0, "messages": 2}})
    for scope, name in ((None, "chat"), (None, "*another*"), ("ana", "chat")):
        assert without_ids(other.api.scoped(scope).messages(name)) == without_ids(agent.scoped(scope).messages(name))
    assert other.api.scoped("ana").find_in("messages", "walrus")[0] == "A walrus"

    other.api.say("Added in the copy")
    assert cli.attempt(other.export()).stdout == "Added 1 message. Already there: 8.\n"
    assert other.load(cli.export())["messages"] == 0


def test_one_scopes_messages(agent, cli, other):
    chat(agent)
    assert other.load(cli.export("--scope", "ana"))["messages"] == 2
    assert texts(other.records("message")) == ["A walrus", "A narwhal"]
    assert "names another scope" in other.refusal(cli.export(), "--scope", "ben")


def test_one_file_goes_into_many_scopes(agent, cli):
    agent.say("One", "Two")
    export = cli.export()
    assert [cli.load(export, "--scope", scope)["messages"] for scope in ("ana", "ben", "ana")] == [2, 2, 0]
    assert texts(agent.scoped("ben").messages()) == texts(agent.messages()) == ["One", "Two"]


def test_a_message_is_known_by_its_key_or_its_external_id(agent):
    agent.say({"text": "Hello", "externalId": "1"})
    identities = [{"externalId": "1", "key": "a"}, {"externalId": "2"}, {"externalId": "2"}, {"key": "b"}, {"key": "b"}]
    assert agent(IMPORT, records=[HELLO | identity for identity in identities]) == {"messages": 2, "known": 3}
    with refused("INVALID", "externalId"):
        agent(IMPORT, records=[HELLO])
    with refused("INVALID", "text", "At index 1"):
        agent(IMPORT, records=[HELLO | {"key": "c"}, HELLO | {"key": "d", "text": "x" * 100_001}])
    assert len(agent.messages()) == 3


def test_a_bound_key_imports_only_into_its_scope(agent, operator):
    bound = operator.new_key("AGENT", scope="ana")
    with refused("INVALID", "scope"):
        bound(IMPORT, records=[HELLO | {"key": "a", "scope": "ben"}])
    bound(IMPORT, records=[HELLO | {"key": "a"}])
    assert (texts(agent.scoped("ana").messages()), agent.messages()) == (["Hello"], [])


def test_markdown_shows_conversations_and_reads_no_notes_from_them(agent, cli, other):
    chat(agent)
    agent.save("A note")
    export = cli.export("--format", "markdown").decode()
    assert "- chat *(scope: ana)*\n  - User: A walrus *(" in export and "- \\*another\\*\n" in export
    assert other.load(export)["notes"] == 1


@pytest.mark.slow
def test_pages_are_bounded_in_size_and_in_rows(agent, cli, other):
    agent.say(*[{"text": f"Large {n}", "payload": "é" * 400_000} for n in range(3)])
    agent.say(*[f"Small {n}" for n in range(300)])
    sizes, page = [], {"next": None}
    while page["next"] or not sizes:
        page = agent(EXPORT, after=page["next"])
        sizes.append(len(page["records"]))
    assert sizes == [3, 250, 50]
    other.load(cli.export())
    assert other.records("message") == cli.records("message")


def test_a_promise_keeps_the_message_that_settled_it_until_it_is_reopened(server, operator, agent):
    promise = agent.save("Send the lamp.", "PROMISE")["id"]
    agent.say("Well?", "I have sent it.")
    extraction.extract(server, settled=[{"id": promise, "status": "kept"}])
    copy = operator.new_agent("copy")
    copy(IMPORT, records=agent(EXPORT)["records"])
    agent.update(promise, status="OPEN")
    settled = "{ notes { nodes { settledBy { text settled { text } } } } }"
    assert copy(settled)["nodes"] == [
        {"settledBy": {"text": "I have sent it.", "settled": [{"text": "Send the lamp."}]}}
    ]
    assert agent(settled)["nodes"] == [{"settledBy": None}]
