"""Work that goes on in the background for as long as the engine is open."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any

log = logging.getLogger(__name__)

IDLE_SECONDS = 2
RETRY_SECONDS = 0.5
# This pause lets a stream of writes share one batch and one commit.
GATHER_SECONDS = 0.05


class WorkerError(Exception):
    """A failure whose message is safe to show and to log: it holds no address, key or note text."""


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
    """Runs `step` when woken, at intervals, and after a failure. `step` returns whether more work is waiting."""

    def __init__(self, name: str, step: Callable[[], Awaitable[bool]]) -> None:
        self.problem: str | None = None
        self._name = name
        self._step = step
        self._woken = asyncio.Event()

    def wake(self) -> None:
        self._woken.set()

    async def run(self) -> None:
        while True:
            self._woken.clear()
            try:
                more = await self._step()
            except Exception as error:
                # Only the type of other errors is shown, because a database's message may quote a note.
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
                await asyncio.sleep(GATHER_SECONDS)
                with suppress(TimeoutError):
                    async with asyncio.timeout(IDLE_SECONDS):
                        await self._woken.wait()
