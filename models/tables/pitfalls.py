"""Pitfalls: what is learned from failed tool calls."""

from tortoise import fields

from models.tables.agents import Scoped, optional_text
from models.tables.notes import Note


class Pitfall(Scoped):
    # The failures of one action with one error. It holds its own texts, so it outlasts the retention of messages.

    # Set on what is given as advice: a lesson that stands in for a pitfall, and how many scopes have met this one.
    lesson: Note | None = None
    scopes = 1

    # A digest of the action and the signature, by which messages and moves name it.
    key = fields.CharField(32)
    action = fields.TextField()
    signature = fields.TextField()
    failures = fields.IntField(default=0)
    # These four are of its latest failure.
    tool = fields.TextField()
    input = fields.TextField()
    error = fields.TextField()
    last_failed_at = fields.DatetimeField()
    fix = optional_text()
    # The conversation that the fix is from, the actions of its steps, and the words that it added to the input.
    fixed_in = fields.BigIntField(null=True)
    fix_actions = fields.TextField(default="")
    fix_words = fields.TextField(default="")
    # It is part of ordinary work, such as a test that fails until its code is written, so nobody is warned of it.
    is_routine = fields.BooleanField(default=False)
    # Its input has since succeeded without the fix.
    has_faded = fields.BooleanField(default=False)

    class Meta:
        unique_together = (("scope_id", "key"),)
        indexes = (("scope_id", "action", "last_failed_at"), ("scope_id", "last_failed_at"), ("agent_id", "key"))
