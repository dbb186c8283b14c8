"""The types and inputs of notes and lessons."""

from datetime import date, datetime
from enum import Enum
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any
from zoneinfo import ZoneInfo

import strawberry
from strawberry.scalars import JSON
from strawberry.utils.str_converters import to_camel_case

from api.schema import scoping
from api.schema.context import Info
from api.schema.fields import Width, argument, attribute, enum, input_type, output, returns, sent_fields
from api.schema.types.experience import Experience
from api.schema.types.messages import Message
from api.schema.types.scopes import InScope
from models import bounds, days
from models.db.paging import Order
from models.errors import invalid
from models.notes import edits, filters, history, past
from models.notes.saving import Draft, Saved, SaveOutcome
from models.reads import related
from models.tables import agents as agent_tables
from models.tables import conversations as conversation_tables
from models.tables import notes as tables
from models.tables import reflections as reflection_tables
from models.tables.notes import UNARCHIVED, ArchiveReason, NoteKind, NoteOrigin, NoteStatus
from search import lines

if TYPE_CHECKING:
    from api.schema.types.agents import Agent
    from api.schema.types.reflections import Reflection

LazyAgent = Annotated["Agent", strawberry.lazy("api.schema.types.agents")]
LazyNote = Annotated["Note", strawberry.lazy("api.schema.types.notes")]
LazyReflection = Annotated["Reflection", strawberry.lazy("api.schema.types.reflections")]
Row = strawberry.Parent[tables.Note]

enum(
    NoteKind,
    "What a note is about.",
    PROMISE="Something that the agent has undertaken. Every briefing shows it while it is open.",
    PERSON="A fact about someone.",
    OUTCOME="Something that happened. Two that read alike are never merged.",
    WORLDVIEW="A belief, or a fact about the world.",
    THREAD="A matter that is under way.",
    IDEA="Something that might be worth doing.",
    LESSON="Advice drawn from experience. A book holds at most 60, and none can widen a limit.",
)
enum(
    NoteStatus,
    "Where a note stands. Any kind can have any status.",
    OPEN="Current.",
    KEPT="Fulfilled, or borne out.",
    BROKEN="Not fulfilled, or proved wrong.",
    ARCHIVED="Hidden from search and briefings. Any other status restores it.",
)
enum(
    NoteOrigin,
    "How a note came to be. An imported export keeps the origins that its file states.",
    AGENT="Saved with an agent's key, or extracted from its messages.",
    OPERATOR="Saved with an operator's key.",
    IMPORT="Imported from a file.",
    REFLECTION="Saved as a lesson of a reflection.",
    CLOSING_REFLECTION="The closing text of a reflection that saved no lesson.",
    STANDING_SENTENCE="What a user said of themselves, kept when `retentionDays` deleted its message.",
)
enum(
    ArchiveReason,
    "Why a note was archived.",
    REQUESTED="Someone archived it.",
    BOOK_FULL="It was the weakest lesson of a full book. Repeating it restores it.",
    SUPERSEDED="A newer note replaced it.",
    WITHDRAWN="The messages that it was extracted from were all withdrawn.",
    EXPIRED="Its `expiresAt` came. Putting that off, or clearing it, restores it.",
)
enum(
    SaveOutcome,
    "What a save did.",
    ADDED="It made a new note.",
    REINFORCED="It repeated a note, which restarted its decay and kept the higher importance.",
)


@strawberry.enum(description="The order of a list of notes.")
class NoteOrder(Enum):
    NEWEST = strawberry.enum_value(Order("newest", "created_at"), description="The latest `createdAt` first.")
    OLDEST = strawberry.enum_value(Order("oldest", "created_at", False), description="The earliest `createdAt` first.")
    STRONGEST = strawberry.enum_value(Order("strongest", "weight"), description="The greatest `strength` first.")


@strawberry.type
class Content:
    # The fields that a note has in common with its versions.

    text: str = attribute("What is remembered.")
    status: NoteStatus = attribute("Where it stands.")
    importance: int = attribute("From 1 (trivial) to 5 (vital).")
    tags: list[str] = attribute("Labels to filter by.")
    metadata: JSON | None = attribute("The caller's own data. It is not searched.")
    due_at: datetime | None = attribute("When it is due. For a `dueDate`, this is that date's midnight in UTC.")
    due_date: date | None = attribute("The day on which it is due, if `dueAt` was given as a bare date.")
    pinned: bool = attribute("True if every briefing shows it, however old it is.")
    expires_at: datetime | None = attribute("When it stops being true. From then on it is archived.")


@output
class NoteVersion(Content):
    """What a note was for a time. An edit makes a version; a reinforcement or a rating does not."""

    version: int = attribute("The last `version` that the note had in this time.")
    since: datetime = attribute("From when it counts. The first version counts from the note's `createdAt`.")
    until: datetime | None = attribute("When it stopped counting; null for the present version.")
    estimated: bool = attribute("True if the note is older than the keeping of versions, and this one was worked out.")

    @returns(str)
    async def line(version: strawberry.Parent[tables.NoteVersion], info: Info, width: Width = None) -> str:
        """It as one line for a model to read, with its period and status."""
        return lines.version_line(version, await info.context.zone(version), width)


@output
class TrackRecord:
    """How the thoughts ended that were shown a lesson. These things happened together, which is no proof of cause."""

    shown: int = attribute("The thoughts whose briefing showed it because it matched their situation.")
    succeeded: int = attribute(
        "Those that went well. Each restarts its decay and raises its strength, unless a closer lesson was shown too."
    )
    failed: int = attribute("Those that failed. They do not weaken it, but the next reflection is shown them.")
    last_shown_at: datetime | None = attribute("When it was last shown to one.")


@output
class Note(InScope, Content):
    """One thing that an agent remembers."""

    id: strawberry.ID = attribute("Never used again, even after an erasure.")
    kind: NoteKind = attribute("What it is about.")
    key: str | None = attribute("The caller's own name for it. A scope has at most one unarchived note for a key.")
    origin: NoteOrigin = attribute("How it came to be.")
    shared: bool = attribute("True if every scope reads it. Otherwise it is its scope's or, without one, private.")
    extracted: bool = attribute(
        "True if it was drawn from messages and never saved directly. It is erased with them, unless a person "
        "reworded it."
    )
    helpful: int = attribute("How often this lesson was rated helpful.")
    harmful: int = attribute("How often this lesson was rated harmful.")
    is_discredited: bool = attribute(
        "Rated harmful at least 3 times, and more than twice as often as helpful. No briefing shows such a lesson, and "
        "it is the first to leave a full book."
    )
    archive_reason: ArchiveReason | None = attribute("Why it is archived; null if it is not.")
    version: int = attribute("Grows with every edit or rating. Pass it as `ifVersion` to edit only what you have seen.")
    created_at: datetime = attribute("When it was learned.")
    updated_at: datetime = attribute("When it last changed.")
    reinforced_at: datetime = attribute("When it last proved current. Decay starts here.")

    @returns(float)
    def recency(note: Row, info: Info) -> float:
        """1 at `reinforcedAt`, halving every 30 days until now, or until `asOf`."""
        return note.recency(info.context.now)

    @returns(float)
    def strength(note: Row, info: Info) -> float:
        """Importance x recency. A lesson also has the factor 2 (helpful + 1) / (helpful + harmful + 2), and grows with
        each success and each time that it is learned again after an eviction. The weakest lesson leaves a full book."""
        return note.strength(info.context.now)

    @returns(TrackRecord | None)
    async def track_record(note: Row, info: Info) -> tables.Note | None:
        """Null unless it is a lesson. A key that is bound to a scope gets none for a shared lesson."""
        if note.kind is not NoteKind.LESSON or (note.is_unscoped and info.context.access.is_bound):
            return None
        # A search caches its notes by revision, and being shown takes none.
        return await info.context.row(tables.Note, note.id)

    @returns(datetime | None)
    async def overdue_at(note: Row, info: Info) -> datetime | None:
        """From when it is overdue if it is still open: `dueAt`, or the end of `dueDate` in its scope's time zone."""
        return note.due_at and note.deadline(await info.context.zone(note))

    @returns(str)
    async def time_zone(note: Row, info: Info) -> str:
        """The IANA name of the zone in which its days begin and end: its scope's, or else the agent's."""
        return (await info.context.zone(note)).key

    @returns(bool)
    async def overdue(note: Row, info: Info) -> bool:
        """True if it is open and `overdueAt` has come."""
        return bool(note.due_at) and note.is_overdue(info.context.now, await info.context.zone(note))

    @returns(str)
    async def line(note: Row, info: Info, width: Width = None) -> str:
        """It as one line for a model to read: its id and facts in brackets, and then its text in quotation marks."""
        return lines.note_line(note, await info.context.zone(note), info.context.now, width, details=True)

    @returns(strawberry.ID)
    async def cursor(note: Row, info: Info) -> int:
        """What to pass as `after` to resume `lessonAdded` after this lesson. It is the `id`, except for a scope that
        could read the lesson only once it was shared."""
        return (await scoping.view_of(info, note)).position_of(note) if note.shared_position else note.id

    @returns(list[NoteVersion], items="last")
    async def history(
        note: Row,
        info: Info,
        last: Annotated[
            int, argument("How many of the latest versions to return, from 1 to 100.", between=(1, bounds.PAGE))
        ] = bounds.PAGE,
        before: Annotated[int | None, argument("Only versions with a lower number, to page back.")] = None,
    ) -> list[tables.NoteVersion]:
        """What it has been, the oldest version first and the present one last. A scope sees only the versions of
        a shared note that were shared, and none through a bound key or `extensions.scope`."""
        bounds.between(last, "last", 1, bounds.PAGE)
        read = partial(history.of_notes, info.context.store, last=last, before=before)
        versions = await info.context.load(read, note.id, (history, last, before))
        return await scoping.visible_past(info, note, versions)

    @returns(LazyAgent)
    async def agent(note: Row, info: Info) -> agent_tables.Agent:
        """Whose note it is."""
        return await info.context.agent(note.agent_id)

    @returns(LazyReflection | None)
    async def reflection(note: Row, info: Info) -> reflection_tables.Reflection | None:
        """The reflection that first saved this lesson."""
        reflection = await info.context.row(reflection_tables.Reflection, note.reflection_id)
        shown = await scoping.visible(info, [reflection] if reflection else [])
        return scoping.visible_reflection(info, next(iter(shown), None))

    @returns(list[Experience], items=5)
    async def evidence(note: Row, info: Info) -> list[reflection_tables.Experience]:
        """The experience that this lesson was drawn from."""
        return await scoping.visible_past(info, note, await info.context.load(related.evidence, note.id))

    @returns(list[Message], items=3)
    async def sources(note: Row, info: Info) -> list[conversation_tables.Message]:
        """The messages that it was extracted from: the last 100."""
        return (await scoping.visible(info, await info.context.load(related.sources, note.id)))[-bounds.LINKS :]

    @returns(Message | None)
    @staticmethod
    async def settled_by(note: Row, info: Info) -> conversation_tables.Message | None:
        """The message in which an extraction found this promise to be kept or broken."""
        message = await info.context.row(conversation_tables.Message, note.settled_by_id)
        return message if message and await scoping.visible(info, [message]) else None

    @returns(LazyNote | None)
    async def superseded_by(note: Row, info: Info) -> tables.Note | None:
        """The note that replaced this one."""
        newer = await info.context.row(tables.Note, note.superseded_by_id)
        return newer if newer and await scoping.visible(info, [newer]) else None

    @returns(list[LazyNote], items=3, nested_items=bounds.LINKS)
    async def supersedes(note: Row, info: Info) -> list[tables.Note]:
        """The notes that this one replaced: the last 100."""
        return (await scoping.visible(info, await info.context.load(related.superseded, note.id)))[-bounds.LINKS :]

    @returns(list[LazyNote], items=3, nested_items=bounds.LINKS)
    async def replaces(note: Row, info: Info) -> list[tables.Note]:
        """The shared notes that give way to this private one once it is shared: the last 100."""
        return (await scoping.visible(info, await info.context.load(related.yielding, note.id)))[-bounds.LINKS :]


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
        view = await scoping.nested_view(info, await info.context.agent(saved.note.agent_id))
        return await info.context.services.engine.similar(view, saved.note)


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
    shared: bool | None = attribute(
        "Without a scope, false keeps it from the scopes. Left out, it is shared, unless it supersedes a private note "
        "or a model or a reflection wrote it.",
        default=None,
    )
    pinned: bool | None = attribute(
        "Show it in every briefing. Left out, it is pinned if it replaces or repeats a pinned note.", default=None
    )
    expires_at: datetime | None = attribute("When to archive it. A bare date is the end of that day.", default=None)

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
    metadata: JSON | None = attribute("Your own data: up to 16 KiB, nested up to 10 deep.", default=None)
    due_at: datetime | None = attribute(
        "When it is due. A bare date means by the end of that day in the scope's time zone.", default=None
    )
    created_at: datetime | None = attribute(
        "When it was learned, if earlier than now. Decay starts here.", default=None
    )
    key: str | None = attribute(
        "Your own name for it, in up to 500 characters. It supersedes the note that has this key in the scope.",
        default=None,
    )
    if_version: int | None = attribute(
        "Fail with CONFLICT unless each note in `supersedes` is at this version.", default=None
    )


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


@input_type
class NoteFilter:
    """A note must meet every condition that is given."""

    kinds: list[NoteKind] | None = attribute("Any of these.", default=None)
    statuses: list[NoteStatus] = attribute("Any of these.", default_factory=lambda: list(UNARCHIVED))
    tags: list[str] | None = attribute("All of these, letter for letter.", default=None)
    any_tags: list[str] | None = attribute("At least one of these.", default=None)
    ignore_tag_case: bool = attribute("Lets `work` match the tag `Work`, in `tags` and `anyTags`.", default=False)
    key: str | None = attribute("This key, letter for letter.", default=None)
    metadata: JSON | None = attribute(
        "An object of up to 32 entries, each of which the note's metadata must have with an equal value.", default=None
    )
    min_importance: int | None = attribute("At least this, from 1 to 5.", default=None)
    shared: bool | None = attribute("True for shared notes, and false for all others.", default=None)
    pinned: bool | None = attribute("True for pinned notes, and false for all others.", default=None)
    origin: NoteOrigin | None = attribute("This origin.", default=None)
    created_after: datetime | None = attribute("Created at or after this.", default=None)
    created_before: datetime | None = attribute("Created before this.", default=None)


def to_filter(info: Info, zone: ZoneInfo, filter: NoteFilter | None, as_of: datetime | None) -> filters.NoteFilter:
    given: dict[str, Any] = {**vars(filter), "tags": filter.tags or ()} if filter else {}
    for name in ("created_after", "created_before"):
        if given.get(name):
            given[name] = days.earliest(given[name], zone)
    return filters.NoteFilter(**given, as_of=past.moment(as_of, zone, info.context.now))
