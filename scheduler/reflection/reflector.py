"""The server as a reflecting agent: it claims pending reflections and carries them out with its model."""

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
# Leases must be renewed even where the tick is set to be rare.
ROUND_SECONDS = 60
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
        self._problem: str | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._rounds = asyncio.Lock()
        self._round_queued = False
        # The agents that hold a slot, each with its call once that has begun.
        self._slots: dict[int, _Call | None] = {}

    async def poll(self) -> None:
        """Renew the leases of the calls under way, and fill the free slots. It does not wait for the model."""
        async with self._rounds:
            self._round_queued = False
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
        if self._problem:
            return ComponentHealth("down", self._problem)
        return ComponentHealth("ok", f"Reflections are run with {self._config.llm_model}.")

    @asynccontextmanager
    async def working(self) -> AsyncIterator[None]:
        try:
            with self._store.events.watching(self._notice):
                async with running(self._keep_time()):
                    yield
        finally:
            self._closing = True
            for call in filter(None, self._slots.values()):
                call.task.cancel()
            await self.idle()

    async def _keep_time(self) -> None:
        while True:
            await asyncio.sleep(ROUND_SECONDS)
            self._poll_soon()

    def _notice(self, event: Event) -> None:
        if event.topic in (Topic.REFLECTION_DUE, Topic.SETTINGS):
            self._poll_soon()

    def _poll_soon(self) -> None:
        if not self._round_queued:
            self._round_queued = True
            self._spawn(self.poll())

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        async def contained() -> None:
            try:
                await work
            except Exception as error:
                log.warning("Reflections are held up by %s, and will be retried.", type(error).__name__)

        task = self._store.spawn(contained())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _renew(self, call: _Call) -> None:
        if (now := self._store.now()) >= call.renewed_at + RENEW_AFTER:
            try:
                await claims.renew(self._store, call.claim)
            except ServiceError:
                call.task.cancel()  # The claim is lost, so its answer could not be stored.
            call.renewed_at = now

    async def _reflect(self, agent_id: int, chat: Chat) -> None:
        try:
            if reflection := await claims.claim(self._store, agent_id):
                await self._carry_out(Attempt(self._store, chat, self._config, reflection))
        except ServiceError as refusal:
            log.info("A reflection ended while the model worked on it: %s", refusal.code)
        finally:
            del self._slots[agent_id]
        # Not after an error of the database, which would be met again at once. The next tick tries then.
        self._poll_soon()

    async def _carry_out(self, attempt: Attempt) -> None:
        claim = attempt.claim
        asking = asyncio.create_task(attempt.ask())
        self._slots[claim.agent_id] = _Call(claim, self._store.now(), asking)
        if self._closing:
            asking.cancel()
        await asyncio.wait([asking])
        if asking.cancelled():
            await claims.holding(self._store, claim, claims.give_back)
            return
        try:
            await attempt.conclude(*asking.result())
        except Exception as error:
            # Only the type of other errors: a database's message may quote a note.
            failure = error if isinstance(error, Failure) else Failure(f"The server met {type(error).__name__}.")
            await attempt.give_up(failure)
            self._problem = str(failure)
            log.warning("An attempt at reflection %d failed. %s", claim.reflection_id, failure)
        else:
            self._problem = None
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
