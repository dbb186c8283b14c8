"""Whether an agent is getting better: its outcomes and its promises, counted by week."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import groupby, pairwise
from typing import NamedTuple
from zoneinfo import ZoneInfo

from models import days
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
        today = days.local(now, zone).date()
        mondays = [today - timedelta(days=today.weekday(), weeks=back) for back in range(count - 1, -2, -1)]
        self.all = [Week(monday) for monday in mondays[:-1]]
        self.bounds = [days.start_of(monday, zone) for monday in mondays]

    def at(self, moment: datetime) -> Week | None:
        position = bisect_right(self.bounds, moment) - 1
        return self.all[position] if 0 <= position < len(self.all) else None


async def count(store: Store, view: View, last: int) -> Weeks:
    """Count all but the repeated failures, which take the search's model to find."""
    weeks = Weeks(last, store.now(), view.zone)
    await _count_outcomes(store, view.own, weeks)
    await _count_promises(store, view.own, weeks, view.zone)
    return weeks


# One week's outcomes, and its failed tool calls that have no move because their pitfall has recurred so often.
_WEEK = """SELECT {position:d} AS week, COUNT(*) AS settled, COUNT(*) FILTER (WHERE NOT succeeded) AS failed,
    (SELECT COUNT(*) FROM message WHERE {owner.column} = {owner.id:d} AND pitfall IS NOT NULL AND move_id IS NULL
        AND created_at >= ? AND created_at < ?) AS calls
    FROM experience WHERE {owner.column} = {owner.id:d} AND {outcomes} AND settled_at >= ? AND settled_at < ?"""


async def _count_outcomes(store: Store, owner: Partition, weeks: Weeks) -> None:
    query = " UNION ALL ".join(_WEEK.format(position=n, owner=owner, outcomes=OUTCOMES) for n in range(len(weeks.all)))
    moments = [moment for ends in pairwise(weeks.bounds) for moment in ends * 2]
    for position, settled, failed, calls in await store.sql(query, *moments):
        week = weeks.all[position]
        week.settled, week.failed, week.repeated_failures = settled + calls, failed + calls, calls


class _Version(NamedTuple):
    # A change can be dated back, so `place` orders the versions: the latest time of any that came before, or its own.
    place: datetime
    since: datetime
    status: str


# Every version of the promises that may have been settled since a moment, and of all that they superseded. A promise
# that another has superseded leaves the counting to that one, whose id and due date each row starts with.
_PROMISE_VERSIONS = """WITH RECURSIVE chain (promise_id, due_at, due_is_date, note_id) AS (
        SELECT id, due_at, due_is_date, id FROM note
        WHERE {owner} = ? AND kind = 'PROMISE' AND status IN ('KEPT', 'BROKEN', 'ARCHIVED') AND updated_at >= ?
        AND NOT EXISTS (SELECT 1 FROM note AS next WHERE next.id = note.superseded_by_id AND next.kind = 'PROMISE')
        UNION ALL SELECT promise_id, chain.due_at, chain.due_is_date, id
        FROM chain CROSS JOIN note WHERE superseded_by_id = note_id AND kind = 'PROMISE')
    SELECT chain.*, version, status, changed_at, created_at, superseded_by_id
    FROM chain CROSS JOIN note WHERE note.id = chain.note_id
    UNION ALL SELECT chain.*, version, status, since, since, NULL
    FROM chain CROSS JOIN note_version WHERE note_version.note_id = chain.note_id ORDER BY 4, 5"""


async def _count_promises(store: Store, owner: Partition, weeks: Weeks, zone: ZoneInfo) -> None:
    """A promise counts from when it was kept or broken, even if it is archived or superseded later. Whether that was
    late depends on the due date that it has now, which may be a correction."""
    rows = await store.sql(_PROMISE_VERSIONS.format(owner=owner.column), owner.id, weeks.bounds[0])
    histories, deadlines, places = defaultdict(list), {}, dict[int, datetime]()
    async for promise_id, due_at, due_is_date, id, _, status, changed_at, created_at, successor in paced(rows):
        deadlines[promise_id], since = days.deadline(due_at, due_is_date, zone), changed_at or created_at
        places[id] = max(since, places.get(id, since))
        if successor:
            places[successor] = max(places[id], places.get(successor, since))
        if status != NoteStatus.ARCHIVED:
            histories[promise_id].append(_Version(places[id], since, status))
    async for id, history in paced(histories.items()):
        history.sort(key=lambda one: one.place)
        settled = [next(run) for _, run in groupby(history, lambda one: one.status)][-1]
        if week := weeks.at(settled.since):
            is_late = (deadline := deadlines[id]) is not None and settled.since >= deadline
            week.promises_kept += settled.status == NoteStatus.KEPT and not is_late
            week.promises_kept_late += settled.status == NoteStatus.KEPT and is_late
            week.promises_broken += settled.status == NoteStatus.BROKEN
