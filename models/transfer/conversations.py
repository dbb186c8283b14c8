"""Exporting and importing messages."""

from collections import defaultdict
from collections.abc import AsyncGenerator, Sequence
from itertools import groupby

from models import scopes
from models.conversations import backlog, messages
from models.db import ids
from models.db.store import AgentTransaction
from models.plumbing.pacing import paced
from models.reflections import experience
from models.scopes import Partition
from models.tables.agents import UNSCOPED
from models.tables.conversations import Conversation, Message
from models.tables.reflections import Experience
from models.transfer.identity import Keys
from models.transfer.records import MessageRecord, Record

# A message can take over a megabyte, so few are read at once.
ROWS_PER_READ = 16

# The messages of each conversation, by the names of its scope and of itself.
Grouped = dict[tuple[str, str], list[Message]]
# Each row that an export has read, after its position. One that is left out has no record, and still moves the cursor.
Found = AsyncGenerator[tuple[tuple[int, ...], Record | None], None]


async def exported(keys: Keys, source: Partition, last: int = 0) -> Found:
    """The messages after the revision `last`, in the order in which they were added."""
    query = f"SELECT * FROM message WHERE {source.column} = ? AND revision > ? ORDER BY revision LIMIT {ROWS_PER_READ}"
    while rows := await keys.store.rows(Message, query, source.id, last):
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
                record = MessageRecord.of(row, conversation=name, **own, **keys.identity(row))
            yield (row.revision,), record
        last = rows[-1].revision


async def grouped(records: Sequence[MessageRecord], rows: Sequence[Message]) -> Grouped:
    conversations = defaultdict(list)
    async for record, row in paced(zip(records, rows, strict=True)):
        row.source_key, row.extracted, row.thought_key = record.key, record.extracted, record.thought
        row.withdrawn, row.replaced = record.withdrawn or record.replaced, record.replaced
        row.position, row.utc_offset = record.position, record.utc_offset or row.utc_offset
        row.removed_sentences = record.removed_sentences
        conversations[record.scope or UNSCOPED, record.conversation].append(row)
    return conversations


async def unknown(tx: AgentTransaction, keys: Keys, batch: Grouped) -> Grouped:
    """A message is known by its key, or by its external id in its conversation."""
    wanted = {row.source_key for rows in batch.values() for row in rows if row.source_key}
    known_keys = set(await keys.find(Message, wanted))
    new = defaultdict(list)
    async for (scope, name), rows in paced(batch.items()):
        conversation = await messages.find(tx.store, await scopes.find(tx, scope), name)
        known_ids = set(await messages.by_external_id(tx.store, conversation, rows))
        for row in rows:
            if row.source_key not in known_keys and row.external_id not in known_ids:
                new[scope, name].append(row)
                known_keys.update(filter(None, [row.source_key]))
                known_ids.update(filter(None, [row.external_id]))
    return new


async def add(tx: AgentTransaction, keys: Keys, new: Grouped) -> None:
    outer = tx.scope_id
    in_turns = [row for rows in new.values() for row in rows if row.thought_key]
    thoughts = await keys.find(Experience, {str(row.thought_key) for row in in_turns})
    for row in in_turns:
        if thought := thoughts.get(str(row.thought_key)):
            row.thought_id = thought.id
    await experience.withdraw(tx, {row.thought_id for row in in_turns if row.withdrawn and row.thought_id})
    async for (scope, name), rows in paced(new.items()):
        active_at = max(row.created_at for row in rows)
        tx.scope_id = await scopes.enter(tx, scope, active_at)
        for extracted, run in groupby(rows, lambda row: bool(row.extracted)):
            if conversation := await messages.find(tx.store, tx.scope_id, name):
                await backlog.enqueue(tx, "id", conversation.id)
            added = await messages.append(tx, name, list(run))
            await backlog.pass_over(tx, added[0], for_good=extracted)
    tx.scope_id = outer
