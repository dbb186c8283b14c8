"""The methods for messages and conversations."""

import re
from collections.abc import AsyncGenerator, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from elysium_client._base import Base
from elysium_client._conversations import shapes, transcripts
from elysium_client._conversations.shapes import Turn
from elysium_client._fragments import build
from elysium_client._methods import call, stream
from elysium_client._requests import encode
from elysium_client._results import Conversation, Message
from elysium_client._subscriptions import log
from elysium_client.errors import InvalidError, NotFoundError

_NAME_CHARACTERS = 255
_BATCH_MESSAGES = 1_000
# A JSON value takes at least two characters, so this respects the server's limits on bytes and on values.
_BATCH_CHARACTERS = 490_000

# Each `MessageInput`, after the index of the caller's item that it came from.
Inputs = list[tuple[int, dict[str, Any]]]


class Conversations(Base):
    @call
    async def add_messages(
        self, messages: Iterable[object], conversation: str, *, append: bool = False
    ) -> list[Message]:
        """Stores a chat in OpenAI's or Anthropic's shape, as dicts or SDK objects, and returns the messages it sent.

        It also takes the messages of LangChain, Pydantic AI and the Agents SDK.
        Pass the whole transcript each turn, or only the new turn: what is already stored is left out. With `append`,
        every message without an id of its own is new, even if it repeats what came before.
        """
        indexes, turns = read_all(messages)
        if transcripts.has_own_ids(turns):
            new: Mapping[int, str | None] = dict(enumerate(transcripts.ids(turns)))
        elif append:
            new = dict.fromkeys(range(len(turns)))
        else:
            new = transcripts.unsent(turns, await self._stored(conversation))
            if not new and sum(turn.role == "USER" for turn in turns) < 2:
                log.warning("add_messages was given the same turn again. If it was said twice, pass append=True.")
        return await self._send(conversation, [(indexes[at], turns[at].as_input(id)) for at, id in new.items()])

    async def _send(self, conversation: str, inputs: Inputs) -> list[Message]:
        return [message for batch in _batches(inputs) for message in await self._add(conversation, batch)]

    async def _stored(self, conversation: str) -> transcripts.Stored:
        operation = """query($agent: String, $name: String!) {
            opening: messages(agent: $agent, conversation: $name, first: 10) { totalCount nodes { externalId } }
            ending: messages(agent: $agent, conversation: $name, first: 100, newestFirst: true) {
                nodes { externalId } } }"""
        found = await self._requests.send(operation, {"agent": self._agent, "name": conversation}, retry=True)
        opening, ending = ([node["externalId"] for node in found[end]["nodes"]] for end in ("opening", "ending"))
        return transcripts.Stored(opening, ending[::-1], found["opening"]["totalCount"])

    async def _add(self, conversation: str, batch: Inputs) -> list[Message]:
        operation = """mutation($agent: String, $name: String!, $messages: [MessageInput!]!, $key: String) {
            messagesAdd(agent: $agent, conversation: $name, messages: $messages, idempotencyKey: $key) {
                ...Message } }"""
        inputs = [message for _, message in batch]
        try:
            # Ids make a retry safe by themselves.
            if all(message["externalId"] for message in inputs):
                added = await self._request(operation, name=conversation, messages=inputs)
            else:
                added = await self._idempotent(operation, None, name=conversation, messages=inputs)
        except InvalidError as error:
            if (at := error.extensions.get("index")) is None:
                raise
            cause = re.sub(r"^At index \d+: ", "", error.message)
            raise InvalidError(
                f"At index {batch[at][0]}: {cause}", error.extensions | {"index": batch[at][0]}
            ) from None
        return [build(Message, message) for message in added]

    @stream
    def messages(self, conversation: str, *, newest_first: bool = False) -> AsyncGenerator[Message, None]:
        """A conversation's messages in order, with their payloads. One that does not exist is empty."""
        operation = """query($agent: String, $name: String!, $back: Boolean!, $after: String) {
            messages(agent: $agent, conversation: $name, newestFirst: $back, first: 50, after: $after) {
                nodes { ...Message payload } pageInfo { hasNextPage endCursor } } }"""
        return self._pages(Message, operation, name=conversation, back=newest_first)

    @call
    async def sources(self, note: str) -> list[Message]:
        """The messages that the note with this id was extracted from."""
        if found := await self._request("query($id: ID!) { note(id: $id) { sources { ...Message } } }", id=note):
            return [build(Message, message) for message in found["sources"]]
        raise NotFoundError("There is no such note. Check `note`.", {"field": "note"})

    @stream
    def conversations(self, *, all_scopes: bool = False) -> AsyncGenerator[Conversation, None]:
        """The conversations of this client's scope, or those that have none, the last added to first."""
        operation = """query($agent: String, $all: Boolean!, $after: String) {
            conversations(agent: $agent, allScopes: $all, first: 100, after: $after) {
                nodes { ...Conversation } pageInfo { hasNextPage endCursor } } }"""
        return self._pages(Conversation, operation, all=all_scopes)

    @call
    async def erase_conversation(self, conversation: str) -> int:
        """Deletes a conversation for good, and returns how many messages it had. The key must be one that may erase."""
        operation = "mutation($agent: String, $name: String!) { conversationErase(agent: $agent, conversation: $name) }"
        return int(await self._request(operation, retry=False, name=conversation))

    @call
    async def erase_message(self, id: str) -> None:
        """Deletes a message for good. The key must be one that may erase."""
        await self._request("mutation($id: ID!) { messageErase(id: $id) }", retry=False, id=id)


def check_name(conversation: object) -> None:
    """For a caller that would otherwise hear of a bad name from the server only after its model has answered."""
    name = conversation if isinstance(conversation, str) else ""
    if not (name.strip() and name.isprintable() and len(name) <= _NAME_CHARACTERS):
        problem = f"A conversation's name must be one line of text, of up to {_NAME_CHARACTERS} characters."
        raise InvalidError(problem, {"field": "conversation"})


def read_all(messages: Iterable[object]) -> tuple[list[int], list[Turn]]:
    """Each turn, and the index of its item."""
    if shapes.is_one_item(messages):
        raise InvalidError("`messages` must be a list. Put a single message in one.", {"field": "messages"})
    indexes: list[int] = []
    turns: list[Turn] = []
    for index, item in enumerate(messages):
        with reading(index):
            turns += shapes.read(item)
        indexes += [index] * (len(turns) - len(indexes))
    return indexes, turns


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
        if end > start and (end - start == _BATCH_MESSAGES or size + length > _BATCH_CHARACTERS):
            yield inputs[start:end]
            start, size = end, 0
        size += length
    if inputs:
        yield inputs[start:]
