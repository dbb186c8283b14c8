"""Reading out memory as records: notes, experience, reflections and messages, and then versions and links."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from models.db import ids
from models.db.store import Store
from models.errors import invalid
from models.notes import content
from models.scopes import Partition, View
from models.tables.notes import Learning, Note, NoteVersion
from models.tables.reflections import Experience, Reflection
from models.transfer import conversations, versions
from models.transfer.identity import Keyed, Keys
from models.transfer.links import LAYOUTS
from models.transfer.records import (
    TYPES,
    VERSION,
    LinkKind,
    LinkRecord,
    NoteVersionRecord,
    Record,
    StudiedScopeRecord,
    TimeZoneRecord,
)

ROWS_PER_PAGE = 250
# A page ends once its messages have this many characters.
MESSAGE_CHARACTERS = 1_000_000
MESSAGES = "message"
TABLES: dict[str, type[Keyed]] = {"note": Note, "experience": Experience, "reflection": Reflection}
STUDIED_SCOPES = "studiedScope"
NOTE_VERSIONS = "noteVersion"
# A scope's export holds its own reflections, and none of the agent's.
SCOPE_PARTS = [*TABLES, MESSAGES, NOTE_VERSIONS, *LinkKind]
PARTS = [*SCOPE_PARTS, STUDIED_SCOPES]

# A row's id, a message's revision, or a link's source and its place among the links of that source.
Position = tuple[int, ...]
# Each row that was read. One that is not exported has no record, and still moves the cursor.
Found = Sequence[tuple[Position, Record | None]]


@dataclass(frozen=True)
class ExportPage:
    records: list[dict[str, Any]]
    next: str | None
    version: int = VERSION

    @property
    def note_schema(self) -> dict[str, Any]:
        return TYPES["note"].model_json_schema()


async def page(store: Store, view: View, after: str | None) -> ExportPage:
    source, zone = view.own, view.agent.time_zone
    parts = PARTS if source.scope_id is None else SCOPE_PARTS
    part, position = (parts[0], ()) if after is None else _parse_cursor(after, parts)
    keys = await Keys.of_agent(store, source.agent_id)
    records = [TimeZoneRecord(name=zone).plain()] if after is None and zone != "UTC" else []
    for name in parts[parts.index(part) :]:
        remaining, is_full = ROWS_PER_PAGE - len(records), False
        if isinstance(name, LinkKind):
            found = await _links(keys, source, name, remaining, *position)
        elif name == MESSAGES:
            found, is_full = await _messages(keys, source, remaining, *position)
        elif name == NOTE_VERSIONS:
            found = await _versions(keys, source, remaining, *position)
        elif name == STUDIED_SCOPES:
            found = await _studied_scopes(keys, remaining, *position)
        else:
            found = await _rows(keys, source, name, remaining, *position)
        records += [record.plain() for _, record in found if record]
        if is_full or len(found) == remaining:
            return ExportPage(records, ".".join([name, *map(str, found[-1][0])]))
        position = ()
    return ExportPage(records, None)


def _parse_cursor(cursor: str, parts: Sequence[str]) -> tuple[str, Position]:
    part, *numbers = cursor.split(".", 2)
    position = tuple(number for number in map(ids.parse, numbers) if number is not None)
    if part not in parts or not len(position) == len(numbers) == (1 if part in (*TABLES, MESSAGES) else 2):
        raise invalid("after", "is not a cursor of an export. Pass the `next` of its previous page.")
    return part, position


async def _rows(keys: Keys, source: Partition, name: str, limit: int, last: int = 0) -> Found:
    def record(row: Keyed) -> Record:
        fields: dict[str, Any] = {"id": str(row.id), "key": keys.of(row), "scope": keys.scope(row) or None}
        if isinstance(row, Note):
            needs_since = row.changed_at or versions.estimated_change(row)
            fields |= content.of(row) | {"note_key": row.key, "since": row.since if needs_since else None}
        return TYPES[name].of(row, **fields)

    owner: dict[str, Any] = {source.column: source.id}
    rows = await TABLES[name].filter(**owner, id__gt=last).order_by("id").limit(limit)
    exported = await _exported(keys, source, rows)
    return [((row.id,), record(row) if row.id in exported else None) for row in rows]


async def _messages(keys: Keys, source: Partition, limit: int, last: int = 0) -> tuple[Found, bool]:
    """Also returns whether they fill the page."""
    found: list[tuple[Position, Record | None]] = []
    characters = 0
    async for row, record in conversations.exported(keys, source, last):
        found.append(((row.revision,), record))
        characters += len(row.text) + len(row.payload_json or "")
        if len(found) == limit or characters >= MESSAGE_CHARACTERS:
            return found, True
    return found, False


async def _versions(keys: Keys, within: Partition, limit: int, last_note: int = 0, last_version: int = 0) -> Found:
    select = f"""SELECT v.* FROM note AS owner CROSS JOIN note_version AS v
        WHERE owner.id = note_id AND owner.{within.column} = ?"""
    query = f"{select} AND owner.id >= ? AND (owner.id > ? OR v.version > ?) ORDER BY owner.id, v.version LIMIT ?"
    found = await keys.store.rows(NoteVersion, query, within.id, last_note, last_note, last_version, limit)
    notes = await _exported(keys, within, (await ids.found(Note, (row.note_id for row in found))).values())

    def record(row: NoteVersion) -> Record:
        return NoteVersionRecord.of(row, note=keys.of(notes[row.note_id]), **content.of(row))

    return [((row.note_id, row.version), record(row) if row.note_id in notes else None) for row in found]


async def _links(
    keys: Keys, within: Partition, kind: LinkKind, limit: int, last_source: int = 0, last_place: int = 0
) -> Found:
    """In the order of the indexes, so that a page reads only its own links: by source, and then by target."""
    layout = LAYOUTS[kind]
    source, target = f"link.{layout.source_column}", f"link.{layout.target_column}"
    # The few lessons of a reflection keep the order in which they were learned.
    place = "link.id" if layout.table is Learning else target
    conditions = "".join(f" AND link.{column} = ?" for column in layout.values)
    if within.scope_id is not None:
        # Even a link that is not exported would show its target's id in the cursor.
        scope = f"SELECT scope_id FROM {layout.target._meta.db_table} AS other WHERE other.id = {target}"
        conditions += f" AND ({scope}) = owner.scope_id"
    # CROSS JOIN makes SQLite start from the agent's rows.
    select = (
        f"SELECT {place} AS place, {source} AS source, {target} AS target "
        f"FROM {layout.source._meta.db_table} AS owner CROSS JOIN {layout.table._meta.db_table} AS link "
        f"WHERE owner.id = {source} AND owner.{within.column} = ? AND {target} IS NOT NULL{conditions}"
    )
    store, values = keys.store, (within.id, *layout.values.values())
    rest_of_source = f"{select} AND owner.id = ? AND {place} > ? ORDER BY {place} LIMIT ?"
    later_sources = f"{select} AND owner.id > ? AND {source} > ? ORDER BY owner.id, {place} LIMIT ?"
    found = list(await store.sql(rest_of_source, *values, last_source, last_place, limit))
    if len(found) < limit:
        found += await store.sql(later_sources, *values, last_source, last_source, limit - len(found))
    sources = await _exported(keys, within, (await ids.found(layout.source, (row[1] for row in found))).values())
    targets = await _exported(keys, within, (await ids.found(layout.target, (row[2] for row in found))).values())

    def record(source: Keyed | None, target: Keyed | None) -> Record | None:
        return LinkRecord(source=keys.of(source), kind=kind, target=keys.of(target)) if source and target else None

    return [((row[1], row[0]), record(sources.get(row[1]), targets.get(row[2]))) for row in found]


async def _studied_scopes(keys: Keys, limit: int, last_reflection: int = 0, last_scope: int = 0) -> Found:
    query = """SELECT owner.id, link.scope_id, (SELECT name FROM scope WHERE scope.id = link.scope_id)
        FROM reflection AS owner CROSS JOIN studied_scope AS link WHERE owner.id = reflection_id AND owner.agent_id = ?
        AND owner.id >= ? AND (owner.id > ? OR link.scope_id > ?) ORDER BY owner.id, link.scope_id LIMIT ?"""
    found = await keys.store.sql(query, keys.agent_id, last_reflection, last_reflection, last_scope, limit)
    reflections = await ids.found(Reflection, (row[0] for row in found))
    ended = await _exported(keys, Partition(keys.agent_id), reflections.values())
    return [
        ((id, scope_id), StudiedScopeRecord(reflection=keys.of(ended[id]), scope=name) if id in ended else None)
        for id, scope_id, name in found
    ]


async def _exported(keys: Keys, source: Partition, rows: Iterable[Keyed]) -> dict[int, Keyed]:
    """An unfinished reflection is not exported. Its experience counts as unstudied wherever it is imported."""
    return {
        row.id: row
        for row in await keys.prepare(rows)
        if source.holds(row) and not (isinstance(row, Reflection) and row.unfinished_for)
    }
