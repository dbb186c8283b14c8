"""A clock that jumps."""

from datetime import datetime, timedelta

import pytest

from scheduler import ticker
from tests.scheduler.endpoint import ask, finish, latest, teaches
from tests.support.api import refused, texts
from tests.support.waiting import eventually

ABANDON = 'mutation($claim: ID!) { reflectionAbandon(claim: $claim, error: "No answer") { id } }'


@pytest.fixture
def system_clock(monkeypatch):
    """The clock that APScheduler goes by. Change its `offset` to set it."""

    class Settable(datetime):
        offset = timedelta()

        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + cls.offset

    monkeypatch.setattr("apscheduler.schedulers.base.datetime", Settable)
    monkeypatch.setattr(ticker, "datetime", Settable)
    monkeypatch.setattr(ticker, "CLOCK_CHECK_SECONDS", 0.01)
    return Settable


@pytest.mark.parametrize(
    ("jump", "logged"), [(timedelta(hours=-1), "set back by 1:00:00"), (timedelta(days=20_000), "ahead by 20000 days")]
)
def test_a_jump_is_logged_and_the_tick_goes_on(system_clock, start, caplog, jump, logged):
    operator = start(tick_seconds=0.05, reflection_hours=0).operator
    system_clock.offset = jump
    eventually(lambda: logged in caplog.text)
    for _ in range(2):
        operator.think()
        operator.complete(eventually(operator.claim), "A lesson")
    assert caplog.text.count("The system clock") == 1


def test_a_jump_ahead_expires_no_idempotency_key(system_clock, start, caplog):
    server = start()
    first = server.operator.save("It rained", "OUTCOME", key="once")
    system_clock.offset = timedelta(days=36)
    eventually(lambda: "jumped ahead" in caplog.text)
    server.tick(days=36)
    assert server.operator.save("It rained", "OUTCOME", key="once")["id"] == first["id"]


@pytest.mark.slow
@pytest.mark.parametrize("ahead", [timedelta(hours=1), timedelta(days=36)])
def test_periods_leases_and_delays_come_back_with_the_clock(server, operator, clock, ahead):
    done, running, delayed = (operator.new_agent(name) for name in ("done", "running", "delayed"))
    clock.now += ahead
    for name in ("done", "running", "delayed"):
        ask(operator, name)
    done.complete(done.claim(), "A lesson")
    running.claim()
    delayed(ABANDON, claim=delayed.claim())
    clock.now -= ahead
    server.tick()

    server.tick(minutes=1)
    assert delayed.claim()
    assert running.reflections()[0]["status"] == "RUNNING"
    server.tick(minutes=14)
    assert "lease ran out" in running.reflections()[0]["lastError"]
    done.think()
    server.tick(hours=23, minutes=45)
    assert done.claim()


def test_a_reflection_dated_ahead_hides_no_promise_from_the_next(operator, agent, clock):
    clock.advance(days=36)
    ask(operator)
    agent.complete(agent.claim(), "A lesson")
    clock.advance(days=-36)
    agent.update(agent.save("Call Ilse", "PROMISE")["id"], status="BROKEN")
    ask(operator)
    assert "Call Ilse" in agent("mutation { reflectionClaim { prompt } }")["prompt"]


def test_a_delay_that_the_jump_itself_caused_ends(server, operator, agent):
    ask(operator)
    agent.claim()
    server.tick(days=36)
    server.tick(days=-36)
    server.tick(minutes=1)
    assert agent.claim()


def test_the_servers_lease_is_renewed_after_the_clock_is_set_back(llm_server, endpoint):
    endpoint.answer = endpoint.slowly(teaches())
    ask(llm_server.operator)
    eventually(lambda: endpoint.requests)
    llm_server.tick(hours=-1)
    for _ in range(4):
        llm_server.tick(minutes=5)
    endpoint.released.set()
    finish(llm_server)
    assert (latest(llm_server)["status"], latest(llm_server)["attempts"]) == ("COMPLETED", 1)


@pytest.mark.own_server
@pytest.mark.parametrize("restart", [False, True])
def test_notes_and_keys_age_from_the_correction(server, agent, clock, restart):
    agent.save("Invoices need a number", "LESSON", importance=4)
    clock.advance(days=36)
    early = agent.save("Invoices need a date", "LESSON", importance=3, key="once")
    clock.advance(days=-36)
    server.restart() if restart else server.tick()
    assert texts(agent.lessons()) == ["Invoices need a number", "Invoices need a date"]
    with refused("CONFLICT"):
        agent.save("Other input", key="once")
    server.tick(days=30, seconds=1)
    note = agent.note(early["id"])
    assert (note["recency"], note["createdAt"]) == (pytest.approx(0.5), early["createdAt"])
    assert agent.save("Other input", key="once")["outcome"] == "ADDED"


@pytest.mark.parametrize("days", [25, 20_000])
def test_a_clock_that_is_wrongly_behind_changes_no_note(server, agent, clock, caplog, days):
    notes = []
    for number in range(6):
        clock.advance(days=5)
        notes.append(agent.save(f"Fact {number}")["id"])
    before = [agent.note(id) for id in notes]
    server.tick(days=-days)
    server.tick(days=days)
    assert [agent.note(id) for id in notes] == before and "Check it" in caplog.text
