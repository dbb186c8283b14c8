"""Reading the `Retry-After` header of a model's endpoint or a webhook's receiver."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

from models.leases import LONGEST_DELAY


def delay(headers: Mapping[str, str], now: datetime) -> timedelta:
    """The wait that an answer asks for, up to a day. The header holds seconds or a date."""
    value = headers.get("Retry-After", "")
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return timedelta(seconds=min(float(value), LONGEST_DELAY.total_seconds()))
    try:
        until = parsedate_to_datetime(value)
    except (ValueError, OverflowError):
        return timedelta()
    return min(until.replace(tzinfo=until.tzinfo or UTC) - now, LONGEST_DELAY)
