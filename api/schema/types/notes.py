"""Notes and lessons as they are read, and the filters and orders of their lists."""

from datetime import date, datetime
from enum import Enum
from typing import Annotated, Any
from zoneinfo import ZoneInfo

import strawberry
from strawberry.scalars import JSON

from api.schema import scoping
from api.schema.context import Info
from api.schema.fields import Width, argument, attribute, enum, input_type, optional, output, returns
from api.schema.types.experience import Experience
from api.schema.types.links import LazyMessage, LazyNote, LazyReflection, link, links, owner
from api.schema.types.scopes import InScope
from models import bounds, days
from models.db.paging import Order
from models.notes import filters, history, past
from models.reads import related
from models.tables import notes as tables
from models.tables import reflections as reflection_tables
from models.tables.notes import UNARCHIVED, ArchiveReason, NoteKind, NoteOrigin, NoteStatus
from search import lines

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


def _last(type: Any, loader: related.Loader, description: str) -> Any:
    """A field for the latest of a note's related rows. Only a list of notes can lead back to itself."""
    nested_items = bounds.LINKS if type is LazyNote else None
    return links(type, loader, f"{description}: the last 100.", bounds.LINKS, items=3, nested_items=nested_items)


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
        versions = await info.context.load(history.of_notes, note.id, info.context.store, last=last, before=before)
        return await scoping.visible_past(info, note, versions)

    agent = owner("Whose note it is.")
    reflection = link(LazyReflection, "reflection_id", "The reflection that first saved this lesson.")

    @returns(list[Experience], items=5)
    async def evidence(note: Row, info: Info) -> list[reflection_tables.Experience]:
        """The experience that this lesson was drawn from."""
        return await scoping.visible_past(info, note, await info.context.load(related.evidence, note.id))

    sources = _last(LazyMessage, related.sources, "The messages that it was extracted from")
    settled_by = link(
        LazyMessage, "settled_by_id", "The message in which an extraction found this promise to be kept or broken."
    )
    superseded_by = link(LazyNote, "superseded_by_id", "The note that replaced this one.")
    supersedes = _last(LazyNote, related.superseded, "The notes that this one replaced")
    replaces = _last(LazyNote, related.yielding, "The shared notes that give way to this private one once it is shared")


@input_type
class NoteFilter:
    """A note must meet every condition that is given."""

    kinds: list[NoteKind] | None = optional("Any of these.")
    statuses: list[NoteStatus] = attribute("Any of these.", default_factory=lambda: list(UNARCHIVED))
    tags: list[str] | None = optional("All of these, letter for letter.")
    any_tags: list[str] | None = optional("At least one of these.")
    ignore_tag_case: bool = attribute("Lets `work` match the tag `Work`, in `tags` and `anyTags`.", default=False)
    key: str | None = optional("This key, letter for letter.")
    metadata: JSON | None = optional(
        "An object of up to 32 entries, each of which the note's metadata must have with an equal value."
    )
    min_importance: int | None = optional("At least this, from 1 to 5.")
    shared: bool | None = optional("True for shared notes, and false for all others.")
    pinned: bool | None = optional("True for pinned notes, and false for all others.")
    origin: NoteOrigin | None = optional("This origin.")
    created_after: datetime | None = optional("Created at or after this.")
    created_before: datetime | None = optional("Created before this.")


Filter = Annotated[NoteFilter | None, argument("Which notes to consider. Left out: all that are not archived.")]


def to_filter(info: Info, zone: ZoneInfo, filter: NoteFilter | None, as_of: datetime | None) -> filters.NoteFilter:
    given: dict[str, Any] = {**vars(filter), "tags": filter.tags or ()} if filter else {}
    for name in ("created_after", "created_before"):
        if given.get(name):
            given[name] = days.earliest(given[name], zone)
    return filters.NoteFilter(**given, as_of=past.moment(as_of, zone, info.context.now))
