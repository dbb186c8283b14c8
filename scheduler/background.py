"""Short tasks that nobody awaits."""

import asyncio
import logging
from collections.abc import Coroutine
from typing import Any

from models.db.store import Store

log = logging.getLogger(__name__)


class Background:
    """A task that fails is logged by the error's type alone, because a database's message may quote a note."""

    def __init__(self, store: Store, name: str) -> None:
        self._store = store
        self._name = name
        self._tasks: set[asyncio.Task[None]] = set()

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        async def log_errors() -> None:
            try:
                await work
            except Exception as error:
                log.warning("%s is held up by %s, and will be retried.", self._name, type(error).__name__)

        task = self._store.spawn(log_errors())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def idle(self) -> None:
        while self._tasks:
            await asyncio.wait(self._tasks)
