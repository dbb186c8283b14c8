"""Reading out an agent's memory as records: notes, experience and reflections, each by id, and then their links."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from models.db import ids
from models.db.store import Store
from models.errors import invalid
from models.tables.notes import Note
from models.tables.reflections import Experience, Reflection
from models.transfer.identity import Keyed, Keys
from models.transfer.links import LAYOUTS
from models.transfer.records import TYPES, VERSION, LinkKind, LinkRecord, Record

ROWS_PER_PAGE = 250
TABLES: dict[str, type[Keyed]] = {"note": Note, "experience": Experience, "reflection": Reflection}
PARTS = [*TABLES, *LinkKind]

# Each row that was read, by id. One that is not exported has no record, and still moves the cursor.
Found = Sequence[tuple[int, Record | None]]


@dataclass(frozen=True)
class ExportPage:
    records: list[dict[str, Any]]
    next: str | None
    version: int = VERSION


async def page(store: Store, agent_id: int, after: str | None) -> ExportPage:
    part, _, number = (f"{PARTS[0]}.0" if after is None else after).partition(".")
    last = ids.parse(number)
    if part not in PARTS or last is None:
        raise invalid("after", "is not a cursor of an export. Pass the `next` of its previous page.")
    keys = await Keys.of_agent(agent_id)
    records: list[dict[str, Any]] = []
    for name in PARTS[PARTS.index(part) :]:
        remaining = ROWS_PER_PAGE - len(records)
        if isinstance(name, LinkKind):
            found = await _links(store, keys, name, last, remaining)
        else:
            found = await _rows(keys, name, last, remaining)
        records += [record.plain() for _, record in found if record]
        if len(found) == remaining:
            return ExportPage(records, f"{name}.{found[-1][0]}")
        last = 0
    return ExportPage(records, None)


async def _rows(keys: Keys, name: str, last: int, limit: int) -> Found:
    stored = TYPES[name].model_fields.keys() - {"type", "id", "key", "former_keys"}

    def record(row: Keyed) -> Record:
        fields: dict[str, Any] = {field: getattr(row, field) for field in stored}
        fields |= {"id": str(row.id), "key": keys.of(row)}
        return TYPES[name].model_construct(**fields)

    rows = await TABLES[name].filter(agent_id=keys.agent_id, id__gt=last).order_by("id").limit(limit)
    return [(row.id, record(row) if _exported(row) else None) for row in rows]


async def _links(store: Store, keys: Keys, kind: LinkKind, last: int, limit: int) -> Found:
    layout = LAYOUTS[kind]
    source, target = f"link.{layout.source_column}", f"link.{layout.target_column}"
    conditions = "".join(f" AND link.{column} = ?" for column in layout.values)
    query = (
        f"SELECT link.id AS link, {source} AS source, {target} AS target FROM {layout.table._meta.db_table} AS link "
        f"JOIN {layout.source._meta.db_table} AS owner ON owner.id = {source} "
        f"WHERE owner.agent_id = ? AND link.id > ? AND {target} IS NOT NULL{conditions} ORDER BY link.id LIMIT ?"
    )
    found = await store.sql(query, keys.agent_id, last, *layout.values.values(), limit)
    sources = await ids.found(layout.source, (row[1] for row in found))
    targets = await ids.found(layout.target, (row[2] for row in found))

    def record(source: Keyed | None, target: Keyed | None) -> Record | None:
        if source and target and _exported(source) and _exported(target):
            return LinkRecord(source=keys.of(source), kind=kind, target=keys.of(target))
        return None

    return [(row[0], record(sources.get(row[1]), targets.get(row[2]))) for row in found]


def _exported(row: Keyed) -> bool:
    """An unfinished reflection is not exported. Its experience counts as unstudied wherever it is imported."""
    return not isinstance(row, Reflection) or row.unfinished_for is None
