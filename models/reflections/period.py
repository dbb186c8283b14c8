"""The periods that await the server's model, and what one holds. It can be of any length, so it is sampled."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from tortoise import connections
from tortoise.expressions import Q, Subquery
from tortoise.queryset import QuerySet

from models.bounds import CLOCK_SKEW
from models.db.ids import sql_list
from models.db.store import Store
from models.tables.agents import Scope
from models.tables.notes import SETTLED, Note, NoteKind, NoteStatus
from models.tables.reflections import Experience, Reflection, ReflectionStatus, StudiedScope

Studied = TypeVar("Studied", Experience, Note)
PROMISE = NoteKind.PROMISE.value

# The experience that a period holds. An open move waits for the period in which it is confirmed.
_STUDIABLE = "status <> 'DROPPED' AND (kind <> 'MOVE' OR status = 'CONFIRMED')"
# Whether a reflection has anything to study. It takes the column that names the reflection's owner, and `studied`'s.
_MATERIAL = f"""(EXISTS (SELECT 1 FROM experience
        WHERE {{owner}} = reflection.{{owner}} AND {{studied}} = FALSE AND {_STUDIABLE})
    OR EXISTS (SELECT 1 FROM note
        WHERE {{owner}} = reflection.{{owner}} AND kind = 'PROMISE' AND status IN ('KEPT', 'BROKEN')
        AND reinforced_at >= COALESCE(
            (SELECT claimed_at FROM reflection AS last WHERE scope_id = reflection.scope_id AND status = 'COMPLETED'
                AND claimed_at IS NOT NULL ORDER BY id DESC LIMIT 1), reinforced_at)))"""
HAS_MATERIAL = f"""CASE WHEN reflection.scope_id < 0 THEN {_MATERIAL.format(owner="agent_id", studied="studied")}
    ELSE {_MATERIAL.format(owner="scope_id", studied="studied_in_scope")} END"""
# The ids come joined into one text for each strand, which is several times quicker than a row for each.
# Of the moves of one pitfall, the last stands for all.
_STRANDS = """
    SELECT kind, COALESCE(NOT succeeded, FALSE) AS failed, {join}(CAST(experience.id AS TEXT), ',')
    FROM study JOIN experience ON experience.id = experience_id WHERE reflection_id = {id:d}
    AND (pitfall IS NULL OR experience_id IN (SELECT MAX(experience_id) FROM study
        JOIN experience ON experience.id = experience_id WHERE reflection_id = {id:d} GROUP BY pitfall))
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


def studied_column(scope_id: int) -> str:
    """The agent's reflections and a scope's each keep their own progress through the experience."""
    return "studied" if scope_id < 0 else "studied_in_scope"


def unstudied(agent_id: int, scope_id: int) -> str:
    """SQL for the experience that the next reflection of a scope would study. The agent's studies all scopes."""
    owner = f"agent_id = {agent_id:d}" if scope_id < 0 else f"scope_id = {scope_id:d}"
    return f"{owner} AND {studied_column(scope_id)} = FALSE AND {_STUDIABLE}"


async def awaiting_server(store: Store, busy: Collection[int], limit: int) -> list[int]:
    """The ids of the agents, other than the `busy`, with a reflection that the server can claim, by longest due."""
    query = f"""SELECT reflection.agent_id FROM reflection JOIN agent ON agent.id = reflection.agent_id
        WHERE reflection.status = 'PENDING' AND reflection.retry_at IS NULL AND NOT agent.self_reflects
        AND agent.id NOT IN ({sql_list([0, *busy])}) AND {HAS_MATERIAL} ORDER BY due_at, reflection.id LIMIT ?"""
    return list(dict.fromkeys(row[0] for row in await store.sql(query, limit)))


async def has_material(store: Store, scope: Scope) -> bool:
    """Whether a reflection of the scope that was claimed now would have anything to study."""
    owner = f"SELECT {scope.agent_id:d} AS agent_id, {scope.id:d} AS scope_id"
    return bool(await store.sql(f"SELECT 1 FROM ({owner}) AS reflection WHERE {HAS_MATERIAL}"))


async def strands(reflection: Reflection, limit: int) -> list[Strand]:
    """Sort what the reflection studies into strands, and sample up to `limit` ids of each."""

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


async def items(store: Store, table: type[Studied], ids: Collection[int], width: int) -> list[Studied]:
    """Partial rows in the order of `ids`, with the first `width` characters of each text. Erased ones are missing."""
    own = "reinforced_at" if table is Note else f"settled_at, succeeded, thought_id, pitfall, {_start('result', width)}"
    query = f"SELECT id, scope_id, kind, status, created_at, {own}, {_start('text', width)} FROM {table._meta.db_table}"
    found = {row.id: row for row in await store.rows(table, f"{query} WHERE id IN ({sql_list(ids)})")}
    return [found[id] for id in ids if id in found]


async def record_scopes(store: Store, reflection: Reflection) -> None:
    """Record the scopes of which the agent's reflection, which was just claimed, can see anything."""
    promises = (await _settled_promises(reflection)).filter(status__in=SETTLED, scope_id__gt=0)
    of_promises = [row[0] for row in await promises.distinct().values_list("scope_id")]
    await store.sql(
        f"""INSERT INTO studied_scope (reflection_id, scope_id) SELECT CAST(? AS BIGINT), id FROM scope WHERE id > 0
        AND id IN (SELECT scope_id FROM study JOIN experience ON experience.id = experience_id WHERE reflection_id = ?
            UNION SELECT id FROM scope WHERE id IN ({sql_list(of_promises)}))
        ON CONFLICT DO NOTHING""",
        *(reflection.id, reflection.id),
    )


def _start(column: str, width: int) -> str:
    return f"SUBSTR({column}, 1, {width:d}) AS {column}"


async def _studied_promises(reflection: Reflection) -> QuerySet[Note]:
    """The settled promises of the scopes that were recorded at the claim. One can be saved afterwards with an earlier
    date, and erasing its scope would not end the claim."""
    scope_ids = Subquery(StudiedScope.filter(reflection_id=reflection.id).values("scope_id"))
    return (await _settled_promises(reflection)).filter(Q(scope_id=reflection.scope_id) | Q(scope_id__in=scope_ids))


async def _settled_promises(reflection: Reflection) -> QuerySet[Note]:
    """The promises that changed from the last claim to this one. One settled during a reflection is the next one's."""
    owner = Q(agent_id=reflection.agent_id) if reflection.is_unscoped else Q(scope_id=reflection.scope_id)
    promises = Note.filter(owner, kind=NoteKind.PROMISE)
    earlier = Reflection.filter(scope_id=reflection.scope_id, status=ReflectionStatus.COMPLETED, id__lt=reflection.id)
    if reflection.claimed_at:
        promises = promises.filter(reinforced_at__lte=reflection.claimed_at)
        # A claim that was dated by a clock that was ahead would hide every promise until its date.
        earlier = earlier.filter(claimed_at__lte=reflection.claimed_at + CLOCK_SKEW)
    last = await earlier.filter(claimed_at__isnull=False).order_by("-id").first()
    return promises.filter(reinforced_at__gte=last.claimed_at) if last else promises
