"""The interface that the benchmarks use for a memory service, and Elysium's implementation of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol

from bench.harness.client import BenchError, Client

TOP = 10
BATCH = 1000

THOUGHT_OPEN = """mutation($agent: String, $situation: String!) {
  thoughtOpen(agent: $agent, situation: $situation) { thought { id } briefing { text } }
}"""
NOTE_SAVE = "mutation($agent: String, $note: NoteInput!) { noteSave(agent: $agent, note: $note) { note { id } } }"
MESSAGES_ADD = """mutation($agent: String, $conversation: String!, $messages: [MessageInput!]!) {
  messagesAdd(agent: $agent, conversation: $conversation, messages: $messages) { id }
}"""
SEARCH = """query($agent: String, $query: String!, $first: Int!) {
  search(agent: $agent, query: $query, first: $first) { degraded hits { score note { id kind text createdAt } } }
}"""
THOROUGH_SEARCH = SEARCH.replace("first: $first", "first: $first, thorough: true")


@dataclass(frozen=True)
class Note:
    text: str
    created_at: datetime | None = None
    kind: str = "OUTCOME"
    importance: int = 3
    status: str = "OPEN"

    def as_input(self) -> dict[str, Any]:
        fields = {"text": self.text, "kind": self.kind, "importance": self.importance, "status": self.status}
        return fields | ({"createdAt": self.created_at.isoformat()} if self.created_at else {})


class Memory(Protocol):
    def create(self, agent: str) -> None: ...

    def save(self, agent: str, notes: Sequence[Note]) -> list[str]:
        """The notes' ids, in order."""

    def settle(self) -> None:
        """Waits for the work that saves have left to the background."""

    def search(self, agent: str, query: str) -> list[str]:
        """The ids of the top ten, best first."""


class Elysium:
    def __init__(self, client: Client, thorough: bool = False, scope: str | None = None) -> None:
        self.client = client
        self.thorough = thorough
        self._scope = scope
        self._search = THOROUGH_SEARCH if thorough else SEARCH

    def call(self, document: str, /, **variables: Any) -> Any:
        """`Client.call` in the scope. The documents do not name one, because the baseline release gets them too."""
        if self._scope:
            document = document.replace("$agent: String", "$agent: String, $scope: String")
            document = document.replace("agent: $agent", "agent: $agent, scope: $scope")
            variables["scope"] = self._scope
        return self.client.call(document, **variables)

    def create(self, agent: str) -> None:
        self.client.call("mutation($name: String!) { agentCreate(name: $name) { id } }", name=agent)

    def erase(self, agent: str) -> None:
        self.client.call("mutation($name: String!) { agentErase(name: $name) }", name=agent)

    def save(self, agent: str, notes: Sequence[Note]) -> list[str]:
        document = """mutation($agent: String, $notes: [NoteInput!]!) {
          notesSave(agent: $agent, notes: $notes) { note { id } }
        }"""
        ids: list[str] = []
        for start in range(0, len(notes), BATCH):
            batch = [note.as_input() for note in notes[start : start + BATCH]]
            ids += [saved["note"]["id"] for saved in self.call(document, agent=agent, notes=batch)["notesSave"]]
        return ids

    def settle(self) -> None:
        self.client.settle()

    def search(self, agent: str, query: str) -> list[str]:
        result = self.call(self._search, agent=agent, query=query, first=TOP)["search"]
        if result["degraded"]:
            raise BenchError("A search was answered as `degraded`, so its figures would mislead. See /health.")
        return [hit["note"]["id"] for hit in result["hits"]]
