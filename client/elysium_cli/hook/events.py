"""What the hook does for each event: it briefs, recalls or stores."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from elysium_cli.connection import Failure
from elysium_cli.hook import context, transcript
from elysium_cli.hook.server import Server
from elysium_cli.hook.sessions import Session, Sessions
from elysium_cli.hook.transcript import Checkpoint, Message

CONVERSATION_PREFIX = "claude-code:"
MAX_QUERY = 32_000
MAX_NOTES = 6
MAX_MESSAGES = 4
# Progress is saved after each batch, so a backlog that takes longer than one run has is stored over several.
BATCH_MESSAGES = 50
BATCH_CHARACTERS = 100_000
BATCH_BYTES_READ = 8 * 1024 * 1024

_BRIEF = """query($agent: String) { briefing(agent: $agent, maxCharacters: 8000) {
    text pendingReflection { id } openPromises { id version } lessons { id version } memories { id version } } }"""
# It asks for more than is shown, because the session's own messages often match best, and are left out.
_SEARCH = """query($agent: String, $query: String!) { search(agent: $agent, query: $query, first: 20) {
    hits { note { id version isDiscredited line(width: 600) } }
    messages { message { id externalId conversation role text line(width: 600) } } } }"""
_ADD = """mutation($agent: String, $conversation: String!, $messages: [MessageInput!]!) {
    messagesAdd(agent: $agent, conversation: $conversation, messages: $messages) { __typename } }"""


class Hook:
    def __init__(self, server: Server, event: Mapping[str, Any]) -> None:
        self.server, self.event = server, event
        self.sessions = Sessions(server.url, server.key, server.agent, server.scope)
        self.session = self.sessions.open(event["session_id"], Path(event.get("transcript_path") or "").expanduser())

    def answer(self) -> str | None:
        """Handles the event, and returns the text to add to Claude's context, if any."""
        match self.event:
            case {"hook_event_name": "SessionStart"}:
                return self.brief(compacted=self.event.get("source") == "compact")
            case {"hook_event_name": "UserPromptSubmit", "prompt": str(prompt)}:
                return self.recall(prompt)
            case {"hook_event_name": "Stop" | "SessionEnd"}:
                self.store()
        return None

    def brief(self, *, compacted: bool) -> str | None:
        if compacted:
            self.session.seen.clear()
        # This comes before any request, so that a later session can store this one if the server stays down.
        self.sessions.save(self.session)
        briefing = self.server(_BRIEF)["briefing"]
        if not (briefing["text"] or briefing["pendingReflection"]):
            return None
        text = context.briefing(briefing["text"], self.server.scope, bool(briefing["pendingReflection"]))
        notes = [*briefing["openPromises"], *briefing["lessons"], *briefing["memories"]]
        self._mark_seen(note for note in notes if f"[id {note['id']}," in text)
        return text

    def recall(self, prompt: str) -> str | None:
        if not (query := transcript.spoken(prompt)[:MAX_QUERY]):
            return None
        found, seen = self.server(_SEARCH, query=query)["search"], set(self.session.seen)
        best = [hit["note"] for hit in found["hits"] if not hit["note"]["isDiscredited"]][:MAX_NOTES]
        said = (hit["message"] for hit in found["messages"] if hit["message"]["role"] in ("USER", "ASSISTANT"))
        # A prompt that was asked before tells Claude nothing, unlike the reply to it.
        messages = [one for one in said if _name(one) not in seen and one["text"] != query][:MAX_MESSAGES]
        if not (shown := [note for note in best if _name(note) not in seen] + messages):
            return None
        self._mark_seen(shown)
        return context.matches([one["line"] for one in shown])

    def store(self) -> None:
        """Stores this session's new messages, and then those that other sessions left behind."""
        self.sessions.save(self.session)
        sessions = [self.session, *self.sessions.others(self.session)]
        # A session that was forked starts with a copy of another's messages.
        stored = {id for session in sessions for id in session.stored}
        for session in sessions:
            for messages, checkpoint in _batches(session, stored):
                if messages:
                    self._send(messages, CONVERSATION_PREFIX + session.id)
                session.checkpoint = checkpoint
                session.stored += (ids := [message["externalId"] for message in messages])
                session.seen += ids
                self.sessions.save(session)

    def _send(self, messages: list[Message], conversation: str) -> None:
        try:
            self.server(_ADD, conversation=conversation, messages=messages)
        except Failure as failure:
            if failure.code != "INVALID":
                raise
            # The server refuses a time that it cannot read, or that is ahead of its own clock.
            self.server(_ADD, conversation=conversation, messages=[one | {"createdAt": None} for one in messages])

    def _mark_seen(self, shown: Iterable[Mapping[str, Any]]) -> None:
        self.session.seen = list(dict.fromkeys([*self.session.seen, *map(_name, shown)]))
        self.sessions.save(self.session)


def _name(shown: Mapping[str, Any]) -> str:
    """Names a note or a message. A note that has been edited is worth showing again."""
    if "version" in shown:
        return f"note {shown['id']}, version {shown['version']}"
    return (shown["conversation"].startswith(CONVERSATION_PREFIX) and shown["externalId"]) or f"message {shown['id']}"


def _batches(session: Session, stored: set[str]) -> Iterator[tuple[list[Message], Checkpoint]]:
    """The messages that are not in `stored`, to which they are added. Each batch comes with the checkpoint after it."""
    path, batch, characters = Path(session.transcript), [], 0
    start = end = session.checkpoint
    if not path.is_file():
        return
    for message, end in transcript.read(path, start):
        if message and message["externalId"] not in stored:
            stored.add(message["externalId"])
            batch.append(message)
            characters += len(message["text"])
        is_full = len(batch) == BATCH_MESSAGES or characters > BATCH_CHARACTERS
        if is_full or end.offset - start.offset > BATCH_BYTES_READ:
            yield batch, end
            batch, characters, start = [], 0, end
    if end != start:
        yield batch, end
