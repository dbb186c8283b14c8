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
from models.tables.notes import SETTLED, Note, NoteKind, NoteStatus
from models.tables.reflections import Experience, Reflection, ReflectionStatus, StudiedScope, Study

PROMISE = NoteKind.PROMISE.value
# A reflection that asked for no prompt is taken to have read this many items, the newest.
ASSUMED_READ = 2_000
# What it has read is searched for names inside a transaction, so the texts of a long period are cut to this in all.
SEEN_CHARACTERS = 4_000_000

# The experience that a period holds. An open move waits for the period in which it is confirmed.
UNSTUDIED = "studied = FALSE AND status <> 'DROPPED' AND (kind <> 'MOVE' OR status = 'CONFIRMED')"
_HAS_MATERIAL = f"""(EXISTS (SELECT 1 FROM experience WHERE agent_id = agent.id AND {UNSTUDIED})
    OR EXISTS (SELECT 1 FROM note WHERE agent_id = agent.id AND kind = 'PROMISE' AND status IN ('KEPT', 'BROKEN')
        AND reinforced_at >= COALESCE(
            (SELECT claimed_at FROM reflection AS last WHERE agent_id = agent.id AND status = 'COMPLETED'
                AND claimed_at IS NOT NULL ORDER BY id DESC LIMIT 1), reinforced_at)))"""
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
    scope_id: int
    succeeded: bool | None = None
    result: str | None = None
    thought_id: int | None = None

    @property
    def in_words(self) -> str:
        return f"{self.text}\n{self.result or ''}".strip()


class Seen(NamedTuple):
    scope_id: int
    text: str
    is_lesson: bool = False


async def awaiting_server(store: Store, busy: Collection[int], limit: int) -> list[int]:
    """The ids of the agents, other than the `busy`, whose reflection the server can claim. The longest due first."""
    query = f"""SELECT agent.id FROM reflection JOIN agent ON agent.id = reflection.agent_id
        WHERE reflection.status = 'PENDING' AND reflection.retry_at IS NULL AND NOT agent.self_reflects
        AND agent.id NOT IN ({sql_list([0, *busy])}) AND {_HAS_MATERIAL} ORDER BY due_at, reflection.id LIMIT ?"""
    return [row[0] for row in await store.sql(query, limit)]


async def has_material(store: Store, agent_id: int) -> bool:
    """Whether a reflection that was claimed now would have anything to study."""
    return bool(await store.sql(f"SELECT 1 FROM agent WHERE id = ? AND {_HAS_MATERIAL}", agent_id))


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
    for status in reversed(SETTLED):
        if ids := await settled.filter(status=status).values_list("id", flat=True):
            found.append(sampled(PROMISE, status is NoteStatus.BROKEN, ids))
    return found


async def experience_items(ids: Sequence[int], width: int) -> list[Item]:
    """In the order of `ids`, with the first `width` characters of each text. What has been erased is missing."""
    rows = Experience.filter(id__in=ids).annotate(opening=_start("text", width), ending=_start("result", width))
    columns = "id", "opening", "status", "created_at", "scope_id", "succeeded", "ending", "thought_id"
    return _in_order(ids, await rows.values_list(*columns))


async def promise_items(ids: Sequence[int], width: int) -> list[Item]:
    rows = Note.filter(id__in=ids).annotate(opening=_start("text", width))
    return _in_order(ids, await rows.values_list("id", "opening", "status", "reinforced_at", "scope_id"))


async def broken_promises(store: Store, note_ids: Collection[int], limit: int, width: int) -> list[str]:
    """The start of the text of the newest broken promises among these notes."""
    query = f"""SELECT SUBSTR(text, 1, {width:d}) FROM note WHERE id IN ({sql_list(note_ids)})
        AND kind = 'PROMISE' AND status = 'BROKEN' ORDER BY id DESC LIMIT ?"""
    return [row[0] for row in await store.sql(query, limit)]


async def record_scopes(store: Store, reflection: Reflection) -> None:
    """Record the scopes that a reflection which was just claimed can see anything of."""
    promises = (await _settled_promises(reflection)).filter(status__in=SETTLED, scope_id__gt=0)
    of_notes = {lesson.scope_id for lesson in await book.lessons(reflection.agent_id) if not lesson.is_unscoped}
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
    return [lesson for lesson in current if lesson.is_unscoped or lesson.scope_id in scope_ids]


async def seen(store: Store, reflection: Reflection, cited: Collection[int]) -> list[Seen]:
    """What the running attempt has read: what its prompts showed, the lesson book, and the experience that it cites."""
    if reflection.shown:
        shown = Shown.to(reflection)
    else:
        studied = Study.filter(reflection_id=reflection.id).order_by("-experience_id").limit(ASSUMED_READ)
        promises = (await _studied_promises(reflection)).filter(status__in=SETTLED).order_by("-id").limit(ASSUMED_READ)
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


def _start(column: str, width: int) -> RawSQL:
    return RawSQL(f"SUBSTR({column}, 1, {width:d})")


def _in_order(ids: Sequence[int], rows: Iterable[Sequence[Any]]) -> list[Item]:
    by_id = {row[0]: Item(*row) for row in rows}
    return [by_id[id] for id in ids if id in by_id]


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
