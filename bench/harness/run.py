"""What the sections of one run share."""

import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from bench.datasets.conversations import Conversation
from bench.datasets.tool_calls import Session
from bench.harness import server
from bench.peer import mem0


@dataclass(frozen=True)
class Run:
    conversations: list[Conversation]
    quick: bool
    with_mem0: bool
    model: str | None
    scratch: Path
    # Where loaded stores stay from one section to the next, and with --keep from one run to the next.
    stores: Path
    borrow_vectors: bool = False
    beam: Sequence[Conversation] = ()
    # The raw turns of `conversations`.
    turns: Sequence[Conversation] = ()
    # A folder of the files that `elysium eval` reads.
    chats: Path | None = None
    tool_runs: Sequence[Session] = ()

    def new_folder(self) -> Path:
        """An empty folder that goes when the run ends."""
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def serve(self, folder: Path | None = None, **variables: str) -> AbstractContextManager[server.Server]:
        """A server on `folder`, or on an empty one."""
        model = {"ELYSIUM_EMBEDDING_MODEL": self.model} if self.model else {}
        return server.serve(folder or self.new_folder(), **model | variables)

    def mem0(self, folder: Path | None = None) -> AbstractContextManager[mem0.Mem0 | None]:
        """mem0 on `folder`, or on an empty one. None under --no-mem0."""
        return mem0.start(folder or self.new_folder()) if self.with_mem0 else nullcontext()


def progress(message: str) -> None:
    """Goes to stderr, so that stdout holds the table alone."""
    print(time.strftime("%H:%M:%S"), message, file=sys.stderr, flush=True)
