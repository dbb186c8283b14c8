"""Reflections, and the claims under which they are carried out."""

from datetime import datetime
from typing import Annotated, Any

import strawberry

from api.schema import scoping
from api.schema.context import Info
from api.schema.fields import After, First, argument, attribute, enum, output, returns
from api.schema.types.connections import Connection, ConnectionPage
from api.schema.types.experience import Experience
from api.schema.types.links import LazyNote, links, owner
from models import bounds
from models.leases import Claim
from models.reads import related
from models.reflections import claims
from models.tables import agents as agent_tables
from models.tables import reflections as tables
from models.tables.jobs import Job
from models.tables.reflections import ReflectionStatus
from scheduler.reflection.prompt import MIN_CHARACTERS, compose

enum(
    ReflectionStatus,
    "How far a reflection has come.",
    name="ReflectionStatus",
    PENDING="Waiting for a claim.",
    RUNNING="Claimed.",
    COMPLETED="Ended with one to four lessons.",
    FAILED="Three attempts failed. Its experience goes to the next reflection.",
)

Row = strawberry.Parent[tables.Reflection]


def _unconfined(name: str, type: type, description: str) -> Any:
    """A field that is hidden from a scope on the agent's reflection, where it tells of all scopes together."""

    def resolve(reflection: Row, info: Info) -> object:
        return None if scoping.confined_to(info) and reflection.is_unscoped else getattr(reflection, name)

    return returns(type | None, f"{description} A scope sees it only on its own reflections.")(resolve)


@output
class Reflection:
    """One study of a period's experience."""

    id: strawberry.ID = attribute("The reflection's id. A claim on it has another.")
    status: ReflectionStatus = attribute("How far it has come.")
    attempts: int = attribute("How often it has been claimed.")
    due_at: datetime = attribute("When it became pending.")
    retry_at: datetime | None = attribute("After a failed attempt, when it can be claimed again.")
    ended_at: datetime | None = attribute("When it completed or failed.")
    model: str | None = attribute("The model that the server ran it with; null if the agent ran it.")
    by_hand: bool = attribute("True if a person completed it.")
    last_error = _unconfined("last_error", str, "Why the last attempt failed; null once completed.")
    closing = _unconfined("closing", str, "The whole closing text.")
    prompt_tokens = _unconfined("prompt_tokens", int, "The tokens that the server sent to its model, in all attempts.")
    completion_tokens = _unconfined("completion_tokens", int, "The tokens that the model sent back.")

    @returns(str | None)
    def scope(reflection: Row, info: Info) -> object:
        """The one scope that it studies; null for the agent's reflection, which studies all."""
        return None if reflection.is_unscoped else info.context.name(agent_tables.Scope, reflection.scope_id)

    agent = owner("Who reflects.")

    @returns(Connection[Experience])
    async def experience(reflection: Row, info: Info, first: First = 50, after: After = None) -> ConnectionPage:
        """The experience that it studies, as fixed by its last claim, oldest first. Empty before the first claim."""
        studied = related.studied((await scoping.view_of(info, reflection)).own.scope_id)
        return await ConnectionPage.nested(info.context, studied, reflection.id, first, after)

    lessons = links(
        LazyNote,
        related.lessons,
        "Added or reinforced here: one to four once COMPLETED, unless erased or left out of an import.",
        items=claims.MAX_LESSONS,
    )


@strawberry.type
class Claimed:
    # The fields that the claims on a reflection and on an extraction have in common.

    expires_at: datetime = attribute("When the lease runs out, unless it is renewed.")

    @returns(strawberry.ID)
    def id(job: strawberry.Parent[Job]) -> str:
        """Pass it as `claim`."""
        return Claim.on(job).id


@output
class ReflectionClaim(Claimed):
    """The right to carry out a reflection, for 15 minutes at a time."""

    @returns(Reflection)
    def reflection(reflection: Row) -> tables.Reflection:
        """What is claimed."""
        return reflection

    @returns(str, cost=10_000)
    async def prompt(
        reflection: Row,
        info: Info,
        max_characters: Annotated[
            int,
            argument(
                "Its maximum length, at least 1,000. A longer period is sampled, failures first.",
                between=(MIN_CHARACTERS, bounds.BUDGET),
            ),
        ] = 24000,
    ) -> str:
        """The task, the experience and the current book, ready for a model."""
        composed = await compose(info.context.engine, reflection, max_characters)
        await claims.record_prompt(info.context.store, Claim.on(reflection), composed.shown)
        return composed.text
