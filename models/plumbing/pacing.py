"""Sharing the event loop fairly: long work gives way, so that one large request does not stall the others."""

import asyncio
import os
import time
from collections.abc import AsyncIterator, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from typing import TypeVar
from weakref import WeakKeyDictionary, WeakValueDictionary

T = TypeVar("T")

SLICE_SECONDS = 0.002
PAUSE_SECONDS = 0.001

_pauses: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Lock] = WeakKeyDictionary()
# More threads than cores would only take the event loop's share of them.
_compute_threads = ThreadPoolExecutor(max(os.cpu_count() or 0, 2), "compute")
_bulk_threads = ThreadPoolExecutor(4, "bulk")
_bulk_locks: WeakValueDictionary[int | None, asyncio.Lock] = WeakValueDictionary()
# The id of the API key whose request is running, or None in the background.
current_key: ContextVar[int | None] = ContextVar("current_key", default=None)


async def pause() -> None:
    """Let other requests run. Long jobs pause one after another, so many of them delay a request no more than one."""
    async with _pauses.setdefault(asyncio.get_running_loop(), asyncio.Lock()):
        await asyncio.sleep(PAUSE_SECONDS)


async def paced(items: Iterable[T]) -> AsyncIterator[T]:
    """Iterate with a pause after each slice of work. A short loop never pauses."""
    deadline = time.perf_counter() + SLICE_SECONDS
    for item in items:
        if time.perf_counter() > deadline:
            await pause()
            deadline = time.perf_counter() + SLICE_SECONDS
        yield item


async def offload(work: Callable[..., T], *arguments: object) -> T:
    """Run long Python code that cannot be paced, such as a library's. Each key uses one thread at a time."""
    async with _bulk_locks.setdefault(current_key.get(), asyncio.Lock()):
        return await asyncio.get_running_loop().run_in_executor(_bulk_threads, work, *arguments)


def in_thread(work: Callable[..., T], *arguments: object) -> asyncio.Future[T]:
    """Start short work that releases the GIL. Unlike `asyncio.to_thread`, it begins before it is awaited."""
    return asyncio.get_running_loop().run_in_executor(_compute_threads, work, *arguments)
