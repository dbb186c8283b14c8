"""Reading and writing notes and lessons."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, cast

import strawberry

from api.schema import scoping
from api.schema.context import Info
from api.schema.fields import (
    After,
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
from api.schema.types.connections import Connection, ConnectionPage
from api.schema.types.notes import Filter, Note, NoteOrder, to_filter
from api.schema.types.saving import LessonInput, NoteChanges, NoteInput, NoteRestored, NoteSaved, Saving
from models import bounds
from models.db.paging import Order
from models.erasing import operations as erasing
from models.errors import invalid, not_found
from models.notes import book, edits, expiry, listing, promises, saving
from models.notes.saving import Saved
from models.reflections import claims
from models.tables import notes as tables

NoteId = Annotated[strawberry.ID, argument("The note's id.")]
IfVersion = Annotated[int | None, argument("Fail with CONFLICT unless the note is at this version.")]
ByModel = Annotated[
    bool, argument("A model's tool wrote this. Its secrets are masked, and a new note without a scope is private.")
]


class Queries:
    @returns(Note | None)
    async def note(info: Info, id: NoteId) -> tables.Note | None:
        """One note, archived or not. Null if there is none with this id."""
        note = await info.context.access.find(tables.Note, id)
        if note and note.has_expired(info.context.now):
            await expiry.catch_up(info.context.store, await info.context.agent(note.agent_id))
            return await info.context.access.find(tables.Note, id)
        return note

    @returns(Connection[Note], cost=2_000)
    async def notes(
        info: Info,
        agent: AgentName = None,
        filter: Filter = None,
        order_by: Annotated[NoteOrder, argument("The order of the list.")] = NoteOrder.NEWEST,
        first: First = 20,
        after: After = None,
        scope: ReadScope = None,
        all_scopes: AllScopes = False,
        as_of: AsOf = None,
        with_shared: Annotated[bool, argument("False lists a scope's own notes alone.")] = True,
    ) -> ConnectionPage:
        """Lists an agent's notes. To find notes by what they say, use `search`."""
        view = replace(await scoping.root_view(info, agent, scope, all_scopes), reads_unscoped=with_shared)
        store, wanted = info.context.store, to_filter(info, view.zone, filter, as_of)
        page = await listing.page(store, view, wanted, cast(Order, order_by.value), first, after)
        return ConnectionPage(page, lambda: listing.count(store, view, wanted), after is not None)

    @returns(list[Note], items=book.CAPACITY)
    async def lessons(
        info: Info, agent: AgentName = None, scope: ReadScope = None, all_scopes: AllScopes = False
    ) -> list[tables.Note]:
        """The agent's lesson book, or a scope's with the shared lessons: the strongest first and the discredited
        last. With `allScopes`, the agent's book and the strongest of the others, up to 600 in all."""
        return await book.seen_by(info.context.store, await scoping.root_view(info, agent, scope, all_scopes))

    @returns(list[Note], items=bounds.OPEN_PROMISES)
    async def promises(
        info: Info,
        agent: AgentName = None,
        scope: ReadScope = None,
        all_scopes: AllScopes = False,
        first: Annotated[
            int | None, argument("Only so many of the most urgent, from 1 to 100.", between=(1, bounds.PAGE))
        ] = None,
    ) -> list[tables.Note]:
        """Every open promise by due date, so the overdue come first and those without a date last."""
        view = await scoping.root_view(info, agent, scope, all_scopes)
        return await promises.open_in(info.context.store, view, first)


class Mutations:
    @returns(NoteSaved)
    async def note_save(
        info: Info,
        *,
        agent: AgentName = None,
        note: Annotated[NoteInput, argument("What to remember.")],
        idempotency_key: IdempotencyKey = None,
        scope: WriteScope = None,
        by_model: ByModel = False,
    ) -> Saved:
        """Remembers something. A repeat of an open note reinforces that note instead."""
        return (await _save(info, agent, scope, [note], idempotency_key, by_model))[0]

    @returns(list[NoteSaved], items="notes")
    async def notes_save(
        info: Info,
        *,
        agent: AgentName = None,
        notes: Annotated[list[NoteInput], argument("What to remember.")],
        idempotency_key: IdempotencyKey = None,
        scope: WriteScope = None,
        by_model: ByModel = False,
    ) -> list[Saved]:
        """Up to 1,000 notes, all or none; results in the order given. An error's `extensions.index` names the note."""
        return await _save(info, agent, scope, notes, idempotency_key, by_model)

    @returns(Note)
    async def note_update(
        info: Info,
        id: NoteId,
        changes: Annotated[NoteChanges, argument("What to change.")],
        if_version: IfVersion = None,
        by_model: ByModel = False,
    ) -> tables.Note:
        """Edits a note: also marks a promise kept or broken, and archives. Any other status restores it."""
        return (await _update(info, id, changes, if_version, restore=False, by_model=by_model)).note

    @returns(NoteRestored)
    async def note_restore(
        info: Info,
        id: NoteId,
        changes: Annotated[NoteChanges | None, argument("What to change in the same step.")] = None,
        if_version: IfVersion = None,
        by_model: ByModel = False,
    ) -> edits.Updated:
        """Brings an archived note back with the status that it had, and says which notes gave way to it. A note that is
        not archived only takes the `changes`."""
        return await _update(info, id, changes, if_version, restore=True, by_model=by_model)

    @returns(Note)
    async def note_share(
        info: Info, id: NoteId, text: Annotated[str | None, argument("Its wording as shared.")] = None
    ) -> tables.Note:
        """Lets every scope read a private note, or a copy of a scope's note, and returns what is shared. The copy has
        no tags, metadata or key. `lessonAdded` then tells the scopes of a lesson."""
        access = info.context.access
        access.require_unconfined("share a note")
        return await edits.share(access.store, await access.editable_note(id), text, access.origin)

    @returns(Note)
    async def note_reinforce(info: Info, id: NoteId) -> tables.Note:
        """Says that the note still holds, and restarts its decay."""
        return await edits.reinforce(info.context.store, await info.context.access.editable_note(id))

    @returns(strawberry.ID)
    async def note_erase(info: Info, id: NoteId) -> int:
        """Deletes a note for good, from the database, the index and every replay, and returns its id.
        It needs an operator key, or one with `mayErase`."""
        info.context.access.require_eraser()
        note = await info.context.access.editable_note(id)
        await erasing.erase_note(info.context.store, note)
        return note.id

    @returns(NoteSaved)
    async def lesson_save(
        info: Info,
        *,
        agent: AgentName = None,
        lesson: Annotated[LessonInput, argument("What was learned.")],
        claim: Annotated[strawberry.ID | None, argument("The id from `reflectionClaim`.")] = None,
        idempotency_key: IdempotencyKey = None,
        scope: WriteScope = None,
        by_model: ByModel = False,
    ) -> Saved:
        """Adds a lesson to the book, archiving the weakest if it is full. With `claim`, it counts as one of that
        reflection's four lessons, and is its scope's or else private."""
        if claim is None:
            return (await _save(info, agent, scope, [lesson], idempotency_key, by_model))[0]
        access = info.context.access
        active_claim = await claims.LEASES.named(access, claim)
        if agent is not None and (await access.agent(agent)).id != active_claim.agent_id:
            raise not_found("claim", "claim")
        if scoping.confine(info, scope):
            view = await access.view(await info.context.agent(active_claim.agent_id), scope)
            if view.scope_id != active_claim.scope_id:
                raise invalid("scope", "is not the scope of this claim's reflection. Leave it out.")
        draft = saving.without_secrets(lesson.draft()) if by_model and info.context.mask_secrets else lesson.draft()
        return await claims.save_lesson(info.context.store, active_claim, draft, idempotency_key)

    @returns(Note)
    async def lesson_rate(
        info: Info,
        id: NoteId,
        helpful: Annotated[bool, argument("True if following it helped; false if it misled.")],
        idempotency_key: IdempotencyKey = None,
    ) -> tables.Note:
        """Rates a lesson that was put to the test. Helpful makes it stronger and restarts its decay; harmful makes it
        weaker."""
        lesson = await info.context.access.rateable_lesson(id)
        return await edits.rate(info.context.store, lesson, helpful, idempotency_key)


async def _update(
    info: Info, id: str, changes: NoteChanges | None, if_version: int | None, *, restore: bool, by_model: bool
) -> edits.Updated:
    access = info.context.access
    note, wanted = await access.editable_note(id), changes.changes() if changes else {}
    if by_model:
        wanted = edits.of_model(note, wanted, info.context.mask_secrets)
    author = {"by_bound_key": access.is_bound, "by_person": access.is_operator and not by_model}
    return await edits.update(access.store, note, wanted, if_version, restore=restore, by_model=by_model, **author)


async def _save(
    info: Info, agent: str | None, scope: str | None, inputs: Sequence[Saving], key: str | None, by_model: bool
) -> list[Saved]:
    access, mask = info.context.access, info.context.mask_secrets
    view, drafts = await scoping.root_view(info, agent, scope), [one.draft() for one in inputs]
    access.require_may_save(draft.kind for draft in drafts)
    return await saving.save(access.store, view, drafts, access.origin, key, by_model=by_model, mask_secrets=mask)
