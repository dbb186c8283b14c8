"""What the hook does for each event: it briefs, recalls or stores."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from elysium_cli.hook import context, transcript
from elysium_cli.hook.sessions import Session, Sessions
from elysium_cli.hook.transcript import Checkpoint, Turn
from elysium_client import Client, InvalidError, Message, Note
from models import bounds

CONVERSATION_PREFIX = "claude-code:"
BRIEFING_CHARACTERS = 8_000
MAX_NOTES = 6
MAX_MESSAGES = 4
# The session's own turns often match best, and are left out.
SEARCHED = 20
# Progress is saved after each batch, so a backlog that takes longer than one run has is stored over several.
BATCH_TURNS = 50
BATCH_CHARACTERS = 100_000
BATCH_BYTES_READ = 8 * 1024 * 1024


@dataclass(frozen=True)
class Hook:
    client: Client
    scope: str
    sessions: Sessions
    session: Session

    def answer(self, event: Mapping[str, Any]) -> str | None:
        """The text to add to Claude's context, if any."""
        match event:
            case {"hook_event_name": "SessionStart"}:
                return self.brief(compacted=event.get("source") == "compact")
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
        briefing = self.client.briefing(max_characters=BRIEFING_CHARACTERS)
        if not briefing.text:
            return None
        text = context.briefing(briefing.text, self.scope)
        notes = [*briefing.open_promises, *briefing.lessons, *briefing.memories]
        self._mark_seen(note for note in notes if f"[id {note.id}," in text)
        return text

    def recall(self, prompt: str) -> str | None:
        if not (query := transcript.spoken(prompt)[: bounds.LONG_TEXT]):
            return None
        found, seen = self.client.search(query, first=SEARCHED), set(self.session.seen)
        best = [hit.note for hit in found.hits if not hit.note.is_discredited][:MAX_NOTES]
        notes = [note for note in best if _name(note) not in seen]
        said = (hit.message for hit in found.messages if hit.message.role in ("USER", "ASSISTANT"))
        # A prompt that was asked before tells Claude nothing, unlike the reply to it.
        messages = [one for one in said if _name(one) not in seen and one.text != query][:MAX_MESSAGES]
        if not notes and not messages:
            return None
        self._mark_seen([*notes, *messages])
        return context.matches(notes, messages)

    def store(self) -> None:
        """Stores this session's new turns, and then those that other sessions left behind."""
        self.sessions.save(self.session)
        sessions = [self.session, *self.sessions.others(self.session)]
        # A session that was forked starts with a copy of another's turns.
        stored = {id for session in sessions for id in session.stored}
        for session in sessions:
            for turns, checkpoint in _batches(session, stored):
                self._send(turns, CONVERSATION_PREFIX + session.id)
                session.checkpoint = checkpoint
                session.stored += [turn.id for turn in turns]
                session.seen += [turn.id for turn in turns]
                self.sessions.save(session)

    def _send(self, turns: list[Turn], conversation: str) -> None:
        try:
            self.client.add_messages(map(asdict, turns), conversation)
        except InvalidError as error:
            if error.extensions.get("field") != "createdAt":
                raise
            # This machine's clock is ahead of the server's.
            self.client.add_messages((asdict(replace(turn, created_at=None)) for turn in turns), conversation)

    def _mark_seen(self, shown: Iterable[Note | Message]) -> None:
        self.session.seen = list(dict.fromkeys([*self.session.seen, *map(_name, shown)]))
        self.sessions.save(self.session)


def _name(shown: Note | Message) -> str:
    """A note that has been edited is worth showing again."""
    if isinstance(shown, Note):
        return f"note {shown.id}, version {shown.version}"
    is_turn = shown.conversation.startswith(CONVERSATION_PREFIX)
    return shown.external_id if is_turn and shown.external_id else f"message {shown.id}"


def _batches(session: Session, stored: set[str]) -> Iterator[tuple[list[Turn], Checkpoint]]:
    """The turns that are not in `stored`, to which they are added. Each batch comes with the checkpoint after it."""
    path, turns, characters = Path(session.transcript), [], 0
    start = end = session.checkpoint
    if not path.is_file():
        return
    for turn, end in transcript.read(path, start):
        if turn and turn.id not in stored:
            stored.add(turn.id)
            turns.append(turn)
            characters += len(turn.text)
        if len(turns) == BATCH_TURNS or characters > BATCH_CHARACTERS or end.offset - start.offset > BATCH_BYTES_READ:
            yield turns, end
            turns, characters, start = [], 0, end
    if end != start:
        yield turns, end
