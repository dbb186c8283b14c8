"""The methods for notes, lessons, experience and search."""

from collections.abc import AsyncGenerator, Iterable, Sequence
from contextlib import aclosing
from datetime import date
from decimal import Decimal
from typing import Any, Literal, Unpack

from elysium_client._base import Base
from elysium_client._fragments import build, camel_keys
from elysium_client._inputs import LessonInput, NoteChanges, NoteFilter, NoteInput
from elysium_client._methods import call, stream
from elysium_client._results import (
    Agent,
    Briefing,
    Experience,
    ExperienceKind,
    ExperienceStatus,
    LimitCheck,
    Note,
    NoteKind,
    NoteOrder,
    NoteRestored,
    NoteSaved,
    NoteStatus,
    NoteVersion,
    SearchResult,
    ThoughtOpened,
    Week,
)
from elysium_client._subscriptions import Subscription

_VERSIONS_PER_PAGE = 100


class Memory(Base):
    @call
    async def think(
        self,
        situation: str,
        *,
        max_characters: int | None = None,
        thorough: bool = False,
        idempotency_key: str | None = None,
    ) -> ThoughtOpened:
        """Records a thought, and returns it with the briefing that opens it."""
        operation = """mutation($agent: String, $situation: String!, $budget: Int, $thorough: Boolean!, $key: String) {
            thoughtOpen(agent: $agent, situation: $situation, maxCharacters: $budget, thorough: $thorough,
                idempotencyKey: $key) { ...ThoughtOpened } }"""
        opened = await self._idempotent(
            operation, idempotency_key, situation=situation, budget=max_characters, thorough=thorough
        )
        return build(ThoughtOpened, opened)

    @call
    async def briefing(
        self, situation: str | None = None, *, max_characters: int | None = None, thorough: bool = False
    ) -> Briefing:
        """Limits, every open promise, and the best lessons and memories. It records no thought."""
        operation = """query($agent: String, $situation: String, $budget: Int, $thorough: Boolean!) {
            briefing(agent: $agent, situation: $situation, maxCharacters: $budget, thorough: $thorough) {
                ...Briefing } }"""
        found = await self._request(operation, situation=situation, budget=max_characters, thorough=thorough)
        return build(Briefing, found)

    @call
    async def record(
        self,
        text: str,
        kind: ExperienceKind = "MOVE",
        *,
        status: ExperienceStatus = "OPEN",
        result: str | None = None,
        succeeded: bool | None = None,
        thought: str | None = None,
        idempotency_key: str | None = None,
    ) -> Experience:
        """Records experience. A reflection studies a move once it is CONFIRMED, here or by `settle`.

        `thought` is the id of the thought that led to it, whose lessons are credited with the outcome.
        """
        operation = """mutation($agent: String, $experience: ExperienceInput!, $key: String) {
            experienceRecord(agent: $agent, experience: $experience, idempotencyKey: $key) { ...Experience } }"""
        experience = {"text": text, "kind": kind, "status": status, "result": result, "succeeded": succeeded}
        experience |= {"thought": thought} if thought else {}
        return build(Experience, await self._idempotent(operation, idempotency_key, experience=experience))

    @call
    async def settle(
        self,
        id: str,
        result: str | None = None,
        *,
        succeeded: bool | None = None,
        status: Literal["CONFIRMED", "DROPPED"] = "CONFIRMED",
    ) -> Experience:
        """Says how an experience ended, or what a thought concluded. `succeeded` credits the thought's lessons."""
        operation = """mutation($id: ID!, $status: ExperienceStatus!, $succeeded: Boolean, $result: String) {
            experienceSettle(id: $id, status: $status, succeeded: $succeeded, result: $result) { ...Experience } }"""
        return build(
            Experience, await self._request(operation, id=id, status=status, succeeded=succeeded, result=result)
        )

    @stream
    def experience(
        self,
        *,
        kinds: Sequence[ExperienceKind] | None = None,
        statuses: Sequence[ExperienceStatus] | None = None,
        succeeded: bool | None = None,
        all_scopes: bool = False,
    ) -> AsyncGenerator[Experience, None]:
        """The experience of this client's scope, or that which has none, the last recorded first."""
        operation = """query($agent: String, $kinds: [ExperienceKind!], $statuses: [ExperienceStatus!],
                $succeeded: Boolean, $all: Boolean!, $after: String) {
            agent(name: $agent) { experience(kinds: $kinds, statuses: $statuses, succeeded: $succeeded,
                    allScopes: $all, first: 100, after: $after) {
                nodes { ...Experience } pageInfo { hasNextPage endCursor } } } }"""
        return self._pages(Experience, operation, kinds=kinds, statuses=statuses, succeeded=succeeded, all=all_scopes)

    @call
    async def weeks(self, last: int = 12, *, all_scopes: bool = False) -> list[Week]:
        """Outcomes, repeated failures and settled promises, counted for each of the last weeks, the oldest first."""
        operation = """query($agent: String, $last: Int!, $all: Boolean!) {
            agent(name: $agent) { weeks(last: $last, allScopes: $all) { ...Week } } }"""
        return [build(Week, week) for week in (await self._request(operation, last=last, all=all_scopes))["weeks"]]

    @call
    async def remember(
        self,
        text: str,
        kind: NoteKind = "WORLDVIEW",
        *,
        importance: int = 3,
        status: NoteStatus = "OPEN",
        tags: Sequence[str] = (),
        metadata: Any = None,
        due_at: date | None = None,
        created_at: date | None = None,
        supersedes: Sequence[str] = (),
        key: str | None = None,
        find_similar: bool = False,
        idempotency_key: str | None = None,
    ) -> NoteSaved:
        """Saves a note, or reinforces the open note that it repeats. The notes that it `supersedes` are archived.

        So is the scope's note with the same `key`. `find_similar` fills the result's `similar`, at a search's cost.
        A `due_at` that is a `date` means by the end of that day in the agent's time zone.
        """
        operation = """mutation($agent: String, $note: NoteInput!, $key: String, $similar: Boolean!) {
            noteSave(agent: $agent, note: $note, idempotencyKey: $key) {
                outcome note { ...Note } archived { ...Note } similar @include(if: $similar) { ...Note } } }"""
        note = NoteInput(
            text,
            kind,
            importance=importance,
            status=status,
            tags=tags,
            metadata=metadata,
            due_at=due_at,
            created_at=created_at,
            supersedes=supersedes,
            key=key,
        )
        saved = await self._idempotent(operation, idempotency_key, note=camel_keys(vars(note)), similar=find_similar)
        return build(NoteSaved, {"similar": [], **saved})

    @call
    async def remember_all(self, notes: Iterable[NoteInput], *, idempotency_key: str | None = None) -> list[Note]:
        """Saves up to 1,000 notes, all or none, and returns them in order."""
        operation = """mutation($agent: String, $notes: [NoteInput!]!, $key: String) {
            notesSave(agent: $agent, notes: $notes, idempotencyKey: $key) { note { ...Note } } }"""
        saved = await self._idempotent(operation, idempotency_key, notes=[camel_keys(vars(note)) for note in notes])
        return [build(Note, one["note"]) for one in saved]

    @call
    async def update(self, id: str, *, if_version: int | None = None, **changes: Unpack[NoteChanges]) -> Note:
        """Edits a note. `status` marks a promise KEPT or BROKEN, or archives. Any other status restores it."""
        operation = """mutation($id: ID!, $changes: NoteChanges!, $version: Int) {
            noteUpdate(id: $id, changes: $changes, ifVersion: $version) { ...Note } }"""
        # A second attempt would overwrite what someone else wrote after the first, or conflict with the first.
        return build(
            Note, await self._request(operation, retry=False, id=id, changes=camel_keys(changes), version=if_version)
        )

    @call
    async def restore(self, id: str, *, if_version: int | None = None, **changes: Unpack[NoteChanges]) -> NoteRestored:
        """Brings an archived note back with the status that it had, and applies any `changes` in the same step."""
        operation = """mutation($id: ID!, $changes: NoteChanges, $version: Int) {
            noteRestore(id: $id, changes: $changes, ifVersion: $version) { ...NoteRestored } }"""
        restored = await self._request(operation, retry=False, id=id, changes=camel_keys(changes), version=if_version)
        return build(NoteRestored, restored)

    @call
    async def reinforce(self, id: str) -> Note:
        """Says that a note still holds, and restarts its decay."""
        return build(Note, await self._request("mutation($id: ID!) { noteReinforce(id: $id) { ...Note } }", id=id))

    @call
    async def search(
        self,
        query: str,
        *,
        first: int = 10,
        thorough: bool = False,
        all_scopes: bool = False,
        as_of: date | None = None,
        notes_only: bool = False,
        **filter: Unpack[NoteFilter],
    ) -> SearchResult:
        """Finds up to `first` (at most 100) each of notes, messages and experience, by words or by a whole question.

        With `notes_only`, or a filter on anything but time, it searches only notes.
        `thorough` has a reranker read the best matches, which orders them better and takes a few times as long.
        `as_of` searches the notes as they were at that moment, or at the end of that date.
        """
        operation = """query($agent: String, $query: String!, $filter: NoteFilter, $first: Int!, $thorough: Boolean!,
                $all: Boolean!, $at: DateTime, $notesOnly: Boolean!) {
            search(agent: $agent, query: $query, filter: $filter, first: $first, thorough: $thorough, allScopes: $all,
                asOf: $at) { degraded hits { ...SearchHit } messages @skip(if: $notesOnly) { ...MessageHit }
                experience @skip(if: $notesOnly) { ...ExperienceHit } } }"""
        notes_only |= any(value for name, value in filter.items() if name not in ("created_after", "created_before"))
        found = await self._request(
            operation,
            query=query,
            filter=camel_keys(filter),
            first=first,
            thorough=thorough,
            all=all_scopes,
            at=as_of,
            notesOnly=notes_only,
        )
        return build(SearchResult, found)

    @call
    async def note(self, id: str) -> Note | None:
        """One note, archived or not."""
        found = await self._request("query($id: ID!) { note(id: $id) { ...Note } }", id=id)
        return build(Note, found) if found else None

    @stream
    def notes(
        self,
        *,
        order: NoteOrder = "NEWEST",
        all_scopes: bool = False,
        as_of: date | None = None,
        **filter: Unpack[NoteFilter],
    ) -> AsyncGenerator[Note, None]:
        """All the notes that pass the filter, or that did at the moment `as_of`, as they were then."""
        operation = """query($agent: String, $filter: NoteFilter, $order: NoteOrder!, $all: Boolean!, $at: DateTime,
                $after: String) {
            notes(agent: $agent, filter: $filter, orderBy: $order, allScopes: $all, asOf: $at, first: 100,
                after: $after) { nodes { ...Note } pageInfo { hasNextPage endCursor } } }"""
        return self._pages(Note, operation, filter=camel_keys(filter), order=order, all=all_scopes, at=as_of)

    @call
    async def history(self, id: str) -> list[NoteVersion]:
        """Every version of a note, the oldest first and the present one last. Empty if there is no such note."""
        operation = """query($id: ID!, $last: Int!, $before: Int) {
            note(id: $id) { history(last: $last, before: $before) { ...NoteVersion } } }"""
        versions: list[NoteVersion] = []
        before = None
        while note := await self._request(operation, id=id, last=_VERSIONS_PER_PAGE, before=before):
            versions[:0] = (build(NoteVersion, version) for version in note["history"])
            if len(note["history"]) < _VERSIONS_PER_PAGE:
                return versions
            before = versions[0].version
        return []

    @call
    async def promises(self, *, all_scopes: bool = False) -> list[Note]:
        """Every open promise, the overdue first."""
        operation = "query($agent: String, $all: Boolean!) { promises(agent: $agent, allScopes: $all) { ...Note } }"
        return [build(Note, note) for note in await self._request(operation, all=all_scopes)]

    @call
    async def lessons(self, *, all_scopes: bool = False) -> list[Note]:
        """The lesson book, strongest first. Lessons of other scopes need `all_scopes`."""
        operation = "query($agent: String, $all: Boolean!) { lessons(agent: $agent, allScopes: $all) { ...Note } }"
        return [build(Note, note) for note in await self._request(operation, all=all_scopes)]

    @call
    async def learn(
        self,
        text: str,
        *,
        importance: int = 3,
        evidence: Sequence[str] = (),
        supersedes: Sequence[str] = (),
        find_similar: bool = False,
        idempotency_key: str | None = None,
    ) -> NoteSaved:
        """Adds a lesson outside a reflection. `evidence` holds the ids of the experience behind it."""
        operation = """mutation($agent: String, $lesson: LessonInput!, $key: String, $similar: Boolean!) {
            lessonSave(agent: $agent, lesson: $lesson, idempotencyKey: $key) {
                outcome note { ...Note } archived { ...Note } similar @include(if: $similar) { ...Note } } }"""
        lesson = LessonInput(text, importance=importance, evidence=evidence, supersedes=supersedes)
        saved = await self._idempotent(operation, idempotency_key, lesson=vars(lesson), similar=find_similar)
        return build(NoteSaved, {"similar": [], **saved})

    @call
    async def rate(self, id: str, *, helpful: bool, idempotency_key: str | None = None) -> Note:
        """Says whether following a lesson helped or misled."""
        return await self._rate(id, helpful, idempotency_key)

    async def _rate(self, id: str, helpful: bool, key: str | None) -> Note:
        operation = """mutation($id: ID!, $helpful: Boolean!, $key: String) {
            lessonRate(id: $id, helpful: $helpful, idempotencyKey: $key) { ...Note } }"""
        return build(Note, await self._idempotent(operation, key, id=id, helpful=helpful))

    @call
    async def lesson_cursor(self) -> str:
        """The current position, to pass as `after` to `watch_lessons`."""
        return await self._lesson_cursor()

    async def _lesson_cursor(self) -> str:
        return str(await self._request("query { lessonCursor }"))

    @stream
    async def watch_lessons(self, after: str | None = None) -> AsyncGenerator[Note, None]:
        """Each new lesson once, in order, across dropped connections and restarts, until the client is closed.

        It starts after the lesson whose id is `after` ("0" for all), or else when the iteration does. An operator key
        with no agent named receives every agent's lessons, and a client without a scope those of every scope.
        """
        operation = "subscription($agent: String, $after: ID) { lessonAdded(agent: $agent, after: $after) { ...Note } }"
        # The cursor is read before the socket opens, so that a disconnection before the first lesson loses nothing.
        variables = {"agent": self._agent, "after": await self._lesson_cursor() if after is None else after}
        async with aclosing(Subscription(self._requests, [operation], variables)) as lessons:
            async for lesson in lessons:
                variables["after"] = lesson["id"]
                yield build(Note, lesson)

    @stream
    async def watch_promises(self, *, all_scopes: bool = False) -> AsyncGenerator[Note, None]:
        """Each open promise once for its due date, as it becomes overdue, until the client is closed.

        Those that are already overdue come first, and a dropped connection or a restart of the server loses none. An
        operator key with no agent named receives every agent's.
        """
        self._check_all_scopes(all_scopes)
        operation = """subscription($agent: String, $all: Boolean!) {
            promiseDue(agent: $agent, allScopes: $all, includeOverdue: true) { ...Note } }"""
        variables = {"agent": self._agent, "all": all_scopes}
        sent: dict[str, date | None] = {}
        async with aclosing(Subscription(self._requests, [operation], variables)) as promises:
            async for data in promises:
                promise = build(Note, data)
                if sent.get(promise.id) != (due := promise.due_date or promise.due_at):
                    sent[promise.id] = due
                    yield promise

    @call
    async def check_limit(self, name: str, amount: Decimal | float | str) -> LimitCheck:
        """Compares an amount with the operator's limit. An unknown name is not allowed."""
        operation = """query($agent: String, $name: String!, $amount: Decimal!) {
            limitCheck(agent: $agent, name: $name, amount: $amount) { ...LimitCheck } }"""
        return build(LimitCheck, await self._request(operation, name=name, amount=str(amount)))

    @call
    async def agent(self) -> Agent:
        """The agent's settings, limits and counts, and how near its next reflection is."""
        return build(Agent, await self._request("query($agent: String) { agent(name: $agent) { ...Agent } }"))
