"""Search, and the briefing that opens a thought."""

import asyncio
from types import SimpleNamespace
from typing import Annotated

import strawberry

from api.schema import scoping
from api.schema.context import Info
from api.schema.fields import (
    AgentName,
    AllScopes,
    AsOf,
    First,
    IdempotencyKey,
    ReadScope,
    WriteScope,
    argument,
    returns,
)
from api.schema.operations.notes import Filter
from api.schema.selection import selected_names
from api.schema.types.notes import to_filter
from api.schema.types.search import Briefing, SearchResult, ThoughtOpened
from models import bounds
from models.db.outages import despite_full_disk
from models.notes import track_records
from models.reflections import experience
from models.revisions import Source
from search.briefing import composer
from search.engine import Results

SEARCH_COST = 2_000


def _text_cost(text: object) -> int:
    """What a long text adds, so that its search costs 1 for each character."""
    return max(min(len(text), bounds.LONG_TEXT) - SEARCH_COST, 0) if isinstance(text, str) else 0


MaxCharacters = Annotated[int, argument("The maximum length of `text`. Only limits and open promises may exceed it.")]
Thorough = Annotated[
    bool,
    argument(
        "Has a reranker read the best matches. It takes a few times as long.", cost=lambda on: 10_000 if on else 0
    ),
]
LISTS = {"hits": Source.NOTE, "messages": Source.MESSAGE, "experience": Source.EXPERIENCE}


@strawberry.type
class Queries:
    @returns(SearchResult, cost=SEARCH_COST)
    async def search(
        info: Info,
        *,
        agent: AgentName = None,
        query: Annotated[
            str, argument("Words or a whole question. It is plain text: there are no operators.", cost=_text_cost)
        ],
        filter: Filter = None,
        first: First = 10,
        typing: Annotated[bool, argument("For a search box: the last word may be only the start of one.")] = False,
        scope: ReadScope = None,
        all_scopes: AllScopes = False,
        thorough: Thorough = False,
        as_of: AsOf = None,
    ) -> Results:
        """Matching lessons, then other matches; each group by relevance x importance x recency."""
        view = await scoping.root_view(info, agent, scope, all_scopes)
        wanted, sources = to_filter(info, view.zone, filter, as_of), _selected_sources(info)
        return await info.context.services.engine.search(view, query, wanted, first, typing, thorough, sources)

    @returns(Briefing, cost=SEARCH_COST)
    async def briefing(
        info: Info,
        agent: AgentName = None,
        situation: Annotated[
            str | None, argument("What the agent faces. Left out: the strongest memories.", cost=_text_cost)
        ] = None,
        max_characters: MaxCharacters = 8000,
        scope: ReadScope = None,
        thorough: Thorough = False,
    ) -> composer.Briefing:
        """What a thought opens with. Changes nothing."""
        view = await scoping.root_view(info, agent, scope)
        return await info.context.services.engine.briefing(view, situation, max_characters, thorough)


@strawberry.type
class Mutations:
    @returns(ThoughtOpened, cost=SEARCH_COST)
    async def thought_open(
        info: Info,
        *,
        agent: AgentName = None,
        situation: Annotated[str, argument("What the agent faces, in up to 32,000 characters.", cost=_text_cost)],
        max_characters: MaxCharacters = 8000,
        idempotency_key: IdempotencyKey = None,
        scope: WriteScope = None,
        thorough: Thorough = False,
    ) -> SimpleNamespace:
        """Records a thought and returns the briefing that opens it. The lessons that match count as shown."""
        view = await scoping.root_view(info, agent, scope)
        # Both are checked here, so that a refused briefing leaves no thought behind.
        bounds.text(situation, "situation", bounds.LONG_TEXT)
        bounds.between(max_characters, "maxCharacters", 1, bounds.BUDGET)
        store, mask = info.context.store, info.context.services.config.mask_secrets
        recording = store.spawn(experience.open_thought(store, view, situation, idempotency_key, mask_secrets=mask))
        async with info.context.read_slot:
            briefing = await info.context.services.engine.briefing(view, situation, max_characters, thorough)
        thought = await asyncio.shield(recording)
        if not view.bound_key_id:
            with despite_full_disk():
                await track_records.record_shown(store, thought, briefing.matching_lessons, briefing.closest_lessons)
        return SimpleNamespace(thought=thought, recorded=thought.id != experience.UNRECORDED, briefing=briefing)


def _selected_sources(info: Info) -> set[Source]:
    return {LISTS[name] for name in selected_names(info) & LISTS.keys()} or {Source.NOTE}
