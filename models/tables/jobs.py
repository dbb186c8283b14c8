"""What reflections and extractions have in common: each is a job for a language model, done under a lease."""

from datetime import datetime
from enum import auto

from tortoise import fields

from models.errors import NameEnum
from models.tables.agents import Scoped, optional_text


class JobStatus(NameEnum):
    PENDING = auto()
    RUNNING = auto()
    COMPLETED = auto()
    FAILED = auto()


class Job(Scoped):
    status = fields.CharEnumField(JobStatus, max_length=32)
    attempts = fields.IntField(default=0)
    last_error = optional_text()
    due_at = fields.DatetimeField()
    # Set while a pending job waits out the delay after a failed attempt.
    retry_at = fields.DatetimeField(null=True)
    claimed_at = fields.DatetimeField(null=True)
    claim_secret = fields.CharField(64, null=True)
    expires_at = fields.DatetimeField(null=True)
    ended_at = fields.DatetimeField(null=True)
    # While it runs: the ids that the prompts of this attempt showed, as JSON.
    shown = optional_text()

    class Meta:
        abstract = True

    def end(self, status: JobStatus, now: datetime) -> None:
        self.status, self.ended_at = status, now
        self.expires_at = self.shown = None
