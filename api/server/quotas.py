"""How much one key may ask of this process."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from models import bounds
from models.db.store import Clock
from models.errors import Code, ServiceError

WINDOW = timedelta(minutes=1)


class RateLimit:
    """Each key's minute starts with its first request."""

    def __init__(self, most: int, clock: Clock) -> None:
        self._most = most
        self._now = clock
        self._windows: dict[int, tuple[datetime, int]] = {}

    def spend(self, key_id: int) -> None:
        if not self._most:
            return
        now = self._now()
        start, used = self._windows.get(key_id, (now, 0))
        if not start <= now < start + WINDOW:
            start, used = now, 0
        if used >= self._most:
            wait = math.ceil((start + WINDOW - now).total_seconds())
            message = f"This key has made its {self._most:,} requests a minute (ELYSIUM_RATE_LIMIT). Retry in {wait} s."
            raise ServiceError(Code.RATE_LIMITED, message, retryAfter=wait)
        self._windows[key_id] = start, used + 1


class ConcurrencyLimit:
    """Things that a key holds open."""

    def __init__(self, most: int, what: str) -> None:
        self._most = most
        self._what = what
        self._held: Counter[int] = Counter()

    def total(self) -> int:
        return self._held.total()

    @contextmanager
    def holding(self, key_id: int) -> Iterator[None]:
        bounds.capacity(self._held[key_id] + 1, self._most, self._what, "Close one, or use another key.")
        self._held[key_id] += 1
        try:
            yield
        finally:
            self._held[key_id] -= 1
