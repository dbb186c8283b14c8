"""Whole copies of a SQLite database."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path


def reading(file: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True))


def copy(database: Path, target: Path) -> None:
    """Make a consistent copy, even while a server writes."""
    with replacing(target) as temporary:
        fill(temporary, database)


def fill(empty: Path, database: Path) -> None:
    with reading(database) as source:
        source.execute("VACUUM INTO ?", [str(empty)])


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yields an empty, private file, which takes the target's place only if the block succeeds."""
    temporary = target.with_name(f"{target.name}.partial")
    _remove(temporary, "", "-wal", "-shm", "-journal")
    temporary.touch(mode=0o600)
    try:
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        _remove(target, "-wal", "-shm")  # SQLite would apply the old file's log to the new one.
        temporary.replace(target)
    finally:
        _remove(temporary, "", "-wal", "-shm", "-journal")


def _remove(file: Path, *suffixes: str) -> None:
    for suffix in suffixes:
        file.with_name(file.name + suffix).unlink(missing_ok=True)
