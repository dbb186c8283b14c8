"""The extraction of notes from messages: its claims, and how far an agent has come."""

from datetime import datetime
from typing import Annotated

import strawberry

from api.schema.context import Info
from api.schema.fields import After, First, argument, attribute, output, returns
from api.schema.types.connections import Connection, ConnectionPage
from api.schema.types.messages import Message
from api.schema.types.reflections import Claimed
from api.schema.types.scopes import InScope
from models import bounds
from models.conversations import backlog, extractions
from models.db.paging import Order
from models.leases import Claim
from models.tables import agents as agent_tables
from models.tables import conversations as tables
from scheduler.extraction.prompt import MIN_CHARACTERS, compose

Row = strawberry.Parent[tables.Extraction]
AgentRow = strawberry.Parent[agent_tables.Agent]


@output
class ExtractionBatch(InScope):
    """Consecutive messages of one conversation, which a model reads together."""

    id: strawberry.ID = attribute("The batch's id. A claim on it has another.")
    size: int = attribute("How many messages it has: at most 40.")
    attempts: int = attribute("How often it has been claimed.")
    last_error: str | None = attribute("Why the last attempt failed.")

    @returns(str)
    def conversation(batch: Row, info: Info) -> object:
        """The name of its conversation."""
        return info.context.name(tables.Conversation, batch.conversation_id)

    @returns(list[Message], cost=100, items=backlog.BATCH_MESSAGES)
    async def messages(batch: Row) -> list[tables.Message]:
        """Its messages, without those that have no text."""
        return await extractions.within(batch)


@output
class ExtractionClaim(Claimed):
    """The right to extract notes from a batch of messages, for 15 minutes at a time."""

    @returns(ExtractionBatch)
    def batch(batch: Row) -> tables.Extraction:
        """What is claimed."""
        return batch

    @returns(str, cost=50_000)
    async def prompt(
        batch: Row,
        info: Info,
        max_characters: Annotated[
            int,
            argument(
                "Its maximum length, at least 3,000. Messages that do not fit are left to the next claim.",
                between=(MIN_CHARACTERS, bounds.BUDGET),
            ),
        ] = 24000,
    ) -> str:
        """The task, the messages, and their scope's related notes and open promises, ready for a model."""
        composed = await compose(info.context.engine, batch, max_characters)
        await extractions.record_prompt(info.context.store, Claim.on(batch), composed.shown)
        return composed.text


@output
class ExtractionBacklog:
    """Counts of the messages that have not been extracted."""

    waiting: int = attribute("Those that will be, when their turn comes.")
    held: int = attribute(
        "Those from before the server's model took over. It reads them after `extractionBackfill`; the agent may now."
    )
    set_aside: int = attribute("Those of batches that failed three times. `extractionRetry` brings them back.")


@output
class ExtractionProgress:
    """How the extraction of an agent's messages is going, in all scopes."""

    @returns(ExtractionBacklog, cost=400)
    async def backlog(agent: AgentRow, info: Info) -> backlog.Counts:
        """What is left to do."""
        return await backlog.counts(info.context.store, agent.id)

    @returns(Connection[ExtractionBatch], cost=400)
    async def set_aside(agent: AgentRow, first: First = 20, after: After = None) -> ConnectionPage:
        """The batches that failed three times, the newest first."""
        return await ConnectionPage.of(backlog.set_aside(agent.id), Order("setAside"), first, after)

    @returns(str | None, cost=400)
    async def last_error(agent: AgentRow) -> str | None:
        """Why the last attempt failed, at a batch that will be tried again."""
        return await backlog.last_error(agent.id)

    @returns(datetime | None)
    def paused_until(agent: AgentRow, info: Info) -> datetime | None:
        """After a run of failures, when batches can be claimed again."""
        until = agent.extraction_retry_at
        return until if until and until > info.context.now else None

    @returns(float)
    def prompt_tokens(agent: AgentRow) -> float:
        """The tokens that the server has sent to its model. It is a Float because it can outgrow an Int."""
        return float(agent.extraction_prompt_tokens)

    @returns(float)
    def completion_tokens(agent: AgentRow) -> float:
        """The tokens that the model has sent back."""
        return float(agent.extraction_completion_tokens)
