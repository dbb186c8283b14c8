"""The HTTP response for an error."""

from starlette.responses import JSONResponse, Response

from models.errors import Code, ServiceError

_STATUS = {Code.UNAUTHENTICATED: 401, Code.FORBIDDEN: 403, Code.RATE_LIMITED: 429, Code.UNAVAILABLE: 503}


def error_response(refusal: ServiceError, status: int | None = None) -> Response:
    """A refusal outside a GraphQL result, in the shape of one."""
    headers = {"WWW-Authenticate": "Bearer"} if refusal.code is Code.UNAUTHENTICATED else {}
    if "retryAfter" in refusal.details:
        headers["Retry-After"] = str(refusal.details["retryAfter"])
    body = {"errors": [{"message": str(refusal), "extensions": refusal.extensions}]}
    return JSONResponse(body, status or _STATUS.get(refusal.code, 400), headers)
