"""Putting a backup in place of a database: a SQLite file, or PostgreSQL."""

import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from datetime import datetime
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

import asyncpg

from models.db import backups, safety_copy, upgrades
from models.db.cluster import Cluster
from models.db.database import startup_errors
from models.db.events import Events
from models.db.store import system_clock
from models.errors import StartupError

# These convert the column types that SQLite stores in another form than PostgreSQL takes.
_CONVERSIONS: dict[str, Callable[[Any], object]] = {"bool": bool, "timestamptz": datetime.fromisoformat}


async def into_file(backup: Path, database: Path, force: bool) -> Path | None:
    """The caller holds the data folder's lock. Returns where the replaced database was kept."""
    if database.exists() and not force:
        raise StartupError(f"{database} exists. Pass --force to replace it; a copy of it is kept.")
    with startup_errors(database), backups.replacing(database) as temporary:
        await _prepare(backup, temporary)
        copy = _back_up_replaced(database, temporary) if database.exists() else None
    # An earlier copy goes only now, since it may be the very backup that was being restored.
    if copy:
        safety_copy.keep_only(database, copy)
    return copy


async def into_postgres(backup: Path, url: str, force: bool) -> None:
    """The whole restore is one transaction."""
    with startup_errors(url), tempfile.TemporaryDirectory() as folder:
        prepared = Path(folder, "prepared.db")
        await _prepare(backup, prepared)
        async with Cluster(url, Events(), system_clock, alone=True).running() as cluster:
            await upgrades.upgrade_cluster(cluster)
            async with cluster.lock("migrations") as target, target.transaction():
                if await target.fetchval("SELECT COUNT(*) FROM api_key") and not force:
                    raise StartupError("This PostgreSQL database is in use. Pass --force to delete what it holds.")
                with backups.reading(prepared) as source:
                    await _copy_all(source, target)


async def _prepare(backup: Path, temporary: Path) -> None:
    """Make `temporary` a checked copy in today's format, whose search index will be built afresh."""
    try:
        with backups.reading(backup) as source:
            behind = upgrades.is_behind(upgrades.applied_to(source))
            if (result := source.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(" ".join(result.split()))
    except sqlite3.Error as error:
        raise StartupError(f"{backup} is not a sound backup of Elysium Memory: {error}") from None
    backups.fill(temporary, backup)
    if behind:
        await upgrades.apply(temporary)
    with closing(sqlite3.connect(temporary)) as connection, connection:
        connection.execute("DELETE FROM placement")
        connection.execute("DELETE FROM search_index")


def _back_up_replaced(database: Path, temporary: Path) -> Path:
    """Back up the database that is being replaced. Ids continue from its own, which subscribers hold as cursors."""
    with suppress(sqlite3.DatabaseError):
        with backups.reading(database) as old, closing(sqlite3.connect(temporary)) as new, new:
            for table, last in old.execute("SELECT name, seq FROM sqlite_sequence"):
                if not new.execute(
                    "UPDATE sqlite_sequence SET seq = MAX(seq, ?) WHERE name = ?", (last, table)
                ).rowcount:
                    new.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", (table, last))
        return safety_copy.make(database, "before-restore", system_clock())
    return safety_copy.make_of_damaged(database, system_clock())


async def _copy_all(source: sqlite3.Connection, target: asyncpg.Connection) -> None:
    query = (
        "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%' AND name NOT LIKE 'tortoise%'"
    )
    parents = {
        table: {row[2] for row in source.execute(f'PRAGMA foreign_key_list("{table}")')} - {table}
        for (table,) in source.execute(query).fetchall()
    }
    await target.execute("TRUNCATE " + ", ".join(f'"{table}"' for table in parents))
    for table in TopologicalSorter(parents).static_order():
        described = await target.prepare(f'SELECT * FROM "{table}"')
        types = {column.name: column.type.name for column in described.get_attributes()}
        await target.copy_records_to_table(table, records=_records(source, table, types), columns=list(types))
    for table, last in source.execute("SELECT name, seq FROM sqlite_sequence WHERE seq > 0").fetchall():
        if table in parents:
            sequence = "pg_get_serial_sequence($1, 'id')"
            await target.execute(f"SELECT setval({sequence}, GREATEST($2, nextval({sequence})))", f'"{table}"', last)


def _records(source: sqlite3.Connection, table: str, types: dict[str, str]) -> Iterator[list[object]]:
    conversions = [_CONVERSIONS.get(name) for name in types.values()]
    columns = ", ".join(f'"{column}"' for column in types)
    for row in source.execute(f'SELECT {columns} FROM "{table}"'):
        yield [value if value is None or to is None else to(value) for to, value in zip(conversions, row, strict=True)]
