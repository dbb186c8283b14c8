"""The methods for notes, lessons, experience and search that do more than send one operation."""

from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from datetime import date
from typing import Any, Unpack

from elysium_client._api import bounds, methods, operations
from elysium_client._api.inputs import NoteFilter
from elysium_client._api.results import Note, NoteVersion, SearchResult
from elysium_client._methods import call, stream
from elysium_client._subscriptions import Subscription
from elysium_client.errors import NotFoundError


class Memory(methods.Thoughts, methods.Notes):
    @call
    async def search(
        self,
        query: str,
        *,
        first: int = 10,
        thorough: bool = False,
        all_scopes: bool = False,
        as_of: date | str | None = None,
        notes_only: bool = False,
        **filter: Unpack[NoteFilter],
    ) -> SearchResult:
        """Finds up to `first` (at most 100) each of notes, messages and experience, by words or by a whole question.

        With `notes_only`, or a filter on anything but time, it searches only notes.
        `thorough` has a reranker read the best matches, which orders them better and takes a few times as long.
        `as_of` searches the notes as they were at that moment, or at the end of that date.
        """
        notes_only |= any(value for name, value in filter.items() if name not in ("created_after", "created_before"))
        notes_only |= filter.get("shared") is False or filter.get("pinned") is False
        options: dict[str, Any] = {"first": first, "thorough": thorough, "all_scopes": all_scopes, "as_of": as_of}
        return await self._run(operations.SEARCH, query=query, filter=filter, notes_only=notes_only, **options)

    @call
    async def history(self, id: str) -> list[NoteVersion]:
        """Every version of a note, the oldest first and the present one last. Empty if there is no such note."""
        versions: list[NoteVersion] = []
        with suppress(NotFoundError):
            while True:
                before = versions[0].version if versions else None
                versions[:0] = page = await self._run(operations.HISTORY, id=id, last=bounds.PAGE, before=before)
                if len(page) < bounds.PAGE:
                    return versions
        return []

    @stream
    async def watch_lessons(self, after: str | None = None) -> AsyncGenerator[Note, None]:
        """Each new lesson once, in order, across dropped connections and restarts, until the client is closed.

        It starts after the lesson whose `cursor` is `after` ("0" for all), or else when the iteration does. An operator
        key with no agent named receives every agent's lessons, and a client without a scope those of every scope.
        """
        # The cursor is read before the socket opens, so that a disconnection before the first lesson loses nothing.
        after = await self._run(operations.LESSON_CURSOR) if after is None else after
        variables: dict[str, str | None] = {"agent": self._requests.agent, "after": after}
        async with aclosing(Subscription(self._requests, [operations.LESSON_ADDED], variables)) as lessons:
            async for lesson in lessons:
                variables["after"] = lesson.cursor
                yield lesson

    @stream
    async def watch_promises(self, *, all_scopes: bool = False) -> AsyncGenerator[Note, None]:
        """Each open promise once for its due date, as it becomes overdue, until the client is closed.

        Those that are already overdue come first, and a dropped connection or a restart of the server loses none. An
        operator key with no agent named receives every agent's.
        """
        self._check_all_scopes(all_scopes)
        variables = {"agent": self._requests.agent, "allScopes": all_scopes}
        sent: dict[str, date | None] = {}
        async with aclosing(Subscription(self._requests, [operations.PROMISE_DUE], variables)) as promises:
            async for promise in promises:
                if sent.get(promise.id) != (due := promise.due_date or promise.due_at):
                    sent[promise.id] = due
                    yield promise
