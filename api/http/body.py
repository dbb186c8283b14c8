"""Reading a request's body within the size limit."""

from starlette.requests import Request

from models import bounds
from models.errors import Code, ServiceError

TOO_LARGE = "The request body is over 8 MiB. Send less at a time."


async def read_body(request: Request) -> bytes:
    """Refuses the body as soon as it passes the limit, without reading the rest."""
    body = bytearray()
    if int(request.headers.get("content-length", 0)) > bounds.REQUEST_BYTES:
        raise ServiceError(Code.LIMIT_EXCEEDED, TOO_LARGE)
    async for chunk in request.stream():
        body += chunk
        if len(body) > bounds.REQUEST_BYTES:
            raise ServiceError(Code.LIMIT_EXCEEDED, TOO_LARGE)
    return bytes(body)
