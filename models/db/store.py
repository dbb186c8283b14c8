"""The open database, with its transactions and the clock."""

import asyncio
import contextvars
import logging
import secrets
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from tortoise import connections

from models.db import postgres, reserve
from models.db.cluster import Cluster
from models.db.events import Event, Events, Topic
from models.db.outages import DISK_FULL, despite_full_disk, is_disk_full
from models.errors import ServiceError, not_found
from models.plumbing.pacing import paced
from models.tables.agents import UNSCOPED, Agent, Row

log = logging.getLogger(__name__)

T = TypeVar("T")
Clock = Callable[[], datetime]

TRIAL_BYTES = 2**20
# Tortoise converts the rows of one insert without yielding to the event loop.
ROWS_PER_INSERT = 100


def system_clock() -> datetime:
    return datetime.now(UTC)


@dataclass
class Transaction:
    """Events emitted here are published after the commit, and not if the work is refused."""

    store: "Store"
    now: datetime
    events: dict[tuple[Topic, int | None, str | None], list[int]] = field(default_factory=dict)

    def emit(
        self, topic: Topic, agent_id: int | None = None, ids: Sequence[int] = (), scope: str | None = None
    ) -> None:
        self.events.setdefault((topic, agent_id, scope), []).extend(ids)

    async def serialize(self, name: str) -> None:
        """Wait for, then hold until the commit, a lock that all processes share."""
        if self.store.cluster:
            await self.store.sql("SELECT pg_advisory_xact_lock(hashtext(?))", name)


@dataclass
class AgentTransaction:
    """A transaction that holds one agent's lock. The rows that it adds belong to the scope `scope_id`."""

    transaction: Transaction
    agent: Agent
    now: datetime
    scope_id: int
    # The names of the scopes that it has met, by id.
    scope_names: dict[int, str]
    # Whether it acts for a key that is bound to a scope.
    by_bound_key: bool = False
    # The own time zones of the scopes that it has met, by id.
    scope_zones: dict[int, str | None] = field(default_factory=dict)

    @property
    def store(self) -> "Store":
        return self.transaction.store

    def emit(self, topic: Topic, ids: Sequence[int] = (), scope: str | None = None) -> None:
        self.transaction.emit(topic, self.agent.id, ids, scope)

    @asynccontextmanager
    async def savepoint(self) -> AsyncIterator[None]:
        """Undo the block's writes and events if it is refused, so that the transaction can go on."""
        revision, events = self.agent.revision, deepcopy(self.transaction.events)
        await self.store.sql("SAVEPOINT part")
        try:
            yield
        except ServiceError:
            await self.store.sql("ROLLBACK TO part")
            self.agent.revision, self.transaction.events = revision, events
            raise
        await self.store.sql("RELEASE part")


class Store:
    def __init__(self, clock: Clock, events: Events, cluster: Cluster | None) -> None:
        self.now = clock
        self.events = events
        self.cluster = cluster
        self.server_id = cluster.server_id if cluster else secrets.token_hex(4)
        self._running: set[asyncio.Task[Any]] = set()
        self._locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._agent_locks: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()
        self._disk_full = False
        self.reserve_lock = asyncio.Lock()
        self._client: Any = connections.get("default")
        self._context = contextvars.copy_context()

    async def write(self, agent_id: int, work: Callable[[AgentTransaction], Awaitable[T]]) -> T:
        """Run `work` in one transaction under the agent's lock. It must call nothing but the database."""

        async def locked(transaction: Transaction) -> T:
            # With NO KEY, rows that only refer to the agent can still be inserted meanwhile.
            lock = " FOR NO KEY UPDATE" if self.cluster else ""
            found = await self.rows(Agent, f"SELECT * FROM agent WHERE id = ?{lock}", agent_id)
            if not found:
                raise not_found("agent", "agent")
            shared = found[0].unscoped_id
            return await work(AgentTransaction(transaction, found[0], self.now(), shared, {shared: UNSCOPED}))

        # Writers queue by agent, so that those of one busy agent take only one place in line, or one connection.
        queue = self._agent_locks.setdefault(agent_id, asyncio.Lock())
        return await asyncio.shield(self.spawn(self._transact(locked, queue)))

    async def erase(self, agent_id: int, work: Callable[[AgentTransaction], Awaitable[T]]) -> T:
        """`write` for work that erases. It starts removing what SQLite's files still hold of the erased rows."""
        if self.cluster:
            return await self.write(agent_id, work)

        async def recorded(tx: AgentTransaction) -> T:
            await self._client.record_erasure()
            return await work(tx)

        async def erase() -> T:
            result = await self.write(agent_id, recorded)
            with despite_full_disk():  # The erasure stands even then.
                await asyncio.shield(self.spawn(self._client.truncate_wal()))
            return result

        return await self._with_reserve(erase)

    async def transact(self, work: Callable[[Transaction], Awaitable[T]]) -> T:
        """Run `work` in one transaction, to its end even if the caller is cancelled.

        A client that disconnects cancels its request, and a cancelled transaction would never release its connection.
        """
        return await asyncio.shield(self.spawn(self._transact(work, nullcontext())))

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Start short work outside any transaction of the caller's. The database stays open until it ends."""
        task = asyncio.create_task(work, context=self._context.copy())
        self._running.add(task)
        task.add_done_callback(self._finished)
        return task

    async def drain(self) -> None:
        while self._running:
            await asyncio.wait(self._running)

    async def sql(self, query: str, *values: object) -> Sequence[Any]:
        """Plain SQL with `?` for each value, for paths where building a query costs more than running it."""
        connection, bound = self._client, list(values)
        if self.cluster:
            connection, (query, bound) = connections.get("default"), postgres.statement(query, values)
        rows: Sequence[Any] = (await connection.execute_query(query, bound))[1]
        return rows

    async def rows(self, table: type[T], query: str, *values: object) -> list[T]:
        """`sql` for a query that selects whole rows of `table`."""
        build = table._init_from_db  # type: ignore[attr-defined]
        return [build(**dict(zip(row.keys(), row, strict=True))) async for row in paced(await self.sql(query, *values))]

    async def insert(self, rows: Sequence[Row]) -> None:
        """Insert rows of one table, in order. Their ids are not filled in."""
        for start in range(0, len(rows), ROWS_PER_INSERT):
            await type(rows[0]).bulk_create(rows[start : start + ROWS_PER_INSERT])

    async def cached_row(self, table: type[T], query: str, *values: object) -> T | None:
        """Read one row outside a transaction. SQLite has no other writer, so there it is kept until a commit."""
        cache: dict[object, T] = {} if self.cluster else self._client.row_cache
        if (query, values) not in cache and (found := await self.rows(table, query, *values)):
            cache[query, values] = found[0]
        return cache.get((query, values))

    async def disk_is_full(self) -> bool:
        """After a write has failed for lack of space, this is true until a trial write succeeds."""

        async def trial(_: Transaction) -> None:
            await self.sql("CREATE TABLE space_check (data TEXT)")
            await self.sql("INSERT INTO space_check (data) VALUES (?)", secrets.token_hex(TRIAL_BYTES // 2))
            await self.sql("DROP TABLE space_check")

        if self._disk_full:
            with despite_full_disk():
                await self.transact(trial)
                self._disk_full = False
                log.warning("The database has room again.")
        return self._disk_full

    async def remove_erased_traces(self) -> None:
        """Clean SQLite's files. Each tick calls this, so the erasures between two ticks share the work."""
        if not self.cluster:
            await self._with_reserve(lambda: asyncio.shield(self.spawn(self._client.remove_traces())))

    def erased_traces_removed_at(self) -> datetime | None:
        """The time from which a tick will clean SQLite's files, or None if there is nothing to clean."""
        seconds = None if self.cluster else self._client.cleaning_due_in()
        return None if seconds is None else self.now() + timedelta(seconds=seconds)

    @asynccontextmanager
    async def exclusive(self, name: str) -> AsyncIterator[None]:
        """Hold a lock across all processes, outside any transaction. A process that dies lets go of it."""
        async with self._locks[name], self.cluster.lock(name) if self.cluster else nullcontext():
            yield

    async def stopped_servers(self, server_ids: set[str]) -> set[str]:
        """Those of these server processes that no longer run. On SQLite only one can run at a time."""
        others = server_ids - {self.server_id}
        return await self.cluster.stopped(others, self.sql) if self.cluster else others

    async def _with_reserve(self, work: Callable[[], Awaitable[T]]) -> T:
        """Run `work`, and if the disk is full, again with the room that is set aside beside the SQLite file."""
        with despite_full_disk():
            return await work()
        async with self.reserve_lock:
            reserve.release(database := Path(self._client.filename))
            try:
                return await work()
            finally:
                await asyncio.to_thread(reserve.keep, database)

    async def _transact(
        self, work: Callable[[Transaction], Awaitable[T]], queue: AbstractAsyncContextManager[Any]
    ) -> T:
        events: list[Event] = []

        async def run() -> T:
            transaction = Transaction(self, self.now())
            result = await work(transaction)
            for (topic, agent_id, scope), ids in transaction.events.items():
                events.append(Event(topic, agent_id, tuple(dict.fromkeys(ids)), scope))
            if self.cluster and events:
                notify = "SELECT pg_notify(?, payload) FROM unnest(CAST(? AS TEXT[])) AS payload"
                await self.sql(notify, self.cluster.CHANNEL, list(self.cluster.payloads(events)))
            return result

        try:
            result: T = await self._client.transact(run, queue)
        except Exception as error:
            if is_disk_full(error) and not self._disk_full:
                self._disk_full = True
                log.error(DISK_FULL)
            raise
        finally:
            # A commit that failed may only have lost its reply. A needless event is harmless, as listeners reread.
            for event in events:
                self.events.publish(event)
        return result

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        if not task.cancelled():
            task.exception()  # This marks it as retrieved, because the caller may have disconnected.
