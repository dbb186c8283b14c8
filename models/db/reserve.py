"""A file that sets some of the disk aside, so that the server can still start and erase when the rest is full."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

# A start writes SQLite's shared memory and a few pages of Meilisearch.
START_BYTES = 2**20
# An erasure logs each page that it changes, and those are never more than the database has.
MAX_ERASURE_BYTES = 64 * 2**20


def keep(database: Path) -> None:
    """Grow the reserve with the database, as far as there is room."""
    with suppress(OSError), _file(database).open("ab") as file:
        stored = sum(part.stat().st_size for part in database.parent.glob(f"{database.name}*"))
        # A file system that compresses would store zeros in no room at all.
        file.write(os.urandom(max(START_BYTES + min(stored, MAX_ERASURE_BYTES) - file.tell(), 0)))


def release(database: Path) -> None:
    _file(database).unlink(missing_ok=True)


def release_for_start(database: Path) -> None:
    if shutil.disk_usage(database.parent).free < START_BYTES:
        release(database)


def _file(database: Path) -> Path:
    return database.with_name("reserve")
