"""The methods for messages and conversations."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from elysium_client._api import bounds, methods, operations
from elysium_client._api.results import Experience, Message
from elysium_client._conversations import calls, shapes
from elysium_client._conversations.shapes import Entry
from elysium_client._methods import call
from elysium_client._requests import encode
from elysium_client._subscriptions import log
from elysium_client.errors import InvalidError

# A JSON value takes at least two characters, so this respects the server's limits on bytes and on values.
_BATCH_CHARACTERS = 490_000


class Conversations(methods.Conversations):
    @call
    async def add_messages(
        self, messages: Iterable[object], conversation: str, *, append: bool = False
    ) -> list[Message]:
        """Stores a chat in OpenAI's, Anthropic's or Gemini's shape, as dicts or SDK objects, and returns what was new.

        It also takes the messages of LangChain, Pydantic AI and the Agents SDK.
        Pass the whole transcript each turn, a window on it, or only the new turn. What is already stored is left out,
        and what was edited or regenerated is withdrawn. With `append`, every message without an id of its own is new,
        even if it repeats what came before.
        """
        entries = read_all(messages)
        has_ids = shapes.has_own_ids(entries)
        ids = [entry.own_id if has_ids else None for entry in entries]
        stored, _ = await self._save(conversation, entries, ids, 0 if append else None, has_ids)
        if not (stored or has_ids) and sum(entry.role == "USER" for entry in entries) < 2:
            log.warning("add_messages was given the same turn again. If it was said twice, pass append=True.")
        return stored

    async def _save(
        self,
        conversation: str,
        entries: Sequence[Entry],
        ids: Sequence[str | None],
        new_from: int | None,
        has_own_ids: bool = False,
        **turn: Any,
    ) -> tuple[list[Message], Experience | None]:
        """Sends the digests with the last turn, and then whatever else the server lacks, in batches."""
        question = max((at for at, entry in enumerate(entries) if entry.role == "USER"), default=0)
        prompts = [at for at, entry in enumerate(entries[: question or None]) if entry.role == "SYSTEM"]
        start = max(question - 1, 0) if new_from is None else new_from
        wanted = sorted({*prompts[:2], *prompts[-2:], *range(start, len(entries))})
        # The ids of a turn's messages make a retry safe by themselves.
        sent: dict[str, Any] = turn | {"retry": True} if turn else {"idempotency_key": None}
        digests = " ".join(entry.digest(has_own_ids) for entry in entries)
        stored: list[Message] = []
        while True:
            await self._match_calls(conversation, entries, wanted)
            batch = first_batch(entries[at].as_input(ids[at]) for at in wanted)
            sent |= {"messages": batch, "indexes": wanted[: len(batch)], "new_from": new_from}
            with sending([entries[at].index for at in wanted]):
                saved = await self._run(operations.SAVE_TRANSCRIPT, conversation=conversation, digests=digests, **sent)
            stored += saved.messages
            if not (wanted := saved.missing):
                return stored, saved.thought
            new_from = None if new_from is None else max(new_from, wanted[0])

    async def _match_calls(self, conversation: str, entries: Sequence[Entry], wanted: Iterable[int]) -> None:
        """Gives each result its call. If one of the `wanted` is left without, that may be among the last stored."""
        calls.pair(entries)
        if any((result := entries[at].result) and result.call.input is None for at in wanted):
            earlier: list[Entry] = []
            for message in (await self._run(operations.MESSAGES, conversation=conversation, newest_first=True)).nodes:
                with suppress(ValueError):
                    earlier[:0] = shapes.read(message.payload)
            calls.pair([*earlier, *entries])


def check_name(conversation: object) -> None:
    """For a caller that would otherwise hear of a bad name from the server only after its model has answered."""
    name = conversation if isinstance(conversation, str) else ""
    if not (name.strip() and name.isprintable() and len(name) <= bounds.CONVERSATION):
        problem = f"A conversation's name must be one line of text, of up to {bounds.CONVERSATION} characters."
        raise InvalidError(problem, {"field": "conversation"})


def read_all(messages: Iterable[object]) -> list[Entry]:
    if shapes.is_one_item(messages):
        raise InvalidError("`messages` must be a list. Put a single message in one.", {"field": "messages"})
    entries: list[Entry] = []
    for index, item in enumerate(messages):
        with reading(index):
            for entry in shapes.read(item):
                entry.index = index
                entries.append(entry)
    return entries


@contextmanager
def reading(index: int) -> Iterator[None]:
    """Names an item that cannot be read by its place in the caller's list."""
    try:
        yield
    except ValueError as error:
        raise InvalidError(f"At index {index}: the item {error}", {"field": "messages", "index": index}) from None


@contextmanager
def sending(indexes: Sequence[int]) -> Iterator[None]:
    """Does the same for a message that the server refuses, given the index of each message's item."""
    try:
        yield
    except InvalidError as error:
        if (at := error.extensions.get("index")) is None:
            raise
        cause = re.sub(r"^At index \d+: ", "", error.message)
        raise InvalidError(f"At index {indexes[at]}: {cause}", error.extensions | {"index": indexes[at]}) from None


def first_batch(inputs: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    batch: list[dict[str, Any]] = []
    size = 0
    for message in inputs:
        size += len(encode(message))
        if batch and (len(batch) == bounds.BATCH or size > _BATCH_CHARACTERS):
            break
        batch.append(message)
    return batch
