"""Distinguishing a database that is unreachable or full from a bug."""

import sqlite3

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


def outage(error: BaseException | None) -> ServiceError | None:
    """The coded error for `error`, if it or what caused it is an outage."""
    while error:
        sqlite_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if sqlite_code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR) or isinstance(error, asyncpg.DiskFullError):
            message = (
                "The database cannot write: its disk is full or failing. Nothing was stored. Retry when it has room."
            )
            return ServiceError(Code.UNAVAILABLE, message)
        if sqlite_code in _SQLITE_OUTAGES or isinstance(error, _UNREACHABLE):
            return ServiceError(
                Code.UNAVAILABLE, "The database is out of reach. Retry, with the same `idempotencyKey`."
            )
        error = error.__cause__ or error.__context__
    return None
