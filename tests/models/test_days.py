"""An agent's time zone, and promises that are due on a date. The clock starts on Monday 2 March 2026 at 09:00 UTC."""

from datetime import datetime

import pytest

from tests.scopes.calls import export, load, note_record
from tests.support.api import refused, texts
from tests.support.history import set_zone

DUE = "text dueAt dueDate overdueAt overdue"


def promises(api):
    return api(f"query($scope: String) {{ promises(scope: $scope) {{ {DUE} }} }}")


def overdue_in_scopes(api):
    return api("{ briefing { promisesInScopes { overdue } } }")["promisesInScopes"]["overdue"]


def test_only_an_operator_sets_the_zone_and_only_to_a_known_one(operator, agent):
    assert agent("{ agent { timeZone } }") == {"timeZone": "UTC"}
    assert set_zone(operator, "Asia/Kolkata") == set_zone(operator, None) == "Asia/Kolkata"
    for name in ("", "Mars/Olympus", "Europe", "+02:00", "localtime", "../UTC", "UTC\x00", "x" * 5000):
        with refused("INVALID", "timeZone", "IANA"):
            set_zone(operator, name)
    with refused("FORBIDDEN"):
        set_zone(agent, "UTC")
    assert agent("{ agent { timeZone } }") == {"timeZone": "Asia/Kolkata"}


@pytest.mark.parametrize(
    ("zone", "day", "end"),
    [
        ("UTC", "2026-03-02", "2026-03-03T00:00:00+00:00"),
        ("Pacific/Auckland", "2026-03-02", "2026-03-02T11:00:00+00:00"),
        ("America/Los_Angeles", "2026-03-08", "2026-03-09T07:00:00+00:00"),  # This day has 23 hours.
        ("America/Havana", "2026-03-07", "2026-03-08T05:00:00+00:00"),  # The next day has no midnight.
    ],
)
def test_a_promise_for_a_date_is_overdue_once_that_day_has_ended(operator, agent, clock, zone, day, end):
    ann = agent.scoped("ann")
    ann.save("Saved before the zone was set", "PROMISE", dueAt=day)
    assert f"due {day}]" in ann.briefing()["text"]
    set_zone(operator, zone)
    ann.save("Saved after it", "PROMISE", dueAt=day)
    clock.now = datetime.fromisoformat(end)
    for seconds, overdue in ((-1, False), (1, True)):
        clock.advance(seconds=seconds)
        assert [(one["dueAt"], one["dueDate"], one["overdueAt"], one["overdue"]) for one in promises(ann)] == [
            (f"{day}T00:00:00+00:00", day, end, overdue)
        ] * 2
        assert ann.briefing()["text"].count(f"OVERDUE, was due {day}]") == overdue_in_scopes(agent) == 2 * overdue


def test_promises_are_ordered_by_when_they_become_overdue(operator, agent):
    due = {"today": "2026-03-02", "midnight": "2026-03-02T00:00:00Z", "evening": "2026-03-02T20:00:00Z", "never": None}
    agent.save_all([{"text": text, "dueAt": at} for text, at in due.items()], "PROMISE")
    assert [(one["text"], one["overdue"]) for one in promises(agent)] == [
        ("midnight", True),
        ("evening", False),
        ("today", False),
        ("never", False),
    ]
    set_zone(operator, "Asia/Tokyo")
    assert (
        texts(promises(agent)) == texts(agent.briefing()["openPromises"]) == ["midnight", "today", "evening", "never"]
    )


def test_a_date_survives_edits_repeats_and_retries(agent):
    def due():
        [promise] = promises(agent)
        return promise["dueDate"], promise["overdue"]

    midnight = "2026-03-02T00:00:00Z"
    id = agent.save("Call Lena", "PROMISE", dueAt="2026-03-02", key="once")["id"]
    assert agent.save("Call Lena", "PROMISE", dueAt=midnight, key="once")["id"] == id
    assert agent.save("Call Lena", "PROMISE", dueAt=midnight)["outcome"] == "REINFORCED"
    agent.update(id, importance=5)
    assert due() == ("2026-03-02", False)
    agent.update(id, dueAt=midnight)
    assert due() == (None, True)
    agent.save("Call Lena", "PROMISE", dueAt="2026-03-02")
    assert due() == ("2026-03-02", False)
    agent.update(id, dueAt="2026-03-01")
    assert due() == ("2026-03-01", True)
    agent.update(id, dueAt=None)
    assert due() == (None, False)


def test_a_settled_promise_is_not_overdue(server, agent):
    id = agent.scoped("ann").save("Call Lena", "PROMISE", dueAt="2026-02-01")["id"]
    assert overdue_in_scopes(agent) == 1
    agent.update(id, status="KEPT")
    assert agent("query($id: ID!) { note(id: $id) { overdue } }", id=id) == {"overdue": False}
    assert server.sql("SELECT id FROM note WHERE overdue_at IS NOT NULL") == []


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])
def test_the_ends_of_the_calendar_can_be_due_dates(operator, agent, zone):
    set_zone(operator, zone)
    dates = ["1000-01-01", "9999-12-31", "9999-12-31T23:59:59Z"]
    agent.save_all([{"text": at, "dueAt": at} for at in dates], "PROMISE")
    assert [one["overdue"] for one in promises(agent)] == [True, False, False]
    assert texts(agent.briefing()["openPromises"]) == dates


def test_the_briefing_and_the_reflection_prompt_are_in_local_time(operator, agent, clock):
    set_zone(operator, "America/Los_Angeles")
    clock.now = datetime.fromisoformat("2026-03-03T04:00:00Z")
    agent.save("Call Lena", "PROMISE", dueAt="2026-03-03T03:30:00Z")
    text = agent.briefing()["text"]
    assert "Today is Monday 2026-03-02 (America/Los_Angeles)." in text
    assert "2026-03-02, OVERDUE since 2026-03-02 19:30 PST]" in text
    agent.think()
    operator.request()
    prompt = agent("mutation { reflectionClaim { prompt } }")["prompt"]
    assert "Today is 2026-03-02 (America/Los_Angeles)." in prompt
    assert (prompt.count("thought, 2026-03-02]"), prompt.count("2026-03-03")) == (6, 0)


def test_yesterday_is_the_agents_yesterday(operator, agent):
    times = {"The kiln cracked": "2026-02-28T12:00:00Z", "The van broke down": "2026-03-01T20:00:00Z"}
    agent.save_all([{"text": text, "createdAt": at} for text, at in times.items()], "OUTCOME")
    assert agent.find("What happened yesterday?")[0] == "The van broke down"
    set_zone(operator, "Pacific/Auckland")
    assert agent.find("What happened yesterday?")[0] == agent.find("What happened on 1 March?")[0] == "The kiln cracked"
    assert texts(agent.briefing("What happened yesterday?")["memories"])[0] == "The kiln cracked"


def test_a_bare_date_of_creation_is_that_day_for_the_agent(operator, agent, clock):
    set_zone(operator, "Pacific/Auckland")
    clock.now = datetime.fromisoformat("2026-03-02T20:00:00Z")
    assert agent.save("Rain", createdAt="2026-03-03")["createdAt"] == "2026-03-02T11:00:00+00:00"
    assert (agent.count(createdAfter="2026-03-03"), agent.count(createdBefore="2026-03-03")) == (1, 0)


def test_a_time_without_an_offset_is_in_the_agents_zone_everywhere(operator, agent):
    operator.configure(timeZone="America/Los_Angeles")
    given, meant = "2026-02-20T15:00:00", "2026-02-20T23:00:00+00:00"
    saved = agent.save("Ring Ann", "PROMISE", dueAt=given, createdAt=given)
    edited = agent.update(agent.save("Ring Bob", "PROMISE")["id"], dueAt=given, reinforcedAt=given)
    [said] = agent.say({"text": "Hello", "createdAt": given})
    records = [note_record("Imported", "PROMISE", dueAt=given, createdAt=given)]
    load(agent, records)
    imported = agent.search("imported")["hits"][0]["note"]
    times = [note[name] for note in (saved, imported) for name in ("dueAt", "createdAt")]
    assert {*times, edited["dueAt"], edited["reinforcedAt"], said["createdAt"]} == {meant}
    assert [agent.count(createdBefore=f"2026-02-20T{time}") for time in ("15:00", "15:01")] == [0, 2]
    operator.configure(timeZone="Asia/Tokyo")
    assert load(agent, records) == {"known": 1}


def test_an_operators_import_into_an_empty_agent_takes_the_time_zone(operator, agent):
    operator.configure(timeZone="Asia/Tokyo")
    agent.save("Ring Ann", "PROMISE", dueAt="2026-04-01")
    document = "mutation($a: String, $r: [JSON!]!) { memoryImport(agent: $a, records: $r) { timeZone } }"
    empty, used, by_agent = map(operator.new_agent, ("empty", "used", "by-agent"))
    used.save("Something")
    imports = (operator, "empty"), (operator, "used"), (by_agent, None)
    assert [client(document, a=name, r=export(agent))["timeZone"] for client, name in imports] == [
        "Asia/Tokyo",
        None,
        None,
    ]
    assert empty("{ promises { overdueAt } }") == agent("{ promises { overdueAt } }")


def test_an_agent_is_created_in_a_zone_or_not_at_all(operator):
    create = 'mutation($zone: String!) { agentCreate(name: "kiwi", timeZone: $zone) { timeZone } }'
    with refused("INVALID", "timeZone"):
        operator(create, zone="Auckland")
    assert operator(create, zone="Pacific/Auckland") == {"timeZone": "Pacific/Auckland"}
