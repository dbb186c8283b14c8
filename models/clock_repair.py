"""Repairing the times that were stored while the clock was ahead, once it has been set back.

The clock may as well be wrong now, so only times that drive a schedule or decay are changed. The record of when
something was made stays as it is.
"""

import logging
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from tortoise.expressions import Q
from tortoise.queryset import QuerySet

from models import leases
from models.bounds import CLOCK_SKEW
from models.conversations import backlog
from models.db import ids
from models.db.events import Topic
from models.db.store import AgentTransaction, Store, Transaction
from models.leases import FIRST_DELAY, LEASE, LONGEST_DELAY
from models.notes import storage
from models.tables.agents import Agent, ApiKey, Receipt
from models.tables.conversations import Conversation, Extraction
from models.tables.jobs import JobStatus
from models.tables.notes import Note
from models.tables.reflections import Reflection

log = logging.getLogger(__name__)

# A note that is less far ahead gains about 2% in strength at most, which is not worth a change.
DECAY_TOLERANCE = timedelta(days=1)
NOTES_PER_WRITE = 100


async def schedules(store: Store) -> None:
    """Bring periods, leases and delays back to the latest that they could be if they had begun now."""
    horizon = store.now() + CLOCK_SKEW
    latest = horizon + LONGEST_DELAY
    agents = await Agent.filter(
        Q(period_started_at__gt=horizon) | Q(retry_at__gt=latest) | Q(extraction_retry_at__gt=latest)
    )
    ahead = Q(due_at__gt=horizon) | Q(claimed_at__gt=horizon) | Q(expires_at__gt=horizon + LEASE)
    jobs = [job for active in _active_jobs() for job in await active.filter(ahead)]
    if stranded := {agent.id for agent in agents} | {job.agent_id for job in jobs}:
        log.warning("The schedules of %d agents are ahead of the clock, and are moved back.", len(stranded))
    for agent_id in stranded:
        await store.write(agent_id, _reschedule)


def _active_jobs() -> list[QuerySet[Any]]:
    """Extractions that are free to claim are left out, since they wait for no time and may be many."""
    delayed = Q(status=JobStatus.PENDING, retry_at__isnull=False)
    return [Reflection.filter(unfinished_for__isnull=False), Extraction.filter(Q(status=JobStatus.RUNNING) | delayed)]


async def _reschedule(tx: AgentTransaction) -> None:
    agent, now = tx.agent, tx.now
    agent.period_started_at = min(agent.period_started_at, now)
    agent.retry_at = agent.retry_at and min(agent.retry_at, now + FIRST_DELAY)
    agent.extraction_retry_at = agent.extraction_retry_at and min(agent.extraction_retry_at, now + FIRST_DELAY)
    await agent.save(update_fields=["period_started_at", "retry_at", "extraction_retry_at"])
    for active in _active_jobs():
        for job in await active.filter(agent_id=agent.id):
            leases.rewind(job, now)
            await job.save()
    tx.emit(Topic.REFLECTIONS)


async def conversations(store: Store) -> None:
    """Let those that were added to while the clock was ahead be quiet from now. This reads every conversation."""
    now = store.now()

    async def restart(_: Transaction) -> None:
        await ahead.update(due_at=now + backlog.QUIET)

    ahead = Conversation.filter(due_at__gt=now + CLOCK_SKEW + backlog.QUIET)
    if await ahead.exists():
        await store.transact(restart)


async def ages(store: Store) -> None:
    """Let the notes and idempotency keys that are dated ahead age from now. This reads every note."""
    now = store.now()
    if not await ApiKey.exists(created_at__lte=now + CLOCK_SKEW):
        log.warning("The clock shows a time before this installation was made. Check it.")
        return

    async def restart_receipts(_: Transaction) -> None:
        await receipts.update(created_at=now)

    receipts = Receipt.filter(created_at__gt=now + DECAY_TOLERANCE)
    if await receipts.exists():
        await store.transact(restart_receipts)

    ahead = await Note.filter(reinforced_at__gt=now + DECAY_TOLERANCE).values_list("agent_id", "id", "reinforced_at")
    if not ahead:
        return
    times: list[datetime] = [time for _, _, time in ahead]
    # A jump leaves a gap before the times that it caused. With no gap they are real history, and the clock is behind.
    if min(times) - now - DECAY_TOLERANCE < max(times) - min(times):
        log.warning("%d notes are dated after the present, so the clock seems to be behind. Check it.", len(ahead))
        return
    log.warning("%d notes were dated by a clock that was ahead. Their decay starts now.", len(ahead))
    by_agent: dict[int, list[int]] = {}
    for agent_id, note_id, _ in ahead:
        by_agent.setdefault(agent_id, []).append(note_id)
    for agent_id, note_ids in by_agent.items():
        for start in range(0, len(note_ids), NOTES_PER_WRITE):
            await store.write(agent_id, partial(_restart_decay, note_ids[start : start + NOTES_PER_WRITE]))


async def _restart_decay(note_ids: list[int], tx: AgentTransaction) -> None:
    notes = [note for note in (await ids.found(Note, note_ids)).values() if note.reinforced_at > tx.now]
    for note in notes:
        note.reinforced_at = tx.now
    await storage.write_notes(tx, notes)
