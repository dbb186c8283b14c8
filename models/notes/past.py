"""Notes as they stood at an earlier moment: either unchanged since, or as one of their versions.

Reinforcements and ratings leave no version. So a note that was reinforced after the moment decays from its creation,
and a lesson has the ratings that it has today.
"""

import math
from collections.abc import Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from models import days, decay
from models.db import ids
from models.db.store import Store
from models.notes import history
from models.plumbing.pacing import paced
from models.tables.notes import Note, NoteVersion


def _log2(importance: str) -> str:
    return f"CASE {importance} {' '.join(f'WHEN {n} THEN {math.log2(n)}' for n in range(1, 6))} END"


# The versions, with the columns of a note that lists filter and sort by. CROSS JOIN makes SQLite start from them.
VERSIONS = f"""(SELECT note.id, v.agent_id, v.scope_id, kind, key, origin, created_at, reinforced_at, since, until,
    v.status, v.shared AND note.shared AS shared, v.pinned, v.importance, v.tag_digests, v.filter_digests,
    weight + {_log2("v.importance")} - {_log2("note.importance")} AS weight
    FROM note_version AS v CROSS JOIN note WHERE note.id = v.note_id) AS earlier"""
# Each of these takes the moment twice.
UNCHANGED = "created_at <= ? AND (changed_at IS NULL OR changed_at <= ?)"
IN_FORCE = "since <= ? AND until > ?"


def moment(given: datetime | None, zone: ZoneInfo, now: datetime) -> datetime | None:
    """What `asOf` stands for. A bare date is the end of that day, and the future looks like the present."""
    return given and min(days.latest(given, zone), now)


def weight(store: Store) -> str:
    """SQL for a row's weight at the moment, which it takes once."""
    seconds = (
        "EXTRACT(EPOCH FROM reinforced_at - created_at)"
        if store.cluster
        else "(julianday(reinforced_at) - julianday(created_at)) * 86400"
    )
    return f"weight - CASE WHEN reinforced_at > ? THEN {seconds} / {decay.HALF_LIFE_SECONDS} ELSE 0 END"


async def notes(store: Store, note_ids: Sequence[int], moment: datetime) -> list[Note]:
    """These notes as they were, in order, without any that did not exist yet or have been erased."""
    found = await ids.found(Note, note_ids)
    present = [found[id] for id in note_ids if id in found]
    changed = ids.sql_list(note.id for note in present if note.since > moment)
    query = f"SELECT * FROM note_version WHERE note_id IN ({changed}) AND {IN_FORCE}"
    versions = {version.note_id: version for version in await store.rows(NoteVersion, query, moment, moment)}
    return [
        _as_it_was(note, versions.get(note.id), moment)
        async for note in paced(present)
        if note.since <= moment or note.id in versions
    ]


def _as_it_was(note: Note, version: NoteVersion | None, moment: datetime) -> Note:
    note.as_of = moment
    if version:
        vars(note).update({name: getattr(version, name) for name in history.COPIED}, changed_at=version.since)
        # A version does not record its successor, and the present one may be another.
        note.superseded_by_id, note.is_earlier_version = None, True
    if note.reinforced_at > moment:
        note.reinforced_at = note.created_at
    if note.updated_at > moment:
        note.updated_at = max(note.since, note.reinforced_at)
    return note
