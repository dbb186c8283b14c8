"""When the server calls its model, and how it holds a claim meanwhile."""

from datetime import datetime, timedelta

import pytest

from scheduler.reflection.reflector import open_reflector
from tests.scheduler.endpoint import KEY, LESSON, fails, finish, latest, reflect, says, teaches
from tests.support.api import texts
from tests.support.waiting import eventually

OPT_OUT = 'mutation($own: Boolean) { agentUpdate(name: "default", selfReflects: $own) { reflector } }'


def test_six_thoughts_and_a_model_make_a_lesson_with_no_other_client(tutored, endpoint):
    operator = tutored.operator
    thoughts = operator.think()
    endpoint.answer = teaches({"importance": 4, "evidence": thoughts[:2]})
    finish(tutored, hours=23)
    assert not endpoint.requests

    with operator.subscribe('subscription { lessonAdded(after: "0") { text importance origin } }') as receive:
        tutored.tick(hours=1)
        assert receive() == {"text": LESSON, "importance": 4, "origin": "REFLECTION"}

    reflection = latest(tutored)
    assert (reflection["status"], reflection["closing"]) == ("COMPLETED", "A fair day.")
    assert (reflection["model"], reflection["promptTokens"], reflection["completionTokens"]) == ("tutor", 700, 50)
    assert reflection["lessons"][0]["evidence"] == [{"id": id} for id in thoughts[:2]]
    [request] = endpoint.requests
    assert (request.path, request.headers["Authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert set(request.body) == {"model", "messages", "response_format", "max_tokens"}
    assert (request.body["model"], request.format) == ("tutor", "json_schema")
    assert all(f"Thought number {n}" in request.prompt for n in range(6))
    assert tutored.health()["llm"]["state"] == "ok"


def test_a_reflection_does_not_trigger_the_next(tutored, endpoint):
    tutored.operator.think()
    finish(tutored, hours=24)
    tutored.operator.think(5)
    finish(tutored, hours=25)
    assert len(endpoint.requests) == len(tutored.operator.reflections()) == 1


def test_without_a_model_the_reflection_waits_for_its_agent(server, operator):
    operator.think()
    finish(server, hours=24)
    assert latest(server)["status"] == "PENDING"
    assert operator("{ agent { reflector } }") == {"reflector": "AGENT"}
    assert server.health()["llm"]["state"] == "off"


def test_an_agent_opts_out_and_in_again(tutored, endpoint):
    operator = tutored.operator
    assert operator(OPT_OUT, own=True) == {"reflector": "AGENT"}
    operator.think()
    finish(tutored, hours=24)
    assert operator.complete(operator.claim(), "My own lesson.")["status"] == "COMPLETED"
    assert reflect(tutored)["status"] == "PENDING"
    assert not endpoint.requests

    assert operator(OPT_OUT, own=False) == {"reflector": "SERVER"}
    eventually(lambda: latest(tutored)["status"] == "COMPLETED")
    assert [
        one["model"] for one in operator("{ agent { reflections { nodes { model } } } }")["reflections"]["nodes"]
    ] == ["tutor", None]


def test_a_model_that_fails_for_100_ticks_is_called_a_few_times(tutored, endpoint):
    tutored.operator.think()
    endpoint.answer = fails(500, "The model is overloaded.")
    finish(tutored, hours=24)
    calls = []
    for tick in range(1, 101):
        before = len(endpoint.requests)
        finish(tutored, seconds=30)
        calls += [tick] * (len(endpoint.requests) - before)
    assert calls == [2, 10, 42]
    second, first = tutored.operator.reflections()
    assert (first["status"], first["attempts"], second["status"]) == ("FAILED", 3, "PENDING")
    assert "HTTP 500" in second["lastError"] and "overloaded" in second["lastError"]
    assert tutored.health()["llm"]["state"] == "down"

    endpoint.answer = teaches()
    finish(tutored, hours=2)
    assert texts(tutored.operator.lessons()) == [LESSON]
    assert "Thought number 0" in endpoint.requests[-1].prompt
    assert tutored.health()["llm"]["state"] == "ok"


def test_retry_after_is_honoured(tutored, endpoint, clock):
    waits = {
        "7200": timedelta(hours=2),
        "Mon, 02 Mar 2026 12:00:00 GMT": timedelta(hours=3),
        "9" * 400: timedelta(days=1),
        "5": timedelta(minutes=1),
        "-5": timedelta(minutes=1),
        "soon": timedelta(minutes=1),
    }
    for number, (header, wait) in enumerate(waits.items()):
        tutored.operator.new_agent(f"a{number}")
        endpoint.answer = fails(429, headers={"Retry-After": header})
        assert datetime.fromisoformat(reflect(tutored, f"a{number}")["retryAt"]) == clock.now + wait

    endpoint.answer = teaches()
    finish(tutored, minutes=119)
    assert latest(tutored, "a0")["status"] == "PENDING"
    finish(tutored, minutes=1)
    assert latest(tutored, "a0")["status"] == "COMPLETED"


def test_a_stuck_call_holds_up_no_request_and_no_other_agent(tutored, endpoint):
    operator = tutored.operator
    operator.new_agent("other")
    operator.record("The slow one")
    endpoint.answer = lambda request: (
        endpoint.slowly(teaches())(request) if "The slow one" in request.prompt else teaches()
    )
    operator.request()
    eventually(lambda: endpoint.requests)
    operator.save("Writes go on.")
    tutored.tick(seconds=30)
    operator.request("other")
    eventually(lambda: operator.lessons("other"))
    assert latest(tutored)["status"] == "RUNNING"


def test_calls_at_a_time_are_bounded_and_a_freed_slot_is_filled_without_a_tick(start_with_model, endpoint):
    server = start_with_model(llm_concurrency=2)
    endpoint.answer = endpoint.slowly(teaches())
    names = [f"a{number}" for number in range(5)]
    for name in names:
        server.operator.new_agent(name)
        server.operator.request(name)
    server.tick(seconds=1)
    eventually(lambda: len(endpoint.requests) == 2)
    assert [latest(server, name)["status"] for name in names] == ["RUNNING"] * 2 + ["PENDING"] * 3

    endpoint.released.set()
    server.call(server.services.reflector.idle())
    assert [latest(server, name)["status"] for name in names] == ["COMPLETED"] * 5
    assert len(endpoint.requests) == 5


def test_the_lease_is_renewed_during_a_long_call(tutored, endpoint):
    endpoint.answer = endpoint.slowly(teaches())
    tutored.operator.request()
    eventually(lambda: endpoint.requests)
    for _ in range(12):
        tutored.tick(minutes=5)
    endpoint.released.set()
    finish(tutored)
    assert (latest(tutored)["status"], latest(tutored)["attempts"], len(endpoint.requests)) == ("COMPLETED", 1, 1)


def test_a_call_whose_claim_is_lost_is_dropped(tutored, endpoint):
    endpoint.answer = endpoint.slowly(teaches("Too late."))
    tutored.operator.request()
    eventually(lambda: endpoint.requests)
    finish(tutored, minutes=16)
    assert "lease ran out" in latest(tutored)["lastError"]
    endpoint.answer = teaches()
    finish(tutored, minutes=1)
    assert texts(tutored.operator.lessons()) == [LESSON]


def test_shutdown_gives_the_claim_back(tutored, endpoint):
    endpoint.answer = endpoint.slowly(teaches())
    tutored.operator.request()
    eventually(lambda: endpoint.requests)
    tutored.restart(llm_url=None, llm_model=None)
    reflection = latest(tutored)
    assert (reflection["status"], reflection["attempts"], reflection["retryAt"]) == ("PENDING", 0, None)

    endpoint.answer = teaches()
    tutored.restart(llm_url=endpoint.url, llm_model="tutor")
    eventually(tutored.operator.lessons)


def test_an_agent_erased_during_its_call_frees_the_slot(start_with_model, endpoint):
    server = start_with_model(llm_concurrency=1)
    endpoint.answer = endpoint.slowly(teaches())
    server.operator.new_agent("gone")
    server.operator.request("gone")
    eventually(lambda: endpoint.requests)
    server.operator('mutation { agentErase(name: "gone") }')
    endpoint.released.set()
    assert reflect(server)["status"] == "COMPLETED"


def test_two_reflectors_make_one_call(tutored, endpoint):
    second = open_reflector(tutored.services.store, tutored.services.config)
    other = tutored.call(second.__aenter__())
    try:
        reflect(tutored)
        tutored.call(other.idle())
    finally:
        tutored.call(second.__aexit__(None, None, None))
    assert len(endpoint.requests) == len(tutored.operator.lessons()) == 1


@pytest.mark.slow
def test_one_closing_text_for_70_days_is_one_lesson(tutored, endpoint):
    kept = tutored.operator.save_all([f"Lesson {number}" for number in range(59)], "LESSON")
    endpoint.answer = says("Slow down before sending.")
    for _ in range(70):
        tutored.operator("mutation { reflectionRequest { id } }")
        tutored.call(tutored.services.reflector.idle())
        tutored.clock.advance(days=1)
    assert len(endpoint.requests) == 70
    assert len(tutored.operator.lessons()) == tutored.operator.count(statuses=["OPEN", "ARCHIVED"]) == len(kept) + 1
