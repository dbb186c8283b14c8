"""Generated chats, stores of them, and the two releases that hold them."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from api.server.folder import Folder
from bench.datasets import corpus
from bench.harness import baseline, stores
from bench.harness.client import BenchError
from bench.harness.memory import MESSAGES_ADD, Elysium
from bench.harness.run import Run
from bench.harness.server import Server, python_path, serve

Turn = tuple[str, str]
USER = stores.scope(0)
# A larger store borrows the vectors of one of this size.
EMBEDDED_MESSAGES = 5_000


def turns(asked: int = 1, answered: int = 900) -> Iterator[Turn]:
    """Questions and replies of at least these many characters. No text comes twice."""
    sentences, questions = (note.text for seed in count(100) for note in corpus.notes(1_000, seed)), corpus.queries()

    def text(parts: Iterator[str], length: int) -> str:
        found = next(parts)
        while len(found) < length:
            found += f" {next(parts)}"
        return found

    while True:
        yield text(questions, asked), text(sentences, answered)


@dataclass(frozen=True)
class Release:
    """Today's code, or that in `source`."""

    run: Run
    source: Path | None = None

    def serve(self, folder: Path | None = None, **variables: str) -> AbstractContextManager[Server]:
        model = {"ELYSIUM_EMBEDDING_MODEL": self.run.model} if self.run.model else {}
        return serve(folder or self.run.new_folder(), self.source, baseline.PROGRAM, **model | variables)

    def serve_copy(self, messages: int) -> AbstractContextManager[Server]:
        """A server with that many messages of one user."""
        return self.serve(shutil.copytree(self._store(messages), self.run.new_folder(), dirs_exist_ok=True))

    def talk(self, server: Server, said: Mapping[str, Sequence[Turn]], pause: float = 0, whole: bool = False) -> float:
        """Have each scope take its turns, or send them as a `whole` transcript. Returns the seconds that it took."""
        job = {"url": server.url, "key": server.key, "turns": said, "pause": pause, "whole": whole}
        variables = {name: value for name, value in os.environ.items() if not name.startswith("ELYSIUM_")}
        variables |= {"PYTHONPATH": python_path(self.source)} if self.source else {}
        command = [sys.executable, "-P", str(Path(__file__).with_name("talker.py"))]
        done = subprocess.run(command, input=json.dumps(job), env=variables, capture_output=True, text=True)
        if done.returncode:
            raise BenchError(f"The client of {self.source or 'today'} failed:\n{done.stderr[-2000:]}")
        return float(done.stdout)

    def _store(self, messages: int) -> Path:
        """The last release fills each store, and today's code upgrades a copy, so both hold the same."""

        def fill(folder: Path) -> dict[str, float]:
            borrows = self.run.borrow_vectors and messages > EMBEDDED_MESSAGES
            with self.serve(folder, **({"ELYSIUM_EMBEDDING_MODEL": "none"} if borrows else {})) as server:
                add_history(server, USER, messages)
                server.settle()
            if borrows:
                _lend_vectors(self._store(EMBEDDED_MESSAGES), folder)
            return {}

        def upgrade(folder: Path) -> dict[str, float]:
            with self.serve(shutil.copytree(releases(self.run)[1]._store(messages), folder)) as server:
                while server.health()["cleanBy"]:
                    time.sleep(1)
            return {}

        name = f"{self.source.name if self.source else 'elysium'}-chat-{messages}"
        return stores.filled(self.run, name, self.run.model, fill if self.source else upgrade)[0]


def releases(run: Run) -> tuple[Release, Release]:
    """Today's code and the last release."""
    return Release(run), Release(run, baseline.source(baseline.LAST_RELEASE))


def add_history(server: Server, scope: str, messages: int, seed: int = 0) -> None:
    said = [
        {"role": ("USER", "ASSISTANT")[n % 2], "text": note.text, "createdAt": note.as_input()["createdAt"]}
        for n, note in enumerate(corpus.notes(messages, seed))
    ]
    for start in range(0, messages, stores.MESSAGES_PER_CONVERSATION):
        batch = said[start : start + stores.MESSAGES_PER_CONVERSATION]
        Elysium(server, scope=scope).call(MESSAGES_ADD, conversation=f"chat-{start}", messages=batch)


def _lend_vectors(source: Path, target: Path) -> None:
    """Both folders are in the last release's format."""
    with closing(sqlite3.connect(Folder(target).database)) as database, database:
        database.execute("ATTACH ? AS lender", [str(Folder(source).database)])
        database.execute(f"""INSERT INTO message_vector (agent_id, message_id, model, data)
            SELECT own.agent_id, own.id, lent.model, lent.data FROM message AS own
            JOIN lender.message_vector AS lent ON lent.message_id = 1 + own.id % {EMBEDDED_MESSAGES}""")
        database.execute("""INSERT OR REPLACE INTO index_progress (agent_id, target, revision)
            SELECT id, (SELECT model FROM message_vector LIMIT 1), revision FROM agent""")
