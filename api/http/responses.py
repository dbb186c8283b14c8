"""Choosing a format from the `Accept` header, and answering in it."""

import json
import re
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from functools import lru_cache
from typing import Any, NamedTuple

from pydantic_core import to_json
from starlette.responses import Response, StreamingResponse
from strawberry.http import process_result
from strawberry.http.streaming import SSE_HEARTBEAT_INTERVAL, SSETransport, merge_stream_with_heartbeat
from strawberry.types.execution import ExecutionResult, PreExecutionError

from models.errors import Code, ServiceError

JSON = "application/json"
GRAPHQL_RESPONSE = "application/graphql-response+json"
EVENT_STREAM = "text/event-stream"
_QUALITY = re.compile(r";\s*q=(\d+(?:\.\d+)?)")
_STATUS = {
    Code.UNAUTHENTICATED: 401,
    Code.FORBIDDEN: 403,
    Code.RATE_LIMITED: 429,
    Code.INTERNAL: 500,
    Code.UNAVAILABLE: 503,
}
ascii_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Accepted(NamedTuple):
    """`media_type` is for a query or a mutation, and `stream` says whether a subscription can be answered."""

    media_type: str
    stream: bool


@lru_cache(64)
def negotiate(accept: str) -> Accepted:
    """A client that names a kind of JSON gets it in preference to a stream. A wildcard gets plain JSON."""
    qualities = {}
    for entry in accept.lower().split(","):
        if quality := float(found[1]) if (found := _QUALITY.search(entry)) else 1:
            qualities[entry.partition(";")[0].strip()] = quality
    stream = EVENT_STREAM in qualities
    named = [media_type for media_type in qualities if media_type in (JSON, GRAPHQL_RESPONSE)]
    return Accepted(max(named, key=qualities.__getitem__, default=EVENT_STREAM if stream else JSON), stream)


def result_response(result: ExecutionResult, media_type: str) -> Response:
    if media_type == EVENT_STREAM:
        return event_stream(_only(result))
    answer, status, headers = process_result(result), 200, None
    if result.errors:
        extensions = result.errors[0].extensions or {}
        if media_type == GRAPHQL_RESPONSE and _is_request_error(result):
            del answer["data"]
        if "data" not in answer or "retryAfter" in extensions:
            status, headers = status_and_headers(extensions)
    # The faster encoder cannot write half of a surrogate pair, which an error may quote from the request.
    return Response(ascii_json(answer) if result.errors else to_json(answer), status, headers, media_type)


def error_response(error: ServiceError, status: int | None = None, media_type: str = JSON) -> Response:
    """An error raised before GraphQL execution, in the format of a GraphQL response."""
    usual_status, headers = status_and_headers(error.extensions)
    body = {"errors": [{"message": str(error), "extensions": error.extensions}]}
    return Response(ascii_json(body), status or usual_status, headers, media_type)


def status_and_headers(extensions: Mapping[str, Any]) -> tuple[int, dict[str, str]]:
    headers = {"WWW-Authenticate": "Bearer"} if extensions["code"] == Code.UNAUTHENTICATED else {}
    if "retryAfter" in extensions:
        headers["Retry-After"] = str(extensions["retryAfter"])
    return _STATUS.get(extensions["code"], 400), headers


def event_stream(results: AsyncGenerator[Any, None]) -> Response:
    """Lines end with LF. Strawberry ends them with CRLF, which urql cannot read."""

    async def events() -> AsyncGenerator[str, None]:
        async with aclosing(results):
            async for result in results:
                # Some readers would break a line at characters that JSON leaves as they are.
                yield f"event: next\ndata: {ascii_json(process_result(result))}\n\n"
        yield "event: complete\ndata: \n\n"

    stream = merge_stream_with_heartbeat(
        events, lambda: ": ping\n\n", SSE_HEARTBEAT_INTERVAL, send_initial_heartbeat=False
    )
    return StreamingResponse(stream(), headers=SSETransport.headers)


async def _only(result: ExecutionResult) -> AsyncGenerator[ExecutionResult, None]:
    yield result


def _is_request_error(result: ExecutionResult) -> bool:
    """Whether nothing was executed. An error in a variable points into the document, but at no field's path."""
    return isinstance(result, PreExecutionError) or all(error.nodes and not error.path for error in result.errors or ())
