"""Rate and concurrency limits for each API key, counted in this process."""

import asyncio
import math
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from weakref import WeakValueDictionary

from models import bounds
from models.db.store import Clock
from models.errors import Code, ServiceError

WINDOW = timedelta(minutes=1)
CONCURRENT_READS = 8


class RateLimit:
    """A fixed window of one minute, which starts with the key's first request."""

    def __init__(self, limit: int, clock: Clock) -> None:
        self._limit = limit
        self._now = clock
        self._windows: dict[int, tuple[datetime, int]] = {}

    def consume(self, key_id: int) -> None:
        if not self._limit:
            return
        now = self._now()
        start, used = self._windows.get(key_id, (now, 0))
        if not start <= now < start + WINDOW:
            start, used = now, 0
        if used >= self._limit:
            wait = math.ceil((start + WINDOW - now).total_seconds())
            message = (
                f"This key has made its {self._limit:,} requests a minute (ELYSIUM_RATE_LIMIT). Retry in {wait} s."
            )
            raise ServiceError(Code.RATE_LIMITED, message, retryAfter=wait)
        self._windows[key_id] = start, used + 1


class ConcurrencyLimit:
    """Limits how many websockets or subscriptions a key has open."""

    def __init__(self, limit: int, description: str) -> None:
        self._limit = limit
        self._description = description
        self._open: Counter[int] = Counter()

    def total(self) -> int:
        return self._open.total()

    @contextmanager
    def acquire(self, key_id: int) -> Iterator[None]:
        bounds.capacity(self._open[key_id] + 1, self._limit, self._description, "Close one, or use another key.")
        self._open[key_id] += 1
        try:
            yield
        finally:
            self._open[key_id] -= 1


class ReadSlots:
    """Limits how many queries and briefings a key runs at once. Further ones wait, and are not refused."""

    def __init__(self) -> None:
        self._semaphores: WeakValueDictionary[int, asyncio.Semaphore] = WeakValueDictionary()

    def of(self, key_id: int) -> asyncio.Semaphore:
        return self._semaphores.get(key_id) or self._semaphores.setdefault(key_id, asyncio.Semaphore(CONCURRENT_READS))
