"""What an agent thinks and does: the material of its reflections."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from tortoise.queryset import QuerySet

from models import bounds, revisions, scopes
from models.db import idempotency, ids
from models.db.events import Topic
from models.db.outages import despite_full_disk
from models.db.store import AgentTransaction, Store
from models.errors import invalid, not_found
from models.masking import SHORT_TEXT, masked
from models.notes import track_records
from models.plumbing.pacing import offload
from models.revisions import Source
from models.scopes import Partition, View
from models.tables.derived import ExperienceVector
from models.tables.reflections import Experience, ExperienceKind, ExperienceStatus, Study

# The id of an experience that could not be stored. No row has it.
UNRECORDED = 0


@dataclass(frozen=True)
class Entry:
    """Experience as its author gives it."""

    kind: ExperienceKind
    text: str
    status: ExperienceStatus = ExperienceStatus.OPEN
    succeeded: bool | None = None
    result: str | None = None
    thought: str | None = None


def build(tx: AgentTransaction, entry: Entry) -> Experience:
    """Check the entry, and make its row without storing it."""
    return Experience(
        agent_id=tx.agent.id,
        scope_id=tx.scope_id,
        kind=entry.kind,
        text=bounds.text(entry.text, "text", bounds.LONG_TEXT),
        status=entry.status,
        succeeded=entry.succeeded,
        result=_checked_result(entry.result),
        created_at=tx.now,
        settled_at=None if entry.status is ExperienceStatus.OPEN else tx.now,
    )


def revise(tx: AgentTransaction, experience: Experience) -> None:
    """Queue it for search, unless it is a thought that has only been opened and so says nothing of what was tried."""
    is_bare = experience.status is ExperienceStatus.OPEN and experience.succeeded is None and not experience.result
    experience.revision = 0 if is_bare and experience.kind is ExperienceKind.THOUGHT else revisions.take(tx)


async def record(store: Store, view: View, entry: Entry, key: str | None = None, *, mask_secrets: bool) -> Experience:
    """The key stands for the entry as it was given, so a retry is recognised whatever was masked the first time."""
    stored = await _as_stored(entry, mask_secrets)

    async def add(tx: AgentTransaction) -> Experience:
        experience = build(tx, stored)
        experience.thought_id = await _named_thought(tx, entry)
        revise(tx, experience)
        await experience.save()
        await _changed(tx, experience, _is_new_thought(experience))
        if experience.thought_id:
            await track_records.credit(tx, experience)
        return experience

    return await scopes.write(
        store, view, lambda tx: idempotency.once_for_row(tx, key, entry, Experience, lambda: add(tx))
    )


async def add_all(tx: AgentTransaction, rows: Sequence[Experience]) -> None:
    for row in rows:
        revise(tx, row)
    await tx.store.insert(rows)
    await add_new_thoughts(tx, sum(map(_is_new_thought, rows)))
    await revisions.publish(tx, Source.EXPERIENCE, [row for row in rows if row.revision])
    for scope_id in {row.scope_id for row in rows}:
        tx.emit(Topic.EXPERIENCE, scope=await scopes.name_in(tx, scope_id))


async def open_thought(store: Store, view: View, situation: str, key: str | None, *, mask_secrets: bool) -> Experience:
    """On a full disk, return a thought that is not stored, so that the agent can still have its briefing."""
    entry = Entry(ExperienceKind.THOUGHT, situation)
    with despite_full_disk():
        return await record(store, view, entry, key, mask_secrets=mask_secrets)
    owner = {"agent_id": view.agent.id, "scope_id": view.scope_id}
    return Experience(id=UNRECORDED, created_at=store.now(), **owner, **vars(await _as_stored(entry, mask_secrets)))


async def settle(
    store: Store,
    target: Experience,
    status: ExperienceStatus,
    succeeded: bool | None,
    result: str | None,
    *,
    by_bound_key: bool = False,
    mask_secrets: bool,
) -> Experience:
    """Settling again corrects the earlier result. A value that is not given is kept."""
    if status is ExperienceStatus.OPEN:
        raise invalid("status", "must be CONFIRMED or DROPPED: settling closes the experience.")
    _checked_result(result)
    if result and _is_masked(target.kind, mask_secrets):
        result = await _masked(result, "result")

    async def work(tx: AgentTransaction) -> Experience:
        experience = await _reread(target)
        tx.by_bound_key = by_bound_key
        counted, was = _is_new_thought(experience), experience.outcome
        if status is not experience.status:
            experience.status, experience.settled_at = status, tx.now
        if succeeded is not None:
            experience.succeeded = succeeded
        if result not in (None, experience.result):
            experience.result = result
            await ExperienceVector.filter(experience_id=experience.id).delete()
        if experience.outcome is False and was is not False:
            await _study_again(experience)
        revise(tx, experience)
        await experience.save()
        await scopes.touch(tx, experience.scope_id)
        await _changed(tx, experience, _is_new_thought(experience) - counted)
        if succeeded is not None or experience.outcome != was:
            await track_records.credit(tx, experience)
        return experience

    return await store.write(target.agent_id, work)


async def erase(store: Store, target: Experience) -> None:
    async def work(tx: AgentTransaction) -> None:
        experience = await _reread(target)
        await revisions.record_departures(tx, Source.EXPERIENCE, [experience])
        await experience.delete()
        await add_new_thoughts(tx, -_is_new_thought(experience))

    await store.erase(target.agent_id, work)


def new_thoughts(partition: Partition) -> QuerySet[Experience]:
    owner: dict[str, Any] = {partition.column: partition.id}
    return Experience.filter(**owner, studied=False, kind=ExperienceKind.THOUGHT).exclude(
        status=ExperienceStatus.DROPPED
    )


async def recount(tx: AgentTransaction) -> None:
    """Count the agent's new thoughts afresh, after a write to many rows."""
    await add_new_thoughts(tx, await new_thoughts(Partition(tx.agent.id)).count() - tx.agent.new_thoughts)


async def _changed(tx: AgentTransaction, experience: Experience, new_thoughts: int) -> None:
    await add_new_thoughts(tx, new_thoughts)
    if experience.revision:
        await revisions.publish(tx, Source.EXPERIENCE, [experience])
    else:
        tx.emit(Topic.EXPERIENCE, scope=await scopes.name_in(tx, experience.scope_id))


async def _study_again(experience: Experience) -> None:
    """A reflection that has read it, or is reading it now, did not know that it would fail."""
    experience.studied = False
    await Study.filter(experience_id=experience.id).update(closes=False)


def _is_new_thought(experience: Experience) -> bool:
    counts = experience.kind is ExperienceKind.THOUGHT and experience.status is not ExperienceStatus.DROPPED
    return counts and not experience.studied


async def add_new_thoughts(tx: AgentTransaction, count: int) -> None:
    agent = tx.agent
    if count:
        agent.new_thoughts += count
        await tx.store.sql("UPDATE agent SET new_thoughts = ? WHERE id = ?", agent.new_thoughts, agent.id)


async def _named_thought(tx: AgentTransaction, entry: Entry) -> int | None:
    """A thought that a full disk left unrecorded may be named too, and has no lessons to credit."""
    if entry.thought is None or entry.thought == str(UNRECORDED):
        return None
    if entry.kind is ExperienceKind.THOUGHT:
        raise invalid("thought", "is for a move, an experiment or a goal. A thought cannot name another.")
    named = await ids.named(Experience, [entry.thought], "thought", lambda row: row.scope_id == tx.scope_id)
    if (thought := named[entry.thought]).kind is not ExperienceKind.THOUGHT:
        raise invalid("thought", f"names a {thought.kind.lower()}. Give the id that `thoughtOpen` returned.")
    return thought.id


def _is_masked(kind: ExperienceKind, mask_secrets: bool) -> bool:
    """A thought often repeats a message and the reply to it, and would keep the secrets that they have lost."""
    return mask_secrets and kind is ExperienceKind.THOUGHT


async def _as_stored(entry: Entry, mask_secrets: bool) -> Entry:
    if not _is_masked(entry.kind, mask_secrets):
        return entry
    text, result = await _masked(entry.text, "text"), entry.result and await _masked(entry.result, "result")
    return replace(entry, text=text, result=result)


async def _masked(text: str, field: str) -> str:
    bounds.text(text, field, bounds.LONG_TEXT, blank=True)
    return await offload(masked, text) if len(text) > SHORT_TEXT else masked(text)


def _checked_result(result: str | None) -> str | None:
    return result and bounds.text(result, "result", bounds.LONG_TEXT, blank=True)


async def _reread(target: Experience) -> Experience:
    if experience := await Experience.get_or_none(id=target.id):
        return experience
    raise not_found("experience", "id")
