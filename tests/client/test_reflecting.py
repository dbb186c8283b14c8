import asyncio
import json

import pytest

from elysium_client import (
    AsyncClient,
    ClaimExpiredError,
    Client,
    Conclusion,
    InvalidError,
    LessonInput,
    LimitExceededError,
    _jobs,
)
from tests.support.api import WAIT
from tests.support.waiting import eventually

ANSWER = '{"lessons": [{"text": "Ask first.", "importance": 4}], "verdicts": [], "closing": "A fair day."}'


def texts(reflection):
    return [lesson.text for lesson in reflection.lessons]


def test_a_reflection_is_carried_out_when_one_is_waiting(server, memory, relay, agent):
    assert memory.reflect(pytest.fail) is None
    thoughts = agent.think(6)
    server.tick(hours=24)

    def conclude(claim):
        assert "Thought number 5" in claim.prompt
        studied = [one.id for one in memory.studied(claim.reflection.id)]
        return Conclusion(["Plain.", LessonInput("Cited.", importance=5, evidence=studied)], "Done.")

    relay.lose = ["reflectionClaim", "reflectionComplete"]
    done = memory.reflect(conclude)
    assert (done.status, done.closing, texts(done)) == ("COMPLETED", "Done.", ["Plain.", "Cited."])
    assert done.lessons[1].evidence == thoughts
    assert list(memory.reflections()) == [done]


def test_a_models_answer_is_read_and_its_invented_ids_are_dropped(memory, agent, operator):
    promise = agent.save("Call Ilse", "PROMISE")["id"]
    old, tested = agent.save_all(["Old advice.", "Tested advice."], "LESSON")
    (thought,) = agent.think(1)
    lesson = {"text": "New advice.", "evidence": [int(thought), "999"], "supersedes": [old, promise, "999"]}
    verdicts = [{"id": tested, "helpful": True}, {"id": promise, "helpful": False}]
    operator.request()
    done = memory.reflect(lambda _: json.dumps({"lessons": [lesson], "verdicts": verdicts, "closing": "So."}))
    assert (texts(done), done.lessons[0].evidence, done.closing) == (["New advice."], [thought], "So.")
    assert [agent.note(id)["status"] for id in (old, promise)] == ["ARCHIVED", "OPEN"]
    assert agent.note(tested)["helpful"] == 1

    agent.record("Wrote prose")
    operator.request()
    (fallback,) = memory.reflect(lambda _: "Prose will do.").lessons
    assert (fallback.text, fallback.origin) == ("Prose will do.", "CLOSING_REFLECTION")


@pytest.mark.parametrize(
    "junk", [" ", ANSWER[:40], "I'm sorry, but I can't help with that.", "Error: rate limit exceeded"]
)
def test_junk_fails_the_attempt_and_is_no_lesson(memory, agent, operator, junk):
    operator.request()
    with pytest.raises(InvalidError):
        memory.reflect(lambda _: junk)
    [reflection] = agent.reflections()
    assert (reflection["status"], reflection["attempts"], agent.lessons()) == ("PENDING", 1, [])
    assert reflection["lastError"].startswith("The model")


def test_a_failed_attempt_is_abandoned_and_raised(memory, agent, operator):
    def fail(claim):
        raise RuntimeError("The model is down \0 \ud83d" + "!" * 2000)

    failures = [
        (fail, RuntimeError),
        (lambda _: None, TypeError),
        (lambda _: Conclusion(list("abcde")), LimitExceededError),
    ]
    for callback, kind in failures:
        operator.request()
        with pytest.raises(kind):
            memory.reflect(callback)
        latest = agent.reflections()[0]
        assert latest["status"] != "RUNNING"
        assert latest["lastError"].startswith(kind.__name__)
    assert agent.lessons() == []


@pytest.mark.slow
def test_the_lease_is_renewed_while_the_callback_runs(memory, relay, operator, clock, monkeypatch):
    def slow(claim):
        for _ in range(4):
            clock.advance(minutes=10)
            enough = len(relay.sent("reflectionRenew")) + 2
            eventually(lambda enough=enough: len(relay.sent("reflectionRenew")) >= enough)
        return ANSWER

    operator.request()
    with pytest.raises(ClaimExpiredError):
        memory.reflect(lambda _: clock.advance(minutes=40) or ANSWER)
    assert memory.reflect(pytest.fail) is None  # It waits out a delay.
    operator.request()
    monkeypatch.setattr(_jobs, "RENEW_SECONDS", 0.01)
    assert texts(memory.reflect(slow)) == ["Ask first."]


@pytest.mark.slow
def test_listening_outlasts_a_failure_and_a_restart(server, admin, relay, operator, background, caplog):
    answers = iter(['["First."]', None, '["Second."]', '["Third."]'])
    operator.new_agent("ann")
    operator.request("ann")
    operator.request()
    relay.lose = ["reflectionAnswer"]
    listening = background(admin.reflect_forever, lambda _: next(answers))
    eventually(lambda: len(relay.sent("reflectionAnswer")) == 2 and operator.lessons())

    operator.request()
    eventually(lambda: operator.reflections()[0]["lastError"])
    server.tick(minutes=2)
    eventually(lambda: len(operator.lessons()) == 2)
    assert "TypeError" in caplog.text

    server.restart()
    relay.reply(502)
    operator.request()
    eventually(lambda: len(operator.lessons()) == 3)
    assert operator.reflections("ann")[0]["status"] == "PENDING"
    admin.close()
    assert listening.result(WAIT) is None


def test_listening_keeps_a_claim_whose_answer_is_lost(connect, relay, operator, agent, background):
    memory = connect(relay.url, agent.key, retries=0)
    operator.request()
    relay.lose = ["reflectionClaim"] * 2
    listening = background(memory.reflect_forever, lambda _: ANSWER)
    eventually(agent.lessons)
    assert agent.reflections()[0]["attempts"] == 1 and len(relay.sent("reflectionClaim")) >= 3
    memory.close()
    listening.result(WAIT)


def test_an_async_callback_is_awaited_and_cancelling_it_abandons(server, agent, operator):
    async def answer(claim):
        await asyncio.sleep(0)
        return ANSWER

    async def live():
        async with AsyncClient(server.url, agent.key) as memory:
            started = asyncio.Event()

            async def hang(claim):
                started.set()
                await asyncio.Event().wait()

            task = asyncio.create_task(memory.reflect_forever(hang))
            await started.wait()
            task.cancel()
            await asyncio.wait([task])
            assert task.cancelled()
            assert agent.reflections()[0]["lastError"] == "CancelledError"
            operator.request()
            return await memory.reflect(lambda claim: answer(claim))

    operator.request()
    assert texts(asyncio.run(live())) == ["Ask first."]
    operator.request()
    with Client(server.url, agent.key) as memory, pytest.raises(TypeError, match="AsyncClient"):
        memory.reflect(answer)
