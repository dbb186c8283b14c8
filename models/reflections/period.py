"""The periods that await the server's model, and what one holds. It can be of any length, so it is sampled."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from tortoise import connections
from tortoise.expressions import Q, RawSQL, Subquery
from tortoise.queryset import QuerySet

from models.bounds import CLOCK_SKEW
from models.db.ids import sql_list
from models.db.store import Store
from models.leases import Shown
from models.notes import book
from models.tables.notes import Note, NoteKind, NoteStatus
from models.tables.reflections import Experience, Reflection, ReflectionStatus, StudiedScope, Study

PROMISE = NoteKind.PROMISE.value
# A reflection that asked for no prompt is taken to have read this many items, the newest.
ASSUMED_READ = 2_000
# What it has read is searched for names inside a transaction, so the texts of a long period are cut to this in all.
SEEN_CHARACTERS = 4_000_000

_SETTLED = (NoteStatus.BROKEN, NoteStatus.KEPT)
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


class Seen(NamedTuple):
    scope_id: int
    text: str
    is_lesson: bool = False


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
    settled = await _studied_promises(reflection)
    for status in _SETTLED:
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


async def record_scopes(store: Store, reflection: Reflection) -> None:
    """Record the scopes that a reflection which was just claimed can see anything of."""
    promises = (await _settled_promises(reflection)).filter(status__in=_SETTLED, scope_id__gt=0)
    of_notes = {lesson.scope_id for lesson in await book.lessons(reflection.agent_id) if not lesson.is_shared}
    of_notes.update(row[0] for row in await promises.distinct().values_list("scope_id"))
    await store.sql(
        f"""INSERT INTO studied_scope (reflection_id, scope_id) SELECT CAST(? AS BIGINT), id FROM scope WHERE id > 0
        AND id IN (SELECT scope_id FROM study JOIN experience ON experience.id = experience_id WHERE reflection_id = ?
            UNION SELECT id FROM scope WHERE id IN ({sql_list(of_notes)}))
        ON CONFLICT DO NOTHING""",
        *(reflection.id, reflection.id),
    )


async def lessons(reflection: Reflection) -> list[Note]:
    """The book, without the scopes that entered it after the claim, since erasing one would not end the claim."""
    current = await book.lessons(reflection.agent_id)
    studied = StudiedScope.filter(reflection_id=reflection.id, scope_id__in={lesson.scope_id for lesson in current})
    scope_ids = {row.scope_id for row in await studied}
    return [lesson for lesson in current if lesson.is_shared or lesson.scope_id in scope_ids]


async def seen(store: Store, reflection: Reflection, cited: Collection[int]) -> list[Seen]:
    """What the running attempt has read: what its prompts showed, the lesson book, and the experience that it cites."""
    if reflection.shown:
        shown = Shown.to(reflection)
    else:
        studied = Study.filter(reflection_id=reflection.id).order_by("-experience_id").limit(ASSUMED_READ)
        promises = (await _studied_promises(reflection)).filter(status__in=_SETTLED).order_by("-id").limit(ASSUMED_READ)
        rows = await studied.values_list("experience_id"), await promises.values_list("id")
        shown = Shown(*(frozenset(row[0] for row in found) for found in rows))
    width = SEEN_CHARACTERS // max(2 * len(shown.sources) + len(shown.notes) + len(cited), 1)
    text, result = (f"SUBSTR({column}, 1, {width:d})" for column in ("text", "result"))
    texts = await store.sql(
        f"""SELECT agent_id, scope_id, {text} || '\n' || COALESCE({result}, '') FROM experience
        WHERE id IN ({sql_list({*shown.sources, *cited})})
        UNION ALL SELECT agent_id, scope_id, {text} FROM note WHERE id IN ({sql_list(shown.notes)})"""
    )
    # What the attempt itself has added to the book is no evidence of where a name comes from.
    before = [lesson for lesson in await lessons(reflection) if lesson.reflection_id != reflection.id]
    read = [Seen(scope_id, text) for agent_id, scope_id, text in texts if agent_id == reflection.agent_id]
    return read + [Seen(lesson.scope_id, lesson.text, is_lesson=True) for lesson in before]


async def _studied_promises(reflection: Reflection) -> QuerySet[Note]:
    """A promise can be saved with an earlier date after the claim. As in `lessons`, its scope must be on record."""
    scope_ids = Subquery(StudiedScope.filter(reflection_id=reflection.id).values("scope_id"))
    return (await _settled_promises(reflection)).filter(Q(scope_id__lt=0) | Q(scope_id__in=scope_ids))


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
