"""What is sent to save or edit a note, and what comes back."""

from datetime import datetime
from typing import Any

import strawberry
from strawberry.scalars import JSON
from strawberry.utils.str_converters import to_camel_case

from api.schema import scoping
from api.schema.context import Info
from api.schema.fields import attribute, enum, input_type, optional, output, returns, sent_fields
from api.schema.types.notes import Note
from models import scopes
from models.errors import invalid
from models.notes import edits
from models.notes.saving import Draft, Saved, SaveOutcome
from models.tables import notes as tables
from models.tables.notes import NoteKind, NoteStatus

enum(
    SaveOutcome,
    "What a save did.",
    ADDED="It made a new note.",
    REINFORCED="It repeated a note, which restarted its decay and kept the higher importance.",
)


@output
class NoteSaved:
    """The result of a save."""

    note: Note = attribute("The new note, or the one that was repeated.")
    outcome: SaveOutcome = attribute("Which of the two it is.")

    @returns(list[Note])
    async def archived(saved: strawberry.Parent[Saved], info: Info) -> list[tables.Note]:
        """Notes that this save archived: superseded ones, and lessons evicted from the book."""
        return await scoping.visible(info, saved.archived)

    @returns(list[Note], cost=20, items=5)
    async def similar(saved: strawberry.Parent[Saved], info: Info) -> list[tables.Note]:
        """Notes that say nearly the same, or perhaps the opposite: candidates to supersede."""
        context, note = info.context, saved.note
        # A claim saves into its own scope, which the request does not name.
        scope = (await scopes.names(context.store, [note.scope_id])).get(note.scope_id) or None
        view = await scoping.nested_view(info, await context.agent(note.agent_id), scope)
        return await context.engine.similar(view, note)


@output
class NoteRestored:
    """The result of restoring a note."""

    note: Note = attribute("The note.")

    @returns(list[Note])
    async def archived(restored: strawberry.Parent[edits.Updated], info: Info) -> list[tables.Note]:
        """Notes that gave way to it: its successor, the one that had its key, and a lesson evicted from the book."""
        return await scoping.visible(info, restored.archived)


@input_type
class Saving:
    # The fields that a note and a lesson are both saved with.

    supersedes: list[strawberry.ID] = attribute(
        "Up to 100 notes to archive and link to this one.", default_factory=list
    )
    evidence: list[strawberry.ID] = attribute("Up to 100 ids of the experience behind a lesson.", default_factory=list)
    shared: bool | None = optional(
        "Without a scope, false keeps it from the scopes. Left out, it is shared, unless it supersedes a private note "
        "or a model or a reflection wrote it."
    )
    pinned: bool | None = optional(
        "Show it in every briefing. Left out, it is pinned if it replaces or repeats a pinned note."
    )
    expires_at: datetime | None = optional("When to archive it. A bare date is the end of that day.")

    def draft(self) -> Draft:
        given: dict[str, Any] = {"kind": NoteKind.LESSON, **vars(self)}
        return Draft(**given)


@input_type
class NoteInput(Saving):
    """A note to save."""

    kind: NoteKind = attribute("What it is about.")
    text: str = attribute("Up to 8,000 characters, or 1,000 for a lesson. One fact that stands alone is found best.")
    importance: int = attribute("From 1 (trivial) to 5 (vital).", default=3)
    status: NoteStatus = attribute("Where it stands.", default=NoteStatus.OPEN)
    tags: list[str] = attribute("Up to 32 labels of up to 64 characters.", default_factory=list)
    metadata: JSON | None = optional("Your own data: up to 16 KiB, nested up to 10 deep.")
    due_at: datetime | None = optional(
        "When it is due. A bare date means by the end of that day in the scope's time zone."
    )
    created_at: datetime | None = optional("When it was learned, if earlier than now. Decay starts here.")
    key: str | None = optional(
        "Your own name for it, in up to 500 characters. It supersedes the note that has this key in the scope."
    )
    if_version: int | None = optional("Fail with CONFLICT unless each note in `supersedes` is at this version.")


@input_type
class LessonInput(Saving):
    """A lesson to save."""

    text: str = attribute("Specific, reusable advice, in up to 1,000 characters.")
    importance: int = attribute("From 1 to 5. A lesson of 5 is offered in every briefing.", default=3)


@input_type
class NoteChanges:
    """A field left out is kept."""

    text: strawberry.Maybe[str | None] = attribute("The new text. Editing it does not restart the decay.")
    importance: strawberry.Maybe[int | None] = attribute("From 1 to 5.")
    status: strawberry.Maybe[NoteStatus | None] = attribute(
        "Becoming kept or broken, or restoring, restarts the decay."
    )
    tags: strawberry.Maybe[list[str] | None] = attribute("Replaces all the tags; null clears them.")
    metadata: strawberry.Maybe[JSON | None] = attribute("Replaces the metadata; null clears it.")
    due_at: strawberry.Maybe[datetime | None] = attribute("A time, or a bare date for the whole day; null clears it.")
    pinned: strawberry.Maybe[bool | None] = attribute("Pins or unpins it.")
    expires_at: strawberry.Maybe[datetime | None] = attribute("Null clears it. That, or a later end, revives it.")
    shared: strawberry.Maybe[bool | None] = attribute("Shares a note that has no scope, or makes it private.")
    reinforced_at: strawberry.Maybe[datetime | None] = attribute(
        "When its decay starts. To undo a change of status, pass the value from before that change."
    )

    def changes(self) -> edits.Changes:
        changes = sent_fields(self)
        for name in ("text", "importance", "status", "shared", "pinned", "reinforced_at"):
            if changes.get(name, "") is None:
                raise invalid(to_camel_case(name), "cannot be null. Leave it out to keep it.")
        if "tags" in changes:
            changes["tags"] = changes["tags"] or []
        return changes
