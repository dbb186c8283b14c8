"""Requesting, claiming and completing reflections."""

from typing import Annotated

import strawberry

from api.schema import scoping
from api.schema.context import Info
from api.schema.fields import AgentName, ClaimKey, RawReply, argument, returns
from api.schema.types.reflections import Reflection, ReflectionClaim
from api.schema.types.saving import LessonInput
from models.reflections import claims, wakeups
from models.reflections.claims import LEASES
from models.tables import reflections as tables
from scheduler.reflection.task import ReflectionTask

ClaimId = Annotated[strawberry.ID, argument("The id from `reflectionClaim`.")]
ReflectingScope = Annotated[str | None, argument("The scope whose own reflection is meant.")]


class Queries:
    @returns(Reflection | None)
    async def reflection(
        info: Info, id: Annotated[strawberry.ID, argument("The reflection's id.")]
    ) -> tables.Reflection | None:
        """One reflection. Null if there is none with this id."""
        return await info.context.access.find(tables.Reflection, id)


class Mutations:
    @returns(ReflectionClaim | None)
    async def reflection_claim(
        info: Info, agent: AgentName = None, idempotency_key: ClaimKey = None, scope: ReflectingScope = None
    ) -> tables.Reflection | None:
        """Takes a pending reflection, and fixes the experience that it studies. Without a scope it takes the agent's
        first, and then any scope's. Null when none is waiting."""
        LEASES.authorise(info.context.access)
        return await claims.claim(info.context.store, await scoping.root_view(info, agent, scope), idempotency_key)

    @returns(ReflectionClaim)
    async def reflection_renew(
        info: Info,
        claim: ClaimId,
        draft: Annotated[str | None, argument("The conclusions so far. Left out, the last draft is kept.")] = None,
    ) -> tables.Reflection:
        """Extends the claim to 15 minutes from now. `draft` stands in for the closing text if the agent
        never returns."""
        active_claim = await LEASES.named(info.context.access, claim)
        return await claims.renew(info.context.store, active_claim, draft, info.context.mask_secrets)

    @returns(Reflection)
    async def reflection_complete(
        info: Info,
        claim: ClaimId,
        closing: Annotated[str, argument("What the agent concluded, in up to 32,000 characters.")] = "",
        lessons: Annotated[list[LessonInput], argument("Up to four, with those that `lessonSave` took.")] = [],  # noqa: B006
        by_hand: Annotated[bool | None, argument("A person wrote these. Left out: true for an operator key.")] = None,
    ) -> tables.Reflection:
        """Ends the reflection. If it has no lesson, `closing` becomes one. Safe to repeat: a repeat changes nothing."""
        active_claim = await LEASES.named(info.context.access, claim)
        drafts, mask = [lesson.draft() for lesson in lessons], info.context.mask_secrets
        by_hand = info.context.access.is_operator if by_hand is None else by_hand
        return await claims.complete(info.context.store, active_claim, closing, drafts, by_hand, mask)

    @returns(Reflection)
    async def reflection_abandon(
        info: Info,
        claim: ClaimId,
        error: Annotated[str, argument("Why, in up to 1,000 characters. It shows as `lastError`.")],
    ) -> tables.Reflection:
        """Ends an attempt now, as a lease that ran out would: the lessons saved or the draft complete the reflection,
        and without either it is retried after a delay."""
        return await LEASES.abandon(info.context.store, await LEASES.named(info.context.access, claim), error)

    @returns(Reflection)
    async def reflection_answer(info: Info, claim: ClaimId, reply: RawReply) -> tables.Reflection:
        """Ends the reflection with the lessons, verdicts and closing text in a model's reply. A refusal, an error text
        or a cut-off reply stores nothing, ends the attempt as `reflectionAbandon` does, and is answered with INVALID.
        So does prose that does not bear on what was studied.
        A lesson with no evidence that bears on it gets importance 2 at most. Safe to repeat."""
        task = ReflectionTask(info.context.engine, mask_secrets=info.context.mask_secrets)
        return await task.answer(await LEASES.named(info.context.access, claim), reply)

    @returns(Reflection)
    async def reflection_request(
        info: Info, agent: AgentName = None, scope: ReflectingScope = None
    ) -> tables.Reflection:
        """Makes a reflection pending now, or returns the unfinished one and ends its delay. Operator keys only."""
        info.context.access.require_operator()
        return await wakeups.request(info.context.store, await scoping.root_view(info, agent, scope))
