"""Importing messages."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from models import scopes
from models.conversations import backlog, messages
from models.db.store import AgentTransaction
from models.plumbing.pacing import paced
from models.reflections import experience
from models.tables.agents import UNSCOPED
from models.tables.conversations import Message
from models.tables.reflections import Experience
from models.transfer.identity import RecordKeys
from models.transfer.records import MessageRecord

# The records and rows of each conversation, by the names of its scope and of itself.
Grouped = dict[tuple[str, str], list[tuple[MessageRecord, Message]]]


async def unknown(
    tx: AgentTransaction, keys: RecordKeys, batch: Sequence[MessageRecord], rows: Sequence[Message]
) -> Grouped:
    """The messages that are new. One is known by its record's key, or by its external id in its conversation."""
    given: Grouped = defaultdict(list)
    for record, row in zip(batch, rows, strict=True):
        given[record.scope or UNSCOPED, record.conversation].append((record, row))
    known_keys = set(await keys.find(Message, {record.key for record in batch if record.key}))
    new = defaultdict(list)
    async for (scope, name), pairs in paced(given.items()):
        conversation = await messages.find(tx.store, await scopes.find(tx, scope), name)
        known_ids = set(await messages.by_external_id(tx.store, conversation, [row for _, row in pairs]))
        for record, row in pairs:
            if record.key not in known_keys and row.external_id not in known_ids:
                new[scope, name].append((record, row))
                known_keys.update(filter(None, [record.key]))
                known_ids.update(filter(None, [row.external_id]))
    return new


async def add(tx: AgentTransaction, keys: RecordKeys, new: Grouped) -> None:
    outer, every = tx.scope_id, [pair for pairs in new.values() for pair in pairs]
    thoughts = await keys.find(Experience, {record.thought for record, _ in every if record.thought})
    async for record, row in paced(every):
        row.source_key, row.removed_sentences = record.key, record.removed_sentences
        row.withdrawn, row.replaced = record.withdrawn or record.replaced, record.replaced
        row.position, row.utc_offset = record.position, record.utc_offset or row.utc_offset
        if record.thought in thoughts:
            row.thought_id = thoughts[record.thought].id
    await experience.withdraw(tx, {row.thought_id for _, row in every if row.withdrawn and row.thought_id})
    async for (scope, name), pairs in paced(new.items()):
        tx.scope_id = await scopes.enter(tx, scope, max(row.created_at for _, row in pairs))
        for extracted, run in groupby(pairs, lambda pair: bool(pair[0].extracted)):
            if conversation := await messages.find(tx.store, tx.scope_id, name):
                await backlog.enqueue(tx, "id", conversation.id)
            added = await messages.append(tx, name, [row for _, row in run])
            await backlog.pass_over(tx, added[0], for_good=extracted)
    tx.scope_id = outer
