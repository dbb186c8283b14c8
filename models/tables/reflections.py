"""Experience, and the reflections that study it."""

from datetime import datetime
from enum import auto

from tortoise import fields

from models.errors import NameEnum
from models.tables.agents import Row, Scoped, optional_text, reference
from models.tables.jobs import Job, JobStatus


class ExperienceKind(NameEnum):
    THOUGHT = auto()
    MOVE = auto()
    EXPERIMENT = auto()
    GOAL = auto()


class ExperienceStatus(NameEnum):
    OPEN = auto()
    CONFIRMED = auto()
    DROPPED = auto()


ReflectionStatus = JobStatus


class Experience(Scoped):
    # Migrations add partial indexes of open goals and experiments, and of outcomes.

    kind = fields.CharEnumField(ExperienceKind, max_length=32)
    text = fields.TextField()
    status = fields.CharEnumField(ExperienceStatus, max_length=32)
    succeeded = fields.BooleanField(null=True)
    result = optional_text()
    created_at = fields.DatetimeField()
    settled_at = fields.DatetimeField(null=True)
    # The thought that led to it, which may have been erased since.
    thought_id = fields.BigIntField(null=True)
    # The key of the pitfall, if it is a failed tool call. A migration adds partial indexes of those.
    pitfall = fields.CharField(32, null=True)
    # True once it belongs to the period of a completed reflection: of the agent's, and of its own scope's.
    studied = fields.BooleanField(default=False)
    studied_in_scope = fields.BooleanField(db_default=False, default=False)
    # It is 0 for a thought that has only been opened, which is not searched.
    revision = fields.BigIntField(db_default=0)
    # It is the thought of a turn with a withdrawn message, and is not searched.
    withdrawn = fields.BooleanField(db_default=False, default=False)
    source_key = fields.CharField(64, null=True)

    class Meta:
        indexes = (
            ("agent_id", "id"),
            ("agent_id", "created_at"),
            ("agent_id", "studied", "kind"),
            ("scope_id", "id"),
            ("scope_id", "studied_in_scope", "kind"),
            ("agent_id", "revision"),
            ("scope_id", "revision"),
        )
        unique_together = (("agent", "source_key"),)

    @property
    def outcome(self) -> bool | None:
        """Whether it went well, if it happened and that is known."""
        return self.succeeded if self.status is ExperienceStatus.CONFIRMED else None


class Briefed(Row):
    # What the briefing of a thought showed, as a JSON list. It is written once and read whole, so it is one row.

    thought = reference("Experience")
    thought_id: int
    shown_at = fields.DatetimeField()
    shown_json = fields.TextField()

    class Meta:
        indexes = (("thought_id",), ("shown_at",))


class Reflection(Job):
    # An unscoped one is the agent's own, which studies all scopes.

    # The scope's id while pending or running, then null: the constraint that allows one unfinished reflection.
    unfinished_for = fields.BigIntField(null=True, unique=True)
    draft = optional_text()
    closing = optional_text()
    model = optional_text()
    by_hand = fields.BooleanField(db_default=False, default=False)
    prompt_tokens = fields.IntField(null=True)
    completion_tokens = fields.IntField(null=True)
    source_key = fields.CharField(64, null=True)

    class Meta:
        indexes = (("agent_id", "id"), ("scope_id", "id"), ("status", "due_at"), ("status", "retry_at"))
        unique_together = (("agent", "source_key"),)

    def end(self, status: JobStatus, now: datetime) -> None:
        super().end(status, now)
        self.unfinished_for = None


class Study(Row):
    # The experience that a claim selected for study.
    # `closes` is false for what a later period shows again: an open goal or experiment, and what failed afterwards.

    reflection = reference("Reflection")
    reflection_id: int
    experience = reference("Experience", related_name="studies")
    experience_id: int
    closes = fields.BooleanField()

    class Meta:
        unique_together = (("reflection", "experience"),)
        indexes = (("experience_id",),)


class StudiedScope(Row):
    # A scope of which some attempt at the agent's reflection could see something.
    # It outlasts the erasure of single items.

    reflection = reference("Reflection")
    reflection_id: int
    scope = reference("Scope")
    scope_id: int

    class Meta:
        table = "studied_scope"
        unique_together = (("reflection", "scope"),)
        indexes = (("scope_id",),)
