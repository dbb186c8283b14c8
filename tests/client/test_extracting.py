import asyncio

import pytest

from elysium_client import AsyncClient, ForbiddenError, InvalidError
from tests.support.api import WAIT
from tests.support.extraction import backlog, new_messages, note, reply
from tests.support.waiting import eventually

TWENTY = [f"Line {n}" for n in range(20)]


def model(claim):
    if messages := new_messages(claim.prompt):
        return reply(note(f"Said: {messages[0]['text']}", messages[0], kind="outcome"))
    return '["Ask first."]'


def test_a_batch_is_extracted_once_even_if_responses_are_lost(memory, relay, agent):
    assert memory.extract(pytest.fail) is None
    agent.scoped("ann").say(*TWENTY)
    relay.lose = ["extractionClaim", "extractionAnswer"]
    [saved] = memory.extract(model)
    assert (saved.note.text, saved.note.scope, saved.note.extracted) == ("Said: Line 0", "ann", True)
    assert (agent.scoped("ann").count(), [one.text for one in memory.sources(saved.note.id)]) == (1, ["Line 0"])
    with pytest.raises(ForbiddenError):
        memory.scoped("ann").extract(model)


@pytest.mark.slow
def test_failures_are_raised_and_an_operator_retries_the_batch(admin, agent, clock):
    agent.say(*TWENTY)
    failures = (lambda _: 1 / 0, ZeroDivisionError), (lambda _: None, TypeError), (lambda _: "No.", InvalidError)
    for answer, error in failures:
        with pytest.raises(error):
            admin.extract(answer)
        clock.advance(minutes=4)
    [batch] = admin.set_aside_batches()
    assert (batch.conversation, batch.size, admin.extraction().backlog.set_aside) == ("chat", 20, 20)
    assert admin.retry_extraction(batch.id) == 1
    assert admin.extract(lambda _: reply()) == []


@pytest.mark.slow
def test_one_loop_serves_both_and_a_backlog_holds_up_no_reflection(server, memory, agent, operator, background):
    served = []

    def callback(claim):
        if not served:
            operator.request()
        served.append(type(claim).__name__.removesuffix("Claim"))
        return model(claim)

    agent.say(*(f"Line {n}" for n in range(100)))
    listening = background(memory.work_forever, callback)
    eventually(lambda: backlog(agent) == (0, 0, 0))
    assert served == ["Extraction", "Reflection", "Extraction", "Extraction"]
    agent.say("One more")
    server.tick(minutes=1)
    eventually(lambda: agent.count(kinds=["OUTCOME"]) == 4)
    operator.request()
    eventually(lambda: len(served) == 6)
    memory.close()
    assert listening.result(WAIT) is None


def test_the_async_loop_does_the_same(server, agent, operator):
    async def callback(claim):
        return model(claim)

    async def live():
        async with AsyncClient(server.url, agent.key) as memory:
            loop = asyncio.create_task(memory.work_forever(callback))
            await asyncio.to_thread(eventually, lambda: agent.count() == 2)
            loop.cancel()
            await asyncio.wait([loop])

    agent.say(*TWENTY)
    operator.request()
    asyncio.run(live())
    assert agent.find("said") == ["Said: Line 0"]
