"""Opening and migrating the database."""

import secrets
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any

from tortoise.backends.base.executor import EXECUTOR_CACHE
from tortoise.context import TortoiseContext
from tortoise.migrations.api import migrate

from models.cluster import CONNECT_SECONDS, Cluster
from models.events import Events
from models.store import Clock, Store, system_clock
from models.tables.agents import Installation

TABLES = [f"models.tables.{area}" for area in ("agents", "reflections", "notes", "derived")]
Location = Path | str
"""A SQLite file, or a PostgreSQL URL."""


def tortoise_config(location: Location, *, migrating: bool = False) -> dict[str, Any]:
    connection: dict[str, Any]
    if isinstance(location, Path):
        # A migration may rebuild a table, which with foreign keys on would delete its children.
        pragmas = {"synchronous": "FULL", "secure_delete": "ON", "foreign_keys": "OFF" if migrating else "ON"}
        connection = {"engine": "tortoise.backends.sqlite", "credentials": {"file_path": str(location), **pragmas}}
    else:
        pool = {"url": location, "minsize": 1, "maxsize": 10, "timeout": CONNECT_SECONDS}
        connection = {"engine": "models.postgres", "credentials": pool}
    return {
        "connections": {"default": connection},
        "apps": {"elysium": {"models": TABLES, "migrations": "models.migrations", "default_connection": "default"}},
    }


# For `tortoise -c models.database.AUTHORING makemigrations`.
AUTHORING = tortoise_config(Path(":memory:"))


@asynccontextmanager
async def open_store(location: Location, clock: Clock = system_clock) -> AsyncIterator[Store]:
    """Migrate, then open. A process holds one store at a time."""
    EXECUTOR_CACHE.clear()  # Tortoise caches SQL by table, whatever the dialect.
    events = Events()
    cluster = None if isinstance(location, Path) else Cluster(location, events, clock)
    async with AsyncExitStack() as stack:
        async with AsyncExitStack() as migration:
            if cluster:
                await migration.enter_async_context(cluster.lock("migrations"))
            await migration.enter_async_context(TortoiseContext())
            await migrate(config=tortoise_config(location, migrating=True))
        context = await stack.enter_async_context(TortoiseContext())
        # The fallback lets requests, which do not descend from the lifespan's task, see the database.
        await context.init(config=tortoise_config(location), _enable_global_fallback=True)
        if cluster:
            await stack.enter_async_context(cluster.running())
        store = Store(clock, events, cluster)
        stack.push_async_callback(store.drain)
        await store.sql(
            "INSERT INTO installation (id, token) VALUES (1, ?) ON CONFLICT DO NOTHING", secrets.token_hex(8)
        )
        yield store


async def installation() -> Installation:
    return await Installation.get(id=1)
