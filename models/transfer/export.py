"""Reading out an agent's memory as records: notes, experience and reflections, each by id, and then their links."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from models.db import ids
from models.db.store import Store
from models.errors import invalid
from models.tables.notes import Learning, Note
from models.tables.reflections import Experience, Reflection
from models.transfer.identity import Keyed, Keys
from models.transfer.links import LAYOUTS
from models.transfer.records import TYPES, VERSION, LinkKind, LinkRecord, Record

ROWS_PER_PAGE = 250
TABLES: dict[str, type[Keyed]] = {"note": Note, "experience": Experience, "reflection": Reflection}
PARTS = [*TABLES, *LinkKind]

# A row's id; or a link's source and its place among the links of that source.
Position = tuple[int, ...]
# Each row that was read. One that is not exported has no record, and still moves the cursor.
Found = Sequence[tuple[Position, Record | None]]


@dataclass(frozen=True)
class ExportPage:
    records: list[dict[str, Any]]
    next: str | None
    version: int = VERSION


async def page(store: Store, agent_id: int, after: str | None) -> ExportPage:
    part, position = (PARTS[0], ()) if after is None else _parse_cursor(after)
    keys = await Keys.of_agent(agent_id)
    records: list[dict[str, Any]] = []
    for name in PARTS[PARTS.index(part) :]:
        remaining = ROWS_PER_PAGE - len(records)
        if isinstance(name, LinkKind):
            found = await _links(store, keys, name, remaining, *position)
        else:
            found = await _rows(keys, name, remaining, *position)
        records += [record.plain() for _, record in found if record]
        if len(found) == remaining:
            return ExportPage(records, ".".join([name, *map(str, found[-1][0])]))
        position = ()
    return ExportPage(records, None)


def _parse_cursor(cursor: str) -> tuple[str, Position]:
    part, *numbers = cursor.split(".", 2)
    position = tuple(number for number in map(ids.parse, numbers) if number is not None)
    if part not in PARTS or not len(position) == len(numbers) == (1 if part in TABLES else 2):
        raise invalid("after", "is not a cursor of an export. Pass the `next` of its previous page.")
    return part, position


async def _rows(keys: Keys, name: str, limit: int, last: int = 0) -> Found:
    stored = TYPES[name].model_fields.keys() - {"type", "id", "key", "former_keys"}

    def record(row: Keyed) -> Record:
        fields: dict[str, Any] = {field: getattr(row, field) for field in stored}
        fields |= {"id": str(row.id), "key": keys.of(row)}
        return TYPES[name].model_construct(**fields)

    rows = await TABLES[name].filter(agent_id=keys.agent_id, id__gt=last).order_by("id").limit(limit)
    return [((row.id,), record(row) if _exported(row) else None) for row in rows]


async def _links(
    store: Store, keys: Keys, kind: LinkKind, limit: int, last_source: int = 0, last_place: int = 0
) -> Found:
    """In the order of the indexes, so that a page reads only its own links: by source, and then by target."""
    layout = LAYOUTS[kind]
    source, target = f"link.{layout.source_column}", f"link.{layout.target_column}"
    # The few lessons of a reflection keep the order in which they were learned.
    place = "link.id" if layout.table is Learning else target
    conditions = "".join(f" AND link.{column} = ?" for column in layout.values)
    # CROSS JOIN makes SQLite start from the agent's rows.
    select = (
        f"SELECT {place} AS place, {source} AS source, {target} AS target "
        f"FROM {layout.source._meta.db_table} AS owner CROSS JOIN {layout.table._meta.db_table} AS link "
        f"WHERE owner.id = {source} AND owner.agent_id = ? AND {target} IS NOT NULL{conditions}"
    )
    values = (keys.agent_id, *layout.values.values())
    rest_of_source = f"{select} AND owner.id = ? AND {place} > ? ORDER BY {place} LIMIT ?"
    later_sources = f"{select} AND owner.id > ? AND {source} > ? ORDER BY owner.id, {place} LIMIT ?"
    found = list(await store.sql(rest_of_source, *values, last_source, last_place, limit))
    if len(found) < limit:
        found += await store.sql(later_sources, *values, last_source, last_source, limit - len(found))
    sources = await ids.found(layout.source, (row[1] for row in found))
    targets = await ids.found(layout.target, (row[2] for row in found))

    def record(source: Keyed | None, target: Keyed | None) -> Record | None:
        if source and target and _exported(source) and _exported(target):
            return LinkRecord(source=keys.of(source), kind=kind, target=keys.of(target))
        return None

    return [((row[1], row[0]), record(sources.get(row[1]), targets.get(row[2]))) for row in found]


def _exported(row: Keyed) -> bool:
    """An unfinished reflection is not exported. Its experience counts as unstudied wherever it is imported."""
    return not isinstance(row, Reflection) or row.unfinished_for is None
