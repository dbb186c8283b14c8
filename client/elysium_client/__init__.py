"""The Python client of Elysium Memory."""

from elysium_client import _lean_httpx  # noqa: F401
from elysium_client._api.inputs import *  # noqa: F403
from elysium_client._api.results import *  # noqa: F403
from elysium_client._clients import AsyncClient as AsyncClient
from elysium_client._clients import Client as Client
from elysium_client._jobs import Conclusion as Conclusion
from elysium_client._turn import Turn as Turn
from elysium_client.errors import ClaimExpiredError as ClaimExpiredError
from elysium_client.errors import ConflictError as ConflictError
from elysium_client.errors import ElysiumError as ElysiumError
from elysium_client.errors import ForbiddenError as ForbiddenError
from elysium_client.errors import InternalError as InternalError
from elysium_client.errors import InvalidError as InvalidError
from elysium_client.errors import LimitExceededError as LimitExceededError
from elysium_client.errors import NotFoundError as NotFoundError
from elysium_client.errors import RateLimitedError as RateLimitedError
from elysium_client.errors import UnauthenticatedError as UnauthenticatedError
from elysium_client.errors import UnavailableError as UnavailableError
from elysium_client.errors import UnreachableError as UnreachableError
