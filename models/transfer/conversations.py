"""Importing messages."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from tortoise.expressions import Q

from models import scopes
from models.conversations import backlog, messages
from models.db.store import AgentTransaction
from models.plumbing.pacing import paced
from models.reflections import experience
from models.tables.agents import UNSCOPED
from models.tables.conversations import Conversation, Message
from models.tables.reflections import Experience
from models.transfer.identity import RecordKeys
from models.transfer.records import MessageRecord

# The records and rows of each conversation, by the names of its scope and of itself.
Grouped = dict[tuple[str, str], list[tuple[MessageRecord, Message]]]
# The command makes such ids, a position and a digest, for a list of messages that has none.
_MADE_ID = re.compile(r"\d+:[0-9a-f]{16}")


async def unknown(
    tx: AgentTransaction, keys: RecordKeys, batch: Sequence[MessageRecord], rows: Sequence[Message], dry_run: bool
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
        # An export's messages have keys, and must all come back even where they repeat each other.
        listed = [row for record, row in pairs if not record.key and row.external_id not in known_ids]
        known_ids |= await _stored_without_ids(conversation, listed, dry_run)
        for record, row in pairs:
            if record.key not in known_keys and row.external_id not in known_ids:
                new[scope, name].append((record, row))
                known_keys.update(filter(None, [record.key]))
                known_ids.update(filter(None, [row.external_id]))
    return new


async def _stored_without_ids(conversation: Conversation | None, rows: Sequence[Message], dry_run: bool) -> set[str]:
    """The made ids of those rows that `add_messages` or a turn has stored already, by their roles and texts.

    Each stored message takes its row's id, so that it stands for only one row, however the list is cut into batches.
    """
    listed = {row.external_id: row for row in rows if row.external_id and _MADE_ID.fullmatch(row.external_id)}
    if not (conversation and listed):
        return set()
    has_no_own_id = Q(external_id__isnull=True) | Q(external_id__startswith="turn:")
    found = Message.filter(has_no_own_id, conversation=conversation, text__in={row.text for row in listed.values()})
    stored = defaultdict(list)
    for id, role, text in await found.order_by("-position").values_list("id", "role", "text"):
        stored[role, text].append(id)
    matches = {made: same.pop() for made, row in listed.items() if (same := stored[row.role, row.text])}
    for made, id in () if dry_run else matches.items():
        await Message.filter(id=id).update(external_id=made)
    return set(matches)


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
