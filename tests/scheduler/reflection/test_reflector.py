"""When the server calls its model, and how it holds a claim meanwhile."""

from datetime import datetime, timedelta

import pytest

from scheduler.reflection.task import ReflectionTask
from scheduler.worker import ModelWorker
from tests.scheduler.endpoint import KEY, LESSON, ask, fails, finish, latest, reflect, says, teaches
from tests.support.api import texts
from tests.support.waiting import eventually

OPT_OUT = 'mutation($own: Boolean) { agentUpdate(name: "default", selfReflects: $own) { reflector } }'


def test_six_thoughts_and_a_model_make_a_lesson_with_no_other_client(llm_server, endpoint):
    operator = llm_server.operator
    thoughts = [operator.record("Approved an invoice in the wrong currency"), *operator.think(5)]
    endpoint.answer = teaches({"importance": 4, "evidence": thoughts[:2]})
    finish(llm_server, hours=23)
    assert not endpoint.requests
    assert llm_server.health()["llm"]["state"] == "loading"
    llm_server.settle()

    with operator.subscribe('subscription { lessonAdded(after: "0") { text importance origin } }') as receive:
        llm_server.tick(hours=1)
        assert receive() == {"text": LESSON, "importance": 4, "origin": "REFLECTION"}

    reflection = latest(llm_server)
    assert (reflection["status"], reflection["closing"]) == ("COMPLETED", "A fair day.")
    assert (reflection["model"], reflection["promptTokens"], reflection["completionTokens"]) == ("tutor", 700, 50)
    assert reflection["lessons"][0]["evidence"] == [{"id": id} for id in thoughts[:2]]
    [request] = endpoint.requests
    assert (request.path, request.headers["Authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert set(request.body) == {"model", "messages", "response_format", "max_tokens"}
    assert (request.body["model"], request.format) == ("tutor", "json_schema")
    assert all(f"Thought number {n}" in request.prompt for n in range(5))
    lesson = request.body["response_format"]["json_schema"]["schema"]["properties"]["lessons"]["items"]
    cited = lesson["properties"]["evidence"]["items"]
    assert cited["enum"] == [int(id) for id in thoughts]
    assert llm_server.health()["llm"]["state"] == "ok"


@pytest.mark.slow
def test_a_reflection_with_nothing_to_study_waits_for_something_or_for_a_person(llm_server, endpoint):
    operator, progress = llm_server.operator, "{ agent { nextReflection { nothingToStudy } } }"
    operator.record("Not yet done", "MOVE")
    operator.request()
    finish(llm_server, hours=1)
    assert (latest(llm_server)["status"], endpoint.requests) == ("PENDING", [])
    assert operator(progress) == {"nextReflection": {"nothingToStudy": True}}
    assert "nothing to study" in operator.command("reflect")
    assert operator.complete(operator.claim(), "Written by hand.")["status"] == "COMPLETED"

    for material in (lambda: operator.think(1), lambda: operator.save("Pay Ann", "PROMISE", status="BROKEN")):
        operator.request()
        finish(llm_server, hours=1)
        assert latest(llm_server)["status"] == "PENDING"
        material()
        finish(llm_server, hours=1)
        assert texts(latest(llm_server)["lessons"]) == [LESSON]


def test_a_reflection_does_not_trigger_the_next(llm_server, endpoint):
    llm_server.operator.think()
    finish(llm_server, hours=24)
    llm_server.operator.think(5)
    finish(llm_server, hours=25)
    assert len(endpoint.requests) == len(llm_server.operator.reflections()) == 1


def test_without_a_model_the_reflection_waits_for_its_agent(server, operator):
    operator.think()
    finish(server, hours=24)
    assert latest(server)["status"] == "PENDING"
    assert operator("{ agent { reflector } }") == {"reflector": "AGENT"}
    assert server.health()["llm"]["state"] == "off"


def test_an_agent_opts_out_and_in_again(llm_server, endpoint):
    operator = llm_server.operator
    assert operator(OPT_OUT, own=True) == {"reflector": "AGENT"}
    operator.think()
    finish(llm_server, hours=24)
    assert operator.complete(operator.claim(), "My own lesson.")["status"] == "COMPLETED"
    assert reflect(llm_server)["status"] == "PENDING"
    assert not endpoint.requests

    assert operator(OPT_OUT, own=False) == {"reflector": "SERVER"}
    eventually(lambda: latest(llm_server)["status"] == "COMPLETED")
    assert [
        one["model"] for one in operator("{ agent { reflections { nodes { model } } } }")["reflections"]["nodes"]
    ] == ["tutor", None]


@pytest.mark.slow
def test_a_model_that_fails_for_100_ticks_is_called_a_few_times(llm_server, endpoint):
    llm_server.operator.think()
    endpoint.answer = fails(500, "The model is overloaded.")
    finish(llm_server, hours=24)
    calls = []
    for tick in range(1, 101):
        before = len(endpoint.requests)
        finish(llm_server, seconds=30)
        calls += [tick] * (len(endpoint.requests) - before)
    assert calls == [2, 10, 42]
    second, first = llm_server.operator.reflections()
    assert (first["status"], first["attempts"], second["status"]) == ("FAILED", 3, "PENDING")
    assert "HTTP 500" in second["lastError"] and "overloaded" in second["lastError"]
    assert llm_server.health()["llm"]["state"] == "down"

    endpoint.answer = teaches()
    finish(llm_server, hours=2)
    assert texts(llm_server.operator.lessons()) == [LESSON]
    assert "Thought number 0" in endpoint.requests[-1].prompt
    assert llm_server.health()["llm"]["state"] == "ok"


@pytest.mark.slow
def test_retry_after_is_honoured(llm_server, endpoint, clock):
    waits = {
        "7200": timedelta(hours=2),
        "Mon, 02 Mar 2026 12:00:00 GMT": timedelta(hours=3),
        "9" * 400: timedelta(days=1),
        "5": timedelta(minutes=1),
        "-5": timedelta(minutes=1),
        "soon": timedelta(minutes=1),
    }
    for number, (header, wait) in enumerate(waits.items()):
        llm_server.operator.new_agent(f"a{number}")
        endpoint.answer = fails(429, headers={"Retry-After": header})
        assert datetime.fromisoformat(reflect(llm_server, f"a{number}")["retryAt"]) == clock.now + wait

    endpoint.answer = teaches()
    finish(llm_server, minutes=119)
    assert latest(llm_server, "a0")["status"] == "PENDING"
    finish(llm_server, minutes=1)
    assert latest(llm_server, "a0")["status"] == "COMPLETED"


def test_a_stuck_call_holds_up_no_request_and_no_other_agent(llm_server, endpoint):
    operator = llm_server.operator
    operator.new_agent("other")
    operator.record("The slow one")
    endpoint.answer = lambda request: (
        endpoint.slowly(teaches())(request) if "The slow one" in request.prompt else teaches()
    )
    ask(operator)
    eventually(lambda: endpoint.requests)
    operator.save("Writes go on.")
    llm_server.tick(seconds=30)
    ask(operator, "other")
    eventually(lambda: operator.lessons("other"))
    assert latest(llm_server)["status"] == "RUNNING"


def test_calls_at_a_time_are_bounded_and_a_freed_slot_is_filled_without_a_tick(start_with_llm, endpoint):
    server = start_with_llm(llm_concurrency=2)
    endpoint.answer = endpoint.slowly(teaches())
    names = [f"a{number}" for number in range(5)]
    for name in names:
        server.operator.new_agent(name)
        ask(server.operator, name)
    server.tick(seconds=1)
    eventually(lambda: len(endpoint.requests) == 2)
    assert [latest(server, name)["status"] for name in names] == ["RUNNING"] * 2 + ["PENDING"] * 3

    endpoint.released.set()
    server.call(server.services.model_worker.idle())
    assert [latest(server, name)["status"] for name in names] == ["COMPLETED"] * 5
    assert len(endpoint.requests) == 5


def test_the_lease_is_renewed_during_a_long_call(llm_server, endpoint):
    endpoint.answer = endpoint.slowly(teaches())
    ask(llm_server.operator)
    eventually(lambda: endpoint.requests)
    for _ in range(12):
        llm_server.tick(minutes=5)
    endpoint.released.set()
    finish(llm_server)
    assert (latest(llm_server)["status"], latest(llm_server)["attempts"], len(endpoint.requests)) == ("COMPLETED", 1, 1)


def test_a_call_whose_claim_is_lost_is_dropped(llm_server, endpoint):
    endpoint.answer = endpoint.slowly(teaches("Too late."))
    ask(llm_server.operator)
    eventually(lambda: endpoint.requests)
    finish(llm_server, minutes=16)
    assert "lease ran out" in latest(llm_server)["lastError"]
    endpoint.answer = teaches()
    finish(llm_server, minutes=1)
    assert texts(llm_server.operator.lessons()) == [LESSON]


@pytest.mark.slow
def test_shutdown_gives_the_claim_back(llm_server, endpoint):
    endpoint.answer = endpoint.slowly(teaches())
    ask(llm_server.operator)
    eventually(lambda: endpoint.requests)
    llm_server.restart(llm_url=None, llm_model=None)
    reflection = latest(llm_server)
    assert (reflection["status"], reflection["attempts"], reflection["retryAt"]) == ("PENDING", 0, None)

    endpoint.answer = teaches()
    llm_server.restart(llm_url=endpoint.url, llm_model="tutor")
    eventually(llm_server.operator.lessons)


def test_an_agent_erased_during_its_call_frees_the_slot(start_with_llm, endpoint):
    server = start_with_llm(llm_concurrency=1)
    endpoint.answer = endpoint.slowly(teaches())
    server.operator.new_agent("gone")
    ask(server.operator, "gone")
    eventually(lambda: endpoint.requests)
    server.operator('mutation { agentErase(name: "gone") }')
    endpoint.released.set()
    assert reflect(server)["status"] == "COMPLETED"


def test_two_workers_make_one_call(llm_server, endpoint):
    store = llm_server.services.store
    task = ReflectionTask(llm_server.services.engine, mask_secrets=True)
    second = ModelWorker(store, llm_server.services.config, [task]).working()
    other = llm_server.call(second.__aenter__())
    try:
        reflect(llm_server)
        llm_server.call(other.idle())
    finally:
        llm_server.call(second.__aexit__(None, None, None))
    assert len(endpoint.requests) == len(llm_server.operator.lessons()) == 1


@pytest.mark.slow
@pytest.mark.sqlite_only
def test_one_closing_text_for_70_days_is_one_lesson(llm_server, endpoint):
    kept = llm_server.operator.save_all([f"Lesson {number}" for number in range(59)], "LESSON")
    endpoint.answer = says("Give each thought its time.")
    for _ in range(70):
        llm_server.operator.think(1)
        llm_server.operator("mutation { reflectionRequest { id } }")
        llm_server.call(llm_server.services.model_worker.idle())
        llm_server.clock.advance(days=1)
    assert len(endpoint.requests) == 70
    assert (
        len(llm_server.operator.lessons()) == llm_server.operator.count(statuses=["OPEN", "ARCHIVED"]) == len(kept) + 1
    )
