"""Extraction as a task for a model."""

import json
from collections.abc import Collection

from models.conversations import backlog, extractions, queue
from models.db.store import AgentTransaction
from models.leases import Shown
from models.masking import masked
from models.notes import saving
from models.tables.conversations import Extraction
from models.tables.jobs import JobStatus
from scheduler.extraction import findings, prompt
from scheduler.extraction.reply import Reply, read
from scheduler.llm.chat import Usage
from scheduler.llm.failures import Failure, OwnFailure
from scheduler.task import Prompt, Task


class ExtractionTask(Task[Extraction, Reply]):
    leases = extractions.LEASES
    reply_model = Reply
    min_characters = prompt.MIN_CHARACTERS

    async def waiting(self, busy: Collection[int], limit: int) -> list[int]:
        return await queue.awaiting_server(self.store, busy, limit)

    async def claim(self, agent_id: int) -> Extraction | None:
        return await extractions.claim(self.store, agent_id, by_server=True)

    async def compose(self, job: Extraction, max_characters: int) -> Prompt:
        return await prompt.compose(self._engine, job, max_characters)

    def read(self, content: str) -> Reply:
        """Notes are masked too, since a model may reword a secret that masking missed into a form that it knows."""
        reply = read(content)
        for note in reply.notes if self._mask_secrets else ():
            note.text = masked(note.text)
        return reply

    async def save(self, tx: AgentTransaction, job: Extraction, reply: Reply) -> Extraction:
        """The messages that the prompt had no room for are left to another extraction."""
        shown, tx.scope_id = Shown.to(job), job.scope_id
        read = [one for one in await extractions.messages(job) if one.id in shown.sources or not shown.sources]
        if not read:
            raise OwnFailure("The messages that the prompt showed have since been deleted.")
        await extractions.split(job, [message.id for message in read])
        job.end(JobStatus.COMPLETED, tx.now)
        await job.save()  # Messages that the reply withdraws are then no longer waiting.
        saved = await findings.store(tx, read, shown.notes, reply)
        job.saved, job.last_error = json.dumps(saving.receipt(saved)), None
        await job.save(update_fields=["saved", "last_error"])
        await backlog.resume(tx)
        return job

    async def give_up(self, tx: AgentTransaction, job: Extraction, failure: Failure) -> None:
        give_up = extractions.put_off if isinstance(failure, OwnFailure) else self.leases.give_up
        await give_up(tx, job, failure.report, failure.wait)

    async def add_usage(self, tx: AgentTransaction, job: Extraction, model: str, usage: Usage) -> None:
        tx.agent.extraction_prompt_tokens += usage["prompt"]
        tx.agent.extraction_completion_tokens += usage["completion"]
        await tx.agent.save(update_fields=["extraction_prompt_tokens", "extraction_completion_tokens"])
