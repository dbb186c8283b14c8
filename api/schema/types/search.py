"""Search results and briefings."""

import strawberry

from api.schema.context import Info
from api.schema.fields import attribute, output, returns
from api.schema.types.experience import Experience
from api.schema.types.limits import Limit
from api.schema.types.notes import Note
from api.schema.types.reflections import Reflection
from search import pipeline


@output
class SearchHit:
    """A match. `score` is exactly `relevance` x `note.importance` x `note.recency`."""

    note: Note = attribute("The note that matched.")
    relevance: float = attribute("How well it answers the query. It spans many orders of magnitude, within one search.")

    @returns(float)
    @staticmethod
    def score(hit: strawberry.Parent[pipeline.Hit], info: Info) -> float:
        """What the hits are ordered by."""
        return hit.score(info.context.now)


@output
class SearchResult:
    """What a search found."""

    hits: list[SearchHit] = attribute("Lessons, then other notes. Empty when nothing stored is relevant.")
    degraded: bool = attribute(
        "True when the index or a model was unavailable, so matches may be missing or misplaced."
    )


@output
class PromiseCounts:
    """How many promises are open."""

    open: int = attribute("All of them.")
    overdue: int = attribute("Those that are past their due date.")


@output
class Briefing:
    """What an agent should have in mind as it starts to think. No note is in it twice."""

    text: str = attribute("Every section, ready for a prompt.")
    limits: list[Limit] = attribute("The operator's limits.")
    open_promises: list[Note] = attribute("Every open promise, the overdue first.")
    lessons: list[Note] = attribute("Lessons that match the situation, then the strongest.")
    memories: list[Note] = attribute("Other notes that match the situation, then the strongest.")
    pending_reflection: Reflection | None = attribute("A reflection that waits for `reflectionClaim`.")
    promises_in_scopes: PromiseCounts = attribute(
        "Without a scope, the open promises that only scopes' briefings show."
    )
    over_budget: bool = attribute(
        "True when limits and open promises, which are never dropped, exceed `maxCharacters`."
    )
    degraded: bool = attribute("True when matches for the situation may be missing or misplaced.")


@output
class ThoughtOpened:
    """A thought, and what it opens with."""

    thought: Experience = attribute("Pass its id to `experienceSettle` with what it concluded.")
    briefing: Briefing = attribute("What to have in mind.")
    recorded: bool = attribute('False if the disk is full. The thought then has the id "0", and is not stored.')
