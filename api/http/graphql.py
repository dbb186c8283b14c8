"""`/graphql` over HTTP, answered with JSON or with server-sent events."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send
from strawberry.schema.exceptions import InvalidOperationTypeError
from strawberry.types.graphql import OperationType

from api.http.body import NOT_JSON, SMALL_BYTES, Json, decode, read_body
from api.http.responses import (
    EVENT_STREAM,
    GRAPHQL_RESPONSE,
    JSON,
    Accepted,
    error_response,
    event_stream,
    negotiate,
    result_response,
)
from api.schema.context import Caller
from api.schema.executor import refusal
from api.schema.root import schema
from api.web.graphiql import graphiql_page
from models.errors import Code, ServiceError

MALFORMED_BODY = 'The body must be a JSON object such as {"query": "{ viewer { name } }"}, sent as application/json.'
NEEDS_STREAM = "A subscription needs a websocket, or the header `Accept: text/event-stream`."
_OPERATION_TYPES = {"GET": (OperationType.QUERY,), "POST": (OperationType.QUERY, OperationType.MUTATION)}
_PARAMETERS = {"query": str, "operationName": str, "variables": dict, "extensions": dict}


class GraphQLEndpoint:
    """Strawberry's own view decodes a body before any key is checked, and streams to every client that can read one."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        accepted = negotiate(request.headers.get("accept", ""))
        error_type = GRAPHQL_RESPONSE if accepted.media_type == GRAPHQL_RESPONSE else JSON
        try:
            response = await _answer(request, await read_body(request), accepted)
        except HTTPException as error:
            response = error_response(ServiceError(Code.INVALID, error.detail), error.status_code, error_type)
            response.headers.update(error.headers or {})
        except ServiceError as error:
            response = error_response(error, 413, error_type)
        except ClientDisconnect:
            return
        await response(scope, receive, send)


def problem_with(parameters: Mapping[str, object]) -> str | None:
    """Why these are not the parameters of a GraphQL request, if they are not."""
    for name, expected in _PARAMETERS.items():
        if not isinstance(parameters.get(name), expected | None):
            return f"The GraphQL operation's `{name}` must be {'a string' if expected is str else 'an object'} or null."
    return MALFORMED_BODY if parameters.get("query") is None else None


async def _answer(request: Request, body: bytearray, accepted: Accepted) -> Response:
    if request.method not in _OPERATION_TYPES:
        raise HTTPException(405, "GraphQL only supports GET and POST requests.", {"Allow": "GET, POST"})
    accept = request.headers.get("accept", "")
    if request.method == "GET" and "query" not in request.query_params and ("text/html" in accept or "*/*" in accept):
        return graphiql_page()
    caller = Caller(request.state.services, request.headers.get("authorization"))
    try:
        if len(body) > SMALL_BYTES:
            await caller.admit()
        parameters = _parameters(request, body)
    except ServiceError as error:
        return result_response(refusal(caller, error), accepted.media_type)
    finally:
        body.clear()
    caller.extensions = parameters.get("extensions") or {}
    return await _execute(caller, parameters, request.method, accepted)


async def _execute(caller: Caller, parameters: dict[str, Any], method: str, accepted: Accepted) -> Response:
    query, allowed = parameters["query"], _OPERATION_TYPES[method]
    options: dict[str, Any] = {"variable_values": parameters.get("variables"), "context_value": caller}
    options["operation_name"] = parameters.get("operationName")
    if accepted.media_type != EVENT_STREAM:
        try:
            result = await schema.execute(query, allowed_operation_types=allowed, **options)
        except InvalidOperationTypeError as error:
            if error.operation_type is OperationType.MUTATION:
                status = 405 if accepted.media_type == GRAPHQL_RESPONSE else 400
                raise HTTPException(status, error.as_http_error_reason(method), {"Allow": "POST"}) from None
            if not accepted.stream:
                return result_response(refusal(caller, ServiceError(Code.INVALID, NEEDS_STREAM)), accepted.media_type)
        else:
            return result_response(result, accepted.media_type)
    return event_stream(
        await schema.stream(query, allowed_operation_types=(*allowed, OperationType.SUBSCRIPTION), **options)
    )


def _parameters(request: Request, body: bytearray) -> dict[str, Any]:
    parameters: dict[str, Any]
    if request.method == "GET":
        parameters = dict(request.query_params)
        for name in ("variables", "extensions"):
            if parameters.get(name):
                parameters[name] = _decode_object(parameters[name])
    elif JSON in request.headers.get("content-type", "").partition(";")[0].lower():
        parameters = _decode_object(body)
    else:
        raise HTTPException(400, MALFORMED_BODY)
    if problem := problem_with(parameters):
        raise HTTPException(400, problem)
    return parameters


def _decode_object(data: Json) -> dict[str, Any]:
    with suppress(*NOT_JSON):
        if isinstance(decoded := decode(data), dict):
            return decoded
    raise HTTPException(400, MALFORMED_BODY)
