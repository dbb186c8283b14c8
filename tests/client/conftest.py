"""`connect` makes each test run twice: on `Client`, and on `AsyncClient` behind a blocking wrapper."""

import asyncio
import inspect
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

from elysium_client import AsyncClient, Client, _requests
from tests.client.relay import Relay
from tests.support.api import WAIT


class Awaited:
    def __init__(self, client, loop):
        self._client, self._loop = client, loop

    def __getattr__(self, name):
        method = getattr(self._client, name)
        return (lambda *args, **kwargs: self._settled(method(*args, **kwargs))) if callable(method) else method

    def _settled(self, result):
        if isinstance(result, AsyncClient):
            return Awaited(result, self._loop)
        return self._each(result) if inspect.isasyncgen(result) else self._wait(result)

    def _wait(self, awaitable):
        async def wait():
            return await awaitable

        return asyncio.run_coroutine_threadsafe(wait(), self._loop).result(WAIT)

    def _each(self, items):
        async def step():
            return await anext(items, None)

        while item := self._wait(step()):
            yield item


@pytest.fixture(autouse=True)
def brief_delays(monkeypatch):
    monkeypatch.setattr(_requests, "FIRST_DELAY", 0.005)
    for name in ("ELYSIUM_URL", "ELYSIUM_KEY", "ELYSIUM_AGENT", "ELYSIUM_SCOPE"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(params=["sync", "async"])
def connect(request):
    with ExitStack() as stack:
        if request.param == "async":
            loop = stack.enter_context(closing(asyncio.new_event_loop()))
            thread = threading.Thread(target=loop.run_forever, daemon=True)
            thread.start()
            stack.callback(thread.join, WAIT)
            stack.callback(loop.call_soon_threadsafe, loop.stop)
            stack.callback(lambda: Awaited(loop, loop).shutdown_asyncgens())

        def connect(*args, **kwargs):
            client = Client(*args, **kwargs) if request.param == "sync" else Awaited(AsyncClient(*args, **kwargs), loop)
            return stack.enter_context(closing(client))

        yield connect


@pytest.fixture
def relay(server):
    with closing(Relay(server.http.base_url.port)) as relay:
        yield relay


@pytest.fixture
def memory(relay, agent, connect):
    """A client with an agent's key, behind the relay."""
    return connect(relay.url, agent.key)


@pytest.fixture
def admin(relay, operator, connect):
    return connect(relay.url, operator.key)


@pytest.fixture
def background():
    pool = ThreadPoolExecutor()
    yield pool.submit
    pool.shutdown(wait=False)
