"""Search, and the briefing that opens a thought."""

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
    OwnScope,
    ReadScope,
    WriteScope,
    argument,
    returns,
)
from api.schema.selection import selected_names
from api.schema.types.messages import Message
from api.schema.types.notes import Filter, to_filter
from api.schema.types.search import Briefing, SearchResult, StandingSentence, ThoughtOpened
from models import bounds
from models.conversations import sentences
from models.reflections import experience, shown
from models.revisions import Source
from models.tables import conversations as tables
from search.briefing import composer
from search.engine import Results

SEARCH_COST = 2_000


def _text_cost(text: object) -> int:
    """What a long text adds, so that its search costs 1 for each character."""
    return max(min(len(text), bounds.LONG_TEXT) - SEARCH_COST, 0) if isinstance(text, str) else 0


MaxCharacters = Annotated[int, argument("The most characters of `text`. Limits and open promises may take it further.")]
Conversation = Annotated[str | None, argument("The present conversation, whose last messages the model has anyway.")]
InContext = Annotated[int, argument("How many of the `conversation`'s last messages are not to be quoted.")]
MatchesOnly = Annotated[bool, argument("Leaves out of `situational` whatever does not match the situation.")]
Thorough = Annotated[
    bool,
    argument(
        "Has a reranker read the best matches. It takes a few times as long.", cost=lambda on: 10_000 if on else 0
    ),
]
LISTS = {"hits": Source.NOTE, "messages": Source.MESSAGE, "experience": Source.EXPERIENCE}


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
        return await info.context.engine.search(view, query, wanted, first, typing, thorough, sources)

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
        conversation: Conversation = None,
        in_context: InContext = 20,
        matches_only: MatchesOnly = False,
    ) -> composer.Briefing:
        """What a thought opens with. Changes nothing."""
        view = await scoping.root_view(info, agent, scope)
        request = composer.Request(situation, max_characters, thorough, conversation, in_context, matches_only)
        return await info.context.engine.briefing(view, request)

    @returns(list[StandingSentence], cost=SEARCH_COST, items="first")
    async def standing_sentences(
        info: Info, agent: AgentName = None, scope: OwnScope = None, first: First = 100
    ) -> list[SimpleNamespace]:
        """What the user has said that briefings keep in mind, in the order in which they take it."""
        found = await info.context.engine.standing_sentences(await scoping.root_view(info, agent, scope), first)
        return [SimpleNamespace(text=text, message=message) for text, message in found]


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
        conversation: Conversation = None,
        in_context: InContext = 20,
        matches_only: MatchesOnly = False,
    ) -> SimpleNamespace:
        """Records a thought and returns the briefing that opens it. The lessons that match count as shown."""
        view = await scoping.root_view(info, agent, scope)
        context, situation = info.context, bounds.text(situation, "situation", bounds.LONG_TEXT)
        # The reasons for a match are stored, and quote the situation, so they must not get to see a secret.
        text = await experience.stored_text(situation, "situation", context.mask_secrets) or ""
        request = composer.Request(text, max_characters, thorough, conversation, in_context, matches_only)
        async with context.read_slot:
            briefing = await context.engine.briefing(view, request)
        opening = shown.Opening(briefing.shown(), briefing.matching_lessons, briefing.closest_lessons)
        thought = await experience.open_thought(context.store, view, situation, text, opening, idempotency_key)
        return SimpleNamespace(thought=thought, recorded=thought.id != experience.UNRECORDED, briefing=briefing)

    @returns(Message)
    async def standing_sentence_remove(
        info: Info,
        message: Annotated[strawberry.ID, argument("The id of a message that has it.")],
        text: Annotated[str, argument('The sentence, or one under "Said it would", word for word.')],
    ) -> tables.Message:
        """Takes a sentence out of `standing` until it is said again. Its message stays, and can still match."""
        row = await info.context.access.writable(tables.Message, message)
        await sentences.remove(info.context.store, row, text)
        return row


def _selected_sources(info: Info) -> set[Source]:
    return {LISTS[name] for name in selected_names(info) & LISTS.keys()} or {Source.NOTE}
