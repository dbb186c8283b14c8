"""Posting to a receiver. No error quotes its URL or its answer, since either may hold a secret."""

import asyncio
import os
import socket
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import timedelta
from http import HTTPStatus

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from models.db.store import Clock
from scheduler import retry_after
from scheduler.webhooks import addresses, message

TIMEOUT_SECONDS = 15
LOOKUP_THREADS = 32


class _NotPublicError(OSError):
    pass


class _Resolver(AbstractResolver):
    """Looks names up on threads of its own, so that names which never resolve cannot use up the event loop's few."""

    _threads = ThreadPoolExecutor(LOOKUP_THREADS, "webhook-lookup")

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_UNSPEC
    ) -> list[ResolveResult]:
        loop = asyncio.get_running_loop()
        found = await loop.run_in_executor(self._threads, socket.getaddrinfo, host, port, family, socket.SOCK_STREAM)
        return [
            ResolveResult(hostname=host, host=str(address[0]), port=port, family=its_family, proto=proto, flags=0)
            for its_family, _, proto, _, address in found
        ]

    async def close(self) -> None:
        pass


@dataclass(frozen=True)
class Outcome:
    """How a request ended. `error` is None if it succeeded."""

    error: str | None = None
    retry_after: timedelta = timedelta()
    # The receiver wants no more deliveries.
    is_gone: bool = False


async def post(url: URL, id: str, body: bytes, secret: str, now: Clock, private_hosts: Collection[str]) -> Outcome:
    """Only the head of the answer is read, and aiohttp bounds the size of that."""
    # Each delivery has a connection of its own, since one that was kept may be dead by the next.
    sockets = None if addresses.host_of(url) in private_hosts else _public_socket
    connector = aiohttp.TCPConnector(force_close=True, resolver=_Resolver(), socket_factory=sockets)
    headers = message.headers(id, body, secret, now())
    try:
        async with (
            aiohttp.ClientSession(connector=connector, auto_decompress=False, trust_env=False) as session,
            asyncio.timeout(TIMEOUT_SECONDS),
            session.post(url, data=body, headers=headers, allow_redirects=False) as response,
        ):
            status, wait = response.status, retry_after.delay(response.headers, now())
    except (aiohttp.ClientError, OSError, ValueError) as error:
        return Outcome(_explained(error))
    if 200 <= status < 300:
        return Outcome()
    advice = " Redirects are not followed, so give the final address." if 300 <= status < 400 else ""
    return Outcome(f"The receiver answered HTTP {status}.{advice}", wait, is_gone=status == HTTPStatus.GONE)


def _public_socket(info: aiohttp.AddrInfoType) -> socket.socket:
    """This sees the very address that is connected to, so a name cannot change its answer after the check."""
    family, kind, proto, _, address = info
    if not addresses.is_public(address[0]):
        raise _NotPublicError
    return socket.socket(family, kind, proto)


def _explained(error: Exception) -> str:
    match error:
        case TimeoutError():
            return f"The receiver did not answer within {TIMEOUT_SECONDS} seconds."
        case aiohttp.ClientSSLError():
            return "TLS with the receiver failed. Check its certificate, and that it speaks HTTPS."
        case aiohttp.ClientConnectorDNSError():
            return "The receiver's name could not be resolved."
        case aiohttp.ClientConnectorError(os_error=_NotPublicError()):
            return "The receiver's address is not public. To allow it, list its host in ELYSIUM_WEBHOOK_PRIVATE_HOSTS."
        case aiohttp.ClientConnectorError(errno=int(number)):
            return f"Could not connect to the receiver: {os.strerror(number)}."
        case aiohttp.ClientConnectorError():
            return "Could not connect to the receiver."
        case aiohttp.ClientConnectionError():
            return "The receiver closed the connection without an answer."
        case ValueError():
            return "The receiver's host is not a valid name or address."
    return "The receiver's answer was not valid HTTP, or its headers were too large."
