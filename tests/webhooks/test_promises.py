"""Promises that fall due, as webhooks and subscribers hear of them."""

import pytest

from models.notes import promises
from tests.scopes.calls import load, note_record
from tests.support.waiting import eventually
from tests.webhooks.receiver import create, deliver

DUE = """subscription($scope: String, $all: Boolean! = false, $overdue: Boolean! = false) {
    promiseDue(scope: $scope, allScopes: $all, includeOverdue: $overdue) { text } }"""
ZONE = 'mutation($zone: String!) { agentUpdate(name: "default", timeZone: $zone) { timeZone } }'


@pytest.fixture
def announced(server, operator, receiver):
    """Moves the clock on, ticks, and returns the texts of the promises that a webhook has newly heard of."""
    create(operator, receiver.url, "PROMISE_DUE")

    def announced(**span):
        deliver(server, **span)
        found = sorted(operator.note(data["noteId"])["text"] for _, data in receiver.events)
        receiver.requests.clear()
        return found

    return announced


def test_an_open_promise_is_announced_once_for_each_due_date(operator, announced, clock):
    due = clock.ahead(hours=1)
    ids = {text: operator.save(text, "PROMISE", dueAt=due)["id"] for text in ("Open", "KEPT", "BROKEN", "ARCHIVED")}
    for status in ("KEPT", "BROKEN", "ARCHIVED"):
        operator.update(ids[status], status=status)
    operator.save("No date", "PROMISE")
    operator.save("No promise", "THREAD", dueAt=due)
    postponed = operator.save("Postponed", "PROMISE", dueAt=due)["id"]
    operator.update(postponed, dueAt=clock.ahead(hours=2))
    assert [announced(minutes=59), announced(minutes=1), announced()] == [[], ["Open"], []]

    operator.save("Open", "PROMISE", dueAt=due)
    for changes in ({"importance": 5, "dueAt": due}, {"status": "KEPT"}, {"status": "OPEN"}):
        operator.update(ids["Open"], **changes)
    assert announced(hours=1) == ["Postponed"]

    operator.update(ids["Open"], dueAt=clock.ahead(hours=1))
    operator.update(ids["KEPT"], status="OPEN")
    assert [announced(), announced(hours=1), announced(days=9)] == [["KEPT"], ["Open"], []]


def test_a_date_is_announced_when_its_day_ends_and_not_again_in_another_zone(operator, announced):
    operator.save("Today", "PROMISE", dueAt="2026-03-02")
    operator(ZONE, zone="Asia/Tokyo")
    assert [announced(hours=5), announced(hours=1)] == [[], ["Today"]]
    operator(ZONE, zone="America/Lima")
    assert announced(days=1) == []


def test_what_arrives_long_overdue_is_not_announced(operator, announced, clock):
    load(operator, [note_record(f"Imported {n}", "PROMISE", dueAt=clock.ago(hours=n)) for n in (23, 25, 9_000, -1)])
    operator.save("Saved", "PROMISE", dueAt=clock.ago(days=2))
    assert [announced(), announced(hours=1)] == [["Imported 23"], ["Imported -1"]]


def test_a_crowd_is_announced_in_batches(operator, announced, clock, monkeypatch):
    monkeypatch.setattr(promises, "ANNOUNCED_PER_TICK", 5)
    monkeypatch.setattr(promises, "ANNOUNCED_PER_WRITE", 2)
    operator.save_all([{"text": str(n), "dueAt": clock.ahead(minutes=9 - n)} for n in range(7)], "PROMISE")
    assert [announced(hours=1), announced(), announced()] == [list("23456"), list("01"), []]


@pytest.mark.own_server
def test_a_restart_repeats_none_and_loses_none(server, operator, announced, clock):
    operator.save("Before", "PROMISE", dueAt=clock.ahead(hours=1))
    during = operator.save("During", "PROMISE", dueAt=clock.ahead(hours=2))["id"]
    assert announced(hours=1) == ["Before"]
    clock.advance(days=3)
    operator.update(during, importance=5)
    server.restart()
    assert announced() == ["During"]


def test_a_subscriber_hears_of_its_own_scope_and_of_what_is_shared(server, operator, agent, clock):
    def promise(*scopes):
        for scope in scopes:
            clock.advance(seconds=1)
            client = operator.scoped(scope) if scope else operator
            client.save(f"{scope or 'shared'} {clock.now:%H}", "PROMISE", dueAt=clock.ahead(minutes=1))

    promise("bob", "ann", None)
    operator.new_agent("other").save("Another agent's", "PROMISE", dueAt=clock.ahead(minutes=1))
    kept_late = operator.save("Kept late", "PROMISE", dueAt=clock.ahead(minutes=1))["id"]
    server.tick(hours=1)
    operator.update(kept_late, status="KEPT")
    with (
        agent.subscribe(DUE) as shared,
        agent.subscribe(DUE, all=True) as everything,
        operator.new_key("READER", scope="ann").subscribe(DUE, all=True, overdue=True) as anns,
    ):
        eventually(lambda: len(server.services.feeds._listeners) == 3)
        assert [anns()["text"] for _ in range(2)] == ["ann 09", "shared 09"]
        promise("bob", "ann", None)
        server.tick(hours=1)
        assert shared()["text"] == "shared 10"
        assert [everything()["text"] for _ in range(3)] == ["bob 10", "ann 10", "shared 10"]
        assert [anns()["text"] for _ in range(2)] == ["ann 10", "shared 10"]
