"""What an agent thinks and does: the material of its reflections."""

from dataclasses import dataclass

from models import bounds
from models.db import idempotency
from models.db.events import Topic
from models.db.outages import is_disk_full
from models.db.store import AgentTransaction, Store
from models.errors import invalid, not_found
from models.tables.reflections import Experience, ExperienceKind, ExperienceStatus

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


def build(tx: AgentTransaction, entry: Entry) -> Experience:
    """Check the entry, and make its row without storing it."""
    return Experience(
        agent_id=tx.agent.id,
        kind=entry.kind,
        text=bounds.text(entry.text, "text", bounds.LONG_TEXT),
        status=entry.status,
        succeeded=entry.succeeded,
        result=_checked_result(entry.result),
        created_at=tx.now,
        settled_at=None if entry.status is ExperienceStatus.OPEN else tx.now,
    )


async def record(store: Store, agent_id: int, entry: Entry, key: str | None = None) -> Experience:
    async def add(tx: AgentTransaction) -> Experience:
        experience = build(tx, entry)
        await experience.save()
        await _add_new_thoughts(tx, _is_new_thought(experience))
        return experience

    return await store.write(agent_id, lambda tx: idempotency.once_for_row(tx, key, entry, Experience, lambda: add(tx)))


async def record_unless_disk_full(store: Store, agent_id: int, entry: Entry, key: str | None) -> Experience:
    """On a full disk, return an experience that is not stored, so that the agent can still have its briefing."""
    try:
        return await record(store, agent_id, entry, key)
    except Exception as error:
        if not is_disk_full(error):
            raise
        return Experience(id=UNRECORDED, agent_id=agent_id, created_at=store.now(), **vars(entry))


async def settle(
    store: Store, target: Experience, status: ExperienceStatus, succeeded: bool | None, result: str | None
) -> Experience:
    """Settling again corrects the earlier result. A value that is not given is kept."""
    if status is ExperienceStatus.OPEN:
        raise invalid("status", "must be CONFIRMED or DROPPED: settling closes the experience.")
    _checked_result(result)

    async def work(tx: AgentTransaction) -> Experience:
        experience = await _reread(target)
        counted = _is_new_thought(experience)
        if status is not experience.status:
            experience.status, experience.settled_at = status, tx.now
        if succeeded is not None:
            experience.succeeded = succeeded
        if result is not None:
            experience.result = result
        await experience.save()
        await _add_new_thoughts(tx, _is_new_thought(experience) - counted)
        return experience

    return await store.write(target.agent_id, work)


async def erase(store: Store, target: Experience) -> None:
    async def work(tx: AgentTransaction) -> None:
        experience = await _reread(target)
        await experience.delete()
        await _add_new_thoughts(tx, -_is_new_thought(experience))

    await store.write(target.agent_id, work)
    await store.after_erasure()


async def recount(tx: AgentTransaction) -> None:
    """Count the agent's new thoughts afresh, after a write to many rows."""
    thoughts = Experience.filter(agent_id=tx.agent.id, studied=False, kind=ExperienceKind.THOUGHT)
    await _add_new_thoughts(tx, await thoughts.exclude(status=ExperienceStatus.DROPPED).count() - tx.agent.new_thoughts)


def _is_new_thought(experience: Experience) -> bool:
    counts = experience.kind is ExperienceKind.THOUGHT and experience.status is not ExperienceStatus.DROPPED
    return counts and not experience.studied


async def _add_new_thoughts(tx: AgentTransaction, count: int) -> None:
    agent = tx.agent
    if count:
        agent.new_thoughts += count
        await tx.transaction.store.sql("UPDATE agent SET new_thoughts = ? WHERE id = ?", agent.new_thoughts, agent.id)
    tx.emit(Topic.EXPERIENCE)


def _checked_result(result: str | None) -> str | None:
    return result and bounds.text(result, "result", bounds.LONG_TEXT, blank=True)


async def _reread(target: Experience) -> Experience:
    if experience := await Experience.get_or_none(id=target.id):
        return experience
    raise not_found("experience", "id")
