"""Claims pending reflections and extractions, and runs them with the server's model."""

import asyncio
import logging
from collections.abc import Sequence
from typing import Any

from models.db.events import Topic
from models.db.store import Store
from models.errors import ServiceError
from models.leases import LEASE
from models.plumbing.health import ComponentHealth
from scheduler.attempt import AnyTask, Attempt
from scheduler.background import Poller
from scheduler.llm.chat import Chat
from scheduler.llm.config import LlmConfig
from scheduler.llm.failures import Failure, OwnFailure

log = logging.getLogger(__name__)

# Independent of the tick, because leases must be renewed even if ticks are far apart.
POLL_SECONDS = 60
RENEW_AFTER = LEASE / 5


class ModelWorker(Poller):
    name = "The model's work"
    topics = (Topic.REFLECTION_DUE, Topic.EXTRACTION_DUE, Topic.SETTINGS)

    def __init__(self, store: Store, config: LlmConfig, tasks: Sequence[AnyTask]) -> None:
        """A free slot goes to the first of `tasks` that has a job waiting. Without a model it does nothing."""
        super().__init__(store)
        self._config = config
        self._chat = Chat(config, store.now) if config.reflects else None
        self._tasks = tasks
        self._health = ComponentHealth("loading", f"{config.llm_model} has not answered since the server started.")
        # A slot is taken by a task and agent whose job is being claimed, and then by the attempt and its request.
        self._claiming: set[tuple[AnyTask, int]] = set()
        self._calls: dict[Attempt, asyncio.Task[Any]] = {}

    def health(self) -> ComponentHealth:
        if self._chat is None:
            return ComponentHealth("off", "No model is set, so agents reflect and extract for themselves.")
        return self._health

    async def _start_due(self) -> None:
        """Renew the leases of the calls under way, and fill the free slots."""
        if self._chat is None:
            return
        self._poll_after(POLL_SECONDS)
        for attempt, request in list(self._calls.items()):
            if not attempt.renewed_at <= self._store.now() < attempt.renewed_at + RENEW_AFTER:
                attempt.renewed_at = self._store.now()
                try:
                    await attempt.leases.renew(self._store, attempt.claim)
                except ServiceError:
                    request.cancel()  # The claim is lost, so its answer could not be stored.
        for task in self._tasks:
            if free := self._config.llm_concurrency - len(self._claiming) - len(self._calls):
                for agent_id in await task.waiting([id for its, id in self._claiming if its is task], free):
                    self._claiming.add((task, agent_id))
                    self._spawn(self._work(task, agent_id, self._chat))

    async def _work(self, task: AnyTask, agent_id: int, chat: Chat) -> None:
        try:
            try:
                job = await task.claim(agent_id)
            finally:
                self._claiming.remove((task, agent_id))
            if job:
                await self._finish(Attempt(task, chat, self._config, job))
        except ServiceError as error:
            log.info("A claim ended while the model worked on it: %s", error.code)
        # This is skipped after a database error, which would only recur at once. The next tick retries.
        self._poll_soon()

    async def _finish(self, attempt: Attempt) -> None:
        claim, leases = attempt.claim, attempt.leases
        self._calls[attempt] = request = self._request(attempt.ask())
        self._poll_soon()  # The agent may have more jobs.
        try:
            await asyncio.wait([request])
            if request.cancelled():
                await leases.holding(self._store, claim, leases.give_back)
                return
            await attempt.end(request.result())
        except Exception as error:
            # Other errors are reported by type only, because a database's message may quote a note.
            failure = error if isinstance(error, Failure) else OwnFailure(f"The server met {type(error).__name__}.")
            await attempt.end(failure)
            if not isinstance(failure, OwnFailure):
                self._health = ComponentHealth("down", str(failure))
            log.warning("An attempt at %s %d failed. %s", leases.name, claim.job_id, failure)
        else:
            self._health = ComponentHealth("ok", f"Reflections and extractions are run with {self._config.llm_model}.")
            log.info("%s %d was completed by the model", leases.name.capitalize(), claim.job_id)
        finally:
            del self._calls[attempt]
