"""Extraction as a task for a model."""

from collections.abc import Collection

from models.conversations import extractions, queue
from models.db.store import AgentTransaction
from models.notes.saving import Saved
from models.tables.conversations import Extraction
from scheduler.extraction import prompt
from scheduler.extraction.reply import Reply, read
from scheduler.llm.chat import Usage
from scheduler.task import Prompt, Task
from search.engine import Engine


class ExtractionTask(Task[Extraction, Reply, list[Saved]]):
    leases = extractions.LEASES
    min_characters = prompt.MIN_CHARACTERS

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine.store)
        self._engine = engine

    async def waiting(self, busy: Collection[int], limit: int) -> list[int]:
        return await queue.awaiting_server(self.store, busy, limit)

    async def claim(self, agent_id: int) -> Extraction | None:
        return await extractions.claim(self.store, agent_id, by_server=True)

    async def compose(self, job: Extraction, max_characters: int) -> Prompt:
        return await prompt.compose(self._engine, job, max_characters)

    def read(self, content: str) -> Reply:
        return read(content)

    async def save(self, tx: AgentTransaction, job: Extraction, reply: Reply) -> list[Saved]:
        return await extractions.conclude(tx, job, reply.findings, reply.settlements)

    async def result(self, job: Extraction) -> list[Saved]:
        return await extractions.saved_by(job)

    async def add_usage(self, tx: AgentTransaction, job: Extraction, model: str, usage: Usage) -> None:
        tx.agent.extraction_prompt_tokens += usage.prompt or 0
        tx.agent.extraction_completion_tokens += usage.completion or 0
        await tx.agent.save(update_fields=["extraction_prompt_tokens", "extraction_completion_tokens"])
