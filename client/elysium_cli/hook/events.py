"""What the hook does for each event: it briefs, opens a thought, advises or stores."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from elysium_cli.connection import Failure
from elysium_cli.hook import context, transcript
from elysium_cli.hook.server import Server
from elysium_cli.hook.sessions import Session, Sessions
from elysium_cli.hook.transcript import Checkpoint, Message, digest

CONVERSATION_PREFIX = "claude-code:"
MAX_QUERY = 32_000
# Progress is saved after each batch, so a backlog that takes longer than one run has is stored over several.
BATCH_MESSAGES = 50
BATCH_CHARACTERS = 100_000
BATCH_BYTES_READ = 8 * 1024 * 1024

_BRIEF = "query($agent: String) { briefing(agent: $agent) { text pendingReflection { scope } } }"
_TAKES = "$agent: String, $situation: String!, $conversation: String, $inContext: Int!"
_MATCHING = (
    "agent: $agent, situation: $situation, conversation: $conversation, inContext: $inContext, matchesOnly: true"
)
_THINK = f"mutation({_TAKES}) {{ thoughtOpen({_MATCHING}) {{ recorded thought {{ id }} briefing {{ text }} }} }}"
_RECALL = f"query({_TAKES}) {{ briefing({_MATCHING}) {{ text }} }}"
_ADVISE = """query($agent: String, $tool: String, $input: String, $error: String) {
    pitfalls(agent: $agent, tool: $tool, input: $input, error: $error) { fix text } }"""
_ADD = """mutation($agent: String, $conversation: String!, $messages: [MessageInput!]!, $thought: ID) {
    messagesAdd(agent: $agent, conversation: $conversation, messages: $messages, thought: $thought) { __typename } }"""
_SETTLE = "mutation($id: ID!, $result: String) { experienceSettle(id: $id, result: $result) { id } }"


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
                return self.think(transcript.spoken(prompt))
            case {"hook_event_name": "PostToolUseFailure", "tool_name": str(tool), "error": str(error)}:
                return None if self.event.get("is_interrupt") else self.advise(tool, error)
            case {"hook_event_name": "Stop" | "SessionEnd"}:
                self.store(transcript.spoken(str(self.event.get("last_assistant_message") or "")))
        return None

    def brief(self, *, compacted: bool) -> str | None:
        self.session.seen = []
        self.session.in_context = 0 if compacted else self.session.in_context
        # This comes before any request, so that a later session can store this one if the server stays down.
        self.sessions.save(self.session)
        briefing = self.server(_BRIEF)["briefing"]
        # A scope may be told of the agent's reflection, which it cannot carry out.
        lines, waits = self._unseen(briefing["text"]), bool((briefing["pendingReflection"] or {}).get("scope"))
        opening = context.opening(self.server.scope, self.server.agent, waits)
        return context.framed([opening, *lines]) if lines or waits else None

    def think(self, prompt: str) -> str | None:
        """Opens a thought. A prompt that was all pasted, or a key that cannot write, only gets the matches."""
        if not prompt:
            return None
        place = {"conversation": CONVERSATION_PREFIX + self.session.id, "inContext": self.session.in_context}
        situation, found = transcript.without_pastes(prompt), None
        if situation and (found := self._unless("FORBIDDEN", _THINK, situation=_fitted(situation), **place)):
            found = found["thoughtOpen"]
            self.session.open_thoughts |= {found["thought"]["id"]: digest(situation)} if found["recorded"] else {}
        lines = self._unseen((found or self.server(_RECALL, situation=_fitted(prompt), **place))["briefing"]["text"])
        return context.framed([context.MATCHES, *lines]) if lines else None

    def advise(self, tool: str, error: str) -> str | None:
        """Returns what fixed this failure before. The failure itself is stored later, with its turn."""
        input = transcript.input_of(tool, self.event.get("tool_input"))
        found = self.server(_ADVISE, tool=tool, input=input, error=transcript.fitted(error, transcript.MAX_OUTPUT))
        lines = [pitfall["text"] for pitfall in found["pitfalls"] if pitfall["fix"]]
        return context.framed([context.ADVICE, *lines]) if lines else None

    def store(self, reply: str) -> None:
        """Stores this session's new messages and settles its thoughts, and then stores what others left behind."""
        session = self.session
        self.sessions.save(session)
        others = self.sessions.others(session)
        # A session that was forked starts with a copy of another's messages.
        stored = {id for one in (session, *others) for id in one.stored}
        self._store(session, stored)
        # The transcript can lag behind the event.
        if reply and session.stored and not session.checkpoint.has_reply and session.early_reply != digest(reply):
            id = f"reply:{digest([session.stored[-1], reply])}"
            self._send(session, [{"externalId": id, "role": "ASSISTANT", "text": reply}])
            session.early_reply = digest(reply)
            self.sessions.save(session)
        for id in list(session.open_thoughts):
            # The reply is to the last prompt. An earlier one was interrupted, or taken up by a later one.
            result = _fitted(reply) if reply and len(session.open_thoughts) == 1 else None
            self._unless("NOT_FOUND", _SETTLE, id=id, result=result)
            del session.open_thoughts[id]
            session.thought = None
            self.sessions.save(session)
        for other in others:
            self._store(other, stored)

    def _store(self, session: Session, stored: set[str]) -> None:
        for messages, checkpoint in _batches(session, stored):
            self._send(session, messages)
            session.checkpoint = checkpoint
            self.sessions.save(session)

    def _send(self, session: Session, messages: list[Message]) -> None:
        """Stores messages that all belong to one turn. If they hold a prompt that opened a thought, it is the first."""
        session.thought = _thought_of(session, messages[0]) or session.thought if messages else session.thought
        replies = [one for one in messages if one["role"] == "ASSISTANT" and digest(one["text"]) == session.early_reply]
        if new := [one for one in messages if one not in replies[:1]]:
            place = {"conversation": CONVERSATION_PREFIX + session.id, "thought": session.thought}
            if not self._unless("INVALID", _ADD, messages=new, **place):
                # The server refuses a time that it cannot read, or that is ahead of its own clock.
                self.server(_ADD, messages=[one | {"createdAt": None} for one in new], **place)
        session.early_reply = "" if replies else session.early_reply
        session.stored += [message["externalId"] for message in messages]
        session.in_context += len(new)

    def _unless(self, code: str, document: str, **variables: Any) -> Any:
        """The operation's data, or None if it is refused with this code."""
        try:
            return self.server(document, **variables)
        except Failure as failure:
            if failure.code != code:
                raise
        return None

    def _unseen(self, briefing: str) -> list[str]:
        """The lines that Claude does not have yet, under their headings. They then count as seen."""
        lines, heading, seen = list[str](), list[str](), set(self.session.seen)
        for line in briefing.split("\n"):
            if line.startswith("## ") or line in ("", f"<{context.TAG}>", f"</{context.TAG}>"):
                heading = [line] if line.startswith("## ") else []
            elif digest(line) not in seen:
                lines, heading = [*lines, *heading, line], []
                self.session.seen.append(digest(line))
        self.sessions.save(self.session)
        # A remark, such as the date, is not worth telling by itself.
        return lines if any(line.startswith("- ") for line in lines) else []


def _fitted(text: str) -> str:
    return transcript.fitted(text, MAX_QUERY)


def _thought_of(session: Session, message: Message) -> str | None:
    """The open thought that this message is the prompt of."""
    prompt = message["role"] == "USER" and digest(message["text"])
    return next((id for id, one in session.open_thoughts.items() if one == prompt and id != session.thought), None)


def _batches(session: Session, stored: set[str]) -> Iterator[tuple[list[Message], Checkpoint]]:
    """The messages that are not in `stored`, to which they are added. Each batch comes with the checkpoint after it."""
    path, batch, characters = Path(session.transcript), list[Message](), 0
    start = end = session.checkpoint
    for found, after in transcript.read(path, start) if path.is_file() else ():
        new = [message for message in found if message["externalId"] not in stored]
        is_full = len(batch) >= BATCH_MESSAGES or characters > BATCH_CHARACTERS
        if is_full or end.offset - start.offset > BATCH_BYTES_READ or (new and _thought_of(session, new[0])):
            yield batch, end
            batch, characters, start = [], 0, end
        stored.update(message["externalId"] for message in new)
        batch, characters, end = batch + new, characters + sum(len(message["text"]) for message in new), after
    if batch or end != start:
        yield batch, end
