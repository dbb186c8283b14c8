import re
import shlex
from contextlib import closing
from typing import get_args

import pytest

from elysium_client import Client, NoteKind, NoteStatus
from tests.scheduler.endpoint import Endpoint

KINDS, STATUSES = get_args(NoteKind), get_args(NoteStatus)
CUSTOMERS = "Juniper|Alder|Fern|Sam\\b|Ilse|Oskar"
SHOWN = """query($id: ID!) {
    note(id: $id) { extracted sources { conversation } }
    promises(agent: "demo") { history { version } }
    lessons(agent: "demo") { isDiscredited trackRecord { succeeded } }
    pitfalls(agent: "demo", allScopes: true) { action failures scopes fix }
    standingSentences(agent: "demo", scope: "user:maya") { text }
    messages(agent: "demo", scope: "user:maya", conversation: "The next parcel") {
        nodes { thought { shown { note { text pinned } } } } }
    agent(name: "demo") { extraction { backlog { waiting held } } waitingLessons { evidence { scope } }
        reflections(scope: "user:maya") { nodes { lessons { scope } } }
        weeks(allScopes: true) { settled failed repeatedFailures promisesKept promisesKeptLate promisesBroken } } }"""


def contents(server, name):
    with Client(server.url, server.operator.key, agent=name) as client:
        listed = client.notes(statuses=STATUSES, all_scopes=True)
        notes = [(n.text, n.status, n.helpful, n.harmful, len(n.evidence)) for n in listed]
        closings = [reflection.closing for reflection in client.reflections()]
        return sorted(notes), [one.text for one in client.experience()], closings


@pytest.mark.slow
def test_the_month_has_something_of_everything_and_its_suggestions_work(elysium, server, clock):
    said = elysium("demo", ELYSIUM_AGENT="default").stdout
    assert "made up" in said
    assert f"{server.url}/agents/demo\n" in said
    assert server.http.get("/agents/demo").status_code == 200
    assert server.operator.key not in said
    assert server.operator.count() == 0
    with Client(server.url, server.operator.key, agent="demo") as demo:
        notes = list(demo.notes(statuses=STATUSES))
        assert {note.kind for note in notes} == set(KINDS)
        assert {note.status for note in notes if note.kind == "PROMISE"} == {"OPEN", "KEPT", "BROKEN"}
        assert (clock.now - notes[-1].created_at).days == 30
        assert any(note.superseded_by for note in notes)
        assert demo.promises()[0].due_at < clock.now
        assert all(any(getattr(one, name) for one in demo.lessons()) for name in ("helpful", "harmful", "evidence"))
        origins = [reflection.lessons[0].origin for reflection in demo.reflections()]
        assert origins == ["CLOSING_REFLECTION", "REFLECTION", "REFLECTION"]
        assert demo.agent().limits
        assert 0 < demo.agent().next_reflection.new_thoughts < 6
        assert len(list(demo.scopes())) == 3
        [address] = (note for note in demo.scoped("user:maya").notes() if "Orchard Row" in note.text)
        assert not [note.text for note in demo.scoped("user:maya").notes() if re.search(CUSTOMERS, note.text)]
        shown = demo.execute(SHOWN, {"id": address.id})
    assert shown["note"] == {"extracted": True, "sources": [{"conversation": "Moving house"}]}
    assert max(len(promise["history"]) for promise in shown["promises"]) == 3
    assert shown["lessons"][0]["trackRecord"]["succeeded"] and shown["lessons"][-1]["isDiscredited"]
    assert sum(week["settled"] > 0 for week in shown["agent"]["weeks"]) >= 5
    assert all(any(week[count] for week in shown["agent"]["weeks"]) for count in shown["agent"]["weeks"][0])
    assert shown["agent"]["extraction"]["backlog"] == {"waiting": 2, "held": 0}
    assert {"evidence": [{"scope": "user:oskar"}]} in shown["agent"]["waitingLessons"]
    assert shown["agent"]["reflections"]["nodes"] == [{"lessons": [{"scope": "user:maya"}] * 2}]
    commonest = shown["pitfalls"][0]
    assert (commonest["failures"], commonest["scopes"], "weight_grams" in commonest["fix"]) == (3, 2, True)
    assert any("hazelnuts" in sentence["text"] for sentence in shown["standingSentences"])
    assert {"note": {"text": address.text, "pinned": True}} in shown["messages"]["nodes"][-1]["thought"]["shown"]

    before = contents(server, "demo")
    clock.advance(days=5)
    assert "Nothing was changed" in elysium("demo").stdout
    assert contents(server, "demo") == before
    *tries, removal = (shlex.split(line)[1:] for line in said.splitlines() if line.startswith("  elysium "))
    assert tries
    assert all(len(elysium(*words).stdout.splitlines()) > 1 for words in tries)
    elysium(*removal, "--yes")


def test_a_users_own_agent_is_left_alone(elysium, server, operator, agent):
    operator.new_agent("demo").save("My own", tags=["made-up"])
    before = contents(server, "demo"), elysium.json("agents")
    assert "--agent" in elysium("demo", code=6).stderr
    elysium("demo", "--agent", "default", code=6)
    elysium("demo", ELYSIUM_KEY=agent.key, code=4)
    assert (contents(server, "demo"), elysium.json("agents")) == before


@pytest.mark.slow
def test_an_interrupted_run_is_finished_and_a_servers_model_is_not_called(start, command, monkeypatch):
    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    with closing(Endpoint()) as endpoint:
        server = start(llm_url=endpoint.url, llm_model="tutor", reflection_hours=0)
        monkeypatch.setenv("ELYSIUM_DATA_DIR", str(server.data_dir))
        with monkeypatch.context() as patch:
            patch.setattr(Client, "update", interrupt)
            command("demo", code=130)
        server.tick(hours=1)
        assert "--no-self-reflects" in command("demo").stdout
        command("demo", "--agent", "unbroken")
        assert contents(server, "demo") == contents(server, "unbroken")
        assert endpoint.requests == []
