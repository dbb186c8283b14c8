"""A reflection from its claim to its end. Agents and the server's own model go through these same rules."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from tortoise.expressions import Q, Subquery

from models import bounds, leases, scopes
from models.db.events import Topic
from models.db.store import AgentTransaction, Store
from models.errors import invalid
from models.leases import Claim, Leases, Shown
from models.masking import masked
from models.notes import saving
from models.notes.saving import Draft, Saved
from models.reflections import experience, period, wakeups
from models.reflections.sentences import opening_sentences
from models.scopes import View
from models.tables.agents import Scope
from models.tables.notes import Learning, NoteKind, NoteOrigin
from models.tables.reflections import Experience, Reflection, ReflectionStatus, Study

MAX_LESSONS = 4
FALLBACK_IMPORTANCE = 2

# Thoughts and all that is confirmed close with the period. Open goals and experiments are shown without closing.
_SELECT_PERIOD = """INSERT INTO study (reflection_id, experience_id, closes)
    SELECT CAST(? AS BIGINT), id, kind = 'THOUGHT' OR status = 'CONFIRMED' FROM experience WHERE"""


async def claim(
    store: Store, view: View, idempotency_key: str | None = None, *, by_server: bool = False
) -> Reflection | None:
    """Take a pending reflection and freeze what it studies. None when none is free to claim.

    A view of a scope takes that scope's. Any other takes the agent's first, and then that of the longest due scope.
    """
    owner = f"unfinished_for = {view.scope_id:d}" if view.scope else f"agent_id = {view.agent.id:d}"
    query = f"""SELECT * FROM reflection WHERE {owner} AND status = 'PENDING' AND retry_at IS NULL
        AND {period.HAS_MATERIAL if by_server else "TRUE"} ORDER BY scope_id > 0, due_at, id LIMIT 1"""

    async def take(tx: AgentTransaction) -> Reflection | None:
        for reflection in await store.rows(Reflection, query):
            leases.start(tx, reflection, by_server)
            if not by_server:
                reflection.model = None  # The tokens of the model's failed attempts stay, since they were billed.
            await wakeups.save(tx, reflection)
            await Study.filter(reflection_id=reflection.id).delete()
            await store.sql(f"{_SELECT_PERIOD} {period.unstudied(tx.agent.id, reflection.scope_id)}", reflection.id)
            if reflection.is_unscoped:
                await period.record_scopes(store, reflection)
            return reflection
        return None

    return await LEASES.claim(store, view.agent.id, idempotency_key, "claim", take, view.scope_id)


async def renew(store: Store, claim: Claim, draft: str | None, mask_secrets: bool) -> Reflection:
    if draft is None:
        return await LEASES.renew(store, claim)
    bounds.text(draft, "draft", bounds.LONG_TEXT, blank=True)
    return await LEASES.renew(store, claim, draft=masked(draft) if mask_secrets else draft)


async def record_prompt(store: Store, claim: Claim, shown: Shown) -> None:
    async def work(tx: AgentTransaction, reflection: Reflection) -> None:
        (shown | Shown.to(reflection)).record(reflection)
        await reflection.save(update_fields=["shown"])

    await LEASES.holding(store, claim, work)


async def save_lesson(store: Store, claim: Claim, lesson: Draft, idempotency_key: str | None) -> Saved:
    async def learn(tx: AgentTransaction) -> list[Saved]:
        return await _save_lessons(tx, await LEASES.held(tx, claim), [lesson], NoteOrigin.REFLECTION)

    async def work(tx: AgentTransaction) -> list[Saved]:
        tx.scope_id = claim.scope_id
        return await saving.once(tx, idempotency_key, [claim.id, lesson], lambda: learn(tx))

    return (await store.write(claim.agent_id, work))[0]


async def complete(
    store: Store, claim: Claim, closing: str, lessons: Sequence[Draft], by_hand: bool, mask_secrets: bool
) -> Reflection:
    """Complete the claimed reflection. A repeat returns it and changes nothing."""
    if mask_secrets and not by_hand:
        closing = masked(bounds.text(closing, "closing", bounds.LONG_TEXT, blank=True))
        lessons = await bounds.each(saving.without_secrets, lessons)

    async def work(tx: AgentTransaction, reflection: Reflection) -> Reflection:
        reflection.by_hand = by_hand
        return await conclude(tx, reflection, closing, lessons)

    return await LEASES.complete(store, claim, work)


async def conclude(tx: AgentTransaction, reflection: Reflection, closing: str, lessons: Sequence[Draft]) -> Reflection:
    """Complete a running reflection with one to four lessons, and close its period."""
    bounds.text(closing, "closing", bounds.LONG_TEXT, blank=True)
    await _save_lessons(tx, reflection, lessons, NoteOrigin.REFLECTION)
    if not await _ensure_lesson(tx, reflection, closing):
        raise invalid("closing", "is blank and no lesson was saved. Give one to four lessons, or a closing text.")
    reflection.closing = closing if closing.strip() else None
    reflection.draft = reflection.last_error = None
    reflection.end(ReflectionStatus.COMPLETED, tx.now)
    await wakeups.save(tx, reflection)

    closed = Subquery(Study.filter(reflection_id=reflection.id, closes=True).values("experience_id"))
    await Experience.filter(id__in=closed).update(**{period.studied_column(reflection.scope_id): True})
    await experience.recount(tx, reflection.scope_id)
    await Scope.filter(id=reflection.scope_id).update(period_started_at=tx.now, failures=0, retry_at=None)
    return reflection


async def _give_up(tx: AgentTransaction, reflection: Reflection, error: str, wait: timedelta) -> Reflection:
    """The lessons or the draft that the attempt left complete the reflection. Without either it is retried."""
    reflection.claim_secret = None
    draft = reflection.draft or ""
    if await _ensure_lesson(tx, reflection, draft):
        return await conclude(tx, reflection, draft, [])
    scope = await Scope.get(id=reflection.scope_id)
    scope.failures, scope.retry_at = scope.failures + 1, tx.now + leases.delay(scope.failures, wait)
    await scope.save(update_fields=["failures", "retry_at"])
    leases.fail(tx, reflection, error, scope.retry_at)
    await wakeups.save(tx, reflection)
    return reflection


async def _save_lessons(
    tx: AgentTransaction, reflection: Reflection, lessons: Sequence[Draft], origin: NoteOrigin
) -> list[Saved]:
    if not lessons:
        return []
    _check_count(len(lessons))
    saved = await saving.add(replace(tx, scope_id=reflection.scope_id), lessons, origin, reflection.id)
    from_closing = origin is NoteOrigin.CLOSING_REFLECTION
    links = [
        Learning(reflection_id=reflection.id, note_id=result.note.id, from_closing=from_closing) for result in saved
    ]
    await Learning.bulk_create(links, ignore_conflicts=True)
    _check_count(await Learning.filter(reflection_id=reflection.id).count())
    tx.emit(Topic.REFLECTIONS, scope=await scopes.name_in(tx, reflection.scope_id))
    return saved


def _check_count(lessons: int) -> None:
    fix = "Keep the most important, and complete it."
    bounds.capacity(lessons, MAX_LESSONS, "lessons of a reflection", fix, "lessons")


async def _ensure_lesson(tx: AgentTransaction, reflection: Reflection, closing: str) -> bool:
    """Make a lesson of the closing text if there is no other. Returns whether the reflection now has one."""
    if await Learning.exists(reflection_id=reflection.id):
        return True
    if text := opening_sentences(closing.strip()):
        fallback = Draft(kind=NoteKind.LESSON, text=text, importance=FALLBACK_IMPORTANCE)
        await _save_lessons(tx, reflection, [fallback], NoteOrigin.CLOSING_REFLECTION)
    return bool(text)


LEASES = Leases(Reflection, wakeups.announce, _give_up, scheduled=Q(agent__paused=False), works_in_scope=True)
