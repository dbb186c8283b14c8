"""Claims pending reflections and extractions, and runs them with the server's model."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import aiohttp

from models.db.events import Topic
from models.db.store import Store
from models.errors import ServiceError
from models.leases import LEASE
from models.plumbing.health import ComponentHealth
from scheduler.attempt import Attempt
from scheduler.background import Poller
from scheduler.llm.chat import Chat
from scheduler.llm.config import LlmConfig
from scheduler.llm.failures import Failure, OwnFailure
from scheduler.task import Task

log = logging.getLogger(__name__)

CONNECT_SECONDS = 30
# Independent of the tick, because leases must be renewed even if ticks are far apart.
POLL_SECONDS = 60
RENEW_AFTER = LEASE / 5


AnyTask = Task[Any, Any, Any]
AnyAttempt = Attempt[Any, Any, Any]


@dataclass
class _Call:
    attempt: AnyAttempt
    renewed_at: datetime
    request: asyncio.Task[Any]


@dataclass(eq=False)
class _Slot:
    """The right to one call at a time. It has no call while its job is being claimed."""

    task: AnyTask
    agent_id: int
    call: _Call | None = None


class ModelWorker(Poller):
    name = "The model's work"
    topics = (Topic.REFLECTION_DUE, Topic.EXTRACTION_DUE, Topic.SETTINGS)

    def __init__(self, store: Store, config: LlmConfig, chat: Chat | None, tasks: Sequence[AnyTask]) -> None:
        """A free slot goes to the first of `tasks` that has a job waiting."""
        super().__init__(store)
        self._config = config
        self._chat = chat
        self._tasks = tasks
        self._health = ComponentHealth("loading", f"{config.llm_model} has not answered since the server started.")
        self._slots: set[_Slot] = set()

    def health(self) -> ComponentHealth:
        if self._chat is None:
            return ComponentHealth("off", "No model is set, so agents reflect and extract for themselves.")
        return self._health

    async def _start_due(self) -> None:
        """Renew the leases of the calls under way, and fill the free slots."""
        if self._chat is None:
            return
        self._poll_after(POLL_SECONDS)
        for call in [slot.call for slot in self._slots if slot.call]:
            await self._renew(call)
        for task in self._tasks:
            if free := self._config.llm_concurrency - len(self._slots):
                claiming = [slot.agent_id for slot in self._slots if slot.task is task and not slot.call]
                for agent_id in await task.waiting(claiming, free):
                    self._slots.add(slot := _Slot(task, agent_id))
                    self._spawn(self._work(slot, self._chat))

    async def _renew(self, call: _Call) -> None:
        now = self._store.now()
        if not call.renewed_at <= now < call.renewed_at + RENEW_AFTER:
            try:
                await call.attempt.leases.renew(self._store, call.attempt.claim)
            except ServiceError:
                call.request.cancel()  # The claim is lost, so its answer could not be stored.
            call.renewed_at = now

    async def _work(self, slot: _Slot, chat: Chat) -> None:
        try:
            if job := await slot.task.claim(slot.agent_id):
                attempt = Attempt(slot.task, chat, self._config, job)
                slot.call = _Call(attempt, self._store.now(), self._request(attempt.ask()))
                self._poll_soon()  # The agent may have more jobs.
                await self._finish(attempt, slot.call.request)
        except ServiceError as error:
            log.info("A claim ended while the model worked on it: %s", error.code)
        finally:
            self._slots.remove(slot)
        # This is skipped after a database error, which would only recur at once. The next tick retries.
        self._poll_soon()

    async def _finish(self, attempt: AnyAttempt, request: asyncio.Task[Any]) -> None:
        claim, leases = attempt.claim, attempt.leases
        await asyncio.wait([request])
        if request.cancelled():
            await leases.holding(self._store, claim, leases.give_back)
            return
        try:
            await attempt.conclude(*request.result())
        except Exception as error:
            # Other errors are reported by type only, because a database's message may quote a note.
            failure = error if isinstance(error, Failure) else OwnFailure(f"The server met {type(error).__name__}.")
            await attempt.give_up(failure)
            if not isinstance(failure, OwnFailure):
                self._health = ComponentHealth("down", str(failure))
            log.warning("An attempt at %s %d failed. %s", leases.name, claim.job_id, failure)
        else:
            self._health = ComponentHealth("ok", f"Reflections and extractions are run with {self._config.llm_model}.")
            log.info("%s %d was completed by the model", leases.name.capitalize(), claim.job_id)


@asynccontextmanager
async def open_worker(store: Store, config: LlmConfig, tasks: Sequence[AnyTask]) -> AsyncIterator[ModelWorker]:
    """Without a model it does nothing."""
    if not config.reflects:
        yield ModelWorker(store, config, None, tasks)
        return
    # Calls are far apart, and a connection kept between them may be dead by the next.
    connector = aiohttp.TCPConnector(limit=0, force_close=True)
    timeout = aiohttp.ClientTimeout(total=None, connect=CONNECT_SECONDS)
    async with (
        aiohttp.ClientSession(connector=connector, timeout=timeout) as session,
        ModelWorker(store, config, Chat(session, config, store.now), tasks).working() as worker,
    ):
        yield worker
