"""Elysium as a memory that is given raw turns, and stores them as messages."""

from collections.abc import Sequence
from itertools import groupby

from bench.harness.client import BenchError
from bench.harness.memory import MESSAGES_ADD, TOP, Elysium, Note

SEARCH = """query($agent: String, $query: String!, $first: Int!, $thorough: Boolean! = false) {
  search(agent: $agent, query: $query, first: $first, thorough: $thorough) {
    degraded messages { relevance message { id role text createdAt } }
  }
}"""


def as_message(turn: Note) -> dict[str, str]:
    """A turn's text starts with its speaker and a colon. The turns of one session have the same time."""
    speaker, _, text = turn.text.partition(": ")
    return {"role": "USER", "speaker": speaker, "text": text, "createdAt": turn.as_input()["createdAt"]}


class Transcripts(Elysium):
    def save(self, agent: str, notes: Sequence[Note]) -> list[str]:
        ids: list[str] = []
        for session, turns in groupby(map(as_message, notes), lambda message: message["createdAt"]):
            stored = self.call(MESSAGES_ADD, agent=agent, conversation=session, messages=list(turns))
            ids += [message["id"] for message in stored["messagesAdd"]]
        return ids

    def search(self, agent: str, query: str) -> list[str]:
        result = self.call(SEARCH, agent=agent, query=query, first=TOP, thorough=self.thorough)["search"]
        if result["degraded"]:
            raise BenchError("A search was answered as `degraded`, so its figures would mislead. See /health.")
        return [hit["message"]["id"] for hit in result["messages"]]
