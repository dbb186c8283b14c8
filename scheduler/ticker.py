"""The tick. APScheduler only keeps time: all state is in the database, so restarts and other processes are harmless."""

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
    def __init__(self, store: Store, environment: Timing, reflector: Reflector, wakeups_a_tick: int) -> None:
        self._store = store
        self._environment = environment
        self._reflector = reflector
        self._most = wakeups_a_tick
        self._ticking: asyncio.Task[None] | None = None

    async def tick(self) -> None:
        store = self._store
        for agent_id in await claims.overdue(store.now(), self._most):
            await _contained(claims.advance(store, agent_id))
        server = await timing.of_server(self._environment)
        for agent_id in await wakeups.due(server, store.now(), self._most):
            await _contained(wakeups.wake(store, agent_id, server))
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
        if self._ticking:
            await self._ticking

    async def _start(self) -> None:
        """The tick runs apart from the job, because APScheduler cancels its jobs at shutdown."""
        if self._ticking is None or self._ticking.done():
            self._ticking = self._store.spawn(_contained(self.tick()))


async def _contained(work: Awaitable[None]) -> None:
    """One agent's failure must not cost the others their turn, nor one tick's the next."""
    try:
        await work
    except ServiceError as refusal:
        log.info("A step of the tick was refused: %s", refusal.code)
    except Exception as error:
        if cause := outage(error):
            log.warning("The tick could not finish. %s", cause)
        else:
            log.exception("The tick failed")
