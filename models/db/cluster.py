"""What server processes share through PostgreSQL: events and locks."""

import asyncio
import json
import logging
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from datetime import datetime, timedelta
from typing import Any, Self

import asyncpg

from models.db.events import Event, Events, Topic
from models.db.postgres_url import connect
from models.errors import StartupError

log = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 5
RECONNECT_SECONDS = 0.5
# A process that has only lost its connection is back within this time.
REJOIN_SECONDS = 4 * RECONNECT_SECONDS
# A NOTIFY payload must stay under 8,000 bytes.
IDS_PER_PAYLOAD = 300
# A note gets its time before its commit, and from another process's clock.
CATCH_UP_MARGIN = timedelta(seconds=30)


class Cluster:
    CHANNEL = "elysium"

    def __init__(self, url: str, events: Events, clock: Callable[[], datetime], *, alone: bool | None) -> None:
        """A server with a Meilisearch of its own must be `alone`, or its index would miss what others index.

        For a worker process `alone` is None, because its parent holds the server's lock.
        """
        self._alone = alone
        self.url = url
        self._events = events
        self._now = clock
        self.server_id = secrets.token_hex(4)
        self._idle: list[asyncpg.Connection] = []

    @asynccontextmanager
    async def running(self) -> AsyncIterator[Self]:
        await self._require_sessions()
        first = await self._join()
        task = asyncio.create_task(self._keep_listening(first))
        try:
            yield self
        finally:
            task.cancel()
            await asyncio.wait([task])
            for connection in (first, *self._idle):
                connection.terminate()

    def payloads(self, events: Sequence[Event]) -> Iterator[str]:
        for event in events:
            for start in range(0, len(event.ids) or 1, IDS_PER_PAYLOAD):
                ids = event.ids[start : start + IDS_PER_PAYLOAD]
                yield json.dumps([self.server_id, event.topic, event.agent_id, ids, event.scope], ensure_ascii=False)

    async def stopped(self, server_ids: set[str], sql: Callable[..., Awaitable[Sequence[Any]]]) -> set[str]:
        """Those of these processes that no longer hold the lock which each takes when it joins."""

        async def unlocked(ids: set[str]) -> set[str]:
            query = "SELECT pg_try_advisory_xact_lock(hashtext(?))"
            return {id for id in ids if (await sql(query, f"server {id}"))[0][0]}

        if absent := await unlocked(server_ids):
            await asyncio.sleep(REJOIN_SECONDS)
        return await unlocked(absent)

    @asynccontextmanager
    async def lock(self, name: str) -> AsyncIterator[asyncpg.Connection]:
        """A session lock needs a connection of its own: the pool would drop the lock with the connection."""
        self._idle = [connection for connection in self._idle if not connection.is_closed()]
        connection = self._idle.pop() if self._idle else await connect(self.url, "locks")
        try:
            await connection.execute("SELECT pg_advisory_lock(hashtext($1))", name)
            yield connection
            await connection.execute("SELECT pg_advisory_unlock_all()")
        except BaseException:
            connection.terminate()
            raise
        self._idle.append(connection)

    async def _require_sessions(self) -> None:
        """Locks, events and prepared statements belong to a session, so each connection must keep one to itself.

        A pooler in transaction mode gives out either the session that was used last, which the two connections then
        share, or the next in turn, which changes between two queries of one. The check leaves nothing in a session.
        """
        async with AsyncExitStack() as stack:
            connections = []
            for _ in range(2):
                connections.append(await connect(self.url, "check", statement_cache_size=0))
                stack.push_async_callback(connections[-1].close)
            sessions: list[set[int]] = [set(), set()]
            for number in (0, 0, 1) * 3:
                query = "SELECT pg_backend_pid()"
                sessions[number].add(await connections[number].fetchval(query, timeout=HEARTBEAT_SECONDS))
        if sessions[0] == sessions[1] or any(len(seen) > 1 for seen in sessions):
            raise StartupError(
                "ELYSIUM_DATABASE_URL leads to a pooler in transaction mode, such as PgBouncer, which shares sessions "
                "between connections. The server keeps locks and listens for events in its sessions, so use the "
                "database's direct address, or the pooler in session mode."
            )

    async def _join(self) -> asyncpg.Connection:
        """Open the connection that listens for events. Its lock shows that this process uses the database."""
        connection = await connect(self.url, "events")
        try:
            attempt = "pg_try_advisory_lock" if self._alone else "pg_try_advisory_lock_shared"
            if self._alone is not None and not await connection.fetchval(f"SELECT {attempt}(hashtext('servers'))"):
                raise StartupError(
                    "Another server uses this database. Stop it, or to run several give all one ELYSIUM_MEILI_URL."
                )
            await connection.execute("SELECT pg_advisory_lock_shared(hashtext($1))", f"server {self.server_id}")
            await connection.add_listener(self.CHANNEL, self._receive)
        except BaseException:
            connection.terminate()
            raise
        return connection

    async def _keep_listening(self, connection: asyncpg.Connection) -> None:
        connected_until, last_problem = self._now(), None
        while True:
            try:
                if connection.is_closed():
                    connection = await self._join()
                    await self._catch_up(connection, min(connected_until, self._now()) - CATCH_UP_MARGIN)
                lost = asyncio.Event()
                connection.add_termination_listener(lambda _, lost=lost: lost.set())
                while True:
                    await connection.execute("SELECT 1", timeout=HEARTBEAT_SECONDS)
                    connected_until, last_problem = self._now(), None
                    with suppress(TimeoutError):
                        await asyncio.wait_for(lost.wait(), HEARTBEAT_SECONDS)
            except Exception as error:
                problem = str(error) if isinstance(error, StartupError) else type(error).__name__
                if problem != last_problem:
                    log.warning("Reconnecting for PostgreSQL's events: %s", problem)
                last_problem = problem
            finally:
                connection.terminate()
            await asyncio.sleep(RECONNECT_SECONDS)

    def _receive(self, _connection: Any, _pid: int, _channel: str, payload: str) -> None:
        sender, topic, agent_id, ids, scope = json.loads(payload)
        if sender != self.server_id:
            self._events.publish(Event(Topic(topic), agent_id, tuple(ids), scope))

    async def _catch_up(self, connection: asyncpg.Connection, since: datetime) -> None:
        """Tell every listener to look at the database again."""
        for topic, column in ((Topic.NOTES, "updated_at"), (Topic.PROMISE_DUE, "announced_at")):
            query = f"SELECT agent_id, array_agg(id ORDER BY revision) FROM note WHERE {column} >= $1 GROUP BY agent_id"
            for agent_id, ids in await connection.fetch(query, since):
                self._events.publish(Event(topic, agent_id, tuple(ids)))
        for topic in Topic:
            self._events.publish(Event(topic))
