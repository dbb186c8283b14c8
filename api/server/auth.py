"""Authentication for HTTP, WebSocket and MCP."""

from api.server.services import Services
from models.agents import keys
from models.agents.access import Access
from models.db.outages import outage
from models.errors import Code, ServiceError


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
