"""One attempt by the server's model at a claimed job: calling the model, and storing the result."""

import asyncio
from typing import Any

from models.db.store import AgentTransaction
from models.leases import Claim, Shown
from models.tables.jobs import Job
from scheduler.llm.chat import Chat, Usage, lowered
from scheduler.llm.config import LlmConfig
from scheduler.llm.failures import CONTEXT_FULL, CUT_OFF, Failure, TooLong
from scheduler.llm.fields import LenientModel
from scheduler.task import Task

AnyTask = Task[Any, Any]


class Attempt:
    def __init__(self, task: AnyTask, chat: Chat, config: LlmConfig, job: Job) -> None:
        self.claim, self.leases = Claim.on(job), task.leases
        self.renewed_at = task.store.now()
        self._task, self._chat, self._config, self._job = task, chat, config, job
        self._usage, self._shown = Usage(), Shown()

    async def ask(self) -> Any:
        """Return the model's reply. This writes nothing, so it can be cancelled."""
        seconds = self._config.llm_timeout_seconds
        try:
            async with asyncio.timeout(seconds):
                content = await self._ask_within_context()
        except TimeoutError:
            raise Failure(f"The model timed out after {seconds:g} seconds (ELYSIUM_LLM_TIMEOUT_SECONDS).") from None
        return await self._task.review(self._job, await asyncio.to_thread(self._task.read, content), self._shown)

    async def end(self, outcome: LenientModel | Failure) -> None:
        """Commit the reply or the failure, together with the token counts."""

        async def work(tx: AgentTransaction, job: Job) -> None:
            await self._task.add_usage(tx, job, self._chat.model, self._usage)
            if isinstance(outcome, Failure):
                await self._task.give_up(tx, job, outcome)
            else:
                self._shown.record(job)
                await self._task.conclude(tx, job, outcome)

        await self.leases.holding(self._task.store, self.claim, work)

    async def _ask_within_context(self) -> str:
        """Only the endpoint knows how much fits, so a request that it finds too large is halved until it does."""
        task, job = self._task, self._job
        budget, max_tokens = self._config.llm_prompt_characters, self._config.llm_reply_tokens
        retries = job.attempts - 1
        if job.last_error in (CUT_OFF, CONTEXT_FULL):
            max_tokens <<= retries
        if job.last_error == CONTEXT_FULL:
            budget = len((await task.compose(job, budget)).text) >> retries
        while True:
            sent = await task.compose(job, max(budget, task.min_characters))
            self._shown = sent.shown
            schema = {"name": self.leases.name, "strict": True, "schema": task.reply_model.strict_schema(sent.shown)}
            try:
                return await self._chat.ask(sent.text, schema, max_tokens, self._usage)
            except TooLong:
                if budget <= task.min_characters and max_tokens == lowered(max_tokens):
                    raise
                # Endpoints count the longest reply as part of the request.
                budget, max_tokens = len(sent.text) // 2, lowered(max_tokens)
