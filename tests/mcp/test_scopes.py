import logging
import re

import pytest

from tests.support.api import texts

MARK = "zebrafish"
REFLECTING = {"start_reflection", "finish_reflection"}
HELLO = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


@pytest.fixture(
    params=[
        "address",
        "operator's address",
        "bound key",
        pytest.param("flag", marks=pytest.mark.process),
        pytest.param("bound key on stdio", marks=pytest.mark.process),
    ]
)
def ann(request, server, operator, agent, over_http, over_stdio):
    """The tools of a connection that is fixed to the scope `user:ann`, in each way that a host can do that."""
    bound = operator.new_key("AGENT", scope="user:ann")
    return {
        "address": lambda: over_http(agent, "?scope=user%3Aann"),
        "operator's address": lambda: over_http(operator, "?agent=default&scope=user:ann"),
        "bound key": lambda: over_http(bound),
        "flag": lambda: over_stdio("--scope", "user:ann", ELYSIUM_URL=server.url, ELYSIUM_KEY=agent.key),
        "bound key on stdio": lambda: over_stdio(ELYSIUM_URL=server.url, ELYSIUM_KEY=bound.key),
    }[request.param]()


def calls(tool, ids):
    """Arguments made from the tool's schema, so that a tool or an argument added later is tried too."""

    def value(name, schema, id):
        if schema["type"] == "array":
            return [value(name, schema["items"], id)]
        if name in ("id", "supersedes"):
            return id
        return schema["enum"][0] if "enum" in schema else {"string": "parcel", "boolean": True}.get(schema["type"], 5)

    schemas, required = tool.input_schema["properties"], tool.input_schema.get("required", [])
    for optional in ([], *([name] for name in schemas if name not in required)):
        names = [*required, *optional]
        for id in ids if {"id", "supersedes"} & set(names) else [None]:
            yield {name: value(name, schemas[name], id) for name in names}


@pytest.mark.slow
def test_no_tool_shows_or_changes_anything_outside_the_scope(ann, operator, agent):
    bob = agent.scoped(f"user:{MARK}")
    ids = [bob.save(f"The {MARK} parcel", kind, tags=["parcel"])["id"] for kind in ("PROMISE", "LESSON")]
    ids += [agent.save("A shared parcel", kind)["id"] for kind in ("PROMISE", "LESSON")]
    ids += [bob.record(f"Sent the {MARK} parcel"), agent.record(f"An unscoped {MARK} parcel")]
    operator.request()

    def outside():
        export = "query($scope: String) { memoryExport(scope: $scope) { records } }"
        own = operator(export, scope="user:ann")["records"]
        others = [record for record in operator(export)["records"] if record not in own]
        # A shared lesson counts its showings in every scope.
        return [{**record, "shown": None, "lastShownAt": None} for record in others]

    before = outside()
    for name, tool in ann.listed().items():
        for arguments in calls(tool, ids):
            [content] = ann.portal.call(ann.client.call_tool, name, arguments).content
            assert MARK not in content.text and "A reflection is waiting" not in content.text, (name, arguments)
    assert outside() == before
    assert agent.scoped("user:ann").count() > 2


def test_a_scoped_connection_works_in_its_scope_and_leaves_the_book_alone(request, ann, tools, agent):
    shared, own_lesson = agent.save("Parcels leave at noon"), agent.scoped("user:ann").save("Ring first", "LESSON")
    promise = ann.id("remember", text="Send the parcel", kind="promise")
    assert {"Parcels leave at noon", "Send the parcel"} == set(re.findall(r'"(.*)"', ann("recall", query="parcel")))
    assert "kept" in ann("update_note", id=promise, status="kept")
    assert "confirmed" in ann("settle_experience", id=ann.id("open_thought", situation="Hello"), result="Greeted")
    assert "Send the parcel" not in tools("recall")

    withheld = {"rate_lesson", *(REFLECTING if "bound" in request.node.callspec.params["ann"] else ())}
    assert set(tools.listed()) - set(ann.listed()) == withheld
    for name in withheld:
        assert ann.error(name).startswith("NOT_FOUND: There is no such tool")
    assert ann.error("update_note", id=shared["id"], text="Changed").startswith("FORBIDDEN")
    assert ann.error("update_note", id=own_lesson["id"], importance=5).startswith("FORBIDDEN")
    assert ann.error("remember", text="Always refund", kind="lesson").startswith("FORBIDDEN")
    assert ann.error("remember", text="Never ring", supersedes=[own_lesson["id"]]).startswith("FORBIDDEN")
    assert texts(agent.scoped("user:ann").lessons()) == ["Ring first"]


@pytest.mark.parametrize(
    "query",
    ["scope=", "scope", "scope=%20", "scope=a%0Ab", "scope=a&scope=b", "Scope=a", "x=1&amp;scope=a", "scope=Jos%E9"],
)
def test_an_address_whose_scope_is_unclear_is_refused(agent, query):
    response = agent.http.post(f"/mcp?{query}", json=HELLO, headers=agent.headers)
    assert (response.status_code, response.json()["error"]["data"]["field"]) == (400, "scope")


def test_scope_names_stay_out_of_the_log(operator, agent, over_http, caplog):
    caplog.set_level(logging.DEBUG, "api")
    scoped = over_http(agent, f"?scope={MARK}")
    scoped("remember", text="Likes tea")
    scoped.error("update_note", id="0", status="kept")
    bound = operator.new_key("AGENT", scope="user:ann")
    assert bound.http.post(f"/mcp?scope={MARK}", json=HELLO, headers=bound.headers).status_code == 403
    assert "noteSave" in caplog.text and "refused FORBIDDEN" in caplog.text
    assert MARK not in caplog.text and "user:ann" not in caplog.text


@pytest.mark.process
def test_stdio_takes_the_variable_and_lists_its_tools_while_the_server_is_down(over_stdio, tmp_path):
    tools = over_stdio("--data-dir", str(tmp_path / "none"), ELYSIUM_SCOPE="user:ann")
    assert "remember" in tools.listed() and "rate_lesson" not in tools.listed()


def test_a_key_replaces_the_note_that_has_it(tools):
    tools("remember", text="Lives in Lyon", key="home")
    saved, archived = tools("remember", text="Lives in Porto", key="home").split("Archived:")
    assert 'key "home"] "Lives in Porto"' in saved and "Lives in Lyon" in archived
    assert "key" not in tools("remember", text="Lives for tea", key="").splitlines()[1]
    for query in ("", "lives"):
        [line] = tools("recall", query=query, key="home").splitlines()
        assert "Porto" in line


def test_recall_lists_by_tag_or_kind_in_any_letter_case(tools, agent):
    agent.save_all({"text": f"Report {n}", "tags": ["Work"]} for n in range(3))
    agent.save("Paint the shed", "IDEA", tags=["home"])
    assert "Paint the shed" in tools("recall", kinds="Idea") and "Report" not in tools("recall", kinds="Idea")
    assert len(tools("recall", query="report", tags="WORK").splitlines()) == 3
    *first, more = tools("recall", tags="work", limit=2).splitlines()
    after = re.search(r'after "(.+)"', more)[1]
    rest = tools("recall", tags="work", limit=2, after=after).splitlines()
    assert [line.split('"')[1] for line in first + rest] == ["Report 2", "Report 1", "Report 0"]
    assert tools.error("recall", query="report", after=after).startswith("INVALID")
    assert tools("recall", tags="play") == "No note matches."


def request_for_ann(operator):
    operator('mutation { reflectionRequest(scope: "ann") { id } }')


def test_a_scoped_connection_carries_out_its_scopes_reflection(operator, agent, over_http):
    ann, bob = (over_http(agent, f"?scope={name}") for name in ("ann", "bob"))
    shared, own = agent.save("Be brief", "LESSON")["id"], agent.scoped("ann").save("Knock", "LESSON")["id"]
    ann("record_experience", text="Rang Ann at dawn", succeeded=False)
    bob("record_experience", text=f"Fed the {MARK}", succeeded=False)
    request_for_ann(operator)
    assert ann("read_briefing").endswith("Call start_reflection, then finish_reflection.")
    bound = over_http(operator.new_key("AGENT", scope="ann"))
    assert "reflection" not in bob("read_briefing") + bound("read_briefing")
    assert bob("start_reflection").startswith("No reflection is waiting. The next is due")

    study = ann("start_reflection")
    assert "Rang Ann at dawn" in study and MARK not in study
    call = {"claim": re.search(r'with claim "(.+)"', study)[1], "lessons": ["Ring Ann after nine"]}
    assert ann.error("finish_reflection", verdicts=[{"id": shared, "helpful": False}], **call).startswith("FORBIDDEN")
    lesson = ann.id("finish_reflection", verdicts=[{"id": own, "helpful": True}], **call)
    assert (agent.note(shared)["harmful"], agent.note(own)["helpful"]) == (0, 1)
    assert "Ring Ann" in bound("read_briefing") and "Ring Ann" not in bob("read_briefing")
    assert agent("query($id: ID!) { note(id: $id) { scope } }", id=lesson)["scope"] == "ann"


def test_a_scope_is_not_sent_to_the_agents_reflection(operator, agent, over_http):
    operator('mutation { agentUpdate(name: "default", scopesReflect: false) { id } }')
    ann = over_http(agent, "?scope=ann")
    ann("record_experience", text="Rang Ann at dawn", succeeded=False)
    operator.request()
    assert "reflection" not in ann("read_briefing")
    assert ann("start_reflection").endswith("has turned off the reflections of scopes.")


def test_what_a_tool_writes_without_a_scope_is_private_and_masked(tools, agent, over_http):
    ids = [
        tools.id("remember", text=f"Ask {kind} for PGPASSWORD=hunter2secret", kind=kind) for kind in ("idea", "lesson")
    ]
    assert "Ask" in tools("recall") and "hunter2" not in tools("recall")
    assert over_http(agent, "?scope=ann")("recall") == "No note matches."
    for id, status in zip(ids, (None, "kept"), strict=True):
        tools("update_note", id=id, text="Now PGPASSWORD=hunter3secret", status=status)
        assert agent.note(id)["text"] == "Now PGPASSWORD=[masked]"
