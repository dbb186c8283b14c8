"""The HTTP response for an error."""

from starlette.responses import JSONResponse, Response

from models.errors import Code, ServiceError

_STATUS = {Code.UNAUTHENTICATED: 401, Code.FORBIDDEN: 403, Code.RATE_LIMITED: 429, Code.UNAVAILABLE: 503}


def error_response(error: ServiceError, status: int | None = None) -> Response:
    """An error raised before GraphQL execution, in the format of a GraphQL response."""
    headers = {"WWW-Authenticate": "Bearer"} if error.code is Code.UNAUTHENTICATED else {}
    if "retryAfter" in error.details:
        headers["Retry-After"] = str(error.details["retryAfter"])
    body = {"errors": [{"message": str(error), "extensions": error.extensions}]}
    return JSONResponse(body, status or _STATUS.get(error.code, 400), headers)
