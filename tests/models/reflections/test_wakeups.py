import pytest

from tests.support.api import refused
from tests.support.waiting import at_once, eventually

SETTINGS = "reflectionHours reflectionHoursSource reflectionMinThoughts reflectionMinThoughtsSource"


def statuses(agent):
    return [reflection["status"] for reflection in agent.reflections()]


def progress(agent):
    return agent("{ agent { nextReflection { newThoughts thoughtsNeeded earliestAt current { id } } } }")[
        "nextReflection"
    ]


def set_server(operator, **changes):
    document = f"mutation($c: SettingsChanges!) {{ settingsUpdate(changes: $c) {{ {SETTINGS} }} }}"
    return list(operator(document, c=changes).values())


def set_agent(operator, name="default", paused=None, **changes):
    document = f"""mutation($name: String!, $paused: Boolean, $c: SettingsChanges) {{
        agentUpdate(name: $name, paused: $paused, settings: $c) {{ settings {{ {SETTINGS} }} }} }}"""
    return list(operator(document, name=name, paused=paused, c=changes)["settings"].values())


def test_six_early_thoughts_yield_one_reflection_at_hour_24(server, agent, clock):
    agent.think(6)
    assert progress(agent) == {
        "newThoughts": 6,
        "thoughtsNeeded": 6,
        "earliestAt": clock.ahead(hours=24),
        "current": None,
    }
    server.tick(hours=23, minutes=59)
    assert statuses(agent) == []
    server.tick(minutes=1)
    server.tick(days=7)
    assert statuses(agent) == ["PENDING"]
    assert progress(agent)["current"] == agent.briefing()["pendingReflection"] == {"id": agent.reflections()[0]["id"]}


def test_only_thoughts_that_are_not_dropped_count(server, agent, operator):
    *_, dropped, erased = agent.think(6)
    agent.settle(dropped, "DROPPED")
    operator("mutation($id: ID!) { experienceErase(id: $id) }", id=erased)
    agent.record("Never was", status="DROPPED")
    agent.record("Not a thought", "MOVE", status="CONFIRMED")
    agent('mutation { thoughtOpen(situation: "Opened") { thought { id } } }')
    server.tick(days=2)
    assert (progress(agent)["newThoughts"], statuses(agent)) == (5, [])
    agent.settle(dropped)
    server.tick()
    assert statuses(agent) == ["PENDING"]


def test_a_reflection_does_not_trigger_the_next(server, agent):
    agent.think(6)
    server.tick(hours=24)
    agent.complete(agent.claim(), "A lesson")
    agent.think(5)
    server.tick(hours=25)
    assert statuses(agent) == ["COMPLETED"]


def test_hours_count_from_the_last_completion(server, agent, clock):
    agent.think(6)
    server.tick(hours=24)
    clock.advance(hours=5)
    agent.complete(agent.claim(), "A lesson")
    agent.think(6)
    server.tick(hours=23)
    assert statuses(agent) == ["COMPLETED"]
    server.tick(hours=1)
    assert statuses(agent) == ["PENDING", "COMPLETED"]


@pytest.mark.slow
def test_a_week_offline_yields_one_reflection(server, agent, clock):
    agent.think(50)
    clock.advance(days=7)
    server.restart().restart()
    assert statuses(agent) == ["PENDING"]


def test_the_agent_overrides_the_panel_which_overrides_the_environment(start):
    operator = start(reflection_hours=12).operator
    assert set_server(operator) == [12, "ENVIRONMENT", 6, "BUILT_IN"]
    assert set_server(operator, reflectionHours=0.5, reflectionMinThoughts=2) == [0.5, "SERVER", 2, "SERVER"]
    assert set_agent(operator, reflectionHours=0) == [0, "AGENT", 2, "SERVER"]
    assert set_server(operator, reflectionHours=None) == [12, "ENVIRONMENT", 2, "SERVER"]
    assert set_agent(operator, reflectionMinThoughts=9) == [0, "AGENT", 9, "AGENT"]
    assert set_agent(operator, reflectionHours=None) == [12, "ENVIRONMENT", 9, "AGENT"]
    for field, value in [("reflectionHours", -1), ("reflectionHours", 1e300), ("reflectionMinThoughts", 0)]:
        with refused("INVALID", field):
            set_server(operator, **{field: value})
        with refused("INVALID", field):
            set_agent(operator, paused=True, **{field: value})
    assert operator("{ agent { paused } }") == {"paused": False}


def test_an_agents_own_timing_decides(server, agent, operator):
    patient = operator.new_agent("patient")
    set_server(operator, reflectionHours=0.5, reflectionMinThoughts=3)
    set_agent(operator, reflectionMinThoughts=1)
    set_agent(operator, "patient", reflectionHours=2)
    agent.think(1)
    patient.think(3)
    server.tick(minutes=30)
    assert (statuses(agent), statuses(patient)) == (["PENDING"], [])
    server.tick(minutes=90)
    assert statuses(patient) == ["PENDING"]


def test_a_paused_agent_is_not_woken_and_all_else_works(server, agent, operator):
    set_agent(operator, paused=True)
    agent.think(6)
    server.tick(days=2)
    assert statuses(agent) == []
    operator.request()
    assert agent.complete(agent.claim(), "A lesson")["status"] == "COMPLETED"


def test_a_tick_wakes_a_bounded_number_and_stuck_agents_hold_nobody_up(start):
    server = start(wakeups_per_tick=2, reflection_min_thoughts=1)
    agents = [server.operator.new_agent(f"agent-{n}") for n in range(5)]
    for agent in agents:
        agent.think(1)
    for expected in (2, 4, 5):
        server.tick(days=1)
        assert sum(len(agent.reflections()) for agent in agents) == expected


def test_ticks_and_requests_at_once_make_one_reflection(server, agent, operator, clock):
    agent.think(6)
    clock.advance(days=1)
    at_once([server.tick, operator.request] * 4)
    assert statuses(agent) == ["PENDING"]


def test_the_scheduler_ticks_by_itself(start):
    operator = start(tick_seconds=0.05, reflection_hours=0).operator
    operator.think(6)
    assert eventually(lambda: statuses(operator)) == ["PENDING"]


def test_experience_with_an_outcome_is_confirmed_unless_it_says_otherwise(agent):
    given = [{"succeeded": False}, {}, {"succeeded": False, "status": "OPEN"}]
    recorded = [agent.record("Deployed on Friday", "MOVE", **fields) for fields in given]
    statuses = [agent("query($id: ID!) { experience(id: $id) { status } }", id=id)["status"] for id in recorded]
    assert statuses == ["CONFIRMED", "OPEN", "OPEN"]
