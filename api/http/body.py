"""Reading and decoding a request's body, within limits that keep it from stalling other requests."""

import json

from starlette.requests import Request

from api.schema import cost
from models import bounds
from models.errors import Code, ServiceError

TOO_LARGE = "The request body is over 8 MiB. Send less at a time."
# JSON of this length is decoded in a few milliseconds, whatever it holds. Anything longer needs a valid key first.
SMALL_BYTES = 128 * 1024
# The allowance for what surrounds the variables. `cost` checks the exact limit once they are decoded.
MAX_VALUES = cost.MAX_VARIABLE_VALUES + 1_000
NOT_JSON = (ValueError, RecursionError)

Json = str | bytes | bytearray


async def read_body(request: Request) -> bytearray:
    """Read the body, and refuse it as soon as it passes the limit."""
    body = bytearray()
    if int(request.headers.get("content-length", 0)) > bounds.REQUEST_BYTES:
        raise ServiceError(Code.LIMIT_EXCEEDED, TOO_LARGE)
    async for chunk in request.stream():
        body += chunk
        if len(body) > bounds.REQUEST_BYTES:
            raise ServiceError(Code.LIMIT_EXCEEDED, TOO_LARGE)
    return body


def decode(data: Json) -> object:
    """Decode JSON. Raises one of `NOT_JSON`, or `ServiceError` for too many values."""
    if has_more_values(data, MAX_VALUES):
        raise cost.too_many_values("variables")
    return json.loads(data)


def has_more_values(data: Json, limit: int) -> bool:
    """Count without decoding, whose time and memory grow with the number of values and not with their length.

    Each value follows a comma or an opening bracket that is outside any string.
    """
    text = data if isinstance(data, str) else data.decode(json.detect_encoding(data), "replace")
    if sum(map(text.count, ",[{")) <= limit:
        return False
    most_quotes = 4 * limit  # A value and its name have two each.
    parts = text.replace("\\\\", "").replace('\\"', "").split('"', most_quotes + 1)
    syntax = '"'.join(parts[::2])
    values = sum(map(syntax.count, ",[{")) - syntax.count("[]") - syntax.count("{}")
    return values > limit or len(parts) > most_quotes + 1
