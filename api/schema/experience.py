"""Thoughts, moves, experiments and goals."""

from datetime import datetime
from typing import Annotated

import strawberry

from api.schema.context import Info
from api.schema.fields import AgentName, IdempotencyKey, argument, attribute, enum, input_type, output, returns
from models.reflections import experience as rules
from models.tables import reflections as tables
from models.tables.reflections import ExperienceKind, ExperienceStatus

enum(
    ExperienceKind,
    "What a piece of experience is.",
    THOUGHT="One turn of thinking. Thoughts make a reflection due.",
    MOVE="An action. It is studied in the period in which it is confirmed.",
    EXPERIMENT="Something tried to see what happens. Shown to every reflection while open.",
    GOAL="Something aimed at. Shown to every reflection while open.",
)
enum(
    ExperienceStatus,
    "Whether it has come to an end.",
    OPEN="Not yet settled.",
    CONFIRMED="It happened or was concluded, well or badly.",
    DROPPED="It never did. No reflection studies it.",
)

ExperienceId = Annotated[strawberry.ID, argument("The experience's id.")]


@output
class Experience:
    """Something that the agent thought or did. Reflections draw their lessons from it."""

    id: strawberry.ID = attribute("Cite it in a lesson's `evidence`.")
    agent_id: strawberry.ID = attribute("The id of its agent.")
    kind: ExperienceKind = attribute("What it is.")
    text: str = attribute("What was thought, done, tried or aimed at.")
    status: ExperienceStatus = attribute("Whether it has come to an end.")
    succeeded: bool | None = attribute("Whether it went well; null if not said.")
    result: str | None = attribute("What came of it.")
    created_at: datetime = attribute("When it was recorded.")
    settled_at: datetime | None = attribute("When it was confirmed or dropped.")


@input_type
class ExperienceInput:
    """Experience to record."""

    kind: ExperienceKind = attribute("What it is.")
    text: str = attribute("Up to 32,000 characters.")
    status: ExperienceStatus = attribute("CONFIRMED if it is already over.", default=ExperienceStatus.OPEN)
    succeeded: bool | None = attribute("Whether it went well.", default=None)
    result: str | None = attribute("What came of it, in up to 32,000 characters.", default=None)


@strawberry.type
class ExperienceQueries:
    @returns(Experience | None)
    async def experience(self, info: Info, id: ExperienceId) -> tables.Experience | None:
        """One experience, such as a goal to follow up. Null if there is none with this id."""
        return await info.context.access.find(tables.Experience, id)


@strawberry.type
class ExperienceMutations:
    @returns(Experience)
    async def experience_record(
        self,
        info: Info,
        *,
        agent: AgentName = None,
        experience: Annotated[ExperienceInput, argument("What to record.")],
        idempotency_key: IdempotencyKey = None,
    ) -> tables.Experience:
        """Records a thought, a move, an experiment or a goal for the next reflection to study."""
        owner = await info.context.access.agent(agent)
        return await rules.record(info.context.store, owner.id, rules.Entry(**vars(experience)), idempotency_key)

    @returns(Experience)
    async def experience_settle(
        self,
        info: Info,
        id: ExperienceId,
        status: Annotated[ExperienceStatus, argument("CONFIRMED or DROPPED.")] = ExperienceStatus.CONFIRMED,
        succeeded: Annotated[bool | None, argument("Whether it went well. Left out, it is kept.")] = None,
        result: Annotated[str | None, argument("What came of it. Left out, it is kept.")] = None,
    ) -> tables.Experience:
        """Says how an experience ended, or what a thought concluded. Settling again corrects it."""
        row = await info.context.access.get(tables.Experience, id)
        return await rules.settle(info.context.store, row, status, succeeded, result)

    @returns(strawberry.ID)
    async def experience_erase(self, info: Info, id: ExperienceId) -> int:
        """Deletes an experience for good, and returns its id. Operator keys only."""
        info.context.access.require_operator()
        row = await info.context.access.get(tables.Experience, id)
        await rules.erase(info.context.store, row)
        return row.id
