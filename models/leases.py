"""Claims on jobs: their leases, their retries, and their recovery after a crash.

Reflections and extractions go through these same rules, whether an agent or the server's model does the work.
"""

import hashlib
import json
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Generic, TypeVar

from tortoise.expressions import Q
from tortoise.queryset import QuerySet

from models import bounds
from models.agents.access import Access
from models.db import idempotency
from models.db.store import AgentTransaction, Store
from models.errors import Code, ServiceError, not_found
from models.tables.jobs import Job, JobStatus

T = TypeVar("T")
J = TypeVar("J", bound=Job)

LEASE = timedelta(minutes=15)
ATTEMPTS = 3
FIRST_DELAY = timedelta(minutes=1)
LONGEST_DELAY = timedelta(days=1)
ERROR_TEXT = 1_000
NO_WAIT = timedelta()


@dataclass(frozen=True)
class Claim:
    """The right to finish one attempt at a job."""

    agent_id: int
    scope_id: int
    job_id: int
    secret: str

    @classmethod
    def on(cls, job: Job) -> "Claim":
        return cls(job.agent_id, job.scope_id, job.id, job.claim_secret or "")

    @property
    def id(self) -> str:
        return f"{self.job_id}.{self.secret}"

    @property
    def server_id(self) -> str:
        """The server process whose model holds the claim. It is empty for an agent's claim."""
        return self.secret.partition("@")[2]


@dataclass(frozen=True)
class Shown:
    """The ids of what a prompt showed. They are the only ids that a model's reply may refer to."""

    # Experience for a reflection, and messages for an extraction.
    sources: frozenset[int] = frozenset()
    notes: frozenset[int] = frozenset()

    @classmethod
    def to(cls, job: Job) -> "Shown":
        return cls(*map(frozenset, json.loads(job.shown or "[]")))

    def record(self, job: Job) -> None:
        job.shown = json.dumps([sorted(self.sources), sorted(self.notes)])

    def __or__(self, other: "Shown") -> "Shown":
        return Shown(self.sources | other.sources, self.notes | other.notes)


def delay(earlier_failures: int, at_least: timedelta = NO_WAIT) -> timedelta:
    backoff: timedelta = FIRST_DELAY * 4 ** min(earlier_failures, 8)
    return min(max(backoff, at_least), LONGEST_DELAY)


def start(tx: AgentTransaction, job: Job, by_server: bool) -> None:
    job.status = JobStatus.RUNNING
    job.claim_secret = secrets.token_hex(16) + (f"@{tx.store.server_id}" if by_server else "")
    job.claimed_at, job.expires_at = tx.now, tx.now + LEASE
    job.attempts, job.shown = job.attempts + 1, None


def fail(tx: AgentTransaction, job: Job, error: str, retry_at: datetime) -> None:
    """The job is tried again from `retry_at`, unless this was its last attempt."""
    job.claim_secret, job.last_error = None, bounds.text(error, "error", ERROR_TEXT)
    if job.attempts >= ATTEMPTS:
        job.end(JobStatus.FAILED, tx.now)
    else:
        job.status, job.retry_at, job.expires_at = JobStatus.PENDING, retry_at, None


@dataclass(frozen=True)
class Leases(Generic[J]):
    """The leases on one kind of job."""

    table: type[J]
    # Makes a job free to claim, and emits the event that tells workers of it.
    announce: Callable[[AgentTransaction, J], Awaitable[None]]
    # Ends an attempt that its holder did not complete. It takes the reason, and the minimum delay before the next.
    give_up: Callable[[AgentTransaction, J, str, timedelta], Awaitable[J]]
    # Selects the jobs that the tick frees when their delay is over. The others wait for a request to claim one.
    scheduled: Q = field(default_factory=Q)
    # Whether a request that is confined to a scope may carry out that scope's jobs. A bound key never may.
    works_in_scope: bool = False

    @property
    def name(self) -> str:
        return self.table.__name__.lower()

    def authorise(self, access: Access) -> None:
        (access.require_unbound if self.works_in_scope else access.require_unconfined)(f"carry out {self.name}s")

    async def named(self, access: Access, id: str) -> Claim:
        self.authorise(access)
        job_id, _, secret = id.partition(".")
        job = await access.find(self.table, job_id)
        if job is None or not secret:
            raise not_found("claim", "claim")
        return Claim(job.agent_id, job.scope_id, job.id, secret)

    async def claim(
        self,
        store: Store,
        agent_id: int,
        key: str | None,
        request: str,
        take: Callable[[AgentTransaction], Awaitable[J | None]],
        scope_id: int | None = None,
    ) -> J | None:
        """`take` chooses a job and starts it. A repeat with the same `key` in the same scope returns the same
        claim while it is live."""

        def receipt(job: J | None) -> str | None:
            return hashlib.sha256(Claim.on(job).id.encode()).hexdigest() if job else None  # It hides the secret.

        async def work(tx: AgentTransaction) -> J | None:
            tx.scope_id = tx.scope_id if scope_id is None else scope_id

            async def first() -> J | None:
                await self.advance(tx)
                return await take(tx)

            async def repeat(digest: str) -> J | None:
                for job in await self.running().filter(agent_id=tx.agent.id, expires_at__gt=tx.now):
                    if receipt(job) == digest:
                        return job
                message = "The claim that this `idempotencyKey` took has ended. Use a new key for a new claim."
                raise ServiceError(Code.CLAIM_EXPIRED, message, "idempotencyKey")

            return await idempotency.once(tx, key, [request], first, receipt, repeat)

        return await store.write(agent_id, work)

    def running(self) -> QuerySet[J]:
        return self.table.filter(status=JobStatus.RUNNING)

    async def held(self, tx: AgentTransaction, claim: Claim) -> J:
        """The job of a claim that is still live."""
        job = await self.table.get_or_none(id=claim.job_id, status=JobStatus.RUNNING)
        if job is None or job.claim_secret != claim.secret or (job.expires_at or tx.now) <= tx.now:
            message = f"This claim has ended. Call `{self.name}Claim` for a new one."
            raise ServiceError(Code.CLAIM_EXPIRED, message, "claim")
        return job

    async def holding(self, store: Store, claim: Claim, work: Callable[[AgentTransaction, J], Awaitable[T]]) -> T:
        """Run `work` under the agent's lock, if the claim is live."""

        async def checked(tx: AgentTransaction) -> T:
            return await work(tx, await self.held(tx, claim))

        return await store.write(claim.agent_id, checked)

    async def complete(self, store: Store, claim: Claim, work: Callable[[AgentTransaction, J], Awaitable[J]]) -> J:
        """`holding` for work that completes the job. If this claim has completed it already, nothing changes."""

        async def checked(tx: AgentTransaction) -> J:
            done = await self.table.get_or_none(id=claim.job_id, status=JobStatus.COMPLETED)
            return done if done and Claim.on(done) == claim else await work(tx, await self.held(tx, claim))

        return await store.write(claim.agent_id, checked)

    async def renew(self, store: Store, claim: Claim, **changes: object) -> J:
        async def work(tx: AgentTransaction, job: J) -> J:
            await job.update_from_dict({**changes, "expires_at": tx.now + LEASE}).save()
            return job

        return await self.holding(store, claim, work)

    async def abandon(self, store: Store, claim: Claim, error: str) -> J:
        return await self.holding(store, claim, lambda tx, job: self.give_up(tx, job, error, NO_WAIT))

    async def give_back(self, tx: AgentTransaction, job: J) -> None:
        """Release a claim whose holder was not at fault, as at shutdown. It does not count as an attempt."""
        job.attempts -= 1
        await self._release(tx, job)

    async def overdue(self, now: datetime, limit: int) -> list[int]:
        """The ids of the agents with a lease or a delay that has run out."""
        jobs = await self.table.filter(_expired(now) | (_rested(now) & self.scheduled)).order_by("due_at").limit(limit)
        return list(dict.fromkeys(job.agent_id for job in jobs))

    async def advance(self, tx: AgentTransaction) -> None:
        """End the agent's leases and delays that have run out."""
        for job in await self.table.filter(_expired(tx.now) | _rested(tx.now), agent_id=tx.agent.id):
            if job.status is JobStatus.RUNNING:
                await self.give_up(tx, job, "The claim's lease ran out before anything was saved.", NO_WAIT)
            else:
                await self.announce(tx, job)

    async def release_orphans(self, store: Store) -> None:
        """Free the claims of server processes that have died, without waiting for their leases."""

        async def release(tx: AgentTransaction, job: J) -> None:
            # The attempt counts, or a job that crashes the server would be tried for ever.
            if job.attempts >= ATTEMPTS:
                await self.give_up(tx, job, "The server stopped while its model was at work.", NO_WAIT)
            else:
                await self._release(tx, job)

        by_servers = [Claim.on(job) for job in await self.running().filter(claim_secret__contains="@")]
        stopped = await store.stopped_servers({claim.server_id for claim in by_servers})
        for claim in by_servers:
            if claim.server_id in stopped:
                with suppress(ServiceError):  # The lease has run out, or another process came first.
                    await self.holding(store, claim, release)

    async def _release(self, tx: AgentTransaction, job: J) -> None:
        job.claim_secret = job.expires_at = job.shown = None
        await self.announce(tx, job)


def _expired(now: datetime) -> Q:
    return Q(status=JobStatus.RUNNING, expires_at__lte=now)


def _rested(now: datetime) -> Q:
    return Q(status=JobStatus.PENDING, retry_at__lte=now)
