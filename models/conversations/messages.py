"""Adding messages to a conversation."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from models import bounds, days, revisions, scopes, speech
from models.conversations import backlog
from models.db import idempotency, ids
from models.db.store import AgentTransaction, Store
from models.errors import invalid
from models.masking import SHORT_TEXT, masked
from models.pitfalls import learning
from models.plumbing.pacing import paced
from models.revisions import Source
from models.scopes import View
from models.tables.conversations import Conversation, Message, MessageRole, ToolCall
from models.tables.reflections import Experience


@dataclass(frozen=True)
class Draft:
    """A message as its sender gives it."""

    role: MessageRole
    text: str
    speaker: str | None = None
    created_at: datetime | None = None
    external_id: str | None = None
    payload: object = None
    tool_call: ToolCall | None = None


def checked_name(name: str) -> str:
    return bounds.label(name, "conversation", bounds.CONVERSATION)


def build(draft: Draft, now: datetime, zone: ZoneInfo) -> Message:
    """Check the draft, and make its row without storing it. Its text may be blank, as that of a tool call is."""
    own_id = draft.external_id
    return Message(
        role=draft.role,
        text=bounds.text(draft.text, "text", bounds.MESSAGE_TEXT, blank=True),
        speaker=bounds.text(draft.speaker or "", "speaker", bounds.SPEAKER, blank=True).strip() or None,
        created_at=bounds.past(days.earliest(draft.created_at or now, zone), "createdAt", now),
        utc_offset=days.given_offset(draft.created_at),
        external_id=None if own_id is None else bounds.text(own_id, "externalId", bounds.EXTERNAL_ID),
        payload_json=bounds.payload(draft.payload),
        **_call_columns(draft),
    )


def _call_columns(draft: Draft) -> dict[str, Any]:
    if not (call := draft.tool_call):
        return {}
    if draft.role is not MessageRole.TOOL:
        raise invalid("toolCall", "goes on a TOOL message, whose text is the call's output.")
    input = bounds.text(call.input, "input", bounds.MESSAGE_TEXT, blank=True)
    return {"tool": bounds.label(call.tool, "tool", bounds.TOOL), "tool_input": input, "failed": call.failed}


async def prepare(
    store: Store, view: View, drafts: Sequence[Draft], *, mask_secrets: bool, keep_payloads: bool = True
) -> list[Message]:
    """The rows to store for these drafts. An error names the draft's index.

    With `keep_payloads` the memory's own output stays in a payload, for a framework that needs that back.
    """
    now = store.now()

    def prepared(draft: Draft) -> Message:
        message = build(draft, now, view.zone)
        _leave_speech(message, draft, keep_payloads)
        if mask_secrets:
            message.text = masked(message.text)
            message.payload_json = message.payload_json and masked(message.payload_json)
            message.tool_input = message.tool_input and masked(message.tool_input)
        learning.classify(message)
        return message

    def is_slow(draft: Draft) -> bool:
        return bool(draft.payload) or len(draft.text + (draft.tool_call.input if draft.tool_call else "")) > SHORT_TEXT

    return await bounds.each(prepared, drafts, is_slow)


def _leave_speech(message: Message, draft: Draft, keep_payload: bool) -> None:
    """Take out of its text what its speaker did not say. Reasoning and pasted text are kept in the payload."""
    if draft.role is MessageRole.TOOL and not message.failed and speech.is_own_result(draft.text):
        message.update_from_dict({"text": "", "tool": None, "tool_input": None, "failed": None})
        message.payload_json = message.payload_json if keep_payload else None
        return
    message.text = speech.said(draft.role, draft.text)
    message.role = speech.true_role(draft.role, message.text)
    message.tool_input = message.tool_input and speech.without_echoes(message.tool_input)
    if draft.payload is None and draft.text != message.text != (own := speech.without_echoes(draft.text)):
        message.payload_json = bounds.payload({"role": draft.role.lower(), "content": own})
    elif not keep_payload and speech.may_echo(message.payload_json or ""):
        message.payload_json = bounds.payload(speech.data_without_echoes(draft.payload))


async def add(
    store: Store,
    view: View,
    conversation: str,
    drafts: Sequence[Draft],
    idempotency_key: str | None,
    thought: str | None,
    *,
    mask_secrets: bool,
) -> list[Message]:
    checked_name(conversation)
    bounds.count(drafts, "messages", bounds.BATCH)
    messages = await prepare(store, view, drafts, mask_secrets=mask_secrets)
    if not messages:
        return []
    request = [_digest(*pair) async for pair in paced(zip(drafts, messages, strict=True))] if idempotency_key else []

    def receipt(rows: list[Message]) -> list[int]:
        return [row.id for row in rows]

    async def work(tx: AgentTransaction) -> list[Message]:
        await link_thought(tx, messages, thought)
        return await idempotency.once(
            tx, idempotency_key, [conversation, request], lambda: append(tx, conversation, messages), receipt, replay
        )

    return await scopes.write(store, view, work)


async def link_thought(tx: AgentTransaction, messages: Sequence[Message], id: str | None) -> Experience | None:
    """Give the messages their turn's thought. One that the scope lacks, as after an erasure, is passed over."""
    query = "SELECT * FROM experience WHERE id = ? AND scope_id + 0 = ? AND kind = 'THOUGHT'"
    for thought in await tx.store.rows(Experience, query, ids.parse(id) or 0, tx.scope_id) if id else ():
        for message in messages:
            message.thought_id = thought.id
        return thought
    return None


async def replay(message_ids: list[int]) -> list[Message]:
    rows = await ids.found(Message, message_ids)
    if rows.keys() != set(message_ids):
        raise idempotency.erased()
    return [rows[id] for id in message_ids]


def _digest(draft: Draft, message: Message) -> str:
    """Stands for a draft in an idempotency receipt, so that a large request is not encoded again in its transaction."""
    head = repr((draft.role, draft.speaker, str(draft.created_at), draft.external_id)) + str(message.tool_call or "")
    return hashlib.sha256(f"{head}\0{message.text}\0{message.payload_json}".encode()).hexdigest()


async def append(tx: AgentTransaction, name: str, messages: Sequence[Message]) -> list[Message]:
    """Add to a conversation of the transaction's scope. A message whose external id is known is the stored one."""
    conversation = await find(tx.store, tx.scope_id, name)
    known = await by_external_id(tx.store, conversation, messages)
    results = [known.setdefault(one.external_id, one) if one.external_id else one for one in messages]
    if new := [message for message, result in zip(messages, results, strict=True) if result is message]:
        moment = max(message.created_at for message in new)
        conversation = conversation or Conversation(
            agent_id=tx.agent.id, scope_id=tx.scope_id, name=name, last_active_at=moment
        )
        conversation.last_active_at = max(conversation.last_active_at, moment)
        for message in new:
            message.position = message.position or conversation.last_position + 1
            conversation.last_position = max(conversation.last_position, math.ceil(message.position))
        backlog.add(tx, conversation, [message for message in new if not message.withdrawn])
        await _save(tx.store, conversation)
        for message in new:
            message.agent_id, message.scope_id, message.conversation_id = tx.agent.id, tx.scope_id, conversation.id
            message.revision = revisions.take(tx)
        await revisions.insert(tx, new)
        await revisions.publish(tx, Source.MESSAGE, new)
        await learning.learn(tx, new)
    return results


async def find(store: Store, scope_id: int, name: str) -> Conversation | None:
    query = "SELECT * FROM conversation WHERE scope_id = ? AND name = ?"
    return next(iter(await store.rows(Conversation, query, scope_id, checked_name(name))), None)


async def latest(store: Store, scope_id: int, name: str, count: int) -> dict[int, int | None]:
    """Return the ids of a conversation's last messages, each with that of its thought."""
    query = """SELECT id, thought_id FROM message
        WHERE conversation_id = (SELECT id FROM conversation WHERE scope_id = ? AND name = ?)
        AND NOT withdrawn ORDER BY position DESC, id DESC LIMIT ?"""
    return {row[0]: row[1] for row in await store.sql(query, scope_id, checked_name(name), count)}


async def _save(store: Store, conversation: Conversation) -> None:
    if conversation.pk:
        columns = ("last_active_at", "unread", "due_at", "is_bulk", "last_position")
        query = f"UPDATE conversation SET {' = ?, '.join(columns)} = ? WHERE id = ?"
        await store.sql(query, *(getattr(conversation, name) for name in columns), conversation.id)
    else:
        await conversation.save()


async def by_external_id(
    store: Store, conversation: Conversation | None, messages: Sequence[Message]
) -> dict[str, Message]:
    """The conversation's stored messages that have the external id of one of these."""
    wanted = {message.external_id for message in messages if message.external_id}
    query = f"SELECT * FROM message WHERE conversation_id = ? AND external_id IN ({', '.join('?' * len(wanted))})"
    stored = await store.rows(Message, query, conversation.id, *wanted) if conversation and wanted else []
    return {str(message.external_id): message for message in stored}
