"""Notes, and their links to experience and reflections."""

import json
from datetime import date, datetime
from enum import auto
from zoneinfo import ZoneInfo

from tortoise import fields

from models import days, decay
from models.errors import NameEnum
from models.tables.agents import Row, Scoped, optional_text, reference


class NoteKind(NameEnum):
    PROMISE = auto()
    PERSON = auto()
    OUTCOME = auto()
    WORLDVIEW = auto()
    THREAD = auto()
    IDEA = auto()
    LESSON = auto()


class NoteStatus(NameEnum):
    OPEN = auto()
    KEPT = auto()
    BROKEN = auto()
    ARCHIVED = auto()


class NoteOrigin(NameEnum):
    AGENT = auto()
    OPERATOR = auto()
    IMPORT = auto()
    REFLECTION = auto()
    CLOSING_REFLECTION = auto()
    STANDING_SENTENCE = auto()


class ArchiveReason(NameEnum):
    REQUESTED = auto()
    BOOK_FULL = auto()
    SUPERSEDED = auto()
    WITHDRAWN = auto()
    EXPIRED = auto()


SETTLED = (NoteStatus.KEPT, NoteStatus.BROKEN)
UNARCHIVED = (NoteStatus.OPEN, *SETTLED)
REFLECTED = (NoteOrigin.REFLECTION, NoteOrigin.CLOSING_REFLECTION)
DISCREDITING_RATINGS = 3


class Versioned(Row):
    # The columns that a note has in common with its earlier versions.

    text = fields.TextField()
    status = fields.CharEnumField(NoteStatus, max_length=32)
    archive_reason = fields.CharEnumField(ArchiveReason, max_length=32, null=True)
    importance = fields.SmallIntField()
    # JSON as text: PostgreSQL's own type would reorder keys.
    tags_json = fields.TextField(default="[]")
    metadata_json = optional_text()
    due_at = fields.DatetimeField(null=True)
    # Then `due_at` is a midnight in UTC, and stands for that whole date in the agent's time zone.
    due_is_date = fields.BooleanField(db_default=False, default=False)
    pinned = fields.BooleanField(db_default=False, default=False)
    expires_at = fields.DatetimeField(null=True)
    # Every scope reads it. Only an unscoped note can be shared, and one that is not is private.
    shared = fields.BooleanField(db_default=False, default=False)
    # A person has reworded it, so it outlasts what it was derived from.
    rewritten = fields.BooleanField(db_default=False, default=False)
    # Derived by `models.notes.storage` on every write.
    tag_digests = fields.TextField(default="")
    filter_digests = fields.TextField(db_default="")

    class Meta:
        abstract = True

    @property
    def tags(self) -> list[str]:
        tags: list[str] = json.loads(self.tags_json)
        return tags

    @property
    def metadata(self) -> object:
        return None if self.metadata_json is None else json.loads(self.metadata_json)

    @property
    def due_date(self) -> date | None:
        return self.due_at.date() if self.due_at and self.due_is_date else None

    @property
    def due_as_given(self) -> datetime | None:
        return days.BareDate.of(day) if (day := self.due_date) else self.due_at


class Note(Scoped, Versioned):
    # Migrations add partial indexes, which Tortoise cannot declare: by `key`, of promises that are yet to be announced,
    # of open promises in scopes, of pinned notes, and by `expires_at`, `yields_to_id`, `settled_by_id` and
    # `shared_position`.

    # Set on a note that was read as it stood at an earlier moment. Such a note is never written.
    as_of: datetime | None = None
    is_earlier_version = False

    kind = fields.CharEnumField(NoteKind, max_length=32)
    key = optional_text()
    origin = fields.CharEnumField(NoteOrigin, max_length=32)
    # It was drawn from messages and never saved directly, so it is erased with the last of its sources.
    extracted = fields.BooleanField(db_default=False, default=False)
    reflection = reference("Reflection", null=True, on_delete=fields.SET_NULL)
    reflection_id: int | None
    helpful = fields.IntField(default=0)
    harmful = fields.IntField(default=0)
    # A lesson's track record. `shown` and `last_shown_at` change without a new revision.
    shown = fields.IntField(db_default=0, default=0)
    succeeded = fields.IntField(db_default=0, default=0)
    failed = fields.IntField(db_default=0, default=0)
    last_shown_at = fields.DatetimeField(null=True)
    # Those of its successes at which a closer lesson was shown too.
    incidental = fields.IntField(db_default=0, default=0)
    # How often it was learned again after it had left a full book.
    relearned = fields.IntField(db_default=0, default=0)
    superseded_by = reference("Note", null=True, on_delete=fields.SET_NULL)
    superseded_by_id: int | None
    # A private note that takes the place of this shared one once it is shared. It may have been erased since.
    yields_to_id = fields.BigIntField(null=True)
    # The message in which a promise was kept or broken. It is no source of the text, and may have been erased since.
    settled_by_id = fields.BigIntField(null=True)
    # For a lesson that was shared after it was saved, the place of that event among the ids of notes.
    shared_position = fields.BigIntField(null=True)
    # It was imported as shared by a record that named no audience, so it follows a private predecessor if one turns up.
    shared_by_default = fields.BooleanField(db_default=False, default=False)
    version = fields.IntField(default=1)
    created_at = fields.DatetimeField()
    updated_at = fields.DatetimeField()
    reinforced_at = fields.DatetimeField()
    # When its present version took the place of an earlier one.
    changed_at = fields.DatetimeField(null=True)
    # What an import knows this note by.
    source_key = fields.CharField(64, null=True)
    # Derived by `models.notes.storage` on every write.
    fingerprint = fields.CharField(64, default="")
    weight = fields.FloatField(default=0)
    revision = fields.BigIntField(default=0)
    # The deadline of an open promise, for queries alone: a change of time zone moves it without a new revision.
    overdue_at = fields.DatetimeField(null=True)
    # When it was announced as overdue, or its deadline if that was too long ago to announce. A new due date clears it.
    announced_at = fields.DatetimeField(null=True)

    class Meta:
        unique_together = (("agent", "source_key"),)
        indexes = (
            ("agent_id", "id"),
            ("agent_id", "kind", "status", "created_at", "id"),
            ("agent_id", "kind", "status", "weight", "id"),
            ("agent_id", "revision"),
            ("scope_id", "kind", "status", "created_at", "id"),
            ("scope_id", "kind", "status", "weight", "id"),
            ("scope_id", "fingerprint"),
            ("scope_id", "revision"),
            ("kind", "id"),
            ("reflection_id",),
            ("superseded_by_id",),
        )

    @property
    def since(self) -> datetime:
        """When its present version began to count."""
        return self.changed_at or self.created_at

    @property
    def is_private(self) -> bool:
        return self.is_unscoped and not self.shared

    @property
    def is_a_programs_record(self) -> bool:
        """A model sees neither the key nor the metadata, so it may not replace or end such a note."""
        return bool(self.key and self.metadata)

    @property
    def base_strength(self) -> float:
        """Strength before decay."""
        use = (1 + self.succeeded - self.incidental) * (1 + self.relearned)
        return float(self.importance) * decay.rating(self.helpful, self.harmful) * use

    @property
    def is_discredited(self) -> bool:
        return self.harmful >= DISCREDITING_RATINGS and self.harmful > 2 * self.helpful

    def recency(self, now: datetime) -> float:
        return decay.recency(self.reinforced_at, self.as_of or now)

    def strength(self, now: datetime) -> float:
        return self.base_strength * self.recency(now)

    def deadline(self, zone: ZoneInfo) -> datetime | None:
        """From when it is overdue, if it is still open."""
        return days.deadline(self.due_at, self.due_is_date, zone)

    def has_expired(self, now: datetime) -> bool:
        return self.expires_at is not None and self.expires_at <= now

    def is_overdue(self, now: datetime, zone: ZoneInfo) -> bool:
        deadline = self.deadline(zone)
        return self.status is NoteStatus.OPEN and deadline is not None and deadline <= (self.as_of or now)


class NoteVersion(Versioned):
    # What a note was from `since` until just before `until`. The periods of one note's versions never overlap.

    note = reference("Note")
    note_id: int
    agent_id = fields.BigIntField()
    scope_id = fields.BigIntField()
    # The last number that the note had in this period.
    version = fields.IntField()
    since = fields.DatetimeField()
    until = fields.DatetimeField()
    # It was not recorded, but worked out for a note that is older than the keeping of versions.
    estimated = fields.BooleanField(default=False)

    class Meta:
        table = "note_version"
        unique_together = (("note", "version"),)
        indexes = (("agent_id", "until"), ("scope_id", "until"))


class NoteTag(Row):
    # One tag of a note, with a copy of the columns that lists are indexed by. Derived by `models.notes.storage`.

    note = reference("Note")
    digest = fields.CharField(18)
    agent_id = fields.BigIntField()
    scope_id = fields.BigIntField(db_default=0)
    kind = fields.CharField(32)
    status = fields.CharField(32)
    shared = fields.BooleanField(db_default=False)
    created_at = fields.DatetimeField()
    weight = fields.FloatField()

    class Meta:
        table = "note_tag"
        indexes = (
            ("agent_id", "digest", "kind", "status", "created_at", "note_id"),
            ("agent_id", "digest", "kind", "status", "weight", "note_id"),
            ("scope_id", "digest", "kind", "status", "created_at", "note_id"),
            ("scope_id", "digest", "kind", "status", "weight", "note_id"),
            ("note_id",),
        )


class Evidence(Row):
    note = reference("Note")
    note_id: int
    experience = reference("Experience")
    experience_id: int

    class Meta:
        unique_together = (("note", "experience"),)
        indexes = (("experience_id",),)


class Showing(Row):
    # A lesson that matched a thought's situation and was in its briefing, with the credit that it has for that.

    thought = reference("Experience")
    thought_id: int
    note = reference("Note")
    note_id: int
    shown_at = fields.DatetimeField()
    # A closer lesson was shown too, so a success is counted and does not strengthen this one.
    is_incidental = fields.BooleanField()
    # The outcome, and the id of the experience that gave it: the thought, or one that names the thought.
    succeeded = fields.BooleanField(null=True)
    credited_by = fields.BigIntField(null=True)
    # A success moved the lesson's `reinforced_at` from the first of these to the second. A correction moves it back.
    reinforced_from = fields.DatetimeField(null=True)
    reinforced_to = fields.DatetimeField(null=True)

    class Meta:
        unique_together = (("thought", "note"),)
        indexes = (("note_id", "reinforced_from"), ("shown_at",))


class Learning(Row):
    # A lesson that a reflection added or reinforced. `from_closing`: it is that reflection's closing text.

    reflection = reference("Reflection")
    reflection_id: int
    note = reference("Note")
    note_id: int
    from_closing = fields.BooleanField(default=False)

    class Meta:
        unique_together = (("reflection", "note"),)
        indexes = (("note_id",),)
