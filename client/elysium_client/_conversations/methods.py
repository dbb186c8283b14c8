"""The methods for messages and conversations."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from elysium_client._api import bounds, methods, operations
from elysium_client._api.results import Message
from elysium_client._conversations import shapes, transcripts
from elysium_client._conversations.shapes import Entry
from elysium_client._methods import call
from elysium_client._requests import encode
from elysium_client._subscriptions import log
from elysium_client.errors import InvalidError

# A JSON value takes at least two characters, so this respects the server's limits on bytes and on values.
_BATCH_CHARACTERS = 490_000

# Each `MessageInput`, after the index of the caller's item that it came from.
Inputs = list[tuple[int, dict[str, Any]]]


class Conversations(methods.Conversations):
    @call
    async def add_messages(
        self, messages: Iterable[object], conversation: str, *, append: bool = False
    ) -> list[Message]:
        """Stores a chat in OpenAI's or Anthropic's shape, as dicts or SDK objects, and returns the messages it sent.

        It also takes the messages of LangChain, Pydantic AI and the Agents SDK.
        Pass the whole transcript each turn, or only the new turn: what is already stored is left out. With `append`,
        every message without an id of its own is new, even if it repeats what came before.
        """
        indexes, entries = read_all(messages)
        if transcripts.has_own_ids(entries):
            new: Mapping[int, str | None] = dict(enumerate(transcripts.ids(entries)))
        elif append:
            new = dict.fromkeys(range(len(entries)))
        else:
            new = transcripts.unsent(entries, await self._stored(conversation))
            if not new and sum(entry.role == "USER" for entry in entries) < 2:
                log.warning("add_messages was given the same turn again. If it was said twice, pass append=True.")
        return await self._send(conversation, [(indexes[at], entries[at].as_input(id)) for at, id in new.items()])

    async def _send(self, conversation: str, inputs: Inputs, thought: str | None = None) -> list[Message]:
        """`thought` is the id of the thought that these messages make up, which is erased with them."""
        return [message for batch in _batches(inputs) for message in await self._add(conversation, batch, thought)]

    async def _stored(self, conversation: str) -> transcripts.Stored:
        found = await self._run(operations.CONVERSATION_ENDS, conversation=conversation)
        opening, ending = ([node["externalId"] for node in found[end]["nodes"]] for end in ("opening", "ending"))
        return transcripts.Stored(opening, ending[::-1], found["opening"]["totalCount"])

    async def _add(self, conversation: str, batch: Inputs, thought: str | None) -> list[Message]:
        inputs = [message for _, message in batch]
        # Ids make a retry safe by themselves.
        safely = {"retry": True} if all(message["externalId"] for message in inputs) else {"idempotency_key": None}
        try:
            return await self._run(
                operations.ADD_MESSAGES, conversation=conversation, messages=inputs, thought=thought, **safely
            )
        except InvalidError as error:
            if (at := error.extensions.get("index")) is None:
                raise
            cause = re.sub(r"^At index \d+: ", "", error.message)
            raise InvalidError(
                f"At index {batch[at][0]}: {cause}", error.extensions | {"index": batch[at][0]}
            ) from None


def check_name(conversation: object) -> None:
    """For a caller that would otherwise hear of a bad name from the server only after its model has answered."""
    name = conversation if isinstance(conversation, str) else ""
    if not (name.strip() and name.isprintable() and len(name) <= bounds.CONVERSATION):
        problem = f"A conversation's name must be one line of text, of up to {bounds.CONVERSATION} characters."
        raise InvalidError(problem, {"field": "conversation"})


def read_all(messages: Iterable[object]) -> tuple[list[int], list[Entry]]:
    """Each entry, and the index of its item."""
    if shapes.is_one_item(messages):
        raise InvalidError("`messages` must be a list. Put a single message in one.", {"field": "messages"})
    indexes: list[int] = []
    entries: list[Entry] = []
    for index, item in enumerate(messages):
        with reading(index):
            entries += shapes.read(item)
        indexes += [index] * (len(entries) - len(indexes))
    return indexes, entries


@contextmanager
def reading(index: int) -> Iterator[None]:
    """Names an item that cannot be read by its place in the caller's list."""
    try:
        yield
    except ValueError as error:
        raise InvalidError(f"At index {index}: the item {error}", {"field": "messages", "index": index}) from None


def _batches(inputs: Inputs) -> Iterator[Inputs]:
    lengths = [len(encode(message)) for _, message in inputs]
    start = size = 0
    for end, length in enumerate(lengths):
        if end > start and (end - start == bounds.BATCH or size + length > _BATCH_CHARACTERS):
            yield inputs[start:end]
            start, size = end, 0
        size += length
    if inputs:
        yield inputs[start:]
