"""Sends GraphQL requests, with retries."""

import json
import random
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

import httpx

from elysium_client._transport import Transport
from elysium_client.errors import (
    ElysiumError,
    InvalidError,
    LimitExceededError,
    RateLimitedError,
    UnavailableError,
    UnreachableError,
    error_from,
)

FIRST_DELAY = 0.25
MAX_DELAY = 10.0
MAX_RETRY_AFTER = 120.0


@dataclass(frozen=True)
class Requests:
    """The requests of one client. Clients that are made from it share its transport."""

    transport: Transport
    retries: int
    agent: str | None
    scope: str | None

    @property
    def extensions(self) -> dict[str, str]:
        """The server confines a request that names a scope here: all its fields, and the ids that they take."""
        return {} if self.scope is None else {"scope": self.scope}

    async def send(self, document: str, variables: Mapping[str, Any] | None, *, retry: bool) -> dict[str, Any]:
        """A request that the server certainly did not start is retried even if `retry` is false."""
        body = encode({"query": document, "variables": variables or {}, "extensions": self.extensions}).encode()
        failures = 0
        while True:
            if self.transport.closed:
                raise UnreachableError("The client has been closed.")
            try:
                return self._data(await self.transport.post(body))
            except httpx.RequestError as cause:
                error: ElysiumError = unreachable(self.transport, cause)
                safe = retry or isinstance(cause, httpx.ConnectError | httpx.ConnectTimeout)
            except (RateLimitedError, UnavailableError) as failure:
                error, safe = failure, retry or isinstance(failure, RateLimitedError)
            wait = delay(failures, error)
            if not safe or failures >= self.retries or wait > MAX_RETRY_AFTER:
                raise error
            failures += 1
            await self.transport.sleep(wait)

    def _data(self, response: httpx.Response) -> dict[str, Any]:
        try:
            body = response.json()
            errors, data = body.get("errors"), body.get("data")
            error = error_from(errors[0]) if errors else None
        except (ValueError, AttributeError, LookupError, TypeError):
            error = data = None
        if error is None and isinstance(data, dict):
            return data
        error = error or self._non_graphql_error(response)
        if (wait := response.headers.get("Retry-After", "")).isdecimal():
            error.extensions.setdefault("retryAfter", int(wait))
        raise error

    def _non_graphql_error(self, response: httpx.Response) -> ElysiumError:
        """The error for a response that came from a proxy or from some other server."""
        status = f"{self.transport.address.url} answered HTTP {response.status_code}"
        if response.status_code == 429:
            return RateLimitedError(f"{status}. Wait, and try again.")
        if response.status_code == 413:
            return LimitExceededError(f"{status}. Send less at a time.")
        if response.is_redirect:
            return UnreachableError(f"{status}, a redirect to {response.headers.get('Location')}. Use that address.")
        return UnreachableError(f"{status} and no GraphQL result. Check that Elysium runs at that address.")


def unreachable(transport: Transport, cause: Exception) -> UnreachableError:
    reason = str(cause) or type(cause).__name__
    error = UnreachableError(f"No answer from {transport.address.url} ({reason}). Check that the server runs there.")
    error.__cause__ = cause
    return error


def delay(failures: int, error: ElysiumError) -> float:
    """Exponential backoff with jitter, so that clients do not all retry at the same moment."""
    backoff = min(FIRST_DELAY * 2.0 ** min(failures, 16), MAX_DELAY) * random.uniform(0.5, 1)
    return max(backoff, float(error.extensions.get("retryAfter", 0)))


def encode(message: Mapping[str, Any]) -> str:
    try:
        text = json.dumps(message, default=_to_json, allow_nan=False, ensure_ascii=False)
    except (TypeError, ValueError) as error:
        raise InvalidError(f"An input cannot be sent as JSON: {error}.") from None
    # A lone surrogate goes as its JSON escape, for the server to refuse with the name of the field.
    return text.encode(errors="backslashreplace").decode()


def _to_json(value: object) -> str:
    # A time without an offset is sent without one, and the server reads it in the agent's time zone.
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Decimal):
        return str(value)
    raise TypeError(f"{type(value).__name__} is not a JSON value")
