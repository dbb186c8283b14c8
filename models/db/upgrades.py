"""Bringing a database to this version's format."""

import gc
import logging
import pkgutil
import sqlite3
from collections.abc import Collection
from contextlib import closing
from datetime import datetime
from pathlib import Path

import asyncpg
from tortoise.backends.base.executor import EXECUTOR_CACHE
from tortoise.context import TortoiseContext
from tortoise.migrations.api import migrate

from models import migrations
from models.db import backups, safety_copy
from models.db.cluster import Cluster
from models.db.connection import Location, tortoise_config
from models.errors import StartupError

log = logging.getLogger(__name__)

_APPLIED = "SELECT name FROM tortoise_migrations"


async def upgrade_file(database: Path, now: datetime) -> None:
    """Migrates a copy and then swaps it in, so that a crash at any point leaves a database that opens."""
    applied: list[str] = []
    if database.exists() and database.stat().st_size:
        with closing(sqlite3.connect(database)) as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            applied = applied_to(connection)
    if not is_behind(applied):
        return
    if applied:
        copy = safety_copy.make(database, "before-migration", now)
        safety_copy.keep_only(database, copy)
        log.warning("Migrating the database. It is kept as it was for %d days in %s", safety_copy.LIFETIME.days, copy)
    with backups.replacing(database) as temporary:
        if applied:
            backups.fill(temporary, database)
        await apply(temporary)


async def upgrade_cluster(cluster: Cluster) -> None:
    async with cluster.lock("migrations") as connection:
        try:
            applied = [row[0] for row in await connection.fetch(_APPLIED)]
        except asyncpg.UndefinedTableError:
            applied = []
        if is_behind(applied):
            await apply(cluster.url)


def applied_to(connection: sqlite3.Connection) -> list[str]:
    """Raises `sqlite3.DatabaseError` for a file that is not this product's."""
    if applied := [row[0] for row in connection.execute(_APPLIED)]:
        return applied
    raise sqlite3.DatabaseError("no migration was applied to it")


def is_behind(applied: Collection[str]) -> bool:
    """Refuses a database that is ahead, which this code could damage."""
    known = {module.name for module in pkgutil.iter_modules(migrations.__path__)}
    if unknown := set(applied) - known:
        raise StartupError(
            f"The database is newer than this version of Elysium Memory (migration {max(unknown)}). "
            "Upgrade, or restore an earlier backup."
        )
    return known != set(applied)


async def apply(location: Location) -> None:
    EXECUTOR_CACHE.clear()  # Tortoise caches SQL by table, whatever the dialect.
    # Tortoise copies every model for each operation, and collecting those copies as it goes takes longer than the rest.
    gc.set_threshold(20 * (before := gc.get_threshold())[0])
    try:
        async with TortoiseContext():
            await migrate(config=tortoise_config(location, migrating=True))
    finally:
        gc.set_threshold(*before)
