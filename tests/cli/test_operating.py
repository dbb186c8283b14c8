import shlex
import sys
from contextlib import closing

import pytest

from elysium_client import Client
from tests.scheduler.endpoint import LESSON, Endpoint, fails
from tests.support.api import texts
from tests.support.waiting import eventually


def test_agents_and_settings(elysium):
    elysium("agents", "create", "Ann")
    elysium("agents", "create", "ann", code=6)
    assert [agent["name"] for agent in elysium.json("agents")] == ["ann", "default"]
    assert "12 (server)" in elysium("settings", "--hours", 12).stdout
    changed = elysium.json("agents", "set", "ann", "--paused", "--hours", 0.5, "--min-thoughts", 2)
    assert (changed["paused"], changed["settings"]["reflectionHours"]) == (True, 0.5)
    assert elysium("agents", "list").stdout.splitlines()[1].split() == ["ann", "0/60", "0", "paused"]
    changed = elysium.json("agents", "set", "ann", "--hours", "inherit")
    assert (changed["paused"], changed["settings"]["reflectionHours"]) == (True, 12)
    assert "not a valid integer" in elysium("settings", "--min-thoughts", 1.5, code=2).stderr
    elysium("settings", "--hours", 1, "--agent", "ann", code=2)
    assert "must be a whole number" in elysium("settings", "--min-thoughts", 10**10, code=2).stderr
    assert "must name its agent" in elysium("agents", "erase", "default", code=2).stderr
    elysium("agents", "erase", "default", "--yes")
    assert elysium.json("status")["agent"] is None
    elysium("status", "--agent", "default", code=5)


def test_a_key_is_made_used_and_revoked(elysium, operator):
    operator.new_agent("ann")
    secret = elysium("keys", "create", "laptop", "--agent", "ann").stdout.strip()
    assert elysium.json("remember", "Mine", ELYSIUM_KEY=secret)["note"]["agent"] == "ann"
    elysium("keys", "--key", secret, code=4)
    listed = elysium("keys", "--agent", "ann").stdout
    assert (len(listed.splitlines()), secret in listed) == (3, False)
    elysium("keys", "revoke", elysium.json("keys")[0]["id"])
    elysium("notes", ELYSIUM_KEY=secret, code=4)
    elysium("keys", "create", "second", "--role", "operator", "--agent", "ann", code=2)
    assert elysium.json("keys", "create", "x", "--role", "operator", ELYSIUM_AGENT="ann")["apiKey"]["agent"] is None


def test_limits(elysium, agent):
    elysium("limits", "set", "refund", "50", "--unit", "USD")
    assert elysium("limits", "set", "refund", "75.5").stdout == "The limit refund is now 75.5 USD.\n"
    assert elysium.json("limits") == [{"name": "refund", "maximum": "75.5", "unit": "USD"}]
    elysium("limits", "set", "refund", "1000", ELYSIUM_KEY=agent.key, code=4)
    elysium("limits", "set", "refund", "lots", code=2)
    elysium("limits", "check", "refund", "75.50")
    assert elysium.json("limits", "check", "refund", "75.51", code=8)["allowed"] is False
    elysium("limits", "remove", "refund")
    elysium("limits", "check", "refund", "0", code=8)
    assert [change["after"] for change in elysium.json("limits", "log")] == [None, "75.5", "50"]
    assert len(elysium("limits", "log").stdout.splitlines()) == 4


@pytest.mark.slow
def test_reflecting_by_hand_and_with_a_command(elysium, agent):
    assert elysium.json("reflect", "--if-due", "--lesson", "Early.") is None
    elysium("reflect", "--lesson", "Early.", ELYSIUM_KEY=agent.key, code=6)
    elysium("reflect", "--if-due", code=2)
    assert "waiting for its agent" in elysium("reflect").stdout
    assert "waiting for the agent" in elysium("status").stdout
    done = elysium.json("reflect", "--lesson", "One.", "--closing", "-", stdin="So.", ELYSIUM_KEY=agent.key)
    assert (texts(done["lessons"]), done["closing"]) == (["One."], "So.")

    agent.record("$(exit 1) `exit 1` the marker")
    model = "import sys; print('{\"lessons\": [\"Seen: %s\"]}' % ('the marker' in sys.stdin.read()))"
    assert "exited with 3" in elysium("reflect", "--with", "exit 3", code=1).stderr
    assert "exited with 3" in elysium("reflections").stdout
    assert "Seen: True" in elysium("reflect", "--with", shlex.join([sys.executable, "-c", model])).stdout
    assert [one["status"] for one in elysium.json("reflections")] == ["COMPLETED", "COMPLETED"]


@pytest.mark.slow
def test_reflect_waits_for_the_servers_model(start, command):
    with closing(Endpoint()) as endpoint:
        server = start(llm_url=endpoint.url, llm_model="tutor")
        server.operator.think()
        assert LESSON in command("reflect", "--data-dir", server.data_dir).stdout
        endpoint.answer = fails(401)
        server.operator.think()
        assert "401" in command("reflect", "--data-dir", server.data_dir, code=1).stderr


@pytest.mark.slow
def test_reflect_reports_the_lessons_of_a_model_that_is_quicker_than_the_command(start, command, monkeypatch):
    def request_and_wait(client):
        requested = request(client)
        eventually(lambda: server.operator.reflections()[0]["status"] == "COMPLETED")
        return requested

    request = Client.request_reflection
    monkeypatch.setattr(Client, "request_reflection", request_and_wait)
    with closing(Endpoint()) as endpoint:
        server = start(llm_url=endpoint.url, llm_model="tutor")
        server.operator.think()
        assert LESSON in command("reflect", "--data-dir", server.data_dir).stdout


def test_status_fails_while_the_index_is_down(start, own_meili, command):
    server = start(meili_url=own_meili.url, meili_key=own_meili.key)
    server.settle()
    assert server.url in command("status", "--data-dir", server.data_dir).stdout
    own_meili.stop()
    command("remember", "Still taken", "--data-dir", server.data_dir)
    eventually(lambda: server.health()["index"]["state"] == "down")
    assert command.json("status", "--data-dir", server.data_dir, code=3)["health"]["index"]["state"] == "down"


def test_experience_is_listed_and_status_counts_the_weeks(elysium, agent):
    lesson = agent.save("Order flour before noon", "LESSON")["id"]
    agent.record("Bake on time", "GOAL")
    for client in (agent, agent.scoped("ann")):
        client.settle(client.open_thought("Order flour"), succeeded=False, result="Closed")
    agent.save("Pay Ann", "PROMISE", status="KEPT")
    assert [one["text"] for one in elysium.json("experience", "--status", "open", "--kind", "goal")] == ["Bake on time"]
    assert len(elysium.json("experience", "--failed", "--all-scopes")) == 2
    assert elysium.json("experience", "--succeeded") == []
    assert "Order flour Result: Closed" in elysium("experience").stdout
    assert "shown to 2 thoughts: 0 succeeded, 2 failed" in elysium("show", lesson).stdout
    [week] = [line for line in elysium("status").stdout.splitlines() if line.startswith("Week of 2026-03-02")]
    assert week.endswith("2 outcomes, 2 failed (1 repeat); 1 promise kept, 0 kept late, 0 broken")
    assert [week["failed"] for week in elysium.json("status", "--scope", "ann")["weeks"]] == [0, 0, 0, 1]


@pytest.mark.slow
def test_every_erasure_mentions_the_safety_copy_while_there_is_one(start, command, tmp_path, monkeypatch):
    first = start()
    note = first.operator.save("Private")["id"]
    first.operator.say("Hello")
    first.operator.scoped("ann").save("Hers")
    first.operator.new_agent("other")
    monkeypatch.setenv("ELYSIUM_DATA_DIR", str(first.data_dir))
    assert "safety copy" not in command("erase", first.operator.save("Early")["id"], "--yes").output
    command("backup", tmp_path / "backup.db")
    first.stop()
    command("restore", tmp_path / "backup.db", "--force")
    first.restart()
    for words in (
        ["erase", note],
        ["conversations", "erase", "chat"],
        ["scopes", "erase", "ann"],
        ["agents", "erase", "other"],
    ):
        assert "safety copy" in command(*words, "--yes", "--json").stderr
