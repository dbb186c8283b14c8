"""A reflection from its claim to its end. Agents and the server's own model go through these same rules."""

import hashlib
import secrets
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from itertools import groupby
from typing import TypeVar

from tortoise.expressions import Q, Subquery

from models import bounds, scopes
from models.agents.access import Access
from models.db import idempotency
from models.db.events import Topic
from models.db.store import AgentTransaction, Store
from models.errors import Code, ServiceError, invalid, not_found
from models.notes import saving
from models.notes.saving import Draft, Saved
from models.reflections import backstop, experience, period, wakeups
from models.reflections.period import Shown
from models.reflections.sentences import opening_sentences
from models.scopes import View
from models.tables.notes import Learning, NoteKind, NoteOrigin
from models.tables.reflections import Experience, Reflection, ReflectionStatus, Study

T = TypeVar("T")

LEASE = timedelta(minutes=15)
ATTEMPTS = 3
MAX_LESSONS = 4
FALLBACK_IMPORTANCE = 2
FIRST_DELAY = timedelta(minutes=1)
LONGEST_DELAY = timedelta(days=1)
ERROR_TEXT = 1_000
ABOUT_USERS = "names several users in each sentence, so it cannot be shared. Say it without personal details."

# Thoughts that were not dropped and confirmed moves, goals and experiments close with the period. Open goals and
# experiments are shown without closing. An open move waits for the period in which it is confirmed.
_SELECT_PERIOD = """
    INSERT INTO study (reflection_id, experience_id, closes)
    SELECT CAST(? AS BIGINT), id, kind = 'THOUGHT' OR status = 'CONFIRMED' FROM experience
    WHERE agent_id = ? AND studied = FALSE AND status <> 'DROPPED' AND (kind <> 'MOVE' OR status = 'CONFIRMED')
"""


@dataclass(frozen=True)
class Claim:
    """The right to finish one attempt at a reflection."""

    agent_id: int
    reflection_id: int
    secret: str

    @classmethod
    def on(cls, reflection: Reflection) -> "Claim":
        return cls(reflection.agent_id, reflection.id, reflection.claim_secret or "")

    @classmethod
    async def named(cls, access: Access, id: str) -> "Claim":
        access.require_unconfined("carry out a reflection")
        reflection_id, _, secret = id.partition(".")
        reflection = await access.find(Reflection, reflection_id)
        if reflection is None or not secret:
            raise not_found("claim", "claim")
        return cls(reflection.agent_id, reflection.id, secret)

    @property
    def id(self) -> str:
        return f"{self.reflection_id}.{self.secret}"

    @property
    def server_id(self) -> str:
        """The server process whose model holds the claim. It is empty for an agent's claim."""
        return self.secret.partition("@")[2]

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.id.encode()).hexdigest()


async def claim(store: Store, agent_id: int, key: str | None = None, *, by_server: bool = False) -> Reflection | None:
    """Take the pending reflection and freeze what it studies. None when none is free to claim.

    A repeat with the same `key` returns the same claim while that is live. Its receipt does not hold the secret.
    """

    async def take(tx: AgentTransaction) -> Reflection | None:
        reflection = await _advance(tx)
        if reflection is None or reflection.status is not ReflectionStatus.PENDING or reflection.retry_at:
            return None
        reflection.status = ReflectionStatus.RUNNING
        reflection.claim_secret = secrets.token_hex(16) + (f"@{store.server_id}" if by_server else "")
        reflection.claimed_at, reflection.expires_at = tx.now, tx.now + LEASE
        reflection.attempts, reflection.shown = reflection.attempts + 1, None
        await reflection.save()
        await Study.filter(reflection_id=reflection.id).delete()
        await store.sql(_SELECT_PERIOD, reflection.id, agent_id)
        await period.record_scopes(store, reflection)
        tx.emit(Topic.REFLECTIONS)
        return reflection

    def receipt(reflection: Reflection | None) -> str | None:
        return Claim.on(reflection).digest if reflection else None

    async def repeat(tx: AgentTransaction, digest: str) -> Reflection | None:
        reflection = await wakeups.unfinished(agent_id)
        if reflection and receipt(reflection) == digest and (reflection.expires_at or tx.now) > tx.now:
            return reflection
        message = "The claim that this `idempotencyKey` took has ended. Use a new key for a new claim."
        raise ServiceError(Code.CLAIM_EXPIRED, message, "idempotencyKey")

    return await store.write(
        agent_id, lambda tx: idempotency.once(tx, key, ["claim"], partial(take, tx), receipt, partial(repeat, tx))
    )


async def holding(store: Store, claim: Claim, work: Callable[[AgentTransaction, Reflection], Awaitable[T]]) -> T:
    """Run `work` under the agent's lock, if the claim is still live."""

    async def checked(tx: AgentTransaction) -> T:
        return await work(tx, await _claimed_reflection(tx, claim))

    return await store.write(claim.agent_id, checked)


async def renew(store: Store, claim: Claim, draft: str | None = None) -> Reflection:
    async def work(tx: AgentTransaction, reflection: Reflection) -> Reflection:
        if draft is not None:
            reflection.draft = bounds.text(draft, "draft", bounds.LONG_TEXT, blank=True)
        reflection.expires_at = tx.now + LEASE
        await reflection.save()
        return reflection

    return await holding(store, claim, work)


async def record_prompt(store: Store, claim: Claim, shown: Shown) -> None:
    async def work(tx: AgentTransaction, reflection: Reflection) -> None:
        shown.add_to(reflection)
        await reflection.save(update_fields=["shown"])

    await holding(store, claim, work)


async def save_lesson(store: Store, view: View, claim: Claim, lesson: Draft, key: str | None = None) -> Saved:
    async def learn(tx: AgentTransaction) -> list[Saved]:
        if saved := await _save_lessons(tx, await _claimed_reflection(tx, claim), [lesson], NoteOrigin.REFLECTION):
            return saved
        raise invalid("text", ABOUT_USERS)

    request = [claim.id, lesson]
    saved = await scopes.write(store, view, lambda tx: saving.once(tx, key, request, lambda: learn(tx)))
    return saved[0]


async def complete(store: Store, claim: Claim, closing: str, lessons: Sequence[Draft]) -> Reflection:
    """A repeat returns the completed reflection and changes nothing."""

    async def work(tx: AgentTransaction) -> Reflection:
        reflection = await Reflection.get(id=claim.reflection_id)
        if reflection.status is ReflectionStatus.COMPLETED and reflection.claim_secret == claim.secret:
            return reflection
        return await conclude(tx, await _claimed_reflection(tx, claim), closing, lessons)

    return await store.write(claim.agent_id, work)


async def conclude(tx: AgentTransaction, reflection: Reflection, closing: str, lessons: Sequence[Draft]) -> Reflection:
    """Complete a running reflection with one to four lessons, and close its period."""
    bounds.text(closing, "closing", bounds.LONG_TEXT, blank=True)
    await _save_lessons(tx, reflection, lessons, NoteOrigin.REFLECTION)
    if not await _ensure_lesson(tx, reflection, closing):
        if lessons or closing.strip():
            raise invalid("lessons" if lessons else "closing", ABOUT_USERS)
        raise invalid("closing", "is blank and no lesson was saved. Give one to four lessons, or a closing text.")
    reflection.closing = closing if closing.strip() else None
    reflection.draft = reflection.last_error = None
    await _end(tx, reflection, ReflectionStatus.COMPLETED)

    closed = Study.filter(reflection_id=reflection.id, closes=True).values("experience_id")
    await Experience.filter(id__in=Subquery(closed)).update(studied=True)
    await experience.recount(tx)
    agent = tx.agent
    agent.period_started_at, agent.failures, agent.retry_at = tx.now, 0, None
    await agent.save(update_fields=["period_started_at", "failures", "retry_at"])
    return reflection


async def give_up(
    tx: AgentTransaction, reflection: Reflection, error: str, wait: timedelta = timedelta()
) -> Reflection:
    """End an attempt that its holder did not complete, keeping whatever it left. `wait` is the minimum delay."""
    reflection.claim_secret = None
    draft = reflection.draft or ""
    if await _ensure_lesson(tx, reflection, draft):
        return await conclude(tx, reflection, draft, [])
    agent = tx.agent
    delay = FIRST_DELAY * 4 ** min(agent.failures, 8)
    agent.failures, agent.retry_at = agent.failures + 1, tx.now + min(max(delay, wait), LONGEST_DELAY)
    await agent.save(update_fields=["failures", "retry_at"])
    reflection.last_error = bounds.text(error, "error", ERROR_TEXT)
    if reflection.attempts >= ATTEMPTS:
        await _end(tx, reflection, ReflectionStatus.FAILED)
    else:
        reflection.status, reflection.retry_at, reflection.expires_at = ReflectionStatus.PENDING, agent.retry_at, None
        await reflection.save()
        tx.emit(Topic.REFLECTIONS)
    return reflection


async def give_back(tx: AgentTransaction, reflection: Reflection) -> None:
    """Release a claim whose holder was not at fault, as at shutdown. It does not count as an attempt."""
    reflection.attempts -= 1
    await _release(tx, reflection)


async def overdue(now: datetime, limit: int) -> list[int]:
    """The ids of the agents whose lease or delay has run out."""
    expired = Q(status=ReflectionStatus.RUNNING, expires_at__lte=now) | Q(
        status=ReflectionStatus.PENDING, retry_at__lte=now, agent__paused=False
    )
    return [reflection.agent_id for reflection in await Reflection.filter(expired).order_by("due_at").limit(limit)]


async def advance(store: Store, agent_id: int) -> None:
    await store.write(agent_id, _advance)


async def release_orphans(store: Store) -> None:
    """Free the claims of server processes that have died, without waiting for their leases."""

    async def release(tx: AgentTransaction, reflection: Reflection) -> None:
        # The attempt counts, or a reflection that crashes the server would be tried for ever.
        if reflection.attempts >= ATTEMPTS:
            await give_up(tx, reflection, "The server stopped while its model was at work.")
        else:
            await _release(tx, reflection)

    running = await Reflection.filter(status=ReflectionStatus.RUNNING, claim_secret__contains="@")
    by_servers = [Claim.on(reflection) for reflection in running]
    stopped = await store.stopped_servers({claim.server_id for claim in by_servers})
    for claim in by_servers:
        if claim.server_id in stopped:
            with suppress(ServiceError):  # The lease has run out, or another process came first.
                await holding(store, claim, release)


async def _release(tx: AgentTransaction, reflection: Reflection) -> None:
    reflection.claim_secret = reflection.expires_at = reflection.shown = None
    await wakeups.announce(tx, reflection)


async def _advance(tx: AgentTransaction) -> Reflection | None:
    """Bring the agent's unfinished reflection up to the present."""
    reflection = await wakeups.unfinished(tx.agent.id)
    if reflection and reflection.expires_at and reflection.expires_at <= tx.now:
        await give_up(tx, reflection, "The claim's lease ran out before a lesson or a draft was saved.")
    elif reflection and reflection.retry_at and reflection.retry_at <= tx.now:
        await wakeups.announce(tx, reflection)
    return reflection


async def _claimed_reflection(tx: AgentTransaction, claim: Claim) -> Reflection:
    reflection = await Reflection.get(id=claim.reflection_id)
    if reflection.claim_secret != claim.secret or reflection.expires_at is None or reflection.expires_at <= tx.now:
        message = "This claim has ended. Call `reflectionClaim` for a new one, or save lessons without `claim`."
        raise ServiceError(Code.CLAIM_EXPIRED, message, "claim")
    return reflection


async def _save_lessons(
    tx: AgentTransaction, reflection: Reflection, lessons: Sequence[Draft], origin: NoteOrigin
) -> list[Saved]:
    def check(count: int) -> None:
        bounds.capacity(
            count, MAX_LESSONS, "lessons of a reflection", "Keep the most important, and complete it.", "lessons"
        )

    if not lessons:
        return []
    check(len(lessons))
    await bounds.each(lambda lesson: saving.build(tx, lesson, origin), lessons)
    saved = []
    for scope_id, group in groupby(await backstop.place(tx, reflection, lessons), lambda placed: placed.scope_id):
        drafts = [placed.lesson for placed in group]
        saved += await saving.add(replace(tx, scope_id=scope_id), drafts, origin, reflection.id)
    from_closing = origin is NoteOrigin.CLOSING_REFLECTION
    links = [
        Learning(reflection_id=reflection.id, note_id=result.note.id, from_closing=from_closing) for result in saved
    ]
    await Learning.bulk_create(links, ignore_conflicts=True)
    check(await Learning.filter(reflection_id=reflection.id).count())
    tx.emit(Topic.REFLECTIONS)
    return saved


async def _ensure_lesson(tx: AgentTransaction, reflection: Reflection, closing: str) -> bool:
    """Make a lesson of the closing text if there is no other. Returns whether the reflection now has one."""
    if await Learning.exists(reflection_id=reflection.id):
        return True
    fallback = (
        [Draft(NoteKind.LESSON, opening_sentences(closing.strip()), FALLBACK_IMPORTANCE)] if closing.strip() else []
    )
    return bool(await _save_lessons(tx, reflection, fallback, NoteOrigin.CLOSING_REFLECTION))


async def _end(tx: AgentTransaction, reflection: Reflection, status: ReflectionStatus) -> None:
    reflection.status, reflection.ended_at = status, tx.now
    reflection.unfinished_for = reflection.expires_at = reflection.shown = None
    await reflection.save()
    tx.emit(Topic.REFLECTIONS)
