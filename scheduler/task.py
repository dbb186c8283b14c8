"""A kind of work for a language model. The server's model and an agent's own get the same prompt and parser."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Generic, TypeVar

from models import bounds
from models.db.store import AgentTransaction
from models.errors import Code, ServiceError, invalid
from models.leases import Claim, Leases, Shown
from models.plumbing.pacing import offload
from models.tables.jobs import Job
from scheduler.llm.chat import Usage
from scheduler.llm.failures import Failure, OwnFailure
from scheduler.llm.fields import LenientModel
from search.engine import Engine

J = TypeVar("J", bound=Job)
Reply = TypeVar("Reply", bound=LenientModel)


@dataclass(frozen=True)
class Prompt:
    text: str
    shown: Shown


def section(heading: str, lines: Collection[str]) -> str:
    """A part of a prompt. Without lines it is empty."""
    return "\n".join([heading, *lines]) if lines else ""


class Task(ABC, Generic[J, Reply]):
    leases: Leases[J]
    reply_model: type[Reply]
    min_characters: ClassVar[int]

    def __init__(self, engine: Engine, *, mask_secrets: bool) -> None:
        self.store, self._engine, self._mask_secrets = engine.store, engine, mask_secrets

    @abstractmethod
    async def waiting(self, busy: Collection[int], limit: int) -> list[int]:
        """The ids of the agents, other than the `busy`, with a job that the server can claim. The most urgent first."""

    @abstractmethod
    async def claim(self, agent_id: int) -> J | None:
        """Claim one of the agent's jobs for the server's model."""

    @abstractmethod
    async def compose(self, job: J, max_characters: int) -> Prompt: ...

    @abstractmethod
    def read(self, content: str) -> Reply:
        """Raises `Failure` unless the content is an answer."""

    async def review(self, job: J, reply: Reply, shown: Shown) -> Reply:
        """Correct the reply by what its prompt showed, or raise `Failure`. It runs outside a transaction."""
        return reply

    @abstractmethod
    async def save(self, tx: AgentTransaction, job: J, reply: Reply) -> J:
        """Complete the job. The reply's ids count only if `job.shown` has them."""

    @abstractmethod
    async def add_usage(self, tx: AgentTransaction, job: J, model: str, usage: Usage) -> None:
        """Record the tokens of an attempt, before the job is saved. Those of a failed one are billed too."""

    async def conclude(self, tx: AgentTransaction, job: J, reply: Reply) -> J:
        try:
            return await self.save(tx, job, reply)
        except ServiceError as error:
            raise OwnFailure(f"The model's reply could not be stored: {error}") from None

    async def give_up(self, tx: AgentTransaction, job: J, failure: Failure) -> None:
        await self.leases.give_up(tx, job, failure.report, failure.wait)

    async def answer(self, claim: Claim, content: str) -> J:
        """Take the reply of an agent's own model. One that cannot be used ends the attempt."""
        if len(content) > bounds.REPLY_TEXT:
            raise invalid("reply", f"has {len(content):,} characters; the most is {bounds.REPLY_TEXT:,}.")
        try:
            reply = await offload(self.read, content)
            if (job := await self.leases.running().get_or_none(id=claim.job_id)) and Claim.on(job) == claim:
                reply = await self.review(job, reply, Shown.to(job))
            return await self.leases.complete(self.store, claim, partial(self.conclude, reply=reply))
        except Failure as failure:
            await self.leases.holding(self.store, claim, partial(self.give_up, failure=failure))
            raise ServiceError(Code.INVALID, f"{failure} The attempt has ended.", "reply") from None
