"""What commands take from their user: shared options and types, texts, and consent to what cannot be undone."""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, date, datetime, timedelta
from functools import partial
from typing import Any, get_args

import click

from elysium_cli.output import format_time
from elysium_cli.terminal import echo, one_line
from elysium_client import Client

# Far past the longest text that the server takes.
MAX_STDIN_BYTES = 1024 * 1024
_DURATION = re.compile(r"(\d+(?:\.\d+)?)([hdw])")
_UNITS = {"h": "hours", "d": "days", "w": "weeks"}

limit_option = partial(
    click.option, "--limit", "-n", type=click.IntRange(0), show_default=True, help="How many; 0 for all."
)


def one_of(literal: Any) -> "click.Choice[str]":
    """The values of a `Literal`, in any letter case."""
    return click.Choice(get_args(literal), case_sensitive=False)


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
        raise click.UsageError(f"This would {one_line(what)}. Pass --yes to go ahead.")
    click.confirm(f"This will {one_line(what)}. Go ahead?", abort=True, err=True)


@contextmanager
def erasing(client: Client, what: str, yes: bool) -> Iterator[None]:
    """Asks before an erasure, and says afterwards if the server has a safety copy."""
    confirm(what, yes)
    # This is read first, because the erasure may remove the client's key.
    safety_copy = client.safety_copy_expires_at()
    yield
    if safety_copy:
        copy = "The server's safety copy from before an upgrade or a restore may still hold it"
        echo(f"{copy}, until it is deleted at {format_time(safety_copy)}.", err=True)


class Time(click.ParamType[date]):
    """An ISO date or time, or a duration such as `3d` from now or ago.

    A date, and a time without an offset, stay as they are. The server takes them in the agent's time zone.
    """

    name = "time"

    def __init__(self, *, future: bool) -> None:
        self._sign = 1 if future else -1

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> date:
        with suppress(ValueError):
            return date.fromisoformat(value)
        try:
            if duration := _DURATION.fullmatch(value):
                return datetime.now(UTC) + self._sign * timedelta(**{_UNITS[duration[2]]: float(duration[1])})
            return datetime.fromisoformat(value)
        except (ValueError, OverflowError, OSError):
            self.fail("write it as 2026-03-24, 2026-03-24T15:00, 12h, 3d or 2w.", param, ctx)


class Json(click.ParamType[Any]):
    name = "json"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            self.fail('it must be JSON, such as {"ticket": 42}.', param, ctx)
