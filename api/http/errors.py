"""The HTTP response for an error."""

from collections.abc import Mapping
from typing import Any

from starlette.responses import JSONResponse, Response

from models.errors import Code, ServiceError

_STATUS = {
    Code.UNAUTHENTICATED: 401,
    Code.FORBIDDEN: 403,
    Code.RATE_LIMITED: 429,
    Code.INTERNAL: 500,
    Code.UNAVAILABLE: 503,
}


def status_and_headers(extensions: Mapping[str, Any]) -> tuple[int, dict[str, str]]:
    headers = {"WWW-Authenticate": "Bearer"} if extensions["code"] == Code.UNAUTHENTICATED else {}
    if "retryAfter" in extensions:
        headers["Retry-After"] = str(extensions["retryAfter"])
    return _STATUS.get(extensions["code"], 400), headers


def error_response(error: ServiceError, status: int | None = None, media_type: str | None = None) -> Response:
    """An error raised before GraphQL execution, in the format of a GraphQL response."""
    usual_status, headers = status_and_headers(error.extensions)
    body = {"errors": [{"message": str(error), "extensions": error.extensions}]}
    return JSONResponse(body, status or usual_status, headers, media_type)
