"""What an agent thinks and does: the material of its reflections."""

from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from models import bounds, revisions, scopes, speech
from models.db import idempotency, ids
from models.db.events import Topic
from models.db.outages import despite_full_disk
from models.db.store import AgentTransaction, Store
from models.errors import invalid
from models.masking import SHORT_TEXT, masked
from models.notes import track_records
from models.plumbing.pacing import offload
from models.reflections import period, shown
from models.revisions import Source
from models.scopes import View
from models.tables.conversations import MessageRole
from models.tables.reflections import Experience, ExperienceKind, ExperienceStatus, Study

# The id of an experience that could not be stored. No row has it.
UNRECORDED = 0
# Whose words each field is read as. A situation is searched for with all that was pasted into it.
_SPEAKERS = {"text": MessageRole.USER, "result": MessageRole.ASSISTANT, "situation": MessageRole.SYSTEM}
# It settles an experience within a transaction.
Settling = Callable[[AgentTransaction, Experience], Awaitable[Experience]]


@dataclass(frozen=True)
class Entry:
    """Experience as its author gives it."""

    kind: ExperienceKind
    text: str
    # Left out, it is confirmed if its outcome is known, and otherwise open.
    status: ExperienceStatus | None = None
    succeeded: bool | None = None
    result: str | None = None
    thought: str | None = None


async def record(store: Store, view: View, entry: Entry, idempotency_key: str | None, mask_secrets: bool) -> Experience:
    return await _record(store, view, entry, await _as_stored(entry, mask_secrets), idempotency_key)


async def _record(
    store: Store,
    view: View,
    entry: Entry,
    stored: dict[str, Any],
    idempotency_key: str | None,
    opening: shown.Opening | None = None,
) -> Experience:
    """Store an entry. A retry is recognised by the entry as it was given, whatever was masked the first time."""

    async def add(tx: AgentTransaction) -> Experience:
        owner = {"agent_id": tx.agent.id, "scope_id": tx.scope_id, "thought_id": await _named_thought(tx, entry)}
        settled_at = None if stored["status"] is ExperienceStatus.OPEN else tx.now
        experience = Experience(**owner, **stored, created_at=tx.now, settled_at=settled_at)
        await add_all(tx, [experience])
        if experience.thought_id:
            await track_records.credit(tx, experience)
        if opening:
            await shown.record(tx, experience, opening)
        return experience

    return await scopes.write(
        store, view, lambda tx: idempotency.once_for_row(tx, idempotency_key, entry, Experience, lambda: add(tx))
    )


async def add_all(tx: AgentTransaction, rows: Sequence[Experience]) -> None:
    for row in rows:
        _revise(tx, row)
    await revisions.insert(tx, rows)
    await _changed(tx, rows, Counter())


async def open_thought(
    store: Store, view: View, situation: str, masked_situation: str, opening: shown.Opening, idempotency_key: str | None
) -> Experience:
    """On a full disk, return a thought that is not stored, so that the agent can still have its briefing."""
    entry = Entry(ExperienceKind.THOUGHT, situation, ExperienceStatus.OPEN)
    stored = await _as_stored(replace(entry, text=masked_situation), mask=False)
    with despite_full_disk():
        return await _record(store, view, entry, stored, idempotency_key, opening)
    return Experience(id=UNRECORDED, created_at=store.now(), agent_id=view.agent.id, scope_id=view.scope_id, **stored)


async def settle(store: Store, target: Experience, settling: Settling, *, by_bound_key: bool = False) -> Experience:
    async def work(tx: AgentTransaction) -> Experience:
        tx.by_bound_key = by_bound_key
        await scopes.touch(tx, target.scope_id)
        return await settling(tx, await ids.reread(target))

    return await store.write(target.agent_id, work)


async def settling(
    status: ExperienceStatus, succeeded: bool | None, result: str | None, *, mask_secrets: bool
) -> Settling:
    """Check how an experience ended. Settling again corrects the earlier result. A value that is not given is kept."""
    if status is ExperienceStatus.OPEN:
        raise invalid("status", "must be CONFIRMED or DROPPED: settling closes the experience.")
    result = await stored_text(result, "result", mask_secrets)

    async def work(tx: AgentTransaction, experience: Experience) -> Experience:
        counted, was = _new_thoughts(experience), experience.outcome
        if status is not experience.status:
            experience.status, experience.settled_at = status, tx.now
        if succeeded is not None:
            experience.succeeded = succeeded
        if result is not None:
            experience.result = result
        if experience.outcome is False and was is not False:
            await _study_again(experience)
        await _update(tx, experience, counted)
        if succeeded is not None or experience.outcome != was:
            await track_records.credit(tx, experience)
        return experience

    return work


async def withdraw(tx: AgentTransaction, thought_ids: Collection[int]) -> None:
    """Take thoughts out of search. One that has no outcome to learn from is dropped, so no reflection studies it."""
    for thought in (await ids.found(Experience, thought_ids)).values():
        counted, thought.withdrawn = _new_thoughts(thought), True
        if thought.succeeded is None:
            thought.status, thought.settled_at = ExperienceStatus.DROPPED, thought.settled_at or tx.now
        await _update(tx, thought, counted)


async def replace_result(tx: AgentTransaction, experience: Experience, result: str | None, *, is_erasure: bool) -> None:
    """Store another result. If the old one is erased, search is told to erase the whole text and index it anew."""
    if is_erasure:
        await revisions.record_departures(tx, Source.EXPERIENCE, [experience])
    experience.update_from_dict({"result": result, "revision": revisions.take(tx)})
    await experience.save()
    await revisions.publish(tx, Source.EXPERIENCE, [experience])


async def delete(tx: AgentTransaction, rows: Sequence[Experience]) -> None:
    await revisions.record_departures(tx, Source.EXPERIENCE, rows)
    await tx.store.sql(f"DELETE FROM experience WHERE id IN ({ids.sql_list(row.id for row in rows)})")
    await _count(tx, {scope_id: -count for scope_id, count in _new_thoughts(*rows).items()})


async def uncount_scope(tx: AgentTransaction, scope_id: int) -> None:
    """Take the thoughts of a scope that is about to be erased out of the agent's new ones."""
    thoughts = Experience.filter(scope_id=scope_id, kind=ExperienceKind.THOUGHT, studied=False)
    await _count(tx, {tx.agent.unscoped_id: -await thoughts.exclude(status=ExperienceStatus.DROPPED).count()})


async def recount(tx: AgentTransaction, scope_id: int) -> None:
    """Count afresh the new thoughts of a scope's reflection, or of the agent's, after a write to many rows."""
    query = f"""UPDATE scope SET new_thoughts = (SELECT COUNT(*) FROM experience
        WHERE {period.unstudied(tx.agent.id, scope_id)} AND kind = 'THOUGHT') WHERE id = ?"""
    await tx.store.sql(query, scope_id)


def _revise(tx: AgentTransaction, experience: Experience) -> None:
    """Queue it for search, unless it is a thought that has only been opened and so says nothing of what was tried."""
    is_bare = experience.status is ExperienceStatus.OPEN and experience.succeeded is None and not experience.result
    experience.revision = 0 if is_bare and experience.kind is ExperienceKind.THOUGHT else revisions.take(tx)


async def _update(tx: AgentTransaction, experience: Experience, counted_before: Counter[int]) -> None:
    _revise(tx, experience)
    await experience.save()
    await _changed(tx, [experience], counted_before)


async def _changed(tx: AgentTransaction, rows: Sequence[Experience], counted_before: Counter[int]) -> None:
    """After these rows were written, correct the counts of new thoughts, and tell search and the subscribers."""
    (change := _new_thoughts(*rows)).subtract(counted_before)
    await _count(tx, change)
    if searched := [row for row in rows if row.revision]:
        await revisions.publish(tx, Source.EXPERIENCE, searched)
    for scope_id in {row.scope_id for row in rows if not row.revision}:
        tx.emit(Topic.EXPERIENCE, scope=await scopes.name_in(tx, scope_id))


async def _study_again(experience: Experience) -> None:
    """A reflection that has read it, or is reading it now, did not know that it would fail."""
    experience.studied = experience.studied_in_scope = False
    await Study.filter(experience_id=experience.id).update(closes=False)


def _new_thoughts(*rows: Experience) -> Counter[int]:
    """How many of these each scope's next reflection has as new thoughts. The agent's is that of the unscoped id."""
    counts = Counter[int]()
    for row in rows:
        if row.kind is ExperienceKind.THOUGHT and row.status is not ExperienceStatus.DROPPED:
            studied = {row.scope_id: row.studied_in_scope, -row.agent_id: row.studied}
            counts.update(scope_id for scope_id, is_studied in studied.items() if not is_studied)
    return counts


async def _count(tx: AgentTransaction, changes: Mapping[int, int]) -> None:
    """Add to the count of new thoughts of each of these scopes."""
    for change in set(changes.values()) - {0}:
        scope_ids = [scope_id for scope_id in changes if changes[scope_id] == change]
        query = f"UPDATE scope SET new_thoughts = new_thoughts + ? WHERE id IN ({', '.join('?' * len(scope_ids))})"
        await tx.store.sql(query, change, *scope_ids)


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


async def _as_stored(entry: Entry, mask: bool) -> dict[str, Any]:
    """The columns of an entry, checked and masked."""
    bounds.text(entry.text, "text", bounds.LONG_TEXT)
    status = entry.status or (ExperienceStatus.OPEN if entry.succeeded is None else ExperienceStatus.CONFIRMED)
    text, result = await stored_text(entry.text, "text", mask), await stored_text(entry.result, "result", mask)
    return {"kind": entry.kind, "status": status, "succeeded": entry.succeeded, "text": text, "result": result}


async def stored_text(text: str | None, field: str, mask: bool) -> str | None:
    """Check and mask a text. A turn's thought repeats its messages, so it too keeps only what their speakers said."""

    def stored(given: str) -> str:
        said = speech.said(_SPEAKERS[field], given) or "…"
        return masked(said) if mask else said

    if not (text and bounds.text(text, field, bounds.LONG_TEXT, blank=True)):
        return text
    return await offload(stored, text) if len(text) > SHORT_TEXT else stored(text)
