"""Work that goes on in the background for as long as the engine is open."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any

log = logging.getLogger(__name__)

IDLE_SECONDS = 5
RETRY_SECONDS = 0.5
# Work that nobody is waiting for starts this long after it is announced, and shares a batch with what follows.
GATHER_SECONDS = 1


class WorkerError(Exception):
    """A failure whose message is safe to show and to log: it holds no address, key or document text."""


@asynccontextmanager
async def running(work: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    task = asyncio.create_task(work)
    try:
        yield
    finally:
        # It is cancelled repeatedly, because a database driver may turn a cancellation into another error.
        while not task.done():
            task.cancel()
            await asyncio.wait([task], timeout=0.1)


class Worker:
    """Runs `step` when woken, at intervals, and after a failure.

    `step` is told whether it is urgent, as it is at the start, when hurried, and until it returns that no work is left.
    """

    def __init__(self, name: str, step: Callable[[bool], Awaitable[bool]]) -> None:
        self.problem: str | None = None
        self._name = name
        self._step = step
        self._woken = asyncio.Event()
        self._hurried = asyncio.Event()

    def wake(self) -> None:
        self._woken.set()

    def hurry(self) -> None:
        """Start at once, since somebody is waiting for the work."""
        self._woken.set()
        self._hurried.set()

    async def run(self) -> None:
        more = True
        while True:
            urgent, more = more or self._hurried.is_set(), True
            self._woken.clear()
            self._hurried.clear()
            try:
                more = await self._step(urgent)
            except Exception as error:
                # Only the type of other errors is shown, because a database's message may quote a document.
                problem = str(error) if isinstance(error, WorkerError) else f"It failed with {type(error).__name__}."
                if problem != self.problem:
                    log.warning("%s is held up, and will be retried. %s", self._name, problem)
                self.problem = problem
                await asyncio.sleep(RETRY_SECONDS)
                continue
            if self.problem:
                log.info("%s works again", self._name)
            self.problem = None
            if not more:
                await _wait(self._woken, IDLE_SECONDS)
                await _wait(self._hurried, GATHER_SECONDS)


async def _wait(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
