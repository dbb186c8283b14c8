"""Subscriptions."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from enum import Enum
from typing import Annotated, TypeVar

import strawberry

from api.schema import scoping
from api.schema.context import Info
from api.schema.fields import AllScopes, ReadScope, argument, attribute, output, returns
from api.schema.types.agents import Agent
from api.schema.types.notes import Note
from api.schema.types.reflections import Reflection
from models.db.events import Event, Topic
from models.reads.feeds import Subscriber
from models.tables import agents as agent_tables
from models.tables import notes as note_tables
from models.tables import reflections as reflection_tables

T = TypeVar("T")
Agents = Annotated[str | None, argument("The agent's name. Left out: the key's own, or all for an operator key.")]


@strawberry.enum(description="What a change touched.")
class ChangeArea(Enum):
    NOTES = strawberry.enum_value("NOTES", description="Notes were saved, edited or erased.")
    EXPERIENCE = strawberry.enum_value("EXPERIENCE", description="Experience was recorded, settled or erased.")
    REFLECTIONS = strawberry.enum_value("REFLECTIONS", description="A reflection's status changed.")
    LIMITS = strawberry.enum_value("LIMITS", description="A limit was set or removed.")
    SETTINGS = strawberry.enum_value(
        "SETTINGS", description="The settings of the server or of an agent, pausing included."
    )
    KEYS = strawberry.enum_value("KEYS", description="A key was made or revoked. Only operator keys receive this.")
    AGENTS = strawberry.enum_value("AGENTS", description="An agent was created or erased.")
    MESSAGES = strawberry.enum_value("MESSAGES", description="Messages were added or erased.")


@output
class Change:
    """A notice that something changed, so that a client can fetch it again."""

    agent_id: strawberry.ID | None = attribute("Whose it was; null if it may concern any agent.")

    @returns(ChangeArea)
    def area(event: strawberry.Parent[Event]) -> ChangeArea:
        """What it touched."""
        return ChangeArea(event.topic)


class Queries:
    @returns(strawberry.ID)
    async def lesson_cursor(info: Info) -> int:
        """The current position. Pass it as `after`, and `lessonAdded` sends every lesson that is saved from now on."""
        view = await scoping.root_view(info, None, None) if info.context.access.is_bound else None
        return await info.context.feeds.last_lesson_id(view)


@output
class Subscription:
    """Live events, over either websocket protocol or SSE. An operator key without `agent` gets every agent's events.
    A subscriber that stops reading is dropped with LIMIT_EXCEEDED."""

    @returns(Note, subscription=True)
    async def lesson_added(
        info: Info,
        agent: Agents = None,
        after: Annotated[
            strawberry.ID | None,
            argument('The `cursor` of the last lesson received, even if since erased; "0" replays from the start.'),
        ] = None,
        scope: Annotated[
            str | None, argument("One user's scope, with the shared lessons. Left out: all that the key may read.")
        ] = None,
    ) -> AsyncGenerator[note_tables.Note, None]:
        """Each lesson once, after the commit that creates it or shares it with the subscriber's scope. With `after`,
        those missed come first."""
        subscriber = await _subscriber(info, agent, scope, all_scopes=scope is None)
        return _stream(info, info.context.feeds.lessons(subscriber, after))

    @returns(Reflection, subscription=True)
    async def reflection_due(
        info: Info, agent: Agents = None, scope: Annotated[str | None, argument("Only this scope's.")] = None
    ) -> AsyncGenerator[reflection_tables.Reflection, None]:
        """Each reflection as it falls due, and again for each retry. One that is already pending is sent at once."""
        info.context.access.require_unbound("follow reflections")
        subscriber = await _subscriber(info, agent, scope, all_scopes=scope is None)
        return _stream(info, info.context.feeds.wakeups(subscriber))

    @returns(Agent, subscription=True)
    async def extraction_due(info: Info, agent: Agents = None) -> AsyncGenerator[agent_tables.Agent, None]:
        """An agent that has messages for `extractionClaim`. It is sent at once, and again at each tick of the server
        for as long as it has. Claim until the answer is null."""
        info.context.access.require_unconfined("follow extractions")
        subscriber = await _subscriber(info, agent, None, all_scopes=True)
        return _stream(info, info.context.feeds.extractions(subscriber))

    @returns(Note, subscription=True)
    async def promise_due(
        info: Info,
        agent: Agents = None,
        scope: ReadScope = None,
        all_scopes: AllScopes = False,
        include_overdue: Annotated[
            bool, argument("Start with the open promises that are already overdue, so that none is missed.")
        ] = False,
    ) -> AsyncGenerator[note_tables.Note, None]:
        """An open promise, at the server's first tick after it becomes overdue: once for each due date. One that is
        saved or imported when it is over a day overdue is not announced."""
        subscriber = await _subscriber(info, agent, scope, all_scopes)
        return _stream(info, info.context.feeds.promises(subscriber, include_overdue))

    @returns(Note, subscription=True)
    async def note_changed(
        info: Info, agent: Agents = None, scope: ReadScope = None, all_scopes: AllScopes = False
    ) -> AsyncGenerator[note_tables.Note, None]:
        """A note as it stands, each time that it is saved or changed. Erasures show in `changed`."""
        return _stream(info, info.context.feeds.notes(await _subscriber(info, agent, scope, all_scopes)))

    @returns(Change, subscription=True)
    async def changed(
        info: Info,
        agent: Agents = None,
        scope: ReadScope = None,
        all_scopes: AllScopes = False,
        areas: Annotated[list[ChangeArea] | None, argument("The areas to hear of. Left out: all.")] = None,
    ) -> AsyncGenerator[Event, None]:
        """A notice of every change. It starts with one event for each area, so a client that fetches on each event is
        up to date from the start and after a reconnection."""
        access, subscriber = info.context.access, await _subscriber(info, agent, scope, all_scopes)
        allowed = {ChangeArea.KEYS: access.is_operator, ChangeArea.REFLECTIONS: not access.is_bound}
        wanted = set(ChangeArea if areas is None else areas)
        topics = [Topic[area.name] for area in ChangeArea if area in wanted and allowed.get(area, True)]
        return _stream(info, info.context.feeds.changes(subscriber, topics))


async def _subscriber(info: Info, agent: str | None, scope: str | None, all_scopes: bool) -> Subscriber:
    access = info.context.access
    name = scoping.confine(info, scope, all_scopes) or (None if all_scopes else agent_tables.UNSCOPED)
    return Subscriber(access, None if agent is None and access.is_operator else (await access.agent(agent)).id, name)


async def _stream(info: Info, feed: AsyncGenerator[T, None]) -> AsyncGenerator[T, None]:
    context = info.context
    with context.services.subscriptions.acquire(context.access.key.id):
        async with aclosing(feed):
            async for item in feed:
                context.reset_clock()
                yield item
