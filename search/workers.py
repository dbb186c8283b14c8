"""Work that goes on in the background for as long as the engine is open."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any

from search.index.client import MeiliError

log = logging.getLogger(__name__)

IDLE_SECONDS = 2
RETRY_SECONDS = 0.5
# Lets writes that come in a stream share a round, and its commit.
GATHER_SECONDS = 0.05


@asynccontextmanager
async def running(work: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    task = asyncio.create_task(work)
    try:
        yield
    finally:
        # Again and again: a database driver that is cleaning up may turn a cancellation into another error.
        while not task.done():
            task.cancel()
            await asyncio.wait([task], timeout=0.1)


class Worker:
    """Repeats `step`, which says whether more is waiting: when woken, now and then, and after any failure."""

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
                # Only the type of other errors: a database's message may quote a note.
                problem = str(error) if isinstance(error, MeiliError) else f"It failed with {type(error).__name__}."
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
