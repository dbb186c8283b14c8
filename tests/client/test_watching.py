import asyncio
import subprocess
import sys
from itertools import islice

import pytest

from elysium_client import AsyncClient, InvalidError, NotFoundError, UnauthenticatedError, UnreachableError
from models.errors import Code, ServiceError
from tests.support.api import WAIT
from tests.support.servers import environment
from tests.support.waiting import eventually


def subscribed(server):
    return eventually(lambda: list(server.services.feeds._listeners))


def take(lessons, count):
    return [lesson.text for lesson in islice(lessons, count)]


@pytest.mark.slow
def test_a_drop_before_the_first_lesson_leaves_no_gap(server, memory, relay, agent, background):
    agent.save("Too early", "LESSON")
    heard = background(take, memory.watch_lessons(), 2)
    subscribed(server)
    relay.refuses_sockets = True
    relay.cut()
    agent.save("While away", "LESSON")
    eventually(lambda: relay.sockets > 8)  # More than the retries of a call.
    relay.refuses_sockets = False
    agent.save("Afterwards", "LESSON")
    assert heard.result(WAIT) == ["While away", "Afterwards"]


@pytest.mark.slow
def test_each_lesson_comes_once_across_drops_and_a_restart(server, memory, relay, agent):
    async def drop_as_too_slow():
        for listener in server.services.feeds._listeners:
            listener.end(ServiceError(Code.LIMIT_EXCEEDED, "Dropped for falling behind."))

    lessons = memory.watch_lessons(memory.lesson_cursor())
    saved, heard = [], []
    for mishap in (relay.cut, server.restart, lambda: server.call(drop_as_too_slow()), relay.cut):
        batch = [f"Lesson {len(saved) + n}" for n in range(3)]
        agent.save_all(batch, "LESSON")
        saved += batch
        heard += take(lessons, len(saved) - len(heard) - 1)
        mishap()
    agent.save("The last", "LESSON")
    assert heard + take(lessons, 2) == [*saved, "The last"]
    assert relay.sockets >= 5


@pytest.mark.slow
def test_a_reader_who_pauses_through_a_long_replay_misses_nothing(memory, relay, agent):
    saved = [f"Lesson {n}" for n in range(120)]
    agent.save_all(saved, "LESSON")
    lessons = memory.watch_lessons("0")
    first = take(lessons, 1)
    relay.cut()
    assert first + take(lessons, 119) == saved


def test_an_operator_hears_every_agent_unless_one_is_named(admin, operator):
    operator.save("The default's", "LESSON")
    operator.new_agent("ann").save("Ann's", "LESSON")
    assert [lesson.agent for lesson in islice(admin.watch_lessons("0"), 2)] == ["default", "ann"]
    assert take(admin.for_agent("ann").watch_lessons("0"), 1) == ["Ann's"]


def test_what_cannot_pass_is_raised(server, memory, admin, relay, connect, operator, agent, background):
    with pytest.raises(UnauthenticatedError):
        next(connect(relay.url, "wrong").watch_lessons("0"))
    with pytest.raises(InvalidError):
        next(memory.watch_lessons("yesterday"))
    with pytest.raises(NotFoundError):
        next(admin.for_agent("nobody").watch_lessons())
    heard = background(take, memory.watch_lessons(), 1)
    subscribed(server)
    operator.revoke(agent)
    assert isinstance(heard.exception(WAIT), UnauthenticatedError)
    relay.refuses_sockets = True
    with pytest.raises(UnreachableError):
        next(admin.watch_lessons())


def test_closing_the_client_ends_the_iteration(server, memory, background):
    heard = background(list, memory.watch_lessons())
    subscribed(server)
    memory.close()
    assert heard.result(WAIT) == []
    eventually(lambda: not server.services.feeds._listeners)
    with pytest.raises(UnreachableError, match="closed"):
        memory.lessons()


def test_an_async_iteration_that_is_left_unfinished_ends_quietly(server, agent, caplog):
    agent.save("One", "LESSON")
    kept = []

    async def leave():
        async with AsyncClient(server.url, agent.key) as memory:
            async for _ in memory.watch_lessons("0"):
                break
            kept.append(memory.watch_lessons("0"))
            assert (await anext(kept[0])).text == "One"

    asyncio.run(leave())
    assert [record for record in caplog.records if record.name == "asyncio"] == []
    eventually(lambda: not server.services.feeds._listeners)


@pytest.mark.process
def test_a_program_that_leaves_its_iteration_open_still_exits(server, agent):
    agent.save("One", "LESSON")
    program = "from elysium_client import Client; lessons = Client().watch_lessons('0'); print(next(lessons).text)"
    options = {"env": environment(url=server.url, key=agent.key), "capture_output": True, "timeout": WAIT}
    done = subprocess.run([sys.executable, "-c", program], text=True, check=True, **options)
    assert (done.stdout, done.stderr) == ("One\n", "")


def test_each_promise_comes_once_for_its_due_date_across_a_drop(server, memory, relay, agent, clock):
    first = agent.save("Overdue at the start", "PROMISE", dueAt=clock.ago(days=2))["id"]
    agent.scoped("ann").save("Due while away", "PROMISE", dueAt=clock.ahead(hours=1))
    promises = memory.watch_promises(all_scopes=True)
    assert take(promises, 1) == ["Overdue at the start"]
    relay.cut()
    server.tick(hours=1)
    assert take(promises, 1) == ["Due while away"]
    agent.update(first, text="Due again", dueAt=clock.ahead(hours=1))
    server.tick(hours=1)
    assert take(promises, 1) == ["Due again"]
    with pytest.raises(InvalidError, match="all_scopes"):
        next(memory.scoped("ann").watch_promises(all_scopes=True))
