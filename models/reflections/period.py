"""The periods that await the server's model, and what one holds. It can be of any length, so it is sampled."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from tortoise import connections
from tortoise.expressions import RawSQL
from tortoise.queryset import QuerySet

from models.bounds import CLOCK_SKEW
from models.tables.notes import Note, NoteKind, NoteStatus
from models.tables.reflections import Experience, Reflection, ReflectionStatus

PROMISE = NoteKind.PROMISE.value

# The ids come joined into one text for each strand, which is several times quicker than a row for each.
_STRANDS = """
    SELECT kind, COALESCE(NOT succeeded, FALSE) AS failed, {join}(CAST(experience.id AS TEXT), ',')
    FROM study JOIN experience ON experience.id = experience_id WHERE reflection_id = {id:d}
    GROUP BY kind, failed ORDER BY kind, failed
"""


@dataclass(frozen=True)
class Strand:
    """The experience of one kind, or the settled promises, that failed or that did not.

    `ids` are spread evenly over its `total` items, the oldest first.
    """

    kind: str
    failed: bool
    total: int
    ids: list[int]


@dataclass(frozen=True)
class Item:
    id: int
    text: str
    status: str
    at: datetime
    succeeded: bool | None = None
    result: str | None = None


async def awaiting_server(busy: Sequence[int], limit: int) -> list[int]:
    """The ids of the agents, other than the `busy`, whose reflection the server can claim. The longest due first."""
    free = Reflection.filter(status=ReflectionStatus.PENDING, retry_at=None, agent__self_reflects=False)
    return [one.agent_id for one in await free.exclude(agent_id__in=busy).order_by("due_at", "id").limit(limit)]


async def strands(reflection: Reflection, limit: int) -> list[Strand]:
    """With up to `limit` ids each."""

    def sampled(kind: str, failed: bool, ids: Iterable[Any]) -> Strand:
        every = sorted(map(int, ids))
        total = len(every)
        kept = min(limit, total)
        return Strand(kind, failed, total, [every[step * total // kept - 1] for step in range(1, kept + 1)])

    connection = connections.get("default")
    join = "GROUP_CONCAT" if connection.capabilities.dialect == "sqlite" else "STRING_AGG"
    _, rows = await connection.execute_query(_STRANDS.format(join=join, id=reflection.id))
    found = [sampled(kind, bool(failed), ids.split(",")) for kind, failed, ids in rows]
    settled = await _settled_promises(reflection)
    for status in (NoteStatus.BROKEN, NoteStatus.KEPT):
        if ids := await settled.filter(status=status).values_list("id", flat=True):
            found.append(sampled(PROMISE, status is NoteStatus.BROKEN, ids))
    return found


async def items(kind: str, ids: Sequence[int], width: int) -> list[Item]:
    """In the order of `ids`, with the first `width` characters of each text. What has been erased is missing."""
    text, result = (RawSQL(f"SUBSTR({column}, 1, {width:d})") for column in ("text", "result"))
    if kind == PROMISE:
        notes = Note.filter(id__in=ids).annotate(opening=text)
        rows = await notes.values_list("id", "opening", "status", "reinforced_at")
    else:
        experience = Experience.filter(id__in=ids).annotate(opening=text, outcome=result)
        rows = await experience.values_list("id", "opening", "status", "created_at", "succeeded", "outcome")
    by_id = {row[0]: Item(*row) for row in rows}
    return [by_id[id] for id in ids if id in by_id]


async def _settled_promises(reflection: Reflection) -> QuerySet[Note]:
    """From claim to claim, so that a promise settled while a reflection runs belongs to the next one."""
    promises = Note.filter(agent_id=reflection.agent_id, kind=NoteKind.PROMISE)
    earlier = Reflection.filter(agent_id=reflection.agent_id, status=ReflectionStatus.COMPLETED, id__lt=reflection.id)
    if reflection.claimed_at:
        promises = promises.filter(reinforced_at__lte=reflection.claimed_at)
        # A claim that was dated by a clock that was ahead would hide every promise until its date.
        earlier = earlier.filter(claimed_at__lte=reflection.claimed_at + CLOCK_SKEW)
    last = await earlier.filter(claimed_at__isnull=False).order_by("-id").first()
    return promises.filter(reinforced_at__gte=last.claimed_at) if last else promises
