"""The I/O of `AsyncClient`. It is a module of its own so that a program with only `Client` never imports asyncio."""

import asyncio
import inspect
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

import httpx

from elysium_client._transport import Address, Job, Socket, Transport


class AsyncTransport(Transport):
    def __init__(self, address: Address) -> None:
        self.address, self.sockets = address, set()
        self._http = httpx.AsyncClient(**address.http_options)
        self._closed: asyncio.Event = asyncio.Event()

    async def post(self, body: bytes) -> httpx.Response:
        return await self._http.post(self.address.endpoint, content=body)

    async def sleep(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._closed.wait()

    async def close(self) -> None:
        await super().close()
        await self._http.aclose()

    async def socket(self) -> Socket:
        from websockets.asyncio.client import connect

        return await connect(**self.address.socket_options)

    @asynccontextmanager
    async def repeating(self, job: Job, seconds: float) -> AsyncIterator[None]:
        async def repeat() -> None:
            while True:
                await asyncio.sleep(seconds)
                await job()

        task = asyncio.create_task(repeat())
        try:
            yield
        finally:
            task.cancel()
            await asyncio.wait([task])

    async def call(self, callback: Callable[[Any], Any], argument: object) -> Any:
        if inspect.iscoroutinefunction(callback):
            return await callback(argument)
        result = await asyncio.to_thread(callback, argument)
        return await result if inspect.isawaitable(result) else result
