"""Claiming a reflection or an extraction, and holding its lease while the user's callback does the work."""

import uuid
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from elysium_client._api import operations
from elysium_client._api.results import ExtractionClaim, ReflectionClaim
from elysium_client._base import Base
from elysium_client._conversations.shapes import storable
from elysium_client._operation import Operation
from elysium_client._requests import delay
from elysium_client._subscriptions import TRANSIENT_ERRORS, log
from elysium_client.errors import ClaimExpiredError, ElysiumError, NotFoundError

T = TypeVar("T")
C = TypeVar("C", ReflectionClaim, ExtractionClaim)

# The lease lasts 15 minutes, so many renewals in a row may fail before it is lost.
RENEW_SECONDS = 60.0
ERROR_CHARACTERS = 1_000


@dataclass(frozen=True)
class Kind(Generic[C]):
    """A kind of job, with its operations."""

    name: str
    due: Operation[str]
    claim: Operation[C | None]
    renew: Operation[str]
    abandon: Operation[str]


REFLECTION = Kind(
    "reflection",
    operations.REFLECTION_DUE,
    operations.CLAIM_REFLECTION,
    operations.RENEW_REFLECTION,
    operations.ABANDON_REFLECTION,
)
EXTRACTION = Kind(
    "extraction",
    operations.EXTRACTION_DUE,
    operations.CLAIM_EXTRACTION,
    operations.RENEW_EXTRACTION,
    operations.ABANDON_EXTRACTION,
)


class Claiming(Base):
    async def _claim(self, kind: Kind[C], budget: int | None, idempotency_key: str | None = None) -> C | None:
        try:
            return await self._run(kind.claim, max_characters=budget, idempotency_key=idempotency_key)
        except (ClaimExpiredError, NotFoundError) as error:
            if error.field == "agent":
                raise
            # The retries outlasted the lease of a claim whose response was lost, or an erasure has ended it.
            return await self._claim(kind, budget)

    async def _claim_with_retries(self, kind: Kind[C], budget: int | None) -> C | None:
        """The server may send an event only once for each connection, so a transient error must not lose it."""
        failures, idempotency_key = 0, uuid.uuid4().hex
        while not self._requests.transport.closed:
            try:
                return await self._claim(kind, budget, idempotency_key)
            except TRANSIENT_ERRORS as error:
                log.warning("The %s could not be claimed, and will be tried again. %s", kind.name, error)
                await self._requests.transport.sleep(delay(failures, error))
                failures += 1
        return None

    async def _carry_out(
        self, kind: Kind[C], claim: C, callback: Callable[[C], Any], finish: Callable[[C, object], Awaitable[T]]
    ) -> T:
        """`finish` sends what the callback returned."""

        async def renew() -> None:
            try:
                await self._run(kind.renew, retry=True, claim=claim.id)
            except ElysiumError as error:
                log.warning("The lease on the %s was not renewed. %s", kind.name, error)

        transport = self._requests.transport
        try:
            async with transport.repeating(renew, RENEW_SECONDS):
                answer = await transport.call(callback, claim)
            return await finish(claim, answer)
        except BaseException as error:
            # Also on Ctrl-C and cancellation, or the job would wait out the whole lease.
            await self._abandon(kind, claim, error)
            raise

    async def _abandon(self, kind: Kind[C], claim: C, cause: BaseException) -> None:
        reason = f"{type(cause).__name__}: {cause}".removesuffix(": ")[:ERROR_CHARACTERS]
        # If this fails too, the attempt has already ended, or its lease runs out to the same effect.
        with suppress(ElysiumError):
            await self._run(kind.abandon, claim=claim.id, error=storable(reason))
