"""The connection to the server: its address, and the I/O that differs between the two clients.

All other logic is written once, as coroutines over a `Transport`. Those of `SyncTransport` block and never suspend, so
`run_sync` runs them without an event loop. The sync client therefore works in any thread and in a notebook, and Ctrl-C
stops it as usual.
"""

import inspect
import ipaddress
import os
import sys
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import httpx

from elysium_client.errors import InvalidError, UnauthenticatedError

if TYPE_CHECKING:
    import asyncio

    from websockets.sync.client import ClientConnection

T = TypeVar("T")
Job = Callable[[], Coroutine[Any, Any, None]]
DEFAULT_URL = "http://127.0.0.1:8000"


class Address:
    """Where the server is, and the options with which httpx and websockets connect to it."""

    def __init__(self, url: str | None, key: str | None, timeout: float) -> None:
        self.endpoint = endpoint = _endpoint(url or os.environ.get("ELYSIUM_URL") or DEFAULT_URL)
        self.url = str(endpoint).removesuffix("/graphql")
        self.headers = {"Authorization": f"Bearer {_key(key)}"}
        # A proxy named in the environment cannot reach a server on loopback, and should not see its key.
        is_direct = _is_loopback(endpoint.host)
        self.http_options: dict[str, Any] = {
            "headers": {**self.headers, "Content-Type": "application/json"},
            "timeout": httpx.Timeout(timeout, connect=min(timeout, 10), pool=None),
            # Loading the certificates takes 25 ms, and plain HTTP has no use for them. A proxy has its own.
            "verify": endpoint.scheme == "https",
            # A mount of None exempts the host from proxies, and leaves SSL_CERT_FILE in force.
            "mounts": {f"all://{endpoint.netloc.decode()}": None} if is_direct else None,
        }
        self.socket_options: dict[str, Any] = {
            "uri": "ws" + str(endpoint).removeprefix("http"),
            "subprotocols": ["graphql-transport-ws"],
            "proxy": None if is_direct else True,
            "open_timeout": timeout,
            "close_timeout": 1,
            "max_size": None,
        }


def _key(given: str | None) -> str:
    """An empty key is the caller's mistake. It must not fall back on ELYSIUM_KEY, which may have more rights."""
    key = (os.environ.get("ELYSIUM_KEY", "") if given is None else given).strip()
    if not key:
        raise UnauthenticatedError("No key was given. Pass one, or set ELYSIUM_KEY.", {"field": "key"})
    if not (key.isascii() and key.isprintable()):
        raise UnauthenticatedError("The key holds a character that no key has. Copy it again.", {"field": "key"})
    return key


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _endpoint(url: str) -> httpx.URL:
    """Takes the server's address, with or without `/graphql`. A sign-in link also works."""
    with suppress(httpx.InvalidURL, ValueError):
        parsed = httpx.URL(url.strip())
        if parsed.scheme in ("http", "https") and parsed.host and 0 < (parsed.port or 80) < 2**16:
            path = parsed.path.rstrip("/").removesuffix("/graphql") + "/graphql"
            return parsed.copy_with(path=path, query=None, fragment=None, userinfo=b"")
    raise InvalidError(f"`url` must be an address such as {DEFAULT_URL}.", {"field": "url"})


class Socket(Protocol):
    async def send(self, message: str, /) -> None: ...
    async def recv(self) -> str | bytes: ...
    async def close(self) -> None: ...


class Transport(Protocol):
    address: Address
    sockets: set[Socket]
    _closed: "threading.Event | asyncio.Event"

    @property
    def closed(self) -> bool:
        return self._closed.is_set()

    async def close(self) -> None:
        self._closed.set()
        for socket in list(self.sockets):
            await socket.close()
            self.sockets.discard(socket)

    async def post(self, body: bytes) -> httpx.Response: ...
    async def socket(self) -> Socket: ...

    async def sleep(self, seconds: float) -> None:
        """Ends early if the transport is closed."""

    def repeating(self, job: Job, seconds: float) -> AbstractAsyncContextManager[None]:
        """Runs the job at this interval, in the background, until the block ends."""

    async def call(self, callback: Callable[[Any], Any], argument: object) -> Any:
        """Runs the user's callback without blocking the background job."""


def run_sync(work: Awaitable[T]) -> T:
    steps = work.__await__()
    try:
        next(steps)
    except StopIteration as end:
        result: T = end.value
        return result
    raise AssertionError("A coroutine of the sync client suspended.")


class SyncTransport(Transport):
    def __init__(self, address: Address) -> None:
        self.address, self.sockets = address, set()
        self._http = httpx.Client(**address.http_options)
        self._closed: threading.Event = threading.Event()

    async def post(self, body: bytes) -> httpx.Response:
        return self._http.post(self.address.endpoint, content=body)

    async def sleep(self, seconds: float) -> None:
        self._closed.wait(seconds)

    async def close(self) -> None:
        await super().close()
        self._http.close()

    async def socket(self) -> Socket:
        from websockets.sync.client import connect

        # The connection outlives this call, and websockets offers it only as a context manager.
        return _BlockingSocket(connect(**self.address.socket_options).__enter__())

    @asynccontextmanager
    async def repeating(self, job: Job, seconds: float) -> AsyncIterator[None]:
        stopped = threading.Event()

        def repeat() -> None:
            while not stopped.wait(seconds):
                run_sync(job())

        thread = threading.Thread(target=repeat, name="elysium-lease", daemon=True)
        thread.start()
        try:
            yield
        finally:
            stopped.set()
            thread.join()

    async def call(self, callback: Callable[[Any], Any], argument: object) -> Any:
        result = callback(argument)
        if inspect.iscoroutine(result):
            result.close()
            raise TypeError("An async callback needs AsyncClient.")
        return result


@dataclass(frozen=True)
class _BlockingSocket:
    socket: "ClientConnection"

    async def send(self, message: str, /) -> None:
        self.socket.send(message)

    async def recv(self) -> str | bytes:
        return self.socket.recv()

    async def close(self) -> None:
        # Closing waits for the socket's thread, which no longer runs once the interpreter is exiting.
        if not sys.is_finalizing():
            self.socket.close()
