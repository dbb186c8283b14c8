"""What a worker process gets from the process that started it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from multiprocessing.connection import Connection

from search.index.client import Meili, open_meili


@dataclass(frozen=True)
class Parent:
    """The parent holds the locks, has set up the operator's key, and runs Meilisearch unless the settings name one."""

    # The parent sends Meilisearch's address whenever it changes. The worker sends how its start went.
    pipe: Connection
    meili_url: str = ""
    meili_key: str | None = None

    @asynccontextmanager
    async def meilisearch(self) -> AsyncIterator[Meili]:
        """A client of the parent's Meilisearch that follows it across restarts."""
        loop = asyncio.get_running_loop()

        def follow() -> None:
            try:
                meili.connect_to(self.pipe.recv())
            except (EOFError, OSError):
                loop.remove_reader(self.pipe.fileno())

        async with open_meili(self.meili_url, self.meili_key) as meili:
            loop.add_reader(self.pipe.fileno(), follow)
            try:
                yield meili
            finally:
                loop.remove_reader(self.pipe.fileno())
