"""One exception class for each of the server's error codes."""

import re
from collections.abc import Mapping
from typing import Any


class ElysiumError(Exception):
    """Any failure of a call. Its `message` says what to do next, and `field` names the input that caused it."""

    code: str = "UNKNOWN"

    def __init_subclass__(cls) -> None:
        """The code of `NotFoundError` is NOT_FOUND, and so on."""
        if ElysiumError in cls.__bases__:
            cls.code = re.sub(r"\B(?=[A-Z])", "_", cls.__name__.removesuffix("Error")).upper()

    def __init__(self, message: str, extensions: Mapping[str, Any] | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.extensions: dict[str, Any] = {"code": self.code, **(extensions or {})}
        self.code = self.extensions["code"]
        self.field: str | None = self.extensions.get("field")


class UnauthenticatedError(ElysiumError):
    """The key is missing, wrong or revoked."""


class ForbiddenError(ElysiumError):
    """The key's role does not allow this."""


class NotFoundError(ElysiumError):
    """There is no such thing, or it is another agent's."""


class InvalidError(ElysiumError):
    """An input is wrong, and nothing was stored."""


class ConflictError(ElysiumError):
    """A name is taken, a note has changed, or an idempotency key was used with other input."""


class LimitExceededError(ElysiumError):
    """A bound of the server was passed, such as the size of a request."""


class ClaimExpiredError(ElysiumError):
    """The claim on a reflection has ended."""


class RateLimitedError(ElysiumError):
    """The key has made too many requests. `extensions["retryAfter"]` is the wait in seconds."""


class UnavailableError(ElysiumError):
    """The server, or a part that the call needs, is down."""


class UnreachableError(UnavailableError):
    """An `UnavailableError` for which no answer came from an Elysium server. A write may have been made."""


class InternalError(ElysiumError):
    """The server failed. Its log has the details."""


_BY_CODE = {kind.code: kind for kind in ElysiumError.__subclasses__()}


def error_from(reported: Mapping[str, Any]) -> ElysiumError:
    """Takes an entry of a GraphQL response's `errors`. A code of a later server gives the base class."""
    extensions = reported.get("extensions") or {}
    return _BY_CODE.get(extensions.get("code", ""), ElysiumError)(str(reported.get("message")), extensions)
