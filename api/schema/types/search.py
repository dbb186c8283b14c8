"""Search results and briefings."""

from typing import Any

import strawberry

from api.schema.context import Info
from api.schema.fields import Width, attribute, output, returns
from api.schema.types.experience import Experience
from api.schema.types.limits import Limit
from api.schema.types.messages import Message
from api.schema.types.notes import Note
from api.schema.types.reflections import Reflection
from api.schema.types.shown import Shown, resolved
from models import bounds
from models.notes import book
from models.revisions import Source
from search.briefing import composer
from search.pipeline import Hit

PASSAGE_COST = 5
TYPES: tuple[Any, ...] = Note, Message, Experience


@strawberry.type
class Explained:
    @returns(list[str])
    def why(hit: strawberry.Parent[Hit[Any]]) -> list[str]:
        """Why it is a hit, in phrases for a person, such as "has invoice, Priya". Their wording may change."""
        return hit.why()

    @returns(str, cost=PASSAGE_COST)
    async def passage(hit: strawberry.Parent[Hit[Any]]) -> str:
        """The whole sentences of its text that match best: about 320 characters, or twice that if no word matches."""
        return await hit.passage()

    @returns(str, cost=PASSAGE_COST)
    async def line(hit: strawberry.Parent[Hit[Any]], info: Info, width: Width = None) -> str:
        """The `line` of what matched. Of a text that is longer than `width`, it has the passage that matches best."""
        line: str = await TYPES[Source.of(hit.document)].line(await hit.excerpt(width), info, None)
        return line


@output
class SearchHit(Explained):
    """A match. `score` is exactly `relevance` x `note.importance` x `note.recency`."""

    document: Note = attribute("The note that matched.", name="note")
    relevance: float = attribute("How well it answers the query. It spans many orders of magnitude, within one search.")

    @returns(float)
    def score(hit: strawberry.Parent[Hit[Any]], info: Info) -> float:
        """What the hits are ordered by."""
        return hit.score(info.context.now)


@output
class MessageHit(Explained):
    """A message that matched, by itself or together with its neighbours."""

    document: Message = attribute("The message.", name="message")
    relevance: float = attribute("How well it answers the query, compared with the other messages of this search.")


@output
class ExperienceHit(Explained):
    """Experience whose text or result matched."""

    document: Experience = attribute("The experience.", name="experience")
    relevance: float = attribute("How well it answers the query, compared with the other experience of this search.")


@output
class SearchResult:
    """What a search found: up to `first` in each list. Only the lists that are selected are searched for."""

    hits: list[SearchHit] = attribute(
        "Lessons, then other notes. Empty when nothing stored is relevant.", items="first"
    )
    messages: list[MessageHit] = attribute(
        "By relevance, the newer first among equals. Of `filter`, the times apply.", items="first"
    )
    experience: list[ExperienceHit] = attribute(
        "As `messages`. A thought that has only been opened is not searched.", items="first"
    )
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

    text: str = attribute("`standing` and then `situational`, ready for a prompt.")
    standing: str = attribute("For the system prompt. It is the same until what it shows changes, or the day does.")
    situational: str = attribute("For beside the newest message: what matches, and then the strongest other memories.")
    limits: list[Limit] = attribute("The operator's limits.")
    open_promises: list[Note] = attribute("Every open promise, the overdue first.", items=bounds.OPEN_PROMISES)
    lessons: list[Note] = attribute("Lessons that match the situation, then the strongest.", items=book.CAPACITY)
    memories: list[Note] = attribute("Other notes that match the situation, then the strongest.", items=bounds.PAGE)
    open_goals: list[Experience] = attribute("The newest goals and experiments that are still open.", items=10)
    tried_before: list[Experience] = attribute(
        "Settled experience that matches the situation, failures first.", items=5
    )
    messages: list[Message] = attribute("The messages that are quoted, the best matches first.", items=bounds.PAGE)
    pending_reflection: Reflection | None = attribute(
        "A reflection that waits for `reflectionClaim`: in a scope its own or, unless `scopesReflect`, the agent's."
    )
    promises_in_scopes: PromiseCounts = attribute(
        "Without a scope, the open promises that only scopes' briefings show."
    )
    over_budget: bool = attribute(
        "True when limits and open promises, which are never dropped, take `text` past `maxCharacters`."
    )
    degraded: bool = attribute("True when matches for the situation may be missing or misplaced.")

    @returns(list[Shown], items=bounds.PAGE)
    async def shown(briefing: strawberry.Parent[composer.Briefing], info: Info) -> list[object]:
        """All that `text` shows, in its order, and why."""
        return await resolved(info, briefing.shown())


@output
class StandingSentence:
    """Something that a user said about themselves, or about how to be treated."""

    text: str = attribute("The sentence, word for word.")
    message: Message = attribute("The newest message that has it.")


@output
class ThoughtOpened:
    """A thought, and what it opens with."""

    thought: Experience = attribute("Pass its id to `experienceSettle` with what it concluded.")
    briefing: Briefing = attribute("What to have in mind.")
    recorded: bool = attribute('False if the disk is full. The thought then has the id "0", and is not stored.')
