"""A reflection from its claim to its end. Agents and the server's own model go through these same rules."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial
from itertools import groupby

from tortoise.expressions import Q, Subquery

from models import bounds, leases, scopes
from models.db.events import Topic
from models.db.store import AgentTransaction, Store
from models.errors import invalid
from models.leases import Claim, Leases, Shown
from models.notes import saving
from models.notes.saving import Draft, Saved
from models.reflections import backstop, experience, period, wakeups
from models.reflections.sentences import opening_sentences
from models.scopes import View
from models.tables.notes import Learning, NoteKind, NoteOrigin
from models.tables.reflections import Experience, Reflection, ReflectionStatus, Study

MAX_LESSONS = 4
FALLBACK_IMPORTANCE = 2
ABOUT_USERS = "names several users in each sentence, so it cannot be shared. Say it without personal details."

# Thoughts and all that is confirmed close with the period. Open goals and experiments are shown without closing.
_SELECT_PERIOD = f"""
    INSERT INTO study (reflection_id, experience_id, closes)
    SELECT CAST(? AS BIGINT), id, kind = 'THOUGHT' OR status = 'CONFIRMED' FROM experience
    WHERE agent_id = ? AND {period.UNSTUDIED}
"""


async def claim(store: Store, agent_id: int, key: str | None = None, *, by_server: bool = False) -> Reflection | None:
    """Take the pending reflection and freeze what it studies. None when none is free to claim."""

    async def take(tx: AgentTransaction) -> Reflection | None:
        reflection = await wakeups.unfinished(agent_id)
        if reflection is None or reflection.status is not ReflectionStatus.PENDING or reflection.retry_at:
            return None
        if by_server and not await period.has_material(store, agent_id):
            return None
        leases.start(tx, reflection, by_server)
        if not by_server:
            reflection.model = None  # The tokens of the model's failed attempts stay, since they were billed.
        await reflection.save()
        await Study.filter(reflection_id=reflection.id).delete()
        await store.sql(_SELECT_PERIOD, reflection.id, agent_id)
        await period.record_scopes(store, reflection)
        tx.emit(Topic.REFLECTIONS)
        return reflection

    return await LEASES.claim(store, agent_id, key, "claim", take)


async def renew(store: Store, claim: Claim, draft: str | None) -> Reflection:
    changes = {} if draft is None else {"draft": bounds.text(draft, "draft", bounds.LONG_TEXT, blank=True)}
    return await LEASES.renew(store, claim, **changes)


async def record_prompt(store: Store, claim: Claim, shown: Shown) -> None:
    async def work(tx: AgentTransaction, reflection: Reflection) -> None:
        (shown | Shown.to(reflection)).record(reflection)
        await reflection.save(update_fields=["shown"])

    await LEASES.holding(store, claim, work)


async def save_lesson(store: Store, view: View, claim: Claim, lesson: Draft, key: str | None = None) -> Saved:
    async def learn(tx: AgentTransaction) -> list[Saved]:
        if saved := await _save_lessons(tx, await LEASES.held(tx, claim), [lesson], NoteOrigin.REFLECTION):
            return saved
        raise invalid("text", ABOUT_USERS)

    request = [claim.id, lesson]
    saved = await scopes.write(store, view, lambda tx: saving.once(tx, key, request, lambda: learn(tx)))
    return saved[0]


async def complete(store: Store, claim: Claim, closing: str, lessons: Sequence[Draft]) -> Reflection:
    """A repeat returns the completed reflection and changes nothing."""
    return await LEASES.holding(store, claim, partial(conclude, closing=closing, lessons=lessons), unchanged)


async def unchanged(reflection: Reflection) -> Reflection:
    return reflection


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
    reflection.end(ReflectionStatus.COMPLETED, tx.now)
    await reflection.save()
    tx.emit(Topic.REFLECTIONS)

    closed = Study.filter(reflection_id=reflection.id, closes=True).values("experience_id")
    await Experience.filter(id__in=Subquery(closed)).update(studied=True)
    await experience.recount(tx)
    agent = tx.agent
    agent.period_started_at, agent.failures, agent.retry_at = tx.now, 0, None
    await agent.save(update_fields=["period_started_at", "failures", "retry_at"])
    return reflection


async def _give_up(tx: AgentTransaction, reflection: Reflection, error: str, wait: timedelta) -> Reflection:
    """The lessons or the draft that the attempt left complete the reflection. Without either it is retried."""
    reflection.claim_secret = None
    draft = reflection.draft or ""
    if await _ensure_lesson(tx, reflection, draft):
        return await conclude(tx, reflection, draft, [])
    agent = tx.agent
    agent.failures, agent.retry_at = agent.failures + 1, tx.now + leases.delay(agent.failures, wait)
    await agent.save(update_fields=["failures", "retry_at"])
    leases.fail(tx, reflection, error, agent.retry_at)
    await reflection.save()
    tx.emit(Topic.REFLECTIONS)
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


LEASES = Leases(Reflection, wakeups.announce, _give_up, scheduled=Q(agent__paused=False))
