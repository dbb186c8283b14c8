"""Reading and decoding a request's body, within its limits and without stalling other requests."""

import codecs
import gc
import json
import json.scanner
from collections.abc import Iterator
from typing import Any

from starlette.requests import Request

from api.schema import cost
from models import bounds
from models.errors import Code, ServiceError
from models.plumbing.pacing import offload

TOO_LARGE = "The request body is over 8 MiB. Send less at a time."
# JSON of this length is decoded in a few milliseconds, whatever it holds. Anything longer needs a valid key first.
SMALL_BYTES = 128 * 1024
# The allowance for what surrounds the variables. `cost` checks the exact limit once they are decoded.
MAX_VALUES = cost.MAX_VARIABLE_VALUES + 1_000
FULL_COLLECTION_BYTES = 16 * bounds.REQUEST_BYTES

Json = str | bytes | bytearray


class _Collector:
    """Frees earlier large bodies, which the GraphQL libraries' reference cycles keep alive.

    Python starts a collection by the number of objects and not their size, so these would pile up. A full collection
    stalls every request, so one is forced only when Python has made none for many bodies.
    """

    def __init__(self) -> None:
        self._full_collections = self._bytes = 0

    def make_room(self, size: int) -> None:
        full_collections = gc.get_stats()[2]["collections"]
        self._bytes = size + (self._bytes if full_collections == self._full_collections else 0)
        self._full_collections = full_collections
        gc.collect(2 if self._bytes > FULL_COLLECTION_BYTES else 1)


_collector = _Collector()


async def read_body(request: Request) -> bytearray:
    """Refuses the body as soon as it passes the limit, without reading the rest."""
    body = bytearray()
    if int(request.headers.get("content-length", 0)) > bounds.REQUEST_BYTES:
        raise ServiceError(Code.LIMIT_EXCEEDED, TOO_LARGE)
    async for chunk in request.stream():
        body += chunk
        if len(body) > bounds.REQUEST_BYTES:
            raise ServiceError(Code.LIMIT_EXCEEDED, TOO_LARGE)
    return body


async def decode(data: Json) -> object:
    """Raises `JSONDecodeError` for what is not JSON, and `ServiceError` for too many values."""
    try:
        return json.loads(data) if len(data) <= SMALL_BYTES else await offload(_decode_large, data)
    except (ValueError, RecursionError):
        raise json.JSONDecodeError("Not JSON", "", 0) from None


def has_more_values(data: Json, limit: int) -> bool:
    """Counts without decoding: each value follows a comma or an opening bracket that is outside any string."""
    values, in_string, escape = 0, 0, ""
    for piece in _pieces(data, "replace"):
        unescaped = (escape + piece).replace("\\\\", "").replace('\\"', "")
        escape = "\\" if unescaped.endswith("\\") else ""
        parts = unescaped.split('"')
        syntax = '"'.join(parts[in_string::2])
        in_string = (in_string + len(parts) - 1) % 2
        values += sum(map(syntax.count, ",[{")) - syntax.count("[]") - syntax.count("{}")
        if values > limit:
            return True
    return False


def _decode_large(data: Json) -> object:
    if has_more_values(data, MAX_VALUES):
        raise cost.too_many_values("variables")
    _collector.make_room(len(data))
    # The C scanner keeps the GIL until it has finished. This one is Python, and calls C for one string at a time.
    decoder: Any = json.JSONDecoder()
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    return decoder.decode(data if isinstance(data, str) else "".join(_pieces(data, "surrogatepass")))


def _pieces(data: Json, errors: str) -> Iterator[str]:
    """The text that `json.loads` would read."""
    pieces: Iterator[Any] = (data[start : start + SMALL_BYTES] for start in range(0, len(data), SMALL_BYTES))
    return pieces if isinstance(data, str) else codecs.iterdecode(pieces, json.detect_encoding(data), errors)
