"""A scope's own time zone takes the place of its agent's."""

import pytest

from tests.scopes.calls import load
from tests.support.api import refused
from tests.support.extraction import claim
from tests.support.history import set_zone, texts_at

SET = "mutation($name: String!, $zone: String) { scopeUpdate(scope: $name, timeZone: $zone) { timeZone } }"
ZONES = "{ agent { timeZone scopes { nodes { name timeZone } } } }"
DUE = "query($scope: String) { promises(scope: $scope) { text overdueAt overdue line } }"


@pytest.fixture
def ann(operator, agent):
    """For her it is the evening of 1 March, and for the agent that of 2 March."""
    set_zone(operator, "Asia/Tokyo")
    agent(SET, name="ann", zone="Pacific/Honolulu")
    return agent.scoped("ann")


def test_times_days_and_prompts_are_the_scopes(operator, agent, ann, clock):
    [said] = ann.say({"text": "The plumber came", "createdAt": "2026-03-01T20:00"})
    note = ann.save("Call the plumber", "PROMISE", dueAt="2026-03-01")
    assert (said["createdAt"], ann(DUE)[0]["overdueAt"]) == ("2026-03-02T06:00:00+00:00", "2026-03-02T10:00:00+00:00")
    assert "2026-03-01, due 2026-03-01]" in ann(DUE)[0]["line"] and "2026-03-02" not in ann.briefing()["text"]
    assert (texts_at(ann, "2026-03-01"), ann.count(createdBefore="2026-03-02")) == (["Call the plumber"], 1)
    assert ann.update(note["id"], dueAt="2026-03-05T09:00")["dueAt"] == "2026-03-05T19:00:00+00:00"
    assert agent.scoped("bob").save("Call", "PROMISE", dueAt="2026-03-05T09:00")["dueAt"] == "2026-03-05T00:00:00+00:00"
    clock.advance(minutes=1)
    assert "Times are in Pacific/Honolulu. The days after 2026-03-01 " in claim(operator)["prompt"]


def test_a_change_of_either_zone_moves_only_its_own_deadlines(operator, agent, ann):
    for api in (ann, agent):
        api.save("Call", "PROMISE", dueAt="2026-03-05", shared=False)
    first = "{ promises(allScopes: true, first: 1) { scope } }"
    set_zone(operator, "America/Los_Angeles")
    assert agent(first) == [{"scope": None}]
    agent.command("scopes", "set", "ann", "--time-zone", "Europe/Lisbon")
    assert agent(first) == [{"scope": "ann"}]
    assert agent('mutation { scopeUpdate(scope: "ann") { timeZone } }')["timeZone"] == "Europe/Lisbon"
    agent.command("scopes", "set", "ann", "--time-zone", "inherit")
    assert ann(DUE)[0]["overdueAt"] == "2026-03-06T08:00:00+00:00"


def test_a_bound_key_sets_its_own_and_a_bad_name_creates_nothing(operator, agent, reader):
    bound = operator.new_key("AGENT", "default", "ann")
    assert bound(SET, name="ann", zone="Asia/Tokyo") == {"timeZone": "Asia/Tokyo"}
    for api in (bound, reader):
        with refused("FORBIDDEN"):
            api(SET, name="bob", zone="Asia/Tokyo")
    with refused("INVALID", "timeZone"):
        agent(SET, name="bob", zone="PST")
    assert agent(ZONES)["scopes"]["nodes"] == [{"name": "ann", "timeZone": "Asia/Tokyo"}]


@pytest.mark.slow
def test_exports_carry_it_and_imports_read_times_in_it(operator, agent, ann, tmp_path):
    due = {"type": "note", "kind": "PROMISE", "text": "Call", "scope": "ann", "dueAt": "2026-03-05T09:00"}
    load(agent, [due])
    assert ann(DUE)[0]["overdueAt"] == "2026-03-05T19:00:00+00:00"
    for format in ("jsonl", "csv", "md"):
        agent.command("export", "-o", path := str(tmp_path / f"memory.{format}"))
        copy = operator.new_agent(format)
        operator.command("import", path, "--agent", format)
        assert copy(ZONES) == agent(ZONES), format
    agent(SET, name="ann", zone="Europe/Lisbon")
    agent.command("import", path)
    assert agent(ZONES)["scopes"]["nodes"][0]["timeZone"] == "Europe/Lisbon"
