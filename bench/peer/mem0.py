"""Drives the mem0 worker."""

import json
import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from bench.harness.client import BenchError
from bench.harness.memory import TOP, Note
from bench.peer import environment


class Mem0:
    def __init__(self, process: subprocess.Popen[bytes], log: Path) -> None:
        self.process, self._log = process, log

    def call(self, method: str, *arguments: object) -> tuple[Any, float]:
        """The result, and the seconds that it took inside the worker: mem0 is not charged for the pipe."""
        assert self.process.stdin and self.process.stdout
        with suppress(BrokenPipeError):
            self.process.stdin.write(json.dumps([method, *arguments]).encode() + b"\n")
            self.process.stdin.flush()
        if not (line := self.process.stdout.readline()):
            raise BenchError(f"mem0 stopped:\n{self._log.read_text(errors='replace')[-2000:]}")
        result, seconds = json.loads(line)
        return result, seconds

    def create(self, agent: str) -> None:
        """The worker makes an agent's store at its first use."""

    def save(self, agent: str, notes: Sequence[Note]) -> list[str]:
        # Its ranking reads no date, kind or importance.
        return [self.call("add", agent, note.text)[0] for note in notes]

    def settle(self) -> None:
        """mem0 does all its work inside `add`."""

    def search(self, agent: str, query: str) -> list[str]:
        return list(self.call("search", agent, query, TOP)[0])

    def time_search(self, agent: str, query: str) -> float:
        return self.call("search", agent, query, TOP)[1]


@contextmanager
def start(folder: Path) -> Iterator[Mem0]:
    """mem0 on the store in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    log = folder.with_name(f"{folder.name}.log")
    command = [str(environment.python()), "-m", "bench.peer.worker", str(folder)]
    # On few cores the maths libraries' thread pools only slow a single query down.
    variables = {"MEM0_TELEMETRY": "False", "MEM0_DIR": str(folder), "OMP_NUM_THREADS": "1"}
    with (
        log.open("wb") as errors,
        subprocess.Popen(
            command,
            cwd=environment.ROOT,
            env=os.environ | variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
        ) as process,
    ):
        yield Mem0(process, log)
