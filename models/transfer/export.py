"""Reading out memory as records: notes, experience, reflections and messages, and then versions and links."""

from collections.abc import AsyncGenerator, Callable, Iterable, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from functools import partial
from typing import Any

from models.conversations import backlog
from models.db import ids
from models.db.store import Store
from models.errors import invalid
from models.notes import content
from models.plumbing.pacing import paced
from models.scopes import Partition, View
from models.tables.agents import Scope
from models.tables.conversations import Conversation, Message
from models.tables.notes import Learning, Note, NoteVersion
from models.tables.pitfalls import Pitfall
from models.tables.reflections import Experience, Reflection, StudiedScope
from models.transfer import records, versions
from models.transfer.identity import Keyed, RecordKeys
from models.transfer.links import LAYOUTS, Layout
from models.transfer.records import VERSION, LinkKind, NoteRecord, Record

ROWS_PER_PAGE = 250
# A message can take over a megabyte, so few are read at once, and a page ends once they have this many characters.
MESSAGES_PER_READ, MESSAGE_CHARACTERS = 16, 1_000_000
TABLES: dict[str, type[Keyed]] = {"note": Note, "experience": Experience, "reflection": Reflection}
# The parts whose rows belong to a row of one of those tables. The studied scopes come last: a scope's export has none.
OWNED: dict[str, Layout] = {
    "noteVersion": Layout(Note, None, NoteVersion, "note_id", "version"),
    **{str(kind): layout for kind, layout in LAYOUTS.items()},
    "studiedScope": Layout(Reflection, None, StudiedScope, "reflection_id", "scope_id"),
}
# Each row that an export has read, after its position. One that is left out has no record, and still moves the cursor.
Found = AsyncGenerator[tuple[tuple[int, ...], Record | None], None]


@dataclass(frozen=True)
class ExportPage:
    records: list[dict[str, Any]]
    next: str | None
    version: int = VERSION

    @property
    def note_schema(self) -> dict[str, Any]:
        return NoteRecord.model_json_schema()


async def page(store: Store, view: View, after: str | None) -> ExportPage:
    source, zone = view.own, view.agent.time_zone
    parts = list(PARTS) if source.scope_id is None else list(PARTS)[:-1]
    part, position = (parts[0], ()) if after is None else _parse_cursor(after, parts)
    keys = await RecordKeys.of_agent(store, source.agent_id)
    found = [records.TimeZoneRecord(name=zone).plain()] if after is None and zone != "UTC" else []
    remaining, characters = ROWS_PER_PAGE - len(found), 0
    for name in parts[parts.index(part) :]:
        async with aclosing(PARTS[name](keys, source, max(remaining, 1), *position)) as rows:
            async for at, record in rows:
                found += [record.plain()] if record else []
                characters += len(str(found[-1])) if isinstance(record, records.MessageRecord) else 0
                if (remaining := remaining - 1) <= 0 or characters >= MESSAGE_CHARACTERS:
                    return ExportPage(found, ".".join([name, *map(str, at)]))
        position = ()
    return ExportPage(found, None)


def _parse_cursor(cursor: str, parts: Sequence[str]) -> tuple[str, tuple[int, ...]]:
    part, *numbers = cursor.split(".", 2)
    position = tuple(number for number in map(ids.parse, numbers) if number is not None)
    if part not in parts or not len(position) == len(numbers) == (2 if part in OWNED else 1):
        raise invalid("after", "is not a cursor of an export. Pass the `next` of its previous page.")
    return part, position


async def _rows(name: str, keys: RecordKeys, source: Partition, limit: int, last: int = 0) -> Found:
    owner: dict[str, Any] = {source.column: source.id}
    rows = await TABLES[name].filter(**owner, id__gt=last).order_by("id").limit(limit)
    exported = await _exported(keys, source, rows)
    for row in rows:
        fields = keys.identity(row) if row.id in exported else None
        if fields and isinstance(row, Note):
            needs_since = row.changed_at or versions.estimated_change(row)
            fields |= content.of(row) | {"note_key": row.key, "since": row.since if needs_since else None}
        yield (row.id,), records.TYPES[name].of(row, **fields) if fields else None


async def _messages(keys: RecordKeys, source: Partition, limit: int, last: int = 0) -> Found:
    """Read the messages after the revision `last`, in the order in which they were added."""
    query = f"SELECT * FROM message WHERE {source.column} = ? AND revision > ? ORDER BY revision LIMIT ?"
    while rows := await keys.store.rows(Message, query, source.id, last, min(limit, MESSAGES_PER_READ)):
        conversations = await ids.found(Conversation, (row.conversation_id for row in rows))
        unerased = {row.id for row in await keys.prepare(rows) if row.conversation_id in conversations}
        waiting = await backlog.unextracted(keys.store, rows)
        found = await ids.found(Experience, (row.thought_id for row in rows if row.thought_id))
        thoughts = {thought.id: keys.of(thought) for thought in await keys.prepare(found.values())}
        async for row in paced(rows):
            record = None
            if row.id in unerased:
                own = {"extracted": row.id not in waiting, "thought": thoughts.get(row.thought_id or 0)}
                name = conversations[row.conversation_id].name
                record = records.MessageRecord.of(row, conversation=name, **own, **keys.identity(row))
            yield (row.revision,), record
        last = rows[-1].revision


async def _pitfalls(keys: RecordKeys, source: Partition, limit: int, last: int = 0) -> Found:
    query = f"SELECT * FROM pitfall WHERE {source.column} = ? AND id > ? ORDER BY id LIMIT ?"
    rows = await keys.store.rows(Pitfall, query, source.id, last, limit)
    names = await keys.scope_names({row.scope_id for row in rows})
    for row in rows:
        record = records.PitfallRecord.of(row, id=None, key=None, scope=names.get(row.scope_id) or None)
        yield (row.id,), record if row.scope_id in names else None


async def _zones(_: RecordKeys, source: Partition, limit: int, last: int = 0) -> Found:
    scopes = Scope.filter(agent_id=source.agent_id, id__gt=last, time_zone__isnull=False).order_by("id").limit(limit)
    for scope in await (scopes if source.scope_id is None else scopes.filter(id=source.scope_id)):
        yield (scope.id,), records.TimeZoneRecord(name=scope.time_zone, scope=scope.name)


async def _owned_rows(
    name: str, keys: RecordKeys, within: Partition, limit: int, last: int = 0, after: int = 0
) -> Found:
    """Read versions or links by owner and then by place, as the indexes have them, so a page reads only its rows."""
    store, layout = keys.store, OWNED[name]
    source, target = layout.source_column, layout.target_column
    # The few lessons of a reflection keep the order in which they were learned.
    place = "id" if layout.table is Learning else target
    conditions = "".join(f" AND link.{column} = ?" for column in layout.values)
    if layout.target and within.scope_id is not None:
        # Even a link that is not exported would show its target's id in the cursor.
        scope = f"SELECT scope_id FROM {layout.target._meta.db_table} AS other WHERE other.id = link.{target}"
        conditions += f" AND ({scope}) = owner.scope_id"
    # CROSS JOIN makes SQLite start from the agent's rows.
    select = f"""SELECT link.* FROM {layout.source._meta.db_table} AS owner
        CROSS JOIN {layout.table._meta.db_table} AS link
        WHERE owner.id = link.{source} AND owner.{within.column} = ? AND link.{target} IS NOT NULL{conditions}"""
    values = within.id, *layout.values.values()
    rest_of_owner = f"{select} AND owner.id = ? AND link.{place} > ? ORDER BY link.{place} LIMIT ?"
    later_owners = f"{select} AND owner.id > ? AND link.{source} > ? ORDER BY owner.id, link.{place} LIMIT ?"
    rows = await store.rows(layout.table, rest_of_owner, *values, last, after, limit)
    if len(rows) < limit:
        rows += await store.rows(layout.table, later_owners, *values, last, last, limit - len(rows))

    async def keys_in(column: str, table: type[Keyed]) -> dict[int, str]:
        ends = await ids.found(table, (getattr(row, column) for row in rows))
        return {id: keys.of(end) for id, end in (await _exported(keys, within, ends.values())).items()}

    owners, targets = await keys_in(source, layout.source), layout.target and await keys_in(target, layout.target)
    scopes = await keys.scope_names({row.scope_id for row in rows if isinstance(row, StudiedScope)})
    for row in rows:
        record: Record | None = None
        if owner := owners.get(getattr(row, source)):
            if isinstance(row, NoteVersion):
                record = records.NoteVersionRecord.of(row, note=owner, **content.of(row))
            elif isinstance(row, StudiedScope) and row.scope_id in scopes:
                record = records.StudiedScopeRecord(reflection=owner, scope=scopes[row.scope_id])
            elif targets and (key := targets.get(getattr(row, target))):
                record = records.LinkRecord(source=owner, kind=LinkKind(name), target=key)
        yield (getattr(row, source), getattr(row, place)), record


async def _exported(keys: RecordKeys, source: Partition, rows: Iterable[Keyed]) -> dict[int, Keyed]:
    """The rows to export, by id. An unfinished reflection is left out, and its experience counts as unstudied."""
    held = filter(source.holds, await keys.prepare(rows))
    return {row.id: row for row in held if not (isinstance(row, Reflection) and row.unfinished_for)}


# The parts of an export in order, each with the function that reads it from a position on.
PARTS: dict[str, Callable[..., Found]] = {
    **{name: partial(_rows, name) for name in TABLES},
    "message": _messages,
    "pitfall": _pitfalls,
    "timeZone": _zones,
    **{name: partial(_owned_rows, name) for name in OWNED},
}
