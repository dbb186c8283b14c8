"""Thoughts, moves, experiments and goals."""

from datetime import date, datetime

import strawberry

from api.schema.context import Info
from api.schema.fields import Width, attribute, enum, input_type, optional, output, returns
from api.schema.types.scopes import InScope
from api.schema.types.shown import Shown, resolved
from models import bounds
from models.reflections import shown
from models.tables import reflections as tables
from models.tables.reflections import ExperienceKind, ExperienceStatus
from search import lines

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


@output
class Experience(InScope):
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

    @returns(str)
    async def line(experience: strawberry.Parent[tables.Experience], info: Info, width: Width = None) -> str:
        """It as one line for a model to read: its id and outcome in brackets, and then its text and result, quoted."""
        return lines.experience_line(experience, await info.context.zone(experience), width)

    @returns(list[Shown], items=bounds.PAGE)
    async def shown(experience: strawberry.Parent[tables.Experience], info: Info) -> list[object]:
        """For a thought of the last 90 days, what the briefing that opened it showed."""
        return await resolved(info, await info.context.load(shown.to, experience.id))


@output
class Week:
    """What was settled from a Monday to a Sunday, in the agent's time zone."""

    start: date = attribute("The Monday.")
    settled: int = attribute("Experience that was confirmed with `succeeded` true or false.")
    failed: int = attribute("Those that failed.")
    repeated_failures: int = attribute("Failures that read much like one of the 1,000 before them. It is an estimate.")
    promises_kept: int = attribute("Promises that were kept in time, or had no due date.")
    promises_kept_late: int = attribute("Promises that were kept once they were overdue.")
    promises_broken: int = attribute("Promises that were marked as broken.")


@input_type
class ExperienceInput:
    """Experience to record."""

    kind: ExperienceKind = attribute("What it is.")
    text: str = attribute("Up to 32,000 characters.")
    status: ExperienceStatus | None = optional("Left out: CONFIRMED if `succeeded` is given, else OPEN.")
    succeeded: bool | None = optional("Whether it went well.")
    result: str | None = optional("What came of it, in up to 32,000 characters.")
    thought: strawberry.ID | None = optional(
        "The thought that led to it, in the same scope. Its lessons are credited with this outcome."
    )
