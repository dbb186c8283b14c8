"""Whether an agent is getting better: its outcomes and its promises, counted by week."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

from models import bounds, days
from models.db.store import Store
from models.plumbing.pacing import paced
from models.scopes import Partition, View
from models.tables.notes import NoteStatus

# This is the condition of a partial index of experience.
OUTCOMES = "status = 'CONFIRMED' AND succeeded IS NOT NULL"


@dataclass
class Week:
    start: date
    settled: int = 0
    failed: int = 0
    repeated_failures: int = 0
    promises_kept: int = 0
    promises_kept_late: int = 0
    promises_broken: int = 0


class Weeks:
    """The last weeks up to the present one. Each begins on a Monday in the agent's time zone."""

    def __init__(self, count: int, now: datetime, zone: ZoneInfo) -> None:
        bounds.between(count, "last", 1, bounds.PAGE)
        today = days.local(now, zone).date()
        mondays = [today - timedelta(days=today.weekday(), weeks=back) for back in range(count - 1, -2, -1)]
        self.all = [Week(monday) for monday in mondays[:-1]]
        self.bounds = [days.start_of(monday, zone) for monday in mondays]

    def at(self, moment: datetime) -> Week | None:
        position = bisect_right(self.bounds, moment) - 1
        return self.all[position] if 0 <= position < len(self.all) else None


async def count(store: Store, view: View, last: int) -> Weeks:
    """Count all but the repeated failures, which take the search's model to find."""
    weeks = Weeks(last, store.now(), view.agent.zone)
    await _count_outcomes(store, view.own, weeks)
    await _count_promises(store, view.own, weeks, view.agent.zone)
    return weeks


async def _count_outcomes(store: Store, owner: Partition, weeks: Weeks) -> None:
    query = " UNION ALL ".join(
        f"""SELECT {position} AS week, COUNT(*) AS settled, COUNT(*) FILTER (WHERE NOT succeeded) AS failed
        FROM experience WHERE {owner.column} = {owner.id:d} AND {OUTCOMES} AND settled_at >= ? AND settled_at < ?"""
        for position in range(len(weeks.all))
    )
    for position, settled, failed in await store.sql(query, *(end for ends in pairwise(weeks.bounds) for end in ends)):
        weeks.all[position].settled, weeks.all[position].failed = settled, failed


@dataclass(frozen=True)
class _Version:
    status: str
    since: datetime
    due_at: datetime | None
    due_is_date: bool


async def _count_promises(store: Store, owner: Partition, weeks: Weeks, zone: ZoneInfo) -> None:
    """A promise counts once it is kept or broken, even if it is archived later. A superseded one leaves that to its
    successor."""
    changed = f"""note.{owner.column} = ? AND kind = 'PROMISE' AND note.status IN ('KEPT', 'BROKEN', 'ARCHIVED')
        AND superseded_by_id IS NULL AND COALESCE(changed_at, created_at) >= ?"""
    query = f"""SELECT id, version, status, changed_at, created_at, due_at, due_is_date FROM note WHERE {changed}
        UNION ALL SELECT note_id, v.version, v.status, v.since, v.since, v.due_at, v.due_is_date
        FROM note CROSS JOIN note_version AS v WHERE v.note_id = note.id AND {changed} ORDER BY 1, 2"""
    histories = defaultdict(list)
    async for id, _, status, changed_at, created_at, *due in paced(
        await store.sql(query, *(owner.id, weeks.bounds[0]) * 2)
    ):
        if status != NoteStatus.ARCHIVED:
            histories[id].append(_Version(status, changed_at or created_at, *due))
    async for history in paced(histories.values()):
        settled = _start_of_last_status(history)
        if week := weeks.at(settled.since):
            deadline = days.deadline(settled.due_at, settled.due_is_date, zone)
            is_late = deadline is not None and settled.since >= deadline
            week.promises_kept += settled.status == NoteStatus.KEPT and not is_late
            week.promises_kept_late += settled.status == NoteStatus.KEPT and is_late
            week.promises_broken += settled.status == NoteStatus.BROKEN


def _start_of_last_status(history: Sequence[_Version]) -> _Version:
    changes = [after for before, after in pairwise(history) if after.status != before.status]
    return changes[-1] if changes else history[0]
