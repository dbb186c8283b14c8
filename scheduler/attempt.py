"""One attempt by the server's model at a claimed job: calling the model, and storing the result."""

import asyncio
from typing import Generic

from models.db.store import AgentTransaction
from models.leases import Claim
from scheduler.llm.chat import Chat, Usage, lowered
from scheduler.llm.config import LlmConfig
from scheduler.llm.failures import CONTEXT_FULL, CUT_OFF, Failure, TooLong
from scheduler.task import J, Prompt, Reply, Result, Task


class Attempt(Generic[J, Reply, Result]):
    def __init__(self, task: Task[J, Reply, Result], chat: Chat, config: LlmConfig, job: J) -> None:
        self.claim = Claim.on(job)
        self.leases = task.leases
        self.renewed_at = task.store.now()
        self._task, self._chat, self._config, self._job = task, chat, config, job
        self._usage = Usage()

    async def ask(self) -> tuple[Prompt, Reply]:
        """It writes nothing, so it can be cancelled."""
        seconds = self._config.llm_timeout_seconds
        try:
            async with asyncio.timeout(seconds):
                sent, content = await self._ask_within_context()
        except TimeoutError:
            raise Failure(f"The model timed out after {seconds:g} seconds (ELYSIUM_LLM_TIMEOUT_SECONDS).") from None
        reply = await asyncio.to_thread(self._task.read, content)
        return sent, await self._task.review(self._job, reply, sent.shown)

    async def conclude(self, sent: Prompt, reply: Reply) -> None:
        """Commits the reply and its token counts together."""

        async def work(tx: AgentTransaction, job: J) -> None:
            await self._task.add_usage(tx, job, self._chat.model, self._usage)
            sent.shown.record(job)
            await self._task.conclude(tx, job, reply)

        await self.leases.holding(self._task.store, self.claim, work)

    async def give_up(self, failure: Failure) -> None:
        async def work(tx: AgentTransaction, job: J) -> None:
            await self._task.add_usage(tx, job, self._chat.model, self._usage)
            await self._task.give_up(tx, job, failure)

        await self.leases.holding(self._task.store, self.claim, work)

    async def _ask_within_context(self) -> tuple[Prompt, str]:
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
            schema = {"name": self.leases.name, "strict": True, "schema": task.reply_model.strict_schema(sent.shown)}
            try:
                return sent, await self._chat.ask(sent.text, schema, max_tokens, self._usage)
            except TooLong:
                if budget <= task.min_characters and max_tokens == lowered(max_tokens):
                    raise
                # Endpoints count the longest reply as part of the request.
                budget, max_tokens = len(sent.text) // 2, lowered(max_tokens)
