"""The copy of a SQLite database that is kept from before an upgrade or a restore.

It holds text that may since have been erased, so there is only one, and it is deleted after a week. It is known by its
name, so a backup that the operator puts in the same folder is left alone.
"""

import re
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from models.db import backups

LIFETIME = timedelta(days=7)
_STAMP = "%Y%m%dT%H%M%S.%f"
# A copy, its write-ahead log, or what a crash left of one.
_NAME = re.compile(
    r"((\d{8}T\d{6}\.\d{6})-(?:before-migration|before-restore|damaged)\.db)(?:\.partial)?(?:-wal|-shm|-journal)?"
)


def make(database: Path, reason: Literal["before-migration", "before-restore"], now: datetime) -> Path:
    """Copy the database into the folder `backups` beside it."""
    target = _new_path(database, reason, now)
    backups.copy(database, target)
    return target


def make_of_damaged(database: Path, now: datetime) -> Path:
    """Copy a file that SQLite cannot read, byte for byte and with its write-ahead log."""
    target = _new_path(database, "damaged", now)
    for suffix in ("", "-wal"):
        if (file := Path(f"{database}{suffix}")).exists():
            shutil.copy(file, f"{target}{suffix}")
    return target


def keep_only(database: Path, copy: Path | None) -> None:
    """Delete every other copy."""
    for file, name in _files(database).items():
        if copy is None or name[1] != copy.name:
            file.unlink(missing_ok=True)


def expire(database: Path, now: datetime) -> None:
    """Delete all copies but the newest, and that one too once its week is over."""
    live = [file for file, name in _files(database).items() if file.name == name[1] and _expiry(name) > now]
    keep_only(database, max(live, default=None))


def expires_at(database: Path) -> datetime | None:
    """When the last copy will be deleted, or None if there is none."""
    return max(map(_expiry, _files(database).values()), default=None)


def _files(database: Path) -> dict[Path, re.Match[str]]:
    return {file: name for file in database.parent.glob("backups/*") if (name := _NAME.fullmatch(file.name))}


def _expiry(name: re.Match[str]) -> datetime:
    return datetime.strptime(name[2], _STAMP).replace(tzinfo=UTC) + LIFETIME


def _new_path(database: Path, reason: str, now: datetime) -> Path:
    folder = database.parent / "backups"
    folder.mkdir(exist_ok=True)
    return folder / f"{now:{_STAMP}}-{reason}.db"
