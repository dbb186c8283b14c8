"""Opening the database."""

import secrets
import sqlite3
import ssl
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from pathlib import Path

import asyncpg
from tortoise.backends.base.executor import EXECUTOR_CACHE
from tortoise.context import TortoiseContext
from tortoise.exceptions import BaseORMException

from models.db import upgrades
from models.db.cluster import Cluster
from models.db.connection import Location, tortoise_config
from models.db.events import Events
from models.db.store import Clock, Store, system_clock
from models.errors import StartupError
from models.tables.agents import Installation


@asynccontextmanager
async def open_store(
    location: Location, clock: Clock = system_clock, *, alone: bool | None = True
) -> AsyncIterator[Store]:
    """Migrate, then open. A process holds one store at a time. `Cluster` explains `alone`."""
    events = Events()
    cluster = None
    async with AsyncExitStack() as stack:
        with startup_errors(location):
            if isinstance(location, Path):
                await upgrades.upgrade_file(location, clock())
            else:
                cluster = await stack.enter_async_context(Cluster(location, events, clock, alone=alone).running())
                await upgrades.upgrade_cluster(cluster)
        EXECUTOR_CACHE.clear()
        context = await stack.enter_async_context(TortoiseContext())
        # The fallback lets requests, which do not descend from the lifespan's task, see the database.
        await context.init(config=tortoise_config(location), _enable_global_fallback=True)
        store = Store(clock, events, cluster)
        stack.push_async_callback(store.drain)
        if not await Installation.exists():
            token = secrets.token_hex(8)
            await store.sql("INSERT INTO installation (id, token) VALUES (1, ?) ON CONFLICT DO NOTHING", token)
        yield store


async def installation() -> Installation:
    return await Installation.get(id=1)


@contextmanager
def startup_errors(location: Location) -> Iterator[None]:
    """Turn a database that cannot be used into one line for the operator, without the URL's password."""
    try:
        yield
    except (
        OSError,
        ValueError,
        sqlite3.Error,
        asyncpg.PostgresError,
        asyncpg.InterfaceError,
        asyncpg.TargetServerAttributeNotMatched,
        BaseORMException,
    ) as error:
        if isinstance(location, Path):
            raise StartupError(f"Cannot use the database {location}: {error}") from None
        raise StartupError(f"ELYSIUM_DATABASE_URL: cannot use PostgreSQL: {_reason(error)}") from None


def _reason(error: Exception) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return (
            f"its certificate is not trusted ({error.verify_message.rstrip('.')}). `sslmode=verify-full` and "
            "`channel_binding=require` need the host name on the certificate, and for a private authority its file "
            "in `sslrootcert`."
        )
    # Any other ValueError may quote a part of the URL.
    if isinstance(error, ValueError) and not isinstance(error, asyncpg.ClientConfigurationError):
        return "it is not a valid URL"
    return (str(error) or "no answer").splitlines()[0]
