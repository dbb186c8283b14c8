"""The periodic tick. All its state is in the database, so it is safe across restarts and in several processes."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from datetime import UTC, datetime

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from models.agents import timing
from models.agents.timing import Timing
from models.db import idempotency
from models.db.outages import outage
from models.db.store import Store
from models.errors import ServiceError
from models.reflections import claims, wakeups
from scheduler.reflection.reflector import Reflector

log = logging.getLogger(__name__)


class Ticker:
    def __init__(self, store: Store, environment: Timing, reflector: Reflector, wakeups_per_tick: int) -> None:
        self._store = store
        self._environment = environment
        self._reflector = reflector
        self._batch_size = wakeups_per_tick
        self._task: asyncio.Task[None] | None = None

    async def tick(self) -> None:
        store = self._store
        for agent_id in await claims.overdue(store.now(), self._batch_size):
            await _log_errors(claims.advance(store, agent_id))
        server = await timing.of_server(self._environment)
        for agent_id in await wakeups.due(server, store.now(), self._batch_size):
            await _log_errors(wakeups.wake(store, agent_id, server))
        await _log_errors(claims.release_orphans(store))
        await self._reflector.poll()
        await idempotency.expire(store.now())
        if store.wal_holds_erased:
            await store.truncate_wal()

    @asynccontextmanager
    async def running(self, seconds: float) -> AsyncIterator[None]:
        scheduler = AsyncIOScheduler(timezone=UTC)
        # Without a grace time of None, a tick that the event loop reaches a second late is skipped.
        scheduler.add_job(
            self._start, "interval", seconds=seconds, misfire_grace_time=None, next_run_time=datetime.now(UTC)
        )
        scheduler.start()
        try:
            yield
        finally:
            scheduler.shutdown(wait=False)
            await asyncio.sleep(0)  # The scheduler stops on the loop's next turn.
            await self.idle()

    async def idle(self) -> None:
        if self._task:
            await self._task

    async def _start(self) -> None:
        """The tick runs in its own task, because APScheduler cancels its jobs at shutdown."""
        if self._task is None or self._task.done():
            self._task = self._store.spawn(_log_errors(self.tick()))


async def _log_errors(work: Awaitable[None]) -> None:
    """Logs an error instead of raising it, so that other agents and later ticks still run."""
    try:
        await work
    except ServiceError as error:
        log.info("A step of the tick was refused: %s", error.code)
    except Exception as error:
        if cause := outage(error):
            log.warning("The tick could not finish. %s", cause)
        else:
            log.exception("The tick failed")
