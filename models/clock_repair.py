"""Repairing the times that were stored while the clock was ahead, once it has been set back.

The clock may as well be wrong now, so only times that drive a schedule or decay are changed. The record of when
something was made stays as it is.
"""

import logging
from datetime import timedelta
from functools import partial
from typing import Any

from tortoise.expressions import Q
from tortoise.queryset import QuerySet

from models.bounds import CLOCK_SKEW
from models.conversations import backlog
from models.db import ids
from models.db.store import AgentTransaction, Store
from models.leases import FIRST_DELAY, LEASE, LONGEST_DELAY, NO_WAIT
from models.notes import storage
from models.tables.agents import Agent, ApiKey, Receipt, Scope
from models.tables.conversations import Conversation, Extraction
from models.tables.jobs import JobStatus
from models.tables.notes import Note
from models.tables.reflections import Reflection
from models.tables.webhooks import Delivery, DeliveryStatus

log = logging.getLogger(__name__)

# A note that is less far ahead gains about 2% in strength at most, which is not worth a change.
DECAY_TOLERANCE = timedelta(days=1)
NOTES_PER_WRITE = 100


async def repair(store: Store) -> None:
    """Bring each time back to the latest that it could be if it had been set now. This reads whole tables."""
    horizon = store.now() + CLOCK_SKEW
    jobs: list[QuerySet[Any]] = [
        table.filter(status__in=[JobStatus.PENDING, JobStatus.RUNNING]) for table in (Reflection, Extraction)
    ]
    was_ahead = await _rewind(store, Scope.all(), period_started_at=NO_WAIT)
    for rows in jobs:
        was_ahead |= await _rewind(store, rows, due_at=NO_WAIT, claimed_at=NO_WAIT, expires_at=LEASE)
    # Unless those times show that the clock was ahead, a delay of up to a day may be a real one.
    longest = horizon if was_ahead else horizon + LONGEST_DELAY
    for rows in (Scope.all(), *jobs):
        await _rewind(store, rows.filter(retry_at__gt=longest), retry_at=FIRST_DELAY)
    await _rewind(store, Agent.filter(extraction_retry_at__gt=longest), extraction_retry_at=FIRST_DELAY)
    await _rewind(store, Conversation.all(), due_at=backlog.QUIET)
    dated_ahead = Q(created_at__gt=horizon) | Q(last_attempt_at__gt=horizon)
    await _rewind(store, Delivery.filter(dated_ahead, status=DeliveryStatus.PENDING), next_attempt_at=NO_WAIT)
    if await ApiKey.exists(created_at__lte=horizon):
        await _rewind(store, Receipt.all(), created_at=NO_WAIT)
        await _rewind_notes(store)
    else:
        log.warning("The clock shows a time before this installation was made. Check it.")


async def _rewind(store: Store, rows: QuerySet[Any], **furthest: timedelta) -> bool:
    """Move each column back to how far ahead of the present it can rightly be. Returns whether any was further."""
    found = False
    for column, lead in furthest.items():
        latest = store.now() + lead
        ahead = rows.filter(**{f"{column}__gt": latest + CLOCK_SKEW})
        if await ahead.exists():
            log.warning("%s.%s is ahead of the clock, and is moved back.", rows.model.__name__, column)
            await ahead.update(**{column: latest})
            found = True
    return found


async def _rewind_notes(store: Store) -> None:
    horizon = store.now() + DECAY_TOLERANCE
    ahead = await Note.filter(reinforced_at__gt=horizon).values_list("agent_id", "id", "reinforced_at")
    if not ahead:
        return
    times = [time for _, _, time in ahead]
    # A jump leaves a gap before the times that it caused. With no gap they are real history, and the clock is behind.
    if min(times) - horizon < max(times) - min(times):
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
