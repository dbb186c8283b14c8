"""Whether an extraction's prompt shows the note that a message makes untrue. If not, no model can supersede it."""

import re
from collections.abc import Iterator

from bench.datasets.conversations import Conversation
from bench.harness.memory import Elysium
from bench.harness.run import Run
from bench.harness.server import Server
from bench.harness.table import Row

TARGET = 0.9
# The update is read alone, and as the last of this many messages of the user.
BUSY_BATCH = 8

_ADD = """mutation($agent: String, $chat: String!, $messages: [MessageInput!]!) {
    messagesAdd(agent: $agent, conversation: $chat, messages: $messages) { id } }"""
_CLAIM = "mutation($agent: String) { extractionClaim(agent: $agent) { id prompt } }"
_ERASE = "mutation($agent: String, $chat: String!) { conversationErase(agent: $agent, conversation: $chat) }"
# A conversation is due at once with this many messages.
_FILLER = [{"role": "ASSISTANT", "text": "."}] * 20


def updates(run: Run) -> Iterator[Row]:
    if not run.beam:
        return
    with run.serve() as server:
        cases = [case for number, chat in enumerate(run.beam) for case in _cases(server, f"chat-{number}", chat)]
    alone, in_batch = (sum(column) / len(cases) for column in zip(*cases, strict=True))
    name = f"BEAM: the outdated note is in the extraction's prompt, of {len(cases)} updates"
    yield Row(name, f"{alone:.2f}", "", f"at least {TARGET}", alone >= TARGET)
    yield Row(f"The same, after {BUSY_BATCH - 1} other messages in the batch", f"{in_batch:.2f}")


def _cases(server: Server, agent: str, chat: Conversation) -> Iterator[tuple[bool, bool]]:
    """All the user's messages before an update are notes."""
    memory, ids = Elysium(server), list[str]()
    memory.create(agent)
    labels = [(question.evidence, question.outdated) for question in chat.questions if question.outdated]
    places = [(max(n for n, cited in enumerate(chat.citations) if cited & new), old) for new, old in labels]
    for at, old in sorted(places, key=lambda place: place[0]):
        ids += memory.save(agent, chat.notes[len(ids) : at])
        if outdated := {id for id, cited in zip(ids, chat.citations, strict=False) if cited & old}:
            memory.settle()
            texts = [note.text for note in chat.notes[max(at + 1 - BUSY_BATCH, 0) : at + 1]]
            yield bool(outdated & _shown(server, agent, texts[-1:])), bool(outdated & _shown(server, agent, texts))


def _shown(server: Server, agent: str, texts: list[str]) -> set[str]:
    """The ids of the notes in the prompt for these messages. Long ones are cut, so that they share one batch."""
    said = [{"role": "USER", "text": text[: 11_000 // len(texts)]} for text in texts]
    server.call(_ADD, agent=agent, chat="update", messages=said + _FILLER)
    prompt = server.call(_CLAIM, agent=agent)["extractionClaim"]["prompt"]
    server.call(_ERASE, agent=agent, chat="update")
    return set(re.findall(r"^- \[id (\d+), outcome", prompt, re.MULTILINE))
