"""Claims pending reflections and runs them with the server's model."""

import asyncio
import logging
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import aiohttp

from models.db.events import Event, Topic
from models.db.store import Store
from models.errors import ServiceError
from models.health import ComponentHealth
from models.reflections import claims, period
from scheduler.llm.chat import Chat
from scheduler.llm.config import LlmConfig
from scheduler.llm.failures import Failure
from scheduler.reflection.attempt import Attempt
from search.workers import running

log = logging.getLogger(__name__)

CONNECT_SECONDS = 30
# Independent of the tick, because leases must be renewed even if ticks are far apart.
POLL_SECONDS = 60
RENEW_AFTER = claims.LEASE / 5


@dataclass
class _Call:
    claim: claims.Claim
    renewed_at: datetime
    task: asyncio.Task[Any]


class Reflector:
    def __init__(self, store: Store, config: LlmConfig, chat: Chat | None) -> None:
        self._store = store
        self._config = config
        self._chat = chat
        self._closing = False
        self._health = ComponentHealth("loading", f"{config.llm_model} has not answered since the server started.")
        self._tasks: set[asyncio.Task[None]] = set()
        self._poll_lock = asyncio.Lock()
        self._poll_queued = False
        # The agents that hold a slot, each with its call once that has begun.
        self._slots: dict[int, _Call | None] = {}

    async def poll(self) -> None:
        """Renew the leases of the calls under way, and fill the free slots. It does not wait for the model."""
        async with self._poll_lock:
            self._poll_queued = False
            if self._chat is None or self._closing:
                return
            for call in filter(None, list(self._slots.values())):
                await self._renew(call)
            if free := self._config.llm_concurrency - len(self._slots):
                for agent_id in await period.awaiting_server(list(self._slots), free):
                    self._slots[agent_id] = None
                    self._spawn(self._reflect(agent_id, self._chat))

    async def idle(self) -> None:
        while self._tasks:
            await asyncio.wait(self._tasks)

    def health(self) -> ComponentHealth:
        if self._chat is None:
            return ComponentHealth("off", "No model is set, so agents reflect for themselves.")
        return self._health

    @asynccontextmanager
    async def working(self) -> AsyncIterator[None]:
        try:
            with self._store.events.watching(self._on_event):
                async with running(self._poll_periodically()):
                    yield
        finally:
            self._closing = True
            for call in filter(None, self._slots.values()):
                call.task.cancel()
            await self.idle()

    async def _poll_periodically(self) -> None:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            self._poll_soon()

    def _on_event(self, event: Event) -> None:
        if event.topic in (Topic.REFLECTION_DUE, Topic.SETTINGS):
            self._poll_soon()

    def _poll_soon(self) -> None:
        if not self._poll_queued:
            self._poll_queued = True
            self._spawn(self.poll())

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        async def log_errors() -> None:
            try:
                await work
            except Exception as error:
                log.warning("Reflections are held up by %s, and will be retried.", type(error).__name__)

        task = self._store.spawn(log_errors())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _renew(self, call: _Call) -> None:
        now = self._store.now()
        if not call.renewed_at <= now < call.renewed_at + RENEW_AFTER:
            try:
                await claims.renew(self._store, call.claim)
            except ServiceError:
                call.task.cancel()  # The claim is lost, so its answer could not be stored.
            call.renewed_at = now

    async def _reflect(self, agent_id: int, chat: Chat) -> None:
        try:
            if reflection := await claims.claim(self._store, agent_id, by_server=True):
                await self._run_attempt(Attempt(self._store, chat, self._config, reflection))
        except ServiceError as error:
            log.info("A reflection ended while the model worked on it: %s", error.code)
        finally:
            del self._slots[agent_id]
        # This is skipped after a database error, which would only recur at once. The next tick retries.
        self._poll_soon()

    async def _run_attempt(self, attempt: Attempt) -> None:
        claim = attempt.claim
        request = asyncio.create_task(attempt.ask())
        self._slots[claim.agent_id] = _Call(claim, self._store.now(), request)
        if self._closing:
            request.cancel()
        await asyncio.wait([request])
        if request.cancelled():
            await claims.holding(self._store, claim, claims.give_back)
            return
        try:
            await attempt.conclude(*request.result())
        except Exception as error:
            # Other errors are reported by type only, because a database's message may quote a note.
            failure = error if isinstance(error, Failure) else Failure(f"The server met {type(error).__name__}.")
            await attempt.give_up(failure)
            self._health = ComponentHealth("down", str(failure))
            log.warning("An attempt at reflection %d failed. %s", claim.reflection_id, failure)
        else:
            self._health = ComponentHealth("ok", f"Reflections are run with {self._config.llm_model}.")
            log.info("Reflection %d was completed by the model", claim.reflection_id)


@asynccontextmanager
async def open_reflector(store: Store, config: LlmConfig) -> AsyncIterator[Reflector]:
    """Without a model it does nothing."""
    if not config.reflects:
        yield Reflector(store, config, None)
        return
    # Calls are far apart, and a connection kept between them may be dead by the next.
    connector = aiohttp.TCPConnector(limit=0, force_close=True)
    timeout = aiohttp.ClientTimeout(total=None, connect=CONNECT_SECONDS)
    async with aiohttp.ClientSession(connector=connector, timeout=timeout) as session:
        reflector = Reflector(store, config, Chat(session, config, store.now))
        async with reflector.working():
            yield reflector
