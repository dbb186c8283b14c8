"""Distinguishing a database that is unreachable or full from a bug."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

import asyncpg
from tortoise.exceptions import DBConnectionError

from models.errors import Code, ServiceError

_UNREACHABLE = (
    OSError,
    DBConnectionError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
    asyncpg.TransactionRollbackError,
    asyncpg.LockNotAvailableError,
    asyncpg.IdleInTransactionSessionTimeoutError,
)
_SQLITE_OUTAGES = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)
_SQLITE_DISK = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
DISK_FULL = "The database cannot write: its disk is full or failing. Nothing was stored. Retry when it has room."


def outage(error: BaseException | None) -> ServiceError | None:
    """The coded error for `error`, if it or what caused it is an outage."""
    if is_disk_full(error):
        return ServiceError(Code.UNAVAILABLE, DISK_FULL)
    if any(code in _SQLITE_OUTAGES or isinstance(cause, _UNREACHABLE) for cause, code in _causes(error)):
        return ServiceError(Code.UNAVAILABLE, "The database is out of reach. Retry, with the same `idempotencyKey`.")
    return None


def is_disk_full(error: BaseException | None) -> bool:
    return any(code in _SQLITE_DISK or isinstance(cause, asyncpg.DiskFullError) for cause, code in _causes(error))


@contextmanager
def despite_full_disk() -> Iterator[None]:
    """For a write that the caller can do without."""
    try:
        yield
    except Exception as error:
        if not is_disk_full(error):
            raise


def _causes(error: BaseException | None) -> Iterator[tuple[BaseException, int]]:
    """The error and all that caused it, each with its SQLite result code or 0."""
    while error:
        yield error, getattr(error, "sqlite_errorcode", 0) & 0xFF
        error = error.__cause__ or error.__context__
