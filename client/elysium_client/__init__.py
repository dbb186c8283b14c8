"""The Python client of Elysium Memory."""

from elysium_client._clients import AsyncClient, Client
from elysium_client.errors import (
    ClaimExpiredError,
    ConflictError,
    ElysiumError,
    ForbiddenError,
    InternalError,
    InvalidError,
    LimitExceededError,
    NotFoundError,
    RateLimitedError,
    UnauthenticatedError,
    UnavailableError,
    UnreachableError,
)

__all__ = [
    "AsyncClient",
    "ClaimExpiredError",
    "Client",
    "ConflictError",
    "ElysiumError",
    "ForbiddenError",
    "InternalError",
    "InvalidError",
    "LimitExceededError",
    "NotFoundError",
    "RateLimitedError",
    "UnauthenticatedError",
    "UnavailableError",
    "UnreachableError",
]
