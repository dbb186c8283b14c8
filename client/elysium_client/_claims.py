"""Claiming a reflection or an extraction, and holding its lease while the user's callback does the work."""

import uuid
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from elysium_client._base import Base
from elysium_client._fragments import build
from elysium_client._requests import delay
from elysium_client._results import ExtractionClaim, ReflectionClaim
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
    claim_type: type[C]
    due: str
    claim: str
    renew: str
    abandon: str


REFLECTION = Kind(
    "reflection",
    ReflectionClaim,
    "subscription($agent: String) { reflectionDue(agent: $agent) { id } }",
    """mutation($agent: String, $budget: Int, $key: String) { reflectionClaim(agent: $agent, idempotencyKey: $key) {
        id prompt(maxCharacters: $budget) reflection { ...Reflection } } }""",
    "mutation($claim: ID!) { reflectionRenew(claim: $claim) { id } }",
    "mutation($claim: ID!, $error: String!) { reflectionAbandon(claim: $claim, error: $error) { id } }",
)
EXTRACTION = Kind(
    "extraction",
    ExtractionClaim,
    "subscription($agent: String) { extractionDue(agent: $agent) { id } }",
    """mutation($agent: String, $budget: Int, $key: String) { extractionClaim(agent: $agent, idempotencyKey: $key) {
        id prompt(maxCharacters: $budget) batch { ...ExtractionBatch } } }""",
    "mutation($claim: ID!) { extractionRenew(claim: $claim) { id } }",
    "mutation($claim: ID!, $error: String!) { extractionAbandon(claim: $claim, error: $error) }",
)


class Claiming(Base):
    async def _claim(self, kind: Kind[C], budget: int | None, key: str | None = None) -> C | None:
        try:
            claim = await self._idempotent(kind.claim, key, budget=budget)
        except (ClaimExpiredError, NotFoundError) as error:
            if error.field == "agent":
                raise
            # The retries outlasted the lease of a claim whose response was lost, or an erasure has ended it.
            return await self._claim(kind, budget)
        return build(kind.claim_type, claim) if claim else None

    async def _claim_with_retries(self, kind: Kind[C], budget: int | None) -> C | None:
        """The server may send an event only once for each connection, so a transient error must not lose it."""
        failures, key = 0, uuid.uuid4().hex
        while not self._requests.transport.closed:
            try:
                return await self._claim(kind, budget, key)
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
                await self._request(kind.renew, claim=claim.id)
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
        storable = reason.replace("\0", " ").encode(errors="replace").decode()
        # If this fails too, the attempt has already ended, or its lease runs out to the same effect.
        with suppress(ElysiumError):
            await self._request(kind.abandon, retry=False, claim=claim.id, error=storable)
