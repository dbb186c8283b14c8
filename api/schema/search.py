"""Search, and the briefing that opens a thought."""

import asyncio
from types import SimpleNamespace
from typing import Annotated

import strawberry

from api.schema.context import Info
from api.schema.experience import Experience
from api.schema.fields import AgentName, First, IdempotencyKey, argument, attribute, output, returns
from api.schema.limits import Limit
from api.schema.note_types import Note, rule
from api.schema.notes import Filter
from api.schema.reflections import Reflection
from models import bounds
from models.reflections import experience
from models.tables.reflections import ExperienceKind
from search import engine
from search.briefing import composer

MaxCharacters = Annotated[int, argument("The room for `text`. Limits and open promises are shown even past it.")]


@output
class SearchHit:
    """A match. `score` is exactly `relevance` x `note.importance` x `note.recency`."""

    note: Note = attribute("The note that matched.")
    relevance: float = attribute("How well it answers the query. It spans many orders of magnitude, within one search.")

    @returns(float)
    @staticmethod
    def score(hit: strawberry.Parent[engine.Hit], info: Info) -> float:
        """What the hits are ordered by."""
        return hit.score(info.context.now)


@output
class SearchResult:
    """What a search found."""

    hits: list[SearchHit] = attribute("Lessons, then other notes. Empty when nothing stored bears on the query.")
    degraded: bool = attribute("True when a source of relevance was out of reach and the other answered alone.")


@output
class Briefing:
    """What an agent should have in mind as it starts to think. No note is in it twice."""

    text: str = attribute("Every section, ready for a prompt.")
    limits: list[Limit] = attribute("The operator's limits.")
    open_promises: list[Note] = attribute("Every open promise, the overdue first.")
    lessons: list[Note] = attribute("Lessons that match the situation, then the strongest.")
    memories: list[Note] = attribute("Other notes that match the situation, then the strongest.")
    pending_reflection: Reflection | None = attribute("A reflection that waits for `reflectionClaim`.")
    over_budget: bool = attribute(
        "True when limits and open promises, which are never dropped, exceed `maxCharacters`."
    )
    degraded: bool = attribute("True when matches for the situation may be missing.")


@output
class ThoughtOpened:
    """A thought, and what it opens with."""

    thought: Experience = attribute("Pass its id to `experienceSettle` with what it concluded.")
    briefing: Briefing = attribute("What to have in mind.")


@strawberry.type
class SearchQueries:
    @returns(SearchResult)
    async def search(
        self,
        info: Info,
        *,
        agent: AgentName = None,
        query: Annotated[str, argument("Words or a whole question. It is plain text: there are no operators.")],
        filter: Filter = None,
        first: First = 10,
        typing: Annotated[bool, argument("For a search box: the last word may be only the start of one.")] = False,
    ) -> engine.Found:
        """Matching lessons, then other matches; each group by relevance x importance x recency."""
        owner = await info.context.access.agent(agent)
        return await info.context.services.engine.search(owner, query, rule(filter), first, typing)

    @returns(Briefing)
    async def briefing(
        self,
        info: Info,
        agent: AgentName = None,
        situation: Annotated[str | None, argument("What the agent faces. Left out: the strongest memories.")] = None,
        max_characters: MaxCharacters = 8000,
    ) -> composer.Briefing:
        """What a thought opens with. Changes nothing."""
        owner = await info.context.access.agent(agent)
        return await composer.compose(info.context.services.engine, owner, situation, max_characters)


@strawberry.type
class SearchMutations:
    @returns(ThoughtOpened)
    async def thought_open(
        self,
        info: Info,
        *,
        agent: AgentName = None,
        situation: Annotated[str, argument("What the agent faces, in up to 32,000 characters.")],
        max_characters: MaxCharacters = 8000,
        idempotency_key: IdempotencyKey = None,
    ) -> SimpleNamespace:
        """Records a thought and returns the briefing that opens it."""
        owner = await info.context.access.agent(agent)
        # Both are checked here, so that a refused briefing leaves no thought behind.
        entry = experience.Entry(ExperienceKind.THOUGHT, bounds.text(situation, "situation", bounds.LONG_TEXT))
        bounds.between(max_characters, "maxCharacters", 1, bounds.BUDGET)
        thought, opening = await asyncio.gather(
            experience.record(info.context.store, owner.id, entry, idempotency_key),
            composer.compose(info.context.services.engine, owner, situation, max_characters),
        )
        return SimpleNamespace(thought=thought, briefing=opening)
