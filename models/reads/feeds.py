"""The streams behind subscriptions. An event holds only ids, so every row is read from the database."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Callable, Collection, Coroutine, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, TypeVar

from tortoise.expressions import Q

from models import scopes
from models.agents import keys, registry
from models.agents.access import Access
from models.conversations import queue
from models.db import ids
from models.db.events import Event, Topic
from models.db.store import Store
from models.errors import Code, ServiceError, invalid, not_found
from models.notes import promises
from models.scopes import View
from models.tables.agents import UNSCOPED, Agent, Scoped
from models.tables.notes import Note
from models.tables.reflections import Reflection, ReflectionStatus

T = TypeVar("T")

ROWS_PER_READ = 100
# A subscriber is dropped when this many changes wait and it has read none for a while, or at once at MAX_BACKLOG.
STALLED_BACKLOG = 1_000
STALLED_AFTER = timedelta(seconds=2)
MAX_BACKLOG = 20_000
_OF_NOTES = (Topic.NOTES, Topic.LESSON_ADDED, Topic.PROMISE_DUE)


@dataclass(frozen=True)
class Subscriber:
    """An `agent_id` of None stands for every agent, a `scope` of None for every scope, and UNSCOPED for what has none.

    The scope goes by its name, because it may be created, or erased and created again, during a subscription.
    """

    access: Access
    agent_id: int | None
    scope: str | None = None


class Listener:
    """One subscriber's queue of events. Filling it never waits, so a slow subscriber holds nobody up."""

    def __init__(self, store: Store, subscriber: Subscriber, topics: Collection[Topic]) -> None:
        self.subscriber = subscriber
        self._store, self._key, self._agent_id, self._topics = store, subscriber.access.key, subscriber.agent_id, topics
        self._queue: deque[Event] = deque()
        self._backlog = 0
        self._last_read_at = store.now()
        self._wake = asyncio.Event()
        self._ended: ServiceError | None = None
        self._must_check_key = True  # The key may have been revoked since it was read.

    def notify(self, event: Event) -> None:
        if event.topic is Topic.AGENTS or (event.topic is Topic.KEYS and (not event.ids or self._key.id in event.ids)):
            self._must_check_key = True
        # Of what has no scope, a scope sees only the notes.
        is_private = event.topic not in _OF_NOTES and event.scope == UNSCOPED
        if event.topic in self._topics and not self._ended and not (self.subscriber.scope and is_private):
            now = self._store.now()
            if not self._queue:
                self._last_read_at = now
            stalled = self._backlog >= STALLED_BACKLOG and abs(now - self._last_read_at) >= STALLED_AFTER
            if stalled or self._backlog >= MAX_BACKLOG:
                message = f"Dropped for falling {STALLED_BACKLOG:,} events behind. Subscribe again and keep reading."
                self.end(ServiceError(Code.LIMIT_EXCEEDED, message))
            else:
                self._queue.append(event)
                self._backlog += len(event.ids) or 1
        if self._queue or self._must_check_key:
            self._wake.set()

    def end(self, reason: ServiceError) -> None:
        self._ended = reason
        self._queue.clear()
        self._wake.set()

    async def check(self) -> None:
        """Call before each delivery. Ends the subscription if it may not go on."""
        self._last_read_at = self._store.now()
        if self._must_check_key:
            self._must_check_key = False
            await keys.confirm(self._key)
            if self._agent_id not in (None, self._key.agent_id) and not await Agent.exists(id=self._agent_id):
                raise not_found("agent", "agent")
        if self._ended:
            raise self._ended

    async def take(self) -> Event:
        while True:
            self._wake.clear()
            await self.check()
            if self._queue:
                event = self._queue.popleft()
                self._backlog -= len(event.ids) or 1
                return event
            await self._wake.wait()


class Feeds:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._shared_reads: dict[Hashable, asyncio.Task[Any]] = {}
        self._listeners: set[Listener] = set()

    def close(self) -> None:
        for listener in self._listeners:
            listener.end(ServiceError(Code.UNAVAILABLE, "The server is stopping. Subscribe again."))

    async def last_lesson_id(self, view: View | None = None) -> int:
        """Every lesson that commits or is shared later comes after it. With `view`, it is that of a lesson in view."""
        within = scopes.sql_for(view.note_partitions) if view else "TRUE"
        query = f"""SELECT (SELECT MAX(id) FROM note WHERE kind = 'LESSON' AND {within}),
            (SELECT MAX(shared_position) FROM note WHERE shared_position IS NOT NULL AND {within})"""
        return max(position or 0 for position in (await self._store.sql(query))[0])

    async def lessons(self, subscriber: Subscriber, after: str | None) -> AsyncGenerator[Note, None]:
        """A lesson is sent when it is saved or, to a scope that could not read it then, when it is shared."""
        with self._listening(subscriber, [Topic.LESSON_ADDED]) as listener:
            last = await self.last_lesson_id()
            cursor = last if after is None else ids.parse(after)
            if cursor is None:
                raise invalid("after", 'must be the id of the last lesson received, or "0" to replay them all.')
            cursor = min(cursor, last)  # A database restored from a backup gives out ids below a subscriber's cursor.
            while True:
                events = await self._shared(_lessons_after, self._store, subscriber.agent_id, cursor)
                lessons = []
                for position, lesson in events:
                    view = lesson and await self._view(subscriber, lesson.agent_id)
                    if lesson and position == (view.position_of(lesson) if view else lesson.id):
                        lessons.append(lesson)
                async for lesson in self._deliverable(listener, lessons):
                    yield lesson
                cursor = events[-1][0] if events else cursor
                if len(events) < ROWS_PER_READ:
                    await listener.take()

    async def notes(self, subscriber: Subscriber) -> AsyncGenerator[Note, None]:
        with self._listening(subscriber, [Topic.NOTES]) as listener:
            while True:
                async for note in self._read(listener, (await listener.take()).ids):
                    yield note

    async def promises(self, subscriber: Subscriber, include_overdue: bool) -> AsyncGenerator[Note, None]:
        """A promise is sent once for each announcement, if it is still open and due by the time that it is read."""
        sent: dict[int, datetime] = {}
        with self._listening(subscriber, [Topic.PROMISE_DUE]) as listener:
            due = (
                await promises.announced(self._store, subscriber.agent_id, subscriber.scope) if include_overdue else ()
            )
            while True:
                async for note in self._read(listener, due):
                    if note.overdue_at and note.announced_at and sent.get(note.id) != note.announced_at:
                        sent[note.id] = note.announced_at
                        yield note
                due = (await listener.take()).ids

    async def wakeups(self, subscriber: Subscriber) -> AsyncGenerator[Reflection, None]:
        """A reflection is sent each time that it becomes free to claim."""
        sent: dict[int, tuple[int, datetime | None]] = {}
        with self._listening(subscriber, [Topic.REFLECTION_DUE]) as listener:
            announced: tuple[int, ...] = ()
            while True:
                for reflection in await self._shared(_pending, subscriber.agent_id, announced):
                    is_new = sent.get(reflection.scope_id) != (reflection.id, reflection.claimed_at)
                    if is_new and await self._sees(subscriber, reflection):
                        sent[reflection.scope_id] = reflection.id, reflection.claimed_at
                        await listener.check()
                        yield reflection
                announced = (await listener.take()).ids

    async def extractions(self, subscriber: Subscriber) -> AsyncGenerator[Agent, None]:
        """An agent is sent when it has messages to claim, and again at each tick for as long as it has."""
        with self._listening(subscriber, [Topic.EXTRACTION_DUE]) as listener:
            changed_agent = subscriber.agent_id
            while True:
                for agent in await self._shared(queue.agents, self._store, changed_agent):
                    await listener.check()
                    yield agent
                changed_agent = (await listener.take()).agent_id or subscriber.agent_id

    async def changes(self, subscriber: Subscriber, topics: Collection[Topic]) -> AsyncGenerator[Event, None]:
        """Opens with an event of each topic, so that a subscriber who then reads the state misses nothing."""
        with self._listening(subscriber, topics) as listener:
            for topic in topics:
                listener.notify(Event(topic, subscriber.agent_id))
            while True:
                yield await listener.take()

    @contextmanager
    def _listening(self, subscriber: Subscriber, topics: Collection[Topic]) -> Iterator[Listener]:
        listener = Listener(self._store, subscriber, topics)
        self._listeners.add(listener)
        try:
            with self._store.events.watching(listener.notify, subscriber.agent_id, subscriber.scope):
                yield listener
        finally:
            self._listeners.discard(listener)

    async def _read(self, listener: Listener, note_ids: tuple[int, ...]) -> AsyncGenerator[Note, None]:
        for start in range(0, len(note_ids), ROWS_PER_READ):
            notes = await self._shared(_notes, note_ids[start : start + ROWS_PER_READ])
            async for note in self._deliverable(listener, notes):
                yield note

    async def _deliverable(self, listener: Listener, notes: list[Note]) -> AsyncGenerator[Note, None]:
        """The notes that the subscriber may see. For a slow one, each is checked again, as it may have been erased."""
        read_at = self._store.now()
        for note in notes:
            if await self._sees(listener.subscriber, note):
                await listener.check()
                is_fresh = abs(self._store.now() - read_at) < STALLED_AFTER
                if is_fresh or await Note.exists(id=note.id, shared=note.shared):
                    yield note

    async def _sees(self, subscriber: Subscriber, row: Scoped) -> bool:
        if not subscriber.scope:
            return subscriber.scope is None or row.is_unscoped
        view = await self._view(subscriber, row.agent_id)
        return view is not None and view.sees(row)

    async def _view(self, subscriber: Subscriber, agent_id: int) -> View | None:
        """The view of a subscriber to one scope. It is read each time, because `trusts_scopes` may have changed."""
        agent = await registry.by_id(self._store, agent_id) if subscriber.scope else None
        return await subscriber.access.view(agent, subscriber.scope) if agent else None

    async def _shared(self, read: Callable[..., Coroutine[Any, Any, T]], *arguments: Hashable) -> T:
        """Subscribers woken by the same event share one query."""
        name = (self._store.events.published, read, arguments)
        if name not in self._shared_reads:
            self._shared_reads[name] = self._store.spawn(read(*arguments))
            self._shared_reads[name].add_done_callback(lambda _: self._shared_reads.pop(name))
        result: T = await asyncio.shield(self._shared_reads[name])
        return result


async def _lessons_after(store: Store, agent_id: int | None, cursor: int) -> list[tuple[int, Note | None]]:
    """The next savings and sharings of lessons, by position. One that has just been erased still fills its place."""
    of_agent = f"agent_id + 0 = {agent_id:d}" if agent_id else "TRUE"
    query = f"""SELECT id, id FROM note WHERE kind = 'LESSON' AND id > ? AND {of_agent}
        UNION ALL SELECT shared_position, id FROM note WHERE shared_position > ? AND {of_agent}
        ORDER BY 1 LIMIT {ROWS_PER_READ}"""
    events = await store.sql(query, cursor, cursor)
    lessons = await ids.found(Note, (event[1] for event in events))
    return [(event[0], lessons.get(event[1])) for event in events]


async def _notes(note_ids: tuple[int, ...]) -> list[Note]:
    found = await ids.found(Note, note_ids)
    return [found[id] for id in note_ids if id in found]


async def _pending(agent_id: int | None, announced: tuple[int, ...]) -> list[Reflection]:
    """Those that were announced, or all if none is named, as after a lost connection."""
    pending = Reflection.filter(status=ReflectionStatus.PENDING, retry_at=None).order_by("id")
    return await pending.filter(Q(agent_id=agent_id) if agent_id else Q(), Q(id__in=announced) if announced else Q())
