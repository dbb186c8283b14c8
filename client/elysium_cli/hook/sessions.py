"""What the hook remembers of each Claude Code session from one run to the next: ids and positions, and no text.

Losing it loses no message. The transcript is then sent again, and the server knows its messages by their ids.
"""

import json
import os
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

import platformdirs

from elysium_cli.hook.transcript import Checkpoint, digest

# A new session has no transcript until its first prompt.
KEPT_WITHOUT_TRANSCRIPT = 24 * 3600


@dataclass
class Session:
    id: str
    transcript: str
    checkpoint: Checkpoint = field(default_factory=Checkpoint)
    # The ids of the messages that the server has.
    stored: list[str] = field(default_factory=list)
    # What is in Claude's context already: digests of the lines that it was shown, and how many of the last messages.
    seen: list[str] = field(default_factory=list)
    in_context: int = 0
    # The digest of the prompt of each thought that is open, by its id, and the thought of the last stored prompt.
    open_thoughts: dict[str, str] = field(default_factory=dict)
    thought: str | None = None
    # The digest of a reply that was stored before the transcript had it.
    early_reply: str = ""


class Sessions:
    """The sessions that store in one place: one scope of one agent on one server. Each has a file."""

    def __init__(self, *place: str | None) -> None:
        self._folder = platformdirs.user_state_path("elysium", appauthor=False) / "hook" / digest(place)

    def open(self, id: str, transcript: Path) -> Session:
        session = _load(self._file(id)) or Session(id, "")
        session.transcript = str(transcript)
        return session

    def save(self, session: Session) -> None:
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft = self._folder / f"{os.getpid()}.draft"
            draft.write_text(json.dumps(asdict(session)))
            draft.replace(self._file(session.id))

    def others(self, current: Session) -> list[Session]:
        """The other sessions that still have a transcript. Once Claude Code has deleted that, their file goes too."""
        found = []
        for file in self._folder.glob("*.json"):
            session = _load(file)
            with suppress(OSError):
                if session and Path(session.transcript).is_file():
                    found.append(session)
                elif time.time() - file.stat().st_mtime > KEPT_WITHOUT_TRANSCRIPT:
                    file.unlink()
        return [session for session in found if session.id != current.id]

    def _file(self, id: str) -> Path:
        return self._folder / f"{digest(id)}.json"


def _load(file: Path) -> Session | None:
    try:
        fields = json.loads(file.read_bytes())
        return Session(**fields | {"checkpoint": Checkpoint(*fields["checkpoint"])})
    except (OSError, ValueError, TypeError, KeyError):
        return None
