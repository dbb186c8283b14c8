"""`elysium serve --workers N`: a parent process, and workers that accept connections from its socket.

The parent holds the locks, sets up the operator's key, and runs Meilisearch unless the settings name one. uvicorn's own
supervisor cannot be used: it runs only its own server class, and its workers outlive a killed parent.
"""

import asyncio
import logging
import multiprocessing
import os
import signal
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection

from api.runner import GRACE_SECONDS, Server, listen, prepare_process, publish_url
from api.server.config import Config
from api.server.services import OperatorKey, open_installation
from models.db.store import system_clock
from models.errors import StartupError
from search.index.client import Address, MeiliError
from search.index.process import meilisearch_for

log = logging.getLogger(__name__)

WATCH_SECONDS = 0.1
PROBE_SECONDS = 2
RETRY_SECONDS = 3
# A worker that takes longer than this to stop is killed.
STOP_SECONDS = GRACE_SECONDS + 10

# Forking would copy the parent's threads' locks, its connections, and the pipe whose closing ends Meilisearch.
_context = multiprocessing.get_context("spawn")


async def supervise(config: Config, on_ready: Callable[[str, OperatorKey], None]) -> None:
    """Serve until SIGINT or SIGTERM."""
    if not config.database_url:
        raise StartupError(
            "ELYSIUM_WORKERS (--workers) above 1 needs PostgreSQL, because on SQLite processes cannot share locks "
            "and events. Set ELYSIUM_DATABASE_URL, or use one worker."
        )
    task, starts = asyncio.current_task(), [asyncio.Future[str | None]() for _ in range(config.workers)]
    assert task
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, lambda: task.cancelling() or task.cancel())
    try:
        async with (
            open_installation(config, system_clock) as (_, key),
            meilisearch_for(config, config.data_dir) as meili,
            asyncio.TaskGroup() as workers,
        ):
            # The socket closes before the workers stop, so that new connections are refused and not left waiting.
            with listen(config) as listener:
                for started in starts:
                    workers.create_task(_keep_running(started, config, listener, meili.address))
                for outcome in asyncio.as_completed(starts):
                    if problem := await outcome:
                        raise StartupError(problem)
                on_ready(publish_url(config, listener), key)
                # A frozen Meilisearch is restarted when its parent's requests time out, and the parent makes no others.
                while True:
                    await asyncio.sleep(PROBE_SECONDS)
                    with suppress(MeiliError):
                        await meili.search([])
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None


async def _keep_running(started: asyncio.Future[str | None], *arguments: object) -> None:
    """Run a worker, and another whenever it ends. `started` gets the reason why the first never served, or None."""
    while True:
        reports, theirs = _context.Pipe(duplex=False)
        process = _context.Process(target=_work, args=(theirs, *arguments))
        with theirs:
            process.start()
        try:
            problem = await _report(reports)
            if not started.done():
                started.set_result(problem)
            elif problem:
                log.error("%s", problem)
            while process.is_alive():
                await asyncio.sleep(WATCH_SECONDS)
        finally:
            process.terminate()
            await asyncio.to_thread(process.join, STOP_SECONDS)
            process.kill()
        await asyncio.sleep(RETRY_SECONDS if problem else 0)
        log.warning("Restarting a worker: process %s ended with %s.", process.pid, process.exitcode)


async def _report(reports: Connection) -> str | None:
    with reports, suppress(EOFError):
        while not reports.poll():
            await asyncio.sleep(WATCH_SECONDS)
        return reports.recv_bytes().decode() or None
    return "A worker ended while it was starting."


def _work(reports: Connection, config: Config, listener: socket.socket, meili: Address) -> None:
    """The main function of a worker process."""

    def report(problem: str) -> None:
        with suppress(OSError):  # The parent may be gone.
            reports.send_bytes(problem.encode())

    with suppress(KeyboardInterrupt):
        prepare_process(config)
        # The parent may stop a worker that is starting or exiting, where a KeyboardInterrupt would print a traceback.
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        threading.Thread(target=_stop_with_parent, daemon=True).start()
        try:
            Server(config, lambda _: report(""), parent=meili).run([listener])
        except StartupError as error:
            report(str(error))


def _stop_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(STOP_SECONDS)
    os.kill(os.getpid(), signal.SIGKILL)
