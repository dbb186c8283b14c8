"""Claiming and answering extractions, and the operator's say in them."""

import json
from typing import Annotated

import strawberry

from api.schema.context import Info
from api.schema.fields import AgentName, ClaimKey, RawReply, argument, returns
from api.schema.types.extractions import ExtractionClaim
from api.schema.types.saving import NoteSaved
from models.conversations import backlog, extractions
from models.conversations.extractions import LEASES
from models.db import ids
from models.notes.saving import Saved, replay
from models.tables.conversations import Extraction
from scheduler.extraction.reply import MAX_NOTES
from scheduler.extraction.task import ExtractionTask

ClaimId = Annotated[strawberry.ID, argument("The id from `extractionClaim`.")]


class Mutations:
    @returns(ExtractionClaim | None)
    async def extraction_claim(
        info: Info, agent: AgentName = None, idempotency_key: ClaimKey = None
    ) -> Extraction | None:
        """Takes the next batch of messages, from any one scope. A conversation is due once it has been quiet for a
        minute or has 20 unread messages. Null when none is waiting."""
        LEASES.authorise(info.context.access)
        return await extractions.claim(info.context.store, (await info.context.access.agent(agent)).id, idempotency_key)

    @returns(ExtractionClaim)
    async def extraction_renew(info: Info, claim: ClaimId) -> Extraction:
        """Extends the claim to 15 minutes from now."""
        return await LEASES.renew(info.context.store, await LEASES.named(info.context.access, claim))

    @returns(strawberry.ID)
    async def extraction_abandon(
        info: Info,
        claim: ClaimId,
        error: Annotated[str, argument("Why, in up to 1,000 characters. It shows as `lastError`.")],
    ) -> int:
        """Ends an attempt now, and returns its batch's id. The batch is retried after a delay, or after its third
        attempt is set aside."""
        return (await LEASES.abandon(info.context.store, await LEASES.named(info.context.access, claim), error)).id

    @returns(list[NoteSaved], items=MAX_NOTES)
    async def extraction_answer(info: Info, claim: ClaimId, reply: RawReply) -> list[Saved]:
        """Saves the notes in a model's reply, and settles the promises that it names. An empty reply saves nothing and
        is a good answer. A refusal, an error text or a cut-off reply stores nothing, ends the attempt as
        `extractionAbandon` does, and is answered with INVALID. A note that cannot be stored, such as a promise beyond
        the most that may be open, is left out. Safe to repeat."""
        task = ExtractionTask(info.context.engine, mask_secrets=info.context.mask_secrets)
        batch = await task.answer(await LEASES.named(info.context.access, claim), reply)
        return await replay(json.loads(batch.saved or "[]"))

    @returns(int)
    async def extraction_retry(
        info: Info,
        agent: AgentName = None,
        batch: Annotated[strawberry.ID | None, argument("One batch's id. Left out: all that are set aside.")] = None,
    ) -> int:
        """Gives new attempts to batches that were set aside, and ends every delay. Returns how many batches. Operator
        keys only."""
        access = info.context.access
        access.require_operator()
        LEASES.authorise(access)
        batch_id = None if batch is None else ids.parse(batch) or 0
        return await backlog.retry(info.context.store, (await access.agent(agent)).id, batch_id)

    @returns(int)
    async def extraction_backfill(info: Info, agent: AgentName = None) -> int:
        """Lets the server's model read the messages that are held, which costs tokens. Returns how many. Operator keys
        only."""
        access = info.context.access
        access.require_operator()
        LEASES.authorise(access)
        return await backlog.release(info.context.store, (await access.agent(agent)).id)
