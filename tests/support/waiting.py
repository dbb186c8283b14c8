import asyncio
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta


class Clock:
    """Stands still until a test moves it."""

    def __init__(self):
        self.reset()

    def reset(self):
        self.now = datetime(2026, 3, 2, 9, tzinfo=UTC)

    def __call__(self):
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)

    def ago(self, **span):
        return (self.now - timedelta(**span)).isoformat()

    def ahead(self, **span):
        return (self.now + timedelta(**span)).isoformat()


def eventually(condition, seconds=60):
    """Wait for another thread or process to make `condition` true, and return its value."""
    deadline, pause = time.monotonic() + seconds, 0.005
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(pause)
        pause = min(pause * 1.5, 0.1)
    return value


def free_port():
    """A port that the system gives to nobody else for a minute, because a closed connection lingers on it."""
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.create_connection(listener.getsockname()):
        listener.accept()[0].close()
        return listener.getsockname()[1]


def at_once(calls):
    """Run the calls in parallel, and return their results in order."""
    with ThreadPoolExecutor(len(calls)) as pool:
        return [future.result() for future in [pool.submit(call) for call in calls]]


def in_thread(coroutine):
    """`asyncio.run`, also where this thread already has a loop, as it does under Playwright."""
    return at_once([lambda: asyncio.run(coroutine)])[0]
