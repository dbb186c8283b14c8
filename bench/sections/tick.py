"""The scheduler's tick among many agents, run in this process so that its SQL can be counted."""

import asyncio
import logging
import time
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from api.server.config import Config
from bench.harness.run import Run
from bench.harness.table import Row, milliseconds
from models.db.database import open_store
from models.tables.agents import Agent, Scope
from scheduler.ticker import Ticker
from scheduler.webhooks.dispatcher import Dispatcher
from scheduler.worker import ModelWorker


class Queries(logging.Handler):
    count = 0

    def emit(self, record: logging.LogRecord) -> None:
        self.count += 1


def tick(run: Run) -> Iterator[Row]:
    sizes = (100, 1_000 if run.quick else 10_000)
    few, many = (asyncio.run(_ticks(run.new_folder() / "elysium.db", size)) for size in sizes)
    for case, (before, _), (queries, seconds) in zip(("none due", "all due"), few, many, strict=True):
        name = f"A tick with {sizes[1]:,} agents, {case}"
        target = f"as with {sizes[0]} agents: {before} queries"
        yield Row(name, f"{queries} queries, {milliseconds(seconds)}", target=target, met=queries <= before)


async def _ticks(database: Path, agents: int) -> list[tuple[int, float]]:
    """The queries and seconds of a tick with no agent due, then with all due."""
    config, log = Config(), logging.getLogger("tortoise.db_client")
    async with (
        open_store(database) as store,
        ModelWorker(store, config, []).working() as worker,
        Dispatcher(store, config).working() as dispatcher,
    ):
        start = store.now() - timedelta(days=2)
        await Agent.bulk_create([Agent(name=f"a{n}", created_at=start) for n in range(agents)])
        own = {"name": "", "last_active_at": start, "period_started_at": start}
        await Scope.bulk_create([Scope(id=-agent.id, agent_id=agent.id, **own) for agent in await Agent.all()])
        ticker = Ticker(store, config.timing, worker, dispatcher, config.wakeups_per_tick, database)
        results = []
        for thoughts in (0, config.reflection_min_thoughts):
            await Scope.all().update(new_thoughts=thoughts)
            queries, began = Queries(), time.perf_counter()
            log.setLevel(logging.DEBUG)
            log.addHandler(queries)
            await ticker.tick()
            log.removeHandler(queries)
            log.setLevel(logging.NOTSET)
            results.append((queries.count, time.perf_counter() - began))
    return results
