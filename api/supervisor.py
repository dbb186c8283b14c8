"""`elysium serve --workers N`: a parent process, and workers that accept connections from its socket.

uvicorn's own supervisor cannot be used: it runs only its own server class, and its workers outlive a killed parent.
"""

import asyncio
import logging
import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass

from api.runner import GRACE_SECONDS, Server, listen, publish_url
from api.server.config import Config
from api.server.parent import Parent
from api.server.services import OperatorKey, open_installation
from models.db.store import system_clock
from models.errors import StartupError
from search.index.client import Meili, MeiliError
from search.index.process import run_meilisearch
from search.workers import running

log = logging.getLogger(__name__)

WATCH_SECONDS = 0.1
PROBE_SECONDS = 2
RETRY_SECONDS = 3
# A worker that takes longer than this to stop is killed.
STOP_SECONDS = GRACE_SECONDS + 10

# Forking would copy the parent's threads' locks, its connections, and the pipe whose closing ends Meilisearch.
_context = multiprocessing.get_context("spawn")


@dataclass(frozen=True)
class Supervisor:
    config: Config
    # Runs first in each worker, so it must be a function that a new process can import.
    prepare_process: Callable[[Config], None]
    on_ready: Callable[[Config, str, OperatorKey], None]

    def run(self) -> None:
        if not self.config.database_url:
            raise StartupError(
                "ELYSIUM_WORKERS (--workers) above 1 needs PostgreSQL, because on SQLite processes cannot share locks "
                "and events. Set ELYSIUM_DATABASE_URL, or use one worker."
            )
        with suppress(asyncio.CancelledError):
            asyncio.run(self._serve())

    async def _serve(self) -> None:
        config, task = self.config, asyncio.current_task()
        assert task
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, lambda: task.cancelling() or task.cancel())
        async with AsyncExitStack() as stack:
            _, key = await stack.enter_async_context(open_installation(config, system_clock))
            meili = None
            if not config.meili_url:
                meili = await stack.enter_async_context(run_meilisearch(config.data_dir / "meilisearch"))
                await stack.enter_async_context(running(_probe(meili)))
            workers: list[Worker] = []
            stack.push_async_callback(_stop, workers)
            # The socket closes before the workers stop, so that new connections are refused and not left waiting.
            listener = stack.enter_context(listen(config))
            workers.extend(Worker(self, listener, meili) for _ in range(config.workers))
            for worker in workers:
                if problem := await worker.started():
                    raise StartupError(problem)
            self.on_ready(config, publish_url(config, listener), key)

            async def keep_running(place: int) -> None:
                while True:
                    code = await workers[place].ended()
                    log.warning("Restarting a worker: process %s ended with %s.", workers[place].process.pid, code)
                    workers[place] = Worker(self, listener, meili)
                    if problem := await workers[place].started():
                        log.error("%s", problem)
                        await asyncio.sleep(RETRY_SECONDS)

            async with asyncio.TaskGroup() as group:
                for place in range(config.workers):
                    group.create_task(keep_running(place))


class Worker:
    """The parent's handle on one worker process, which it starts."""

    def __init__(self, supervisor: Supervisor, listener: socket.socket, meili: Meili | None) -> None:
        self._meili = meili
        self._pipe, theirs = _context.Pipe()
        parent = Parent(theirs, meili.url, meili.key) if meili else Parent(theirs)
        self._meili_url = parent.meili_url
        arguments = (supervisor.config, supervisor.prepare_process, listener, parent)
        self.process = _context.Process(target=_work, args=arguments)
        with theirs:
            self.process.start()

    async def started(self) -> str | None:
        """Wait until it serves. Returns the reason if it never will."""
        while not self._pipe.poll():
            await asyncio.sleep(WATCH_SECONDS)
        try:
            problem: str | None = self._pipe.recv()
        except (EOFError, OSError):
            return "A worker ended while it was starting."
        return problem

    async def ended(self) -> int:
        """Wait for its exit code, and meanwhile tell it where Meilisearch listens."""
        while (code := self.process.exitcode) is None:
            if self._meili and self._meili.url != self._meili_url:
                self._meili_url = self._meili.url
                with suppress(OSError):
                    self._pipe.send(self._meili_url)
            await asyncio.sleep(WATCH_SECONDS)
        self._pipe.close()
        return code


async def _stop(workers: list[Worker]) -> None:
    for worker in workers:
        worker.process.terminate()
    with suppress(TimeoutError):
        async with asyncio.timeout(STOP_SECONDS):
            for worker in workers:
                await worker.ended()
    for worker in workers:
        worker.process.kill()
        worker.process.join()


async def _probe(meili: Meili) -> None:
    """A frozen Meilisearch is restarted when its parent's requests time out, and the parent makes no others."""
    while True:
        await asyncio.sleep(PROBE_SECONDS)
        with suppress(MeiliError):
            await meili.search([])


def _work(config: Config, prepare_process: Callable[[Config], None], listener: socket.socket, parent: Parent) -> None:
    """The main function of a worker process."""
    with suppress(KeyboardInterrupt):
        prepare_process(config)
        threading.Thread(target=_stop_with_parent, daemon=True).start()

        def report(problem: str | None) -> None:
            with suppress(OSError):  # The parent may be gone.
                parent.pipe.send(problem)

        try:
            Server(config, lambda _: report(None), parent=parent).run([listener])
        except StartupError as error:
            report(str(error))
            sys.exit(1)


def _stop_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(STOP_SECONDS)
    os.kill(os.getpid(), signal.SIGKILL)
