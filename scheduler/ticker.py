"""The periodic tick. All its state is in the database, so it is safe across restarts and in several processes."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.triggers.interval import IntervalTrigger

from models import bounds, clock_repair
from models.agents import timing
from models.agents.timing import Timing
from models.conversations import extractions, queue
from models.db import idempotency, reserve, safety_copy
from models.db.events import Event, Topic
from models.db.outages import outage
from models.db.store import Store
from models.errors import ServiceError
from models.notes import expiry, promises
from models.reflections import claims, shown, wakeups
from models.tables.agents import Agent
from models.webhooks import outbox
from scheduler import retention
from scheduler.webhooks.dispatcher import Dispatcher
from scheduler.worker import ModelWorker
from search.workers import running

log = logging.getLogger(__name__)

CLOCK_CHECK_SECONDS = 1
MIN_JUMP_SECONDS = 5
# After a jump ahead every idempotency key or message may look old, so none is deleted until the clock has had time to
# be corrected.
PRUNING_PAUSE_SECONDS = 3_600


class _Interval(IntervalTrigger):  # type: ignore[misc]
    """Counts from the present. The stock trigger would list every run that a jump ahead has skipped."""

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime:
        interval: timedelta = self.interval
        return now + interval if previous_fire_time else now


@dataclass
class Ticker:
    store: Store
    environment: Timing
    worker: ModelWorker
    dispatcher: Dispatcher
    # The most that one tick takes up of each kind of work.
    batch_size: int
    database_file: Path

    def __post_init__(self) -> None:
        self._task: asyncio.Task[None] | None = None
        self._clock_offset = _clock_offset()
        self._prune_from = time.monotonic()
        # The latest time that may have been stored since the last repair. Nothing is known of earlier runs.
        self._latest_time = datetime.max.replace(tzinfo=UTC)

    async def tick(self) -> None:
        store = self.store
        async with store.reserve_lock:
            await asyncio.to_thread(reserve.keep, self.database_file)
        await _log_errors(store.remove_erased_traces())
        for leases in (claims.LEASES, extractions.LEASES):
            for agent_id in await leases.overdue(store.now(), self.batch_size):
                await _log_errors(store.write(agent_id, leases.advance))
            await _log_errors(leases.release_orphans(store))
        for agent in await store.rows(Agent, "SELECT * FROM agent WHERE next_expiry_at <= ?", store.now()):
            await _log_errors(expiry.catch_up(store, agent))
        server = await timing.of_server(self.environment)
        for scope in await wakeups.due(store, server, self.batch_size):
            await _log_errors(wakeups.wake(store, scope, server))
        for agent_id, note_ids in (await promises.awaiting_announcement(store)).items():
            await _log_errors(promises.announce(store, agent_id, note_ids))
        for agent_id in await queue.unannounced(store):
            await _log_errors(store.write(agent_id, queue.announce))
        await self.dispatcher.poll()
        await self.worker.poll()
        # Conversations fall due without a write. Every process ticks, so each tells only its own subscribers.
        store.events.publish(Event(Topic.EXTRACTION_DUE))
        if time.monotonic() >= self._prune_from:
            await _log_errors(idempotency.expire(store.now()))
            await _log_errors(shown.expire(store.now()))
            await _log_errors(outbox.prune(store))
            for agent in await store.rows(Agent, "SELECT * FROM agent WHERE retention_days > 0"):
                await _log_errors(retention.enforce(store, agent))
            await _log_errors(asyncio.to_thread(safety_copy.expire, self.database_file, store.now()))
        if store.now() + bounds.CLOCK_SKEW < self._latest_time:
            await clock_repair.repair(store)
            self._latest_time = store.now()

    @asynccontextmanager
    async def running(self, seconds: float) -> AsyncIterator[None]:
        scheduler = AsyncIOScheduler(timezone=UTC)
        # Without a grace time of None, a tick that the event loop reaches a second late is skipped.
        job = scheduler.add_job(self._start, _Interval(seconds=seconds, timezone=UTC), misfire_grace_time=None)

        async def watch_clock() -> None:
            """APScheduler waits for a time of day, so a clock that is set back would hold up the tick as long."""
            while True:
                await asyncio.sleep(CLOCK_CHECK_SECONDS)
                self._check_clock()
                now = datetime.now(UTC)
                if job.next_run_time > now + timedelta(seconds=seconds):
                    job.modify(next_run_time=now)

        scheduler.start()
        try:
            with self.store.events.watching(self._note_time):
                async with running(watch_clock()):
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
        self._check_clock()
        if self._task is None or self._task.done():
            self._task = self.store.spawn(_log_errors(self.tick()))

    def _note_time(self, _: Event) -> None:
        self._latest_time = max(self._latest_time, self.store.now())

    def _check_clock(self) -> None:
        before, self._clock_offset = self._clock_offset, _clock_offset()
        jump = self._clock_offset - before
        size = timedelta(seconds=round(abs(jump)))
        if jump >= MIN_JUMP_SECONDS:
            log.warning("The system clock jumped ahead by %s, or the machine was suspended.", size)
            self._prune_from = time.monotonic() + PRUNING_PAUSE_SECONDS
        elif jump <= -MIN_JUMP_SECONDS:
            log.warning("The system clock was set back by %s.", size)


def _clock_offset() -> float:
    """How far the system clock is from the monotonic one. That stays the same until the system clock is set."""
    return datetime.now(UTC).timestamp() - time.monotonic()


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
