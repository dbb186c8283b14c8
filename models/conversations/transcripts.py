"""Making a conversation what its host's transcript says it is, and ending a turn in the same transaction."""

import json
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any, NamedTuple

from models import bounds, days, scopes, speech
from models.conversations import digests, extractions, messages, plans, withdrawal
from models.conversations.alignment import last_question, turns
from models.conversations.digests import CONTENT, TEXT
from models.conversations.messages import Draft
from models.conversations.plans import Checkpoint, Plan
from models.db import idempotency, ids
from models.db.store import AgentTransaction, Store
from models.errors import invalid
from models.reflections.experience import Settling
from models.scopes import View
from models.tables.conversations import Conversation, Message, MessageRole
from models.tables.reflections import Experience

MAX_DOUBTED, MAX_PROMPTS = 100, 10
# A turn that comes again unchanged within this time was certainly sent again.
RETRY = timedelta(seconds=10)


@dataclass(frozen=True)
class Transcript:
    """A host's list of messages. With `digests` of all of them, `drafts` are only those at the `indexes`."""

    conversation: str
    drafts: Sequence[Draft]
    digests: str | None = None
    indexes: Sequence[int] | None = None
    # From this index on they are certainly new. Those before it then only show what was edited.
    new_from: int | None = None


@dataclass
class Saved:
    messages: list[Message]
    withdrawn: int
    missing: list[int]
    thought: Experience | None = None


@dataclass
class Memo:
    """What a conversation keeps of the lists that it was sent."""

    checkpoints: list[Any] = field(default_factory=list)
    # A turn passed over history that is not stored, so the checkpoints do not hold for a caller that wants it stored.
    has_gaps: bool = False
    # The ids of its first turn, for each time that the turn was taken as sent again and may have been said again.
    doubted: list[int] = field(default_factory=list)


class Slot(NamedTuple):
    """Where a message of the list goes: in the place of the first of `old`, or at `position`, where 0 is the end."""

    position: float = 0
    old: Sequence[int] = ()
    summary_id: str | None = None


async def save(
    store: Store,
    view: View,
    transcript: Transcript,
    idempotency_key: str | None,
    thought: str | None,
    settle: Settling | None,
    *,
    mask_secrets: bool,
) -> Saved:
    """Store the list up to the first message whose text is missing. `settle` ends the thought once none is."""
    messages.checked_name(transcript.conversation)
    bounds.count(drafts := transcript.drafts, "messages", bounds.BATCH)
    if thought:
        # A turn is happening now, so a time in the future comes from a clock that is ahead.
        now, zone = store.now(), view.zone
        drafts = [replace(d, created_at=None) if days.earliest(d.created_at or now, zone) > now else d for d in drafts]
    rows = await messages.prepare(store, view, drafts, mask_secrets=mask_secrets, keep_payloads=False)
    listed, given = _listed(transcript, rows)

    async def reconcile(tx: AgentTransaction) -> Saved:
        turn = await messages.link_thought(tx, [given[at] for at in given if at >= (transcript.new_from or 0)], thought)
        saved = await _reconcile(tx, transcript, listed, given)
        if turn and settle and not saved.missing:
            saved.thought = await settle(tx, turn)
        return saved

    def receipt(saved: Saved) -> list[Any]:
        return [[one.id for one in saved.messages], saved.withdrawn, saved.missing, saved.thought and saved.thought.id]

    async def replay(kept: list[Any]) -> Saved:
        settled = await Experience.get_or_none(id=kept[3]) if kept[3] else None
        return Saved(await messages.replay(kept[0]), kept[1], kept[2], settled)

    request = [transcript.conversation, plans.checkpoint(listed, 0) if idempotency_key else None, list(given)]
    return await scopes.write(
        store, view, lambda tx: idempotency.once(tx, idempotency_key, request, lambda: reconcile(tx), receipt, replay)
    )


def _listed(transcript: Transcript, rows: list[Message]) -> tuple[list[str], dict[int, Message]]:
    """The digest of each message of the list, and the messages that were sent, by their index."""
    own_ids = [row.external_id for row in rows if row.external_id]
    if len(set(own_ids)) < len(own_ids):
        raise invalid("messages", "has two messages with one `externalId`. Give each its own, or none.")
    if transcript.digests is None:
        has_ids = all(one.external_id or one.role is MessageRole.SYSTEM for one in transcript.drafts)
        listed = [digests.of(one, has_ids) for one in transcript.drafts]
    else:
        listed = transcript.digests.split(" ", digests.MAX_MESSAGES) if transcript.digests else []
        bounds.count(listed, "digests", digests.MAX_MESSAGES)
    indexes = range(len(rows)) if transcript.indexes is None else transcript.indexes
    if not len(rows) == len(indexes) == len({index for index in indexes if 0 <= index < len(listed)}):
        raise invalid("indexes", "must give each of `messages` its own index among `digests`.")
    # Only those that may be stored are checked in full, which would take long for all.
    is_plain = (text := transcript.digests or "").isascii() and "\0" not in text and "" not in listed
    if not (is_plain and all(digests.VALID.fullmatch(listed[index]) for index in indexes)):
        raise invalid("digests", "must be digests as the clients make them, with one space between two.")
    bounds.between(transcript.new_from or 0, "newFrom", 0, len(listed))
    return listed, dict(zip(indexes, rows, strict=True))


async def _reconcile(tx: AgentTransaction, sent: Transcript, listed: list[str], given: dict[int, Message]) -> Saved:
    conversation = await messages.find(tx.store, tx.scope_id, sent.conversation)
    memo = Memo(**json.loads(conversation.checkpoints or "{}")) if conversation else Memo()
    is_turn, new_from = sent.new_from is not None, len(listed) if sent.new_from is None else sent.new_from
    if memo.has_gaps and not is_turn:
        memo = Memo()
    # Hosts rewrite their system messages from turn to turn, so those are not lined up.
    spoken = [index for index, digest in enumerate(listed) if digest[0] != "s"]
    said = [listed[index] for index in spoken]
    known = [Checkpoint(*one) for one in memo.checkpoints]
    plan = await plans.make(tx.store, conversation, known, said, bisect_left(spoken, new_from))
    start = plan.checkpoints[-1]
    slots = await _slots(plan, spoken[start.size :], listed, conversation)
    if is_turn:
        first_edit = min((index for index, slot in slots.items() if slot.old), default=new_from)
        wanted = {index: slot for index, slot in slots.items() if index >= min(first_edit, new_from)}
        memo.has_gaps, slots = memo.has_gaps or len(wanted) < len(slots), wanted
    slots |= {index: Slot() for index in range(new_from, len(listed)) if index not in slots}
    missing = sorted(slots.keys() - given.keys())
    stop = missing[0] if missing else len(listed)
    for index, message in given.items():
        # A host may keep in its history what is stored, without the briefing or the reasoning that it first sent.
        as_stored = digests.of_text(message.role, message.text)
        message.listed_as = listed[index] + f" {as_stored}" * (not listed[index].startswith(as_stored))
        if listed[index][0] == "s" and index < new_from and await _is_new_prompt(conversation, message):
            slots[index] = Slot()
    doubted, memo.doubted, restored = memo.doubted, [], []
    if conversation and plan.rows and not (is_turn or start.size or turns(said[1:]) or len(said[0]) > CONTENT):
        # A first turn that comes again is taken for a retry or a regeneration, until the host sends another alone.
        is_first = turns([row.digest for row in plan.rows]) == 1 and all(change.old for change in plan.changes)
        is_doubtful = is_first and (plan.changes or tx.now - conversation.last_active_at > RETRY)
        if plan.matches:
            memo.doubted = (doubted + [row.id for row in plan.rows if is_doubtful])[:MAX_DOUBTED]
        else:
            restored = await _copies(doubted, plan.rows[0].position)
    placed = [(given[index], slots[index]) for index in sorted(slots) if index < stop]
    question = last_question(listed)
    earlier = {id(message) for index, message in given.items() if index < question}
    stored, withdrawn = await _store(tx, sent.conversation, conversation, restored + placed, earlier)

    if said and (new_from or missing or doubted):
        reached = {spoken[start.size + index]: plan.rows[place].position for index, place in plan.matches.items()}
        reached |= {at: given[at].position for at in slots if at < stop and (given[at].listed_as or "s")[0] != "s"}
        memo.checkpoints = [one for one in plan.checkpoints if one.size][-plans.CHECKPOINTS :]
        # The last turn is the likeliest to come back changed, so the start of it is a checkpoint too.
        for end in (min(question, stop), stop):
            if (size := bisect_left(spoken, end)) > (memo.checkpoints[-1].size if memo.checkpoints else 0):
                position = max([start.position, *(reached[at] for at in reached if at < end)])
                memo.checkpoints.append(plans.checkpoint(said[:size], position))
        query = "UPDATE conversation SET checkpoints = ? WHERE scope_id = ? AND name = ?"
        await tx.store.sql(query, json.dumps(vars(memo)), tx.scope_id, sent.conversation)
    # System messages are asked for too, but never first, because a batch may have room for only one message.
    asked = sorted(index for index in slots if index >= stop)[: bounds.BATCH - MAX_PROMPTS]
    span = range(max(stop - MAX_PROMPTS, 0), asked[-1]) if asked else ()
    prompts = [index for index in span if listed[index][0] == "s" and index not in slots]
    return Saved(stored, withdrawn, [*asked[:1], *sorted(asked[1:] + prompts)])


async def _slots(
    plan: Plan, indexes: list[int], listed: list[str], conversation: Conversation | None
) -> dict[int, Slot]:
    """The place of each message that the plan adds, by its index in the list."""
    slots, rows = {}, plan.rows
    for change in plan.changes:
        low = rows[change.before - 1].position if change.before else plan.checkpoints[-1].position
        for number, index in enumerate(indexes[one] for one in change.new):
            if change.is_summary:
                summary_id = f"summary:{listed[index][:CONTENT]}"
                if not await Message.exists(conversation=conversation, external_id=summary_id):
                    slots[index] = Slot(summary_id=summary_id)
            elif number < len(change.old):
                old = change.old[number:] if number == len(change.new) - 1 else change.old[number : number + 1]
                slots[index] = Slot(rows[old[0]].position, [rows[place].id for place in old])
            elif change.before < len(rows):
                slots[index] = Slot(low + (rows[change.before].position - low) * (number + 1) / (len(change.new) + 1))
            else:
                slots[index] = Slot()
    return slots


async def _is_new_prompt(conversation: Conversation | None, message: Message) -> bool:
    """Give a system message the id of its text, and say whether to store it. One that held only a briefing is not."""
    own_id, message.external_id = message.external_id, digests.system_id(message)
    same = Message.filter(conversation_id=conversation.id if conversation else 0, external_id=own_id, text=message.text)
    return bool(message.text.strip()) and not (own_id and await same.exists())


async def _copies(message_ids: list[int], before: float) -> list[tuple[Message, Slot]]:
    """Copy the turns that prove to have been said again, apart from what was forgotten or erased meanwhile."""
    rows = await ids.found(Message, message_ids)
    copies = [row.clone() for id in message_ids if (row := rows.get(id)) and row.withdrawn == row.replaced]
    for copy in copies:
        copy.update_from_dict({"withdrawn": False, "replaced": False, "external_id": None, "source_key": None})
    return [(copy, Slot(before * number / (len(copies) + 1))) for number, copy in enumerate(copies, 1)]


async def _store(
    tx: AgentTransaction,
    name: str,
    conversation: Conversation | None,
    placed: list[tuple[Message, Slot]],
    earlier: set[int],
) -> tuple[list[Message], int]:
    """Store each message that differs from the one in its place. Returns them, and how many gave way to them."""
    for message, slot in placed:
        message.position = slot.position
        if slot.summary_id:
            message.role, message.external_id, message.listed_as = MessageRole.SYSTEM, slot.summary_id, None
    old = await ids.found(Message, [id for _, slot in placed for id in slot.old])
    holders = await messages.by_external_id(tx.store, conversation, [message for message, _ in placed])
    new, kept, unnamed = [], set(), []
    for message, slot in placed:
        holder = holders.get(message.external_id or "")
        # A turn's messages belong to its own thought, so they take over no other turn's.
        rival = holder or (old.get(slot.old[0]) if slot.old and not message.thought_id else None)
        if rival and not rival.replaced and rival.id not in kept and _is_same(rival, message, id(message) in earlier):
            kept.add(rival.id)
            message.position = rival.position
            if (message.listed_as or "s")[0] != "s":
                query = "UPDATE message SET listed_as = ?, external_id = COALESCE(?, external_id) WHERE id = ?"
                await tx.store.sql(query, message.listed_as, message.external_id, rival.id)
            continue
        new.append(message)
        if holder:
            old[holder.id] = holder
            unnamed.append(holder.id)
            message.position = message.position or (0 if holder.replaced else holder.position)
    if gone := [message for message in old.values() if message.id not in kept and not message.replaced]:
        await extractions.interrupt(tx, tx.scope_id)
        await withdrawal.withdraw(tx, gone, replaced=True)
    if unnamed:
        await Message.filter(id__in=unnamed).update(external_id=None)
    stored = await messages.append(tx, name, new) if new else []
    return list({one.id: one for one in stored}.values()), len(gone)


def _is_same(stored: Message, given: Message, is_earlier: bool) -> bool:
    """Whether they differ only in what is never stored, such as a briefing or a secret."""
    if stored.role is not given.role:
        return False
    if not (stored.listed_as and given.listed_as):
        return "".join(speech.said(stored.role, stored.text).split()) == "".join(given.text.split())
    # To save room, hosts clear the results of earlier turns' tools.
    is_cleared = is_earlier and stored.role is MessageRole.TOOL
    return stored.listed_as[TEXT:CONTENT] == given.listed_as[TEXT:CONTENT] and (is_cleared or stored.text == given.text)
