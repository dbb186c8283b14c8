"""`/mcp`: the origin, the key, the scope, the rate and the size of a request, checked before the SDK sees it."""

import asyncio
import logging
from functools import partial
from importlib import import_module

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp
from strawberry.http.websocket_origin import is_same_origin

from api.http.body import SMALL_BYTES, has_more_values, read_body
from api.http.responses import status_and_headers
from api.schema.context import Caller
from api.server.services import Services
from models.errors import Code, ServiceError, invalid

log = logging.getLogger(__name__)

# JSON-RPC leaves this code to the server.
REFUSED = -32000
# Far more than any tool takes, and few enough for the SDK to decode in one call.
MAX_VALUES = 20_000


async def endpoint(request: Request) -> ASGIApp:
    try:
        try:
            body = await read_body(request)
        finally:
            # The key is checked after the upload, which a client could otherwise prolong past a revocation.
            request.state.caller = await _authorize(request)
        if len(body) > SMALL_BYTES and has_more_values(body, MAX_VALUES):
            raise ServiceError(Code.LIMIT_EXCEEDED, f"The message holds over {MAX_VALUES:,} values. Send fewer.")
    except ServiceError as error:
        request.state.services.metrics.count_errors([error.code])
        log.info("refused %s", error.code)
        return _response(error)
    except ClientDisconnect:
        return Response(status_code=400)
    # The SDK is imported on the first request, because it would add half to the server's start-up time.
    return partial((await asyncio.to_thread(import_module, "api.mcp.streamable")).respond, body)


async def _authorize(request: Request) -> Caller:
    services: Services = request.state.services
    origin, allowed = request.headers.get("origin"), services.config.cors_origins
    if origin and not (
        "*" in allowed or origin.lower() in allowed or is_same_origin(origin, request.headers.get("host"))
    ):
        raise ServiceError(
            Code.FORBIDDEN, "Pages of this origin may not call the server. Add it to ELYSIUM_CORS_ORIGINS."
        )
    caller = Caller(services, request.headers.get("authorization"), extensions=_scope_in(request))
    await caller.admit()
    return caller


def _scope_in(request: Request) -> dict[str, str]:
    """A scope that is repeated, misspelt or garbled is refused, as a guess could show one user another's notes."""
    given = [(name, value) for name, value in request.query_params.multi_items() if "scope" in name.lower()]
    if len(given) > 1 or any(name != "scope" or "\N{REPLACEMENT CHARACTER}" in value for name, value in given):
        raise invalid("scope", "must be given once, as /mcp?scope=NAME, with the name percent-encoded as UTF-8.")
    return dict(given)


def _response(error: ServiceError) -> Response:
    """The API's status and headers with a JSON-RPC body, which is the only kind that MCP clients display."""
    status, headers = status_and_headers(error.extensions)
    status = 413 if error.code is Code.LIMIT_EXCEEDED else status
    body = {"code": REFUSED, "message": f"{error.code}: {error}", "data": error.extensions}
    return JSONResponse({"jsonrpc": "2.0", "id": None, "error": body}, status, headers)
