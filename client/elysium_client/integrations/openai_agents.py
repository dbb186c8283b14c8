"""A session of the OpenAI Agents SDK, kept as a conversation. It needs the extra `openai-agents`.

The conversation is only ever added to. Popping an item or clearing the session adds a marker, which is a message
without text, and the session is what remains when the conversation is read backwards with its markers applied. The SDK
does both by itself, to retry a request or to compact a history, and neither should make an agent forget.
"""

import json
import re
import uuid
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import aclosing
from itertools import zip_longest
from typing import Any

from agents import TResponseInputItem
from agents.memory import SessionSettings, await_session_mutation, resolve_session_limit

from elysium_client import AsyncClient, Client, Message
from elysium_client._api import bounds, operations
from elysium_client._awaited import Awaited
from elysium_client._conversations import shapes
from elysium_client._conversations.methods import check_name, first_batch, reading, sending

__all__ = ["ElysiumSession"]

# External ids say what a message is. An item that is too large for one message has several parts.
_PART = re.compile(r"item:(?P<name>\w+):\d+/(?P<count>\d+)")
_POPPED = "popped:"
_CLEARED = "cleared:"
# Escaping can double the length of ASCII JSON, and two quotation marks surround it.
_PART_CHARACTERS = bounds.PAYLOAD_BYTES // 2 - 1


class ElysiumSession:
    """The history of the conversation `session_id`, in the client's scope. Either client will do."""

    def __init__(
        self, session_id: str, client: Client | AsyncClient, *, session_settings: SessionSettings | None = None
    ) -> None:
        check_name(session_id)
        self.session_id = session_id
        self.session_settings = session_settings
        self._memory = Awaited(client)

    async def get_items(self, limit: int | None = None) -> list[TResponseInputItem]:
        """The last `limit` items, or all of them, the oldest first."""
        wanted = resolve_session_limit(limit, self.session_settings)
        latest = await self._memory.run_async(self._latest, wanted)
        return [item for _, item in reversed(latest)]

    async def add_items(self, items: list[TResponseInputItem]) -> None:
        """Adds all of them, even those that repeat earlier ones."""
        read = []
        for index, item in enumerate(items):
            with reading(index):
                read.append(_read(item))
        await await_session_mutation(self._memory.run_async(self._add, read))

    async def pop_item(self) -> TResponseInputItem | None:
        """Takes the last item out of the session. It stays in the memory."""
        return await await_session_mutation(self._memory.run_async(self._pop))

    async def clear_session(self) -> None:
        """Empties the session. What was said stays in the memory, until `erase_conversation`."""
        await await_session_mutation(self._memory.run_async(self._clear))

    async def _add(self, items: list[tuple[Any, list[shapes.Entry]]]) -> None:
        memory, entries = self._memory, [entry for _, said in items for entry in said]
        await memory._match_calls(self.session_id, entries, range(len(entries)))
        inputs = [(index, message) for index, item in enumerate(items) for message in _inputs(*item)]
        while batch := first_batch(message for _, message in inputs):
            with sending([index for index, _ in inputs]):
                await memory._run(operations.ADD_MESSAGES, retry=True, conversation=self.session_id, messages=batch)
            del inputs[: len(batch)]

    async def _pop(self) -> TResponseInputItem | None:
        while latest := await self._latest(1):
            [(name, item)] = latest
            if await self._mark(_POPPED + name):
                return item
        return None

    async def _clear(self) -> None:
        if await self._latest(1):
            await self._mark(_CLEARED + uuid.uuid4().hex)

    async def _mark(self, external_id: str) -> bool:
        """False if another caller added this marker first. The server stores one message for an id, and returns it."""
        marker = {"role": "SYSTEM", "text": "", "externalId": external_id, "payload": {"by": uuid.uuid4().hex}}
        [payload] = await self._memory._run(
            operations.ADD_MARKER, retry=True, conversation=self.session_id, marker=marker
        )
        return bool(payload == marker["payload"])

    async def _latest(self, limit: int | None) -> list[tuple[str, TResponseInputItem]]:
        """The name and the content of each of the last items, the newest first."""
        latest: list[tuple[str, TResponseInputItem]] = []
        popped: set[str] = set()
        parts: dict[str, list[Message]] = defaultdict(list)
        async with aclosing(self._memory.messages(self.session_id, newest_first=True)) as messages:
            while (limit is None or len(latest) < limit) and (message := await anext(messages, None)):
                id = message.external_id or message.id
                if id.startswith(_CLEARED):
                    break
                if id.startswith(_POPPED):
                    popped.add(id.removeprefix(_POPPED))
                elif part := _PART.fullmatch(id):
                    name = part["name"]
                    parts[name].insert(0, message)
                    # An item of which a part was erased, or never arrived, is left out.
                    if len(parts[name]) == int(part["count"]) and name not in popped:
                        latest.append((name, _item(parts.pop(name))))
                elif message.withdrawn or shapes.digest(id) in popped:
                    continue
                elif message.role in ("USER", "ASSISTANT") and message.text:
                    # It was added in another way, so its payload may be in a shape that the SDK does not take.
                    latest.append((shapes.digest(id), {"role": message.role.lower(), "content": message.text}))
        return latest


def _read(item: object) -> tuple[Any, list[shapes.Entry]]:
    """The SDK needs every item back, even one of a type that is new, or a bare reference to one that OpenAI keeps."""
    plain = shapes.plain(item)
    try:
        return plain, shapes.read(plain)
    except ValueError:
        if not isinstance(plain, dict) or plain.get("role") or not (plain.get("type") or plain.get("id")):
            raise
        return plain, shapes.read({"type": "item_reference"})


def _inputs(plain: Any, said: list[shapes.Entry]) -> Iterator[dict[str, Any]]:
    """The messages for an item. They keep even a large image whole, since the model will be sent it again."""
    encoded, name = json.dumps(plain), uuid.uuid4().hex
    pieces = [encoded[start : start + _PART_CHARACTERS] for start in range(0, len(encoded), _PART_CHARACTERS)]
    parts = list(zip_longest(said, [plain] if len(pieces) == 1 else pieces))
    for number, (entry, payload) in enumerate(parts, 1):
        message = (entry or shapes.Entry(said[0].role, "", ())).as_input(f"item:{name}:{number}/{len(parts)}")
        yield message | {"payload": payload, "createdAt": None}


def _item(parts: Sequence[Message]) -> Any:
    first = parts[0].payload
    return json.loads("".join(part.payload or "" for part in parts)) if isinstance(first, str) else first
