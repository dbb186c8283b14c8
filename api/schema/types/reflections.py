"""Reflections, and the claims under which they are carried out."""

from datetime import datetime
from typing import Annotated, Any

import strawberry

from api.schema import scoping
from api.schema.context import Info
from api.schema.fields import After, First, argument, attribute, enum, output, returns
from api.schema.types.connections import Connection, ConnectionPage
from api.schema.types.experience import Experience
from api.schema.types.notes import LazyAgent, Note
from models import bounds
from models.leases import Claim
from models.reads import related
from models.reflections import claims
from models.tables import agents as agent_tables
from models.tables import notes as note_tables
from models.tables import reflections as tables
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
    """A field that, in the agent's reflection, tells of all scopes together."""

    def resolve(reflection: Row, info: Info) -> object:
        return None if scoping.confined_to(info) and reflection.is_unscoped else getattr(reflection, name)

    resolve.__doc__ = f"{description} A scope sees it only on its own reflections."
    return returns(type | None)(resolve)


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

    @returns(LazyAgent)
    async def agent(reflection: Row, info: Info) -> agent_tables.Agent:
        """Who reflects."""
        return await info.context.agent(reflection.agent_id)

    @returns(Connection[Experience])
    async def experience(reflection: Row, info: Info, first: First = 50, after: After = None) -> ConnectionPage:
        """The experience that it studies, as fixed by its last claim, oldest first. Empty before the first claim."""
        view = await scoping.nested_view(info, await info.context.agent(reflection.agent_id), all_scopes=True)
        return await ConnectionPage.nested(
            info.context, related.studied(view.own.scope_id), reflection.id, first, after
        )

    @returns(list[Note], items=claims.MAX_LESSONS)
    async def lessons(reflection: Row, info: Info) -> list[note_tables.Note]:
        """Added or reinforced here: one to four once COMPLETED, unless erased or left out of an import."""
        return await scoping.visible(info, await info.context.load(related.lessons, reflection.id))


@output
class ReflectionClaim:
    """The right to carry out a reflection, for 15 minutes at a time."""

    expires_at: datetime = attribute("When the lease runs out, unless it is renewed.")

    @returns(strawberry.ID)
    def id(reflection: Row) -> str:
        """Pass it as `claim`."""
        return Claim.on(reflection).id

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
        composed = await compose(info.context.services.engine, reflection, max_characters)
        await claims.record_prompt(info.context.store, Claim.on(reflection), composed.shown)
        return composed.text
