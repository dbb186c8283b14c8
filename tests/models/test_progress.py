"""Outcomes and promises, listed and counted by week. The clock starts on Monday 2 March 2026."""

import pytest

from search import repeats
from tests.support.api import refused
from tests.support.extraction import extract

COUNTS = "settled failed repeatedFailures promisesKept promisesKeptLate promisesBroken"


def weeks(client, last=2, all_scopes=False):
    """Each week's counts that are not zero, by its start."""
    document = f"""query($last: Int!, $scope: String, $all: Boolean!) {{
        agent {{ weeks(last: $last, scope: $scope, allScopes: $all) {{ start {COUNTS} }} }} }}"""
    found = client(document, last=last, all=all_scopes)["weeks"]
    return {week.pop("start"): {name: count for name, count in week.items() if count} for week in found}


def fail(client, text, result=None):
    return client.record(text, "MOVE", status="CONFIRMED", succeeded=False, result=result)


def test_experience_is_listed_by_status_and_outcome(agent):
    agent.record("Open", "GOAL")
    agent.record("Dropped", "MOVE", status="DROPPED")
    agent.record("Good", "MOVE", status="CONFIRMED", succeeded=True)
    fail(agent, "Bad")

    def listed(arguments):
        page = agent(f"{{ agent {{ experience({arguments}) {{ totalCount nodes {{ text }} }} }} }}")["experience"]
        assert page["totalCount"] == len(page["nodes"])
        return [one["text"] for one in page["nodes"]]

    assert listed("statuses: [OPEN, DROPPED]") == ["Dropped", "Open"]
    assert listed("kinds: [MOVE], succeeded: true") == ["Good"]
    assert listed("succeeded: false") == ["Bad"]
    assert listed("statuses: []") == []


def test_outcomes_count_in_the_week_and_the_scope_in_which_they_were_settled(agent, operator, clock):
    late = agent.record("Send the parcel", "MOVE")
    fail(agent, "Phone the mill")
    agent.record("Never done", "MOVE", status="DROPPED", succeeded=False)
    agent.record("No verdict", "MOVE", status="CONFIRMED")
    clock.advance(days=6, hours=14)
    agent.settle(late, succeeded=True)
    clock.advance(hours=1)
    fail(agent.scoped("ann"), "phone the  MILL")
    assert weeks(agent) == {"2026-03-02": {"settled": 2, "failed": 1}, "2026-03-09": {}}
    assert weeks(agent.scoped("ann")) == {"2026-03-02": {}, "2026-03-09": {"settled": 1, "failed": 1}}
    bound = operator.new_key("AGENT", scope="ann")
    assert weeks(bound, all_scopes=True) == weeks(agent.scoped("ann"))
    operator('mutation { agentUpdate(name: "default", timeZone: "Asia/Tokyo") { name } }')
    assert weeks(agent, 1, all_scopes=True) == {"2026-03-09": {"settled": 2, "failed": 1, "repeatedFailures": 1}}
    with refused("INVALID", "last"):
        weeks(agent, 0)


def test_a_repeat_is_found_across_pages_and_only_so_far_back(agent, monkeypatch):
    monkeypatch.setattr(repeats, "PAGE", 2)
    monkeypatch.setattr(repeats, "LOOK_BACK", 3)
    for text in "abcadefbb":
        fail(agent, text)
    assert weeks(agent, 1) == {"2026-03-02": {"settled": 9, "failed": 9, "repeatedFailures": 2}}


def test_a_thought_and_its_own_move_do_not_repeat_each_other(agent):
    def fail_both():
        thought = agent.open_thought("Phone the mill")
        agent.record("Phone the mill", "MOVE", status="CONFIRMED", succeeded=False, thought=thought)
        agent.settle(thought, succeeded=False)
        return weeks(agent, 1)["2026-03-02"]

    assert fail_both() == {"settled": 2, "failed": 2}
    assert fail_both() == {"settled": 4, "failed": 4, "repeatedFailures": 2}


@pytest.mark.with_model
def test_a_repeat_may_be_worded_differently(server, agent, clock):
    fail(agent, "Ordered flour from the mill on Friday afternoon", "The mill had already closed")
    clock.advance(weeks=1)
    fail(agent, "Tried to place the flour order late on Friday", "Nobody at the mill answered, as it was closed")
    fail(agent, "Ordered new aprons", "The wrong size came")
    fail(agent, "Deployed the web shop on Friday afternoon", "The checkout broke")
    server.settle()
    assert weeks(agent, 1) == {"2026-03-09": {"settled": 3, "failed": 3, "repeatedFailures": 1}}


def test_a_promise_counts_when_it_was_settled_whatever_is_edited_later(agent, clock):
    dues = ["2026-03-02", "2026-03-02", None, None, None, None]
    kept, late, broken, reopened, corrected, dropped = agent.save_all(
        [{"text": f"Promise {n}", "dueAt": due} for n, due in enumerate(dues)], "PROMISE"
    )
    for id in (kept, reopened, corrected):
        agent.update(id, status="KEPT")
    agent.save("Not a promise", status="KEPT")
    clock.advance(days=1)
    agent.update(late, status="KEPT")
    agent.update(broken, status="BROKEN")
    clock.advance(weeks=1)
    agent.update(kept, text="Reworded")
    agent.update(late, status="ARCHIVED")
    agent.update(dropped, status="ARCHIVED")
    agent.update(reopened, status="OPEN")
    agent.update(corrected, status="BROKEN")
    assert weeks(agent) == {
        "2026-03-02": {"promisesKept": 1, "promisesKeptLate": 1, "promisesBroken": 1},
        "2026-03-09": {"promisesBroken": 1},
    }


@pytest.mark.parametrize("created_at", [None, "2026-03-02T09:00:00Z"])
def test_a_kept_promise_that_is_superseded_counts_once_and_when_it_was_kept(agent, clock, created_at):
    on_time, late = agent.save_all([{"text": text, "dueAt": "2026-03-03"} for text in ("Cal Ann", "Cal Bo")], "PROMISE")
    for id in (on_time, late):
        clock.advance(days=1)
        agent.update(id, status="KEPT")
    fields = {"status": "KEPT", "dueAt": "2026-03-03", "createdAt": created_at}
    clock.advance(weeks=1)
    on_time = agent.save("Call An", "PROMISE", supersedes=[on_time], **fields)["id"]
    clock.advance(days=1)
    agent.save("Call Ann", "PROMISE", supersedes=[on_time], **fields)
    agent.save("Call Bo", "PROMISE", supersedes=[late], **fields)
    assert weeks(agent) == {"2026-03-02": {"promisesKept": 1, "promisesKeptLate": 1}, "2026-03-09": {}}


def test_a_corrected_due_date_decides_whether_a_promise_was_late(agent, clock):
    edited, superseded = agent.save_all([{"text": text, "dueAt": "2026-02-03"} for text in "AB"], "PROMISE")
    for id in (edited, superseded):
        agent.update(id, status="KEPT")
    assert weeks(agent, 1) == {"2026-03-02": {"promisesKeptLate": 2}}
    clock.advance(weeks=1)
    agent.update(edited, dueAt="2026-03-03")
    agent.save("B", "PROMISE", status="KEPT", dueAt="2026-03-03", supersedes=[superseded])
    assert weeks(agent) == {"2026-03-02": {"promisesKept": 2}, "2026-03-09": {}}


def test_a_successor_with_another_status_counts_from_its_own_time(agent, clock):
    was_open, was_kept, done = agent.save_all(["A", "B", "C"], "PROMISE")
    for id in (was_kept, done):
        agent.update(id, status="KEPT")
    clock.advance(weeks=1)
    agent.save("A, done", "PROMISE", status="KEPT", supersedes=[was_open])
    agent.save("B, after all", "PROMISE", status="BROKEN", supersedes=[was_kept])
    agent.save("C went well", "OUTCOME", supersedes=[done])
    assert weeks(agent) == {"2026-03-02": {"promisesKept": 1}, "2026-03-09": {"promisesKept": 1, "promisesBroken": 1}}


def test_a_promise_that_a_chat_settled_before_its_last_edit_counts_from_the_chat(server, agent, clock):
    promise = agent.save("Send the map", "PROMISE")["id"]
    [said] = agent.say("The map has come")
    clock.advance(weeks=1)
    agent.update(promise, importance=5)
    extract(server, settled=[{"id": int(promise), "status": "kept", "sources": [int(said["id"])]}])
    assert weeks(agent) == {"2026-03-02": {"promisesKept": 1}, "2026-03-09": {}}
