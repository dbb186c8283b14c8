"""Tortoise's SQLite engine, with read connections beside one writer, and with group commit.

Handing a statement to a thread costs ten times as much as running a short one, so short statements run on the event
loop. A read that turns out to be long is interrupted there and run again on a thread. Commits always use a thread.
"""

import asyncio
import os
import random
import re
import sqlite3
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, nullcontext
from contextvars import ContextVar
from datetime import datetime
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TypeVar

from tortoise.backends.sqlite.client import SqliteClient

from models.days import BareDate
from models.db import remnants

T = TypeVar("T")
Result = tuple[sqlite3.Cursor, list[sqlite3.Row]]

READ_THREADS = 4
INLINE_SECONDS = 0.001
INLINE_VALUES = 64
# How long another program, such as the sqlite3 shell, may hold the write lock before a write fails.
BUSY_SECONDS = 5
RETRY_SECONDS = 0.02
# The file is cleaned of erased rows in pieces of this size, within this share of a core, and at least this often.
CLEANING_BYTES = 4 * 2**20
CLEANING_SHARE = 0.01
MAX_CLEANING_PAUSE = 1_800
WRITER_PRAGMAS = (
    "journal_mode = WAL",
    "journal_size_limit = 8388608",
    "synchronous = FULL",
    "secure_delete = ON",
    "foreign_keys = ON",
    "busy_timeout = 0",
)
_SELECT = re.compile(r"\s*SELECT\b")
# An INSERT of values, or an UPDATE of rows that are named by their ids. With few values it writes few rows.
_WRITES_GIVEN_ROWS = re.compile(
    r"(?s)INSERT INTO [^()]+\([^()]+\)\s+VALUES \(\?.*"
    r'|UPDATE [^()]+ WHERE "?id"? ?(= ?\?|IN \(\?[?, ]*\))( AND \w+ \S+ \?)?'
)
_FILE_STATE = "SELECT * FROM pragma_user_version, pragma_page_count, pragma_page_size"
_writing: ContextVar[bool] = ContextVar("writing", default=False)

# Tortoise would parse each time with a regular expression, which is most of the cost of reading a row.
sqlite3.register_converter("TIMESTAMP", lambda stored: datetime.fromisoformat(stored.decode()))
# An adapter serves only its exact type.
sqlite3.register_adapter(BareDate, lambda day: day.isoformat(" "))


class Connection:
    """Only one task or thread uses a connection at a time."""

    def __init__(self, file: str, *pragmas: str) -> None:
        self.raw = sqlite3.connect(
            file,
            timeout=BUSY_SECONDS,
            detect_types=sqlite3.PARSE_DECLTYPES,
            isolation_level=None,
            check_same_thread=False,
        )
        self.raw.row_factory = sqlite3.Row
        for pragma in pragmas:
            self.raw.execute(f"PRAGMA {pragma}")

    def run(self, query: str, values: Any = ()) -> Result:
        cursor = self.raw.execute(query, values)
        return cursor, cursor.fetchall()

    def run_many(self, query: str, values: list[list[Any]]) -> None:
        # Left open, the cursor would reset its cached statement when it is collected, perhaps during the next call.
        self.raw.executemany(query, values).close()

    def read_briefly(self, query: str, values: Any) -> Result | None:
        """Return None if the read takes too long for the event loop."""
        deadline = time.perf_counter() + INLINE_SECONDS
        self.raw.set_progress_handler(lambda: time.perf_counter() > deadline, 1_000)
        try:
            return self.run(query, values)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_INTERRUPT:
                raise
            return None
        finally:
            self.raw.set_progress_handler(None, 0)


class Client(SqliteClient):
    def __init__(self, file_path: str, **options: Any) -> None:
        super().__init__(file_path, **options)
        self._writer = Connection(file_path, *WRITER_PRAGMAS)
        self._write_thread = ThreadPoolExecutor(1, "sqlite-write")
        self._write_lock = asyncio.Lock()
        # The commit of the open transaction, which every write in it waits for.
        self._commit: asyncio.Future[None] | None = None
        self._committer: asyncio.Task[None] | None = None
        self._rolled_back_by: Exception | None = None
        self._wal_holds_erased = False
        # Closing any handle on the file would drop this process's locks on it, so this one outlives the connections.
        # SQLite follows links too, and keeps its log beside the real file.
        self._file = Path(file_path).resolve().open("r+b", buffering=0)
        self._next_cleaning = 0.0
        # Of a cleaning that was held up: the mark of the last erasure before it began, and the offset that it reached.
        self._unfinished: tuple[int, int] | None = None
        # For `Store.cached_row`. Each commit replaces it, so a read that a commit overtakes is stored in the old one.
        self.row_cache: dict[object, Any] = {}
        self._inline_reader, *self._readers = (
            Connection(file_path, "query_only = ON") for _ in range(1 + READ_THREADS)
        )
        self._idle_readers = SimpleQueue[Connection]()
        for reader in self._readers:
            self._idle_readers.put(reader)
        self._read_threads = ThreadPoolExecutor(READ_THREADS, "sqlite-read")

    async def transact(self, work: Callable[[], Awaitable[T]], queue: AbstractAsyncContextManager[Any]) -> T:
        """Run `work` in a savepoint, and return once it is committed. The caller must not be cancelled.

        The commit waits its turn behind the writes that are already waiting, so they all share one sync to disk.
        """
        async with queue, self._write_lock:
            if self._rolled_back_by:
                raise self._rolled_back_by
            if not self._commit:
                await self._begin()
                self._commit = asyncio.get_running_loop().create_future()
                self._committer = asyncio.create_task(self._commit_in_turn())
            commit = self._commit
            failure: Exception | None = None
            token = _writing.set(True)
            try:
                self._writer.run("SAVEPOINT work")
                result = await work()
                self._writer.run("RELEASE work")
            except Exception as error:
                failure = error
                self._undo(error)
            finally:
                _writing.reset(token)
        # A refusal waits too, because it may rest on what an earlier write in the group stored.
        await commit
        if failure:
            raise failure
        return result

    async def record_erasure(self) -> None:
        """Put a new mark in the file, as part of the open transaction. It tells `remove_traces` that it has work."""
        await self.execute_query(f"PRAGMA user_version = {random.randrange(1, 2**31)}")

    def cleaning_due_in(self) -> float | None:
        """The seconds until `remove_traces` will do its work, or None if it has none."""
        [(erased, *_)] = self._inline_reader.run(_FILE_STATE)[1]
        return max(self._next_cleaning - time.monotonic(), 0) if erased or self._wal_holds_erased else None

    async def remove_traces(self) -> None:
        """Remove what the files still hold of erased rows. Other writes go on between the pieces."""
        if self.cleaning_due_in() != 0:
            return
        [(erased, pages, page_size)] = self._inline_reader.run(_FILE_STATE)[1]
        # A large file with frequent long reads would never be finished if each of them meant a new start.
        (erased, reached), self._unfinished = self._unfinished or (erased, 0), None
        seconds = 0.0

        def clean(start: int) -> bool:
            nonlocal seconds
            began = time.thread_time()
            is_clean = remnants.overwrite(self._writer.raw, self._file, start, CLEANING_BYTES)
            seconds += time.thread_time() - began
            return is_clean

        async def record() -> None:
            if self._writer.run(_FILE_STATE)[1][0][0] == erased:  # Otherwise more has been erased meanwhile.
                self._writer.run("PRAGMA user_version = 0")

        for start in range(reached, pages * page_size, CLEANING_BYTES):
            async with self._write_lock:
                if is_empty := await self._empty_wal():
                    await self._begin()
                if not (is_empty and await self._on_write_thread(clean, start)):
                    self._unfinished = (erased, start) if start else None
                    return
        await asyncio.to_thread(os.fsync, self._file)
        await self.transact(record, nullcontext())
        await self.truncate_wal()
        # Erasures before the next tick wait for it anyway, so only whole minutes count.
        self._next_cleaning = time.monotonic() + min(seconds / CLEANING_SHARE, MAX_CLEANING_PAUSE) // 60 * 60

    async def execute_query(self, query: str, values: list[Any] | None = None) -> tuple[int, list[Any]]:
        cursor, rows = await self._execute(query, values or ())
        return len(rows) or max(cursor.rowcount, 0), rows

    async def execute_query_dict(self, query: str, values: list[Any] | None = None) -> list[dict[str, Any]]:
        return list(map(dict, (await self._execute(query, values or ()))[1]))

    async def execute_insert(self, query: str, values: list[Any]) -> int:
        return (await self._execute(query, values))[0].lastrowid or 0

    async def execute_many(self, query: str, values: list[list[Any]]) -> None:
        async def write() -> None:
            if sum(map(len, values)) > INLINE_VALUES:
                return await self._on_write_thread(self._writer.run_many, query, values)
            return self._writer.run_many(query, values)

        await self._as_writer(write)

    async def close(self) -> None:
        await self._commit_in_turn()
        for reader in self._readers:
            reader.raw.interrupt()
        self._read_threads.shutdown(cancel_futures=True)
        self._write_thread.shutdown()
        for connection in (self._inline_reader, *self._readers, self._writer):
            connection.raw.close()
        self._file.close()

    async def _execute(self, query: str, values: Any) -> Result:
        self.log.debug("%s", query)
        if not _SELECT.match(query):
            return await self._as_writer(lambda: self._write(query, values))
        if _writing.get():
            writer = self._writer
            return writer.read_briefly(query, values) or await self._on_write_thread(writer.run, query, values)
        return self._inline_reader.read_briefly(query, values) or await asyncio.get_running_loop().run_in_executor(
            self._read_threads, self._read, query, values
        )

    def _read(self, query: str, values: Any) -> Result:
        reader = self._idle_readers.get()
        try:
            return reader.run(query, values)
        finally:
            self._idle_readers.put(reader)

    async def _write(self, query: str, values: Any) -> Result:
        # A write cannot be tried briefly, because interrupting it would roll the whole transaction back.
        if len(values) <= INLINE_VALUES and _WRITES_GIVEN_ROWS.fullmatch(query):
            return self._writer.run(query, values)
        return await self._on_write_thread(self._writer.run, query, values)

    async def _as_writer(self, work: Callable[[], Awaitable[T]]) -> T:
        """A write outside a transaction gets one of its own."""
        return await (work() if _writing.get() else asyncio.shield(self.transact(work, nullcontext())))

    async def _on_write_thread(self, work: Callable[..., T], *arguments: object) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._write_thread, work, *arguments)

    async def _begin(self) -> None:
        deadline = time.monotonic() + BUSY_SECONDS
        while not self._writer.raw.in_transaction:
            try:
                self._writer.run("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                await asyncio.sleep(RETRY_SECONDS)

    def _undo(self, cause: Exception) -> None:
        """Roll back one write. After some errors, such as a full disk, SQLite has rolled back the whole group."""
        try:
            self._writer.run("ROLLBACK TO work")
            self._writer.run("RELEASE work")
        except sqlite3.Error:
            self._rolled_back_by = cause

    async def _commit_in_turn(self) -> None:
        async with self._write_lock:
            await self._commit_group()

    async def _commit_group(self) -> None:
        """Commit the open transaction, if there is one. The caller holds the write lock."""
        if commit := self._commit:
            try:
                if self._rolled_back_by:
                    raise self._rolled_back_by
                await self._on_write_thread(self._writer.raw.commit)
            except Exception as error:
                commit.set_exception(error)
                self._writer.raw.rollback()
            else:
                commit.set_result(None)
            finally:
                self._commit = self._rolled_back_by = None
                self.row_cache = {}

    async def truncate_wal(self) -> None:
        """Empty the log of erased rows. If a long read, such as a backup, prevents that, the tick tries again."""
        async with self._write_lock:
            self._wal_holds_erased = True
            self._wal_holds_erased = not await self._empty_wal()

    async def _empty_wal(self) -> bool:
        """The caller holds the write lock. Waiting long for a read would hold up writes, so then it returns False."""
        await self._commit_group()
        for _ in range(5):
            _, [(blocked, *_)] = await self._on_write_thread(self._writer.run, "PRAGMA wal_checkpoint(TRUNCATE)")
            if not blocked:
                return True
            await asyncio.sleep(RETRY_SECONDS)
        return False


client_class = Client
