"""`/mcp`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.routing import BaseRoute


class McpDoor:
    def __init__(self) -> None:
        self.routes: list[BaseRoute] = []

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        yield
