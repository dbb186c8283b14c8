"""What the model's worker and the webhooks' dispatcher share: each looks for due work, and makes requests for it."""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from typing import Any, Self, TypeVar

from models.db.events import Event, Topic
from models.db.store import Store

log = logging.getLogger(__name__)

T = TypeVar("T")


class Poller(ABC):
    """Polls when the tick asks, when its timer ends, and after each event of `topics`."""

    name: str
    topics: tuple[Topic, ...]

    def __init__(self, store: Store) -> None:
        self._store = store
        self._closing = self._poll_queued = False
        self._poll_lock = asyncio.Lock()
        self._timer: asyncio.TimerHandle | None = None
        self._spawned: set[asyncio.Task[None]] = set()
        self._requests: set[asyncio.Task[Any]] = set()

    async def poll(self) -> None:
        """Start on what is due, without waiting for any request."""
        async with self._poll_lock:
            self._poll_queued = False
            if not self._closing:
                await self._start_due()

    async def idle(self) -> None:
        while self._spawned:
            await asyncio.wait(self._spawned)

    @asynccontextmanager
    async def working(self) -> AsyncIterator[Self]:
        def on_event(event: Event) -> None:
            if event.topic in self.topics:
                self._poll_soon()

        try:
            with self._store.events.watching(on_event):
                yield self
        finally:
            self._closing = True
            for request in self._requests:
                request.cancel()
            await self.idle()

    @abstractmethod
    async def _start_due(self) -> None: ...

    def _poll_soon(self) -> None:
        if not self._poll_queued and not self._closing:
            self._poll_queued = True
            self._spawn(self.poll())

    def _poll_after(self, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(seconds, self._poll_soon)

    def _request(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Start a request to another server. A shutdown cancels these, and waits for all other work."""
        self._requests.add(request := asyncio.create_task(work))
        request.add_done_callback(self._requests.discard)
        if self._closing:
            request.cancel()
        return request

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        """Start work that nobody awaits. Only an error's type is logged, as a database's message may quote a note."""

        async def log_errors() -> None:
            try:
                await work
            except Exception as error:
                log.warning("%s is held up by %s, and will be retried.", self.name, type(error).__name__)

        self._spawned.add(task := self._store.spawn(log_errors()))
        task.add_done_callback(self._spawned.discard)
