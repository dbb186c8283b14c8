"""Choosing a format from the `Accept` header, and answering in it."""

import re
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from functools import lru_cache
from typing import Any, NamedTuple

from starlette.responses import Response, StreamingResponse
from strawberry.http import process_result
from strawberry.http.streaming import SSE_HEARTBEAT_INTERVAL, SSETransport, merge_stream_with_heartbeat
from strawberry.types.execution import ExecutionResult, PreExecutionError

from api.http.encoding import encode, encode_small
from api.http.errors import status_and_headers

JSON = "application/json"
GRAPHQL_RESPONSE = "application/graphql-response+json"
EVENT_STREAM = "text/event-stream"
_QUALITY = re.compile(r";\s*q=(\d+(?:\.\d+)?)")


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
            status, headers = status_and_headers(extensions)
        elif "retryAfter" in extensions:
            status, headers = status_and_headers(extensions)
    if small := encode_small(answer):
        return Response(small, status, headers, media_type)
    return StreamingResponse(encode(answer), status, headers, media_type)


def event_stream(results: AsyncGenerator[Any, None]) -> Response:
    """Lines end with LF. Strawberry ends them with CRLF, which urql cannot read."""

    async def events() -> AsyncIterator[str]:
        # Results are encoded after the merge, so that no heartbeat falls between the pieces of an event.
        merged: AsyncGenerator[Any, None] = merge_stream_with_heartbeat(
            lambda: results, lambda: ": ping\n\n", SSE_HEARTBEAT_INTERVAL, send_initial_heartbeat=False
        )()
        async with aclosing(results), aclosing(merged):
            async for item in merged:
                if isinstance(item, str):
                    yield item
                else:
                    async for piece in encode(process_result(item), "event: next\ndata: ", "\n\n"):
                        yield piece
        yield "event: complete\ndata: \n\n"

    return StreamingResponse(events(), headers=SSETransport.headers)


async def _only(result: ExecutionResult) -> AsyncGenerator[ExecutionResult, None]:
    yield result


def _is_request_error(result: ExecutionResult) -> bool:
    """Whether nothing was executed. An error in a variable points into the document, but at no field's path."""
    return isinstance(result, PreExecutionError) or all(error.nodes and not error.path for error in result.errors or ())
