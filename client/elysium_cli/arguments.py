"""Argument types and options that commands share."""

import json
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Any

import click

# Listed here, since importing them would slow `--help`. A test compares them with the schema.
KINDS = ("PROMISE", "PERSON", "OUTCOME", "WORLDVIEW", "THREAD", "IDEA", "LESSON")
STATUSES = ("OPEN", "KEPT", "BROKEN", "ARCHIVED")
EXPERIENCE_KINDS = ("THOUGHT", "MOVE", "EXPERIMENT", "GOAL")
EXPERIENCE_STATUSES = ("OPEN", "CONFIRMED", "DROPPED")
ORDERS = ("NEWEST", "OLDEST", "STRONGEST")
ROLES = ("AGENT", "READER", "OPERATOR")
WEBHOOK_EVENTS = ("LESSON_ADDED", "REFLECTION_DUE", "PROMISE_DUE", "EXTRACTION_DUE")

# Far past the longest text that the server takes.
MAX_STDIN_BYTES = 1024 * 1024
_DURATION = re.compile(r"(\d+(?:\.\d+)?)([hdw])")
_UNITS = {"h": "hours", "d": "days", "w": "weeks"}

yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")


def one_of(names: Sequence[str]) -> "click.Choice[str]":
    return click.Choice(names, case_sensitive=False)


def read_text(*words: str) -> str:
    """The words as one text, or standard input for `-`."""
    if words != ("-",):
        return " ".join(words)
    given = sys.stdin.buffer.read(MAX_STDIN_BYTES + 1) if sys.stdin else b""
    if len(given) > MAX_STDIN_BYTES:
        raise click.UsageError("Standard input is too long for one text. To load a file, use `elysium import`.")
    try:
        return given.decode("utf-8-sig").strip()
    except UnicodeDecodeError:
        raise click.UsageError("Standard input must be UTF-8 text.") from None


def confirm(what: str, yes: bool) -> None:
    """Asks before an action that cannot be undone."""
    if yes:
        return
    if not (sys.stdin and sys.stdin.isatty()):
        raise click.UsageError(f"This would {what}. Pass --yes to go ahead.")
    click.confirm(f"This will {what}. Go ahead?", abort=True, err=True)


class Time(click.ParamType[date]):
    """An ISO date or time, local unless it has an offset, or a duration such as `3d` from now or ago.

    With `whole_days` a date stays a date, which the server takes as that day in the agent's time zone.
    """

    name = "time"

    def __init__(self, *, future: bool, whole_days: bool = False) -> None:
        self._sign = 1 if future else -1
        self._whole_days = whole_days

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> date:
        if self._whole_days:
            with suppress(ValueError):
                return date.fromisoformat(value)
        try:
            if duration := _DURATION.fullmatch(value):
                return datetime.now(UTC) + self._sign * timedelta(**{_UNITS[duration[2]]: float(duration[1])})
            return datetime.fromisoformat(value).astimezone(UTC)
        except (ValueError, OverflowError, OSError):
            self.fail("write it as 2026-03-24, 2026-03-24T15:00, 12h, 3d or 2w.", param, ctx)


class Json(click.ParamType[Any]):
    name = "json"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            self.fail('it must be JSON, such as {"ticket": 42}.', param, ctx)


class ListByDefault(click.Group):
    """A group that runs its command `list` when no other is named."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or (args[0].startswith("-") and args[0] not in ctx.help_option_names):
            args = ["list", *args]
        return super().parse_args(ctx, args)
