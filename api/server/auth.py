"""From an Authorization header to what its key may reach, for every door."""

from starlette.responses import JSONResponse, Response

from api.server.services import Services
from models.agents import keys
from models.agents.access import Access
from models.db.outages import outage
from models.errors import Code, ServiceError

_STATUS = {Code.UNAUTHENTICATED: 401, Code.FORBIDDEN: 403, Code.RATE_LIMITED: 429, Code.UNAVAILABLE: 503}


async def authenticate(services: Services, authorization: str | None) -> Access:
    """`authorization` is "Bearer KEY", or the bare key."""
    words = (authorization or "").split()
    if len(words) != 1 and (len(words) != 2 or words[0].lower() != "bearer"):
        message = "Send a key as `Authorization: Bearer KEY`. The operator's is in the data folder, in operator.key."
        raise ServiceError(Code.UNAUTHENTICATED, message)
    try:
        return Access(services.store, await keys.authenticate(services.store, words[-1]))
    except ServiceError:
        raise
    except Exception as error:
        raise outage(error) or error from None


def refusal_response(refusal: ServiceError, status: int | None = None) -> Response:
    """A refusal outside a GraphQL result, in the shape of one."""
    headers = {"WWW-Authenticate": "Bearer"} if refusal.code is Code.UNAUTHENTICATED else {}
    if "retryAfter" in refusal.details:
        headers["Retry-After"] = str(refusal.details["retryAfter"])
    body = {"errors": [{"message": str(refusal), "extensions": refusal.extensions}]}
    return JSONResponse(body, status or _STATUS.get(refusal.code, 400), headers)
