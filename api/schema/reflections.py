"""Reflections, and the claims under which they are carried out."""

from datetime import datetime
from typing import Annotated

import strawberry

from api.schema.connections import Connection, Listing
from api.schema.context import Info
from api.schema.experience import Experience
from api.schema.fields import After, AgentName, First, argument, attribute, enum, output, returns
from api.schema.note_types import LazyAgent, LessonInput, Note
from models import related
from models.reflections import claims, wakeups
from models.reflections.claims import Claim
from models.tables import agents as agent_tables
from models.tables import notes as note_tables
from models.tables import reflections as tables
from models.tables.reflections import ReflectionStatus
from scheduler.reflection.prompt import prompt

enum(
    ReflectionStatus,
    "How far a reflection has come.",
    PENDING="Waiting for a claim.",
    RUNNING="Claimed.",
    COMPLETED="Ended with one to four lessons.",
    FAILED="Three attempts came to nothing. Its experience goes to the next reflection.",
)

Row = strawberry.Parent[tables.Reflection]
ClaimId = Annotated[strawberry.ID, argument("The id from `reflectionClaim`.")]


@output
class Reflection:
    """One study of a period's experience."""

    id: strawberry.ID = attribute("The reflection's id. A claim on it has another.")
    status: ReflectionStatus = attribute("How far it has come.")
    attempts: int = attribute("How often it has been claimed.")
    last_error: str | None = attribute("Why the last attempt came to nothing; null once completed.")
    due_at: datetime = attribute("When it became pending.")
    retry_at: datetime | None = attribute("After a failed attempt, when it can be claimed again.")
    ended_at: datetime | None = attribute("When it completed or failed.")
    closing: str | None = attribute("The whole closing text.")
    model: str | None = attribute("The model that the server ran it with; null if the agent ran it.")
    prompt_tokens: int | None = attribute("The tokens that the server sent to that model.")
    completion_tokens: int | None = attribute("The tokens that the model sent back.")

    @returns(LazyAgent)
    @staticmethod
    async def agent(reflection: Row, info: Info) -> agent_tables.Agent:
        """Who reflects."""
        return await info.context.agent(reflection.agent_id)

    @returns(Connection[Experience])
    @staticmethod
    async def experience(reflection: Row, info: Info, first: First = 50, after: After = None) -> Listing:
        """What its last claim froze for study, the oldest first. Empty before the first claim."""
        return await Listing.under(info.context, related.STUDIED, reflection, first, after)

    @returns(list[Note])
    @staticmethod
    async def lessons(reflection: Row, info: Info) -> list[note_tables.Note]:
        """Added or reinforced here: one to four once COMPLETED, unless erased or left out of an import."""
        return await info.context.load(related.lessons, reflection.id)


@output
class ReflectionClaim:
    """The right to carry out a reflection, for 15 minutes at a time."""

    expires_at: datetime = attribute("When the lease runs out, unless it is renewed.")

    @returns(strawberry.ID)
    @staticmethod
    def id(reflection: Row) -> str:
        """Pass it as `claim`."""
        return Claim.on(reflection).id

    @returns(Reflection)
    @staticmethod
    def reflection(reflection: Row) -> tables.Reflection:
        """What is claimed."""
        return reflection

    @returns(str)
    @staticmethod
    async def prompt(
        reflection: Row,
        info: Info,
        max_characters: Annotated[
            int, argument("The room for it, at least 1,000. A longer period is sampled, failures first.")
        ] = 24000,
    ) -> str:
        """The task, the experience and the current book, ready for a model."""
        return await prompt(reflection, max_characters, info.context.now)


@strawberry.type
class ReflectionQueries:
    @returns(Reflection | None)
    async def reflection(
        self, info: Info, id: Annotated[strawberry.ID, argument("The reflection's id.")]
    ) -> tables.Reflection | None:
        """One reflection. Null if there is none with this id."""
        return await info.context.access.find(tables.Reflection, id)


@strawberry.type
class ReflectionMutations:
    @returns(ReflectionClaim | None)
    async def reflection_claim(self, info: Info, agent: AgentName = None) -> tables.Reflection | None:
        """Takes the pending reflection, and freezes what it studies. Null when none is waiting."""
        return await claims.claim(info.context.store, (await info.context.access.agent(agent)).id)

    @returns(ReflectionClaim)
    async def reflection_renew(
        self,
        info: Info,
        claim: ClaimId,
        draft: Annotated[str | None, argument("The conclusions so far. Left out, the last draft is kept.")] = None,
    ) -> tables.Reflection:
        """Extends the claim to 15 minutes from now. `draft` stands in for the closing text if the agent
        never returns."""
        return await claims.renew(info.context.store, await Claim.named(info.context.access, claim), draft)

    @returns(Reflection)
    async def reflection_complete(
        self,
        info: Info,
        claim: ClaimId,
        closing: Annotated[str, argument("What the agent concluded, in up to 32,000 characters.")] = "",
        lessons: Annotated[list[LessonInput], argument("Up to four, with those that `lessonSave` took.")] = [],  # noqa: B006
    ) -> tables.Reflection:
        """Ends the reflection. If it has no lesson, `closing` becomes one. Safe to repeat: a repeat changes nothing."""
        held = await Claim.named(info.context.access, claim)
        return await claims.complete(info.context.store, held, closing, [lesson.draft() for lesson in lessons])

    @returns(Reflection)
    async def reflection_abandon(
        self,
        info: Info,
        claim: ClaimId,
        error: Annotated[str, argument("Why, in up to 1,000 characters. It shows as `lastError`.")],
    ) -> tables.Reflection:
        """Ends an attempt now, as a lease that ran out would: the lessons saved or the draft complete the reflection,
        and without either it is retried after a delay."""
        return await claims.holding(
            info.context.store,
            await Claim.named(info.context.access, claim),
            lambda change, reflection: claims.give_up(change, reflection, error),
        )

    @returns(Reflection)
    async def reflection_request(self, info: Info, agent: AgentName = None) -> tables.Reflection:
        """Makes a reflection pending now, or returns the unfinished one and ends its delay. Operator keys only."""
        info.context.access.require_operator()
        return await wakeups.request(info.context.store, (await info.context.access.agent(agent)).id)
