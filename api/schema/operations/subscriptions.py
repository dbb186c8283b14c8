"""Subscriptions."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Annotated, TypeVar

import strawberry

from api.schema.context import Info
from api.schema.fields import argument, output, returns
from api.schema.types.notes import Note
from api.schema.types.reflections import Reflection
from api.schema.types.subscriptions import Change, ChangeArea
from models.db.events import Event, Topic
from models.tables import notes as note_tables
from models.tables import reflections as reflection_tables

T = TypeVar("T")
AgentScope = Annotated[str | None, argument("The agent's name. Left out: the key's own, or all for an operator key.")]


@strawberry.type
class SubscriptionQueries:
    @returns(strawberry.ID)
    async def lesson_cursor(self, info: Info) -> int:
        """The current position. Pass it as `after`, and `lessonAdded` sends every lesson that is saved from now on."""
        return await info.context.services.feeds.last_lesson_id()


@output
class Subscription:
    """Live events, over either websocket protocol or SSE. An operator key without `agent` gets every agent's events.
    A subscriber that stops reading is dropped with LIMIT_EXCEEDED."""

    @returns(Note, subscription=True)
    async def lesson_added(
        self,
        info: Info,
        agent: AgentScope = None,
        after: Annotated[
            strawberry.ID | None,
            argument('The id of the last lesson received, even if since erased; "0" replays from the start.'),
        ] = None,
    ) -> AsyncGenerator[note_tables.Note, None]:
        """Each lesson once, after the commit that creates it. With `after`, those missed come first."""
        access, feeds = info.context.access, info.context.services.feeds
        return _stream(info, feeds.lessons(access.key, await access.subscribed_agent(agent), after))

    @returns(Reflection, subscription=True)
    async def reflection_due(
        self, info: Info, agent: AgentScope = None
    ) -> AsyncGenerator[reflection_tables.Reflection, None]:
        """Each reflection as it falls due, and again for each retry. One that is already pending is sent at once."""
        access, feeds = info.context.access, info.context.services.feeds
        return _stream(info, feeds.wakeups(access.key, await access.subscribed_agent(agent)))

    @returns(Note, subscription=True)
    async def note_changed(self, info: Info, agent: AgentScope = None) -> AsyncGenerator[note_tables.Note, None]:
        """A note as it stands, each time that it is saved or changed. Erasures show in `changed`."""
        access, feeds = info.context.access, info.context.services.feeds
        return _stream(info, feeds.notes(access.key, await access.subscribed_agent(agent)))

    @returns(Change, subscription=True)
    async def changed(self, info: Info, agent: AgentScope = None) -> AsyncGenerator[Event, None]:
        """A notice of every change. It starts with one event for each area, so a client that fetches on each event is
        up to date from the start and after a reconnection."""
        access, feeds = info.context.access, info.context.services.feeds
        topics = [Topic[area.name] for area in ChangeArea if access.is_operator or area is not ChangeArea.KEYS]
        return _stream(info, feeds.changes(access.key, await access.subscribed_agent(agent), topics))


async def _stream(info: Info, feed: AsyncGenerator[T, None]) -> AsyncGenerator[T, None]:
    context = info.context
    with context.services.subscriptions.acquire(context.access.key.id):
        async with aclosing(feed):
            async for item in feed:
                context.reset_clock()
                yield item
