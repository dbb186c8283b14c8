"""Folders filled with generated notes. Filling is slow, so each is filled once and found again by its name."""

import hashlib
import json
import shutil
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from api.server.folder import Folder
from bench.datasets import corpus
from bench.harness.memory import Elysium, Memory
from bench.harness.run import Run, progress
from bench.harness.server import Server

SOURCE_NOTES = 10_000


def agent(number: int = 0) -> str:
    return f"agent-{number}"


@dataclass(frozen=True)
class Store:
    folder: Path
    # The time until the server settled after loading, and its peak resident memory during the load.
    seconds: float
    peak_rss: int
    # True if the vectors were copied from another store, so that the figures above exclude embedding.
    borrowed: bool


def elysium(run: Run, notes: int, agents: int = 1) -> Store:
    """A data folder with that many agents of that many notes each."""

    def fill(folder: Path) -> dict[str, float]:
        variables = {"ELYSIUM_EMBEDDING_MODEL": "none"} if source else {}
        with run.serve(folder, **variables) as server, _sampled_rss(server) as sizes:
            start = time.perf_counter()
            _fill(Elysium(server), notes, agents)
            record = {"seconds": time.perf_counter() - start, "peak_rss": max(sizes)}
        if source:
            _copy_vectors(source.folder, folder)
        return record

    source = elysium(run, SOURCE_NOTES) if run.borrow_vectors and notes * agents > SOURCE_NOTES else None
    folder, record = _filled(run, f"elysium-{agents}x{notes}{'-borrowed' if source else ''}", run.model, fill)
    return Store(folder, record["seconds"], int(record["peak_rss"]), borrowed=bool(source))


def _copy_vectors(source: Path, target: Path) -> None:
    """Give each note the vector of some other generated note, which costs a search the same as its own would."""
    with closing(sqlite3.connect(Folder(target).database)) as database, database:
        database.execute("ATTACH ? AS lender", [str(Folder(source).database)])
        database.execute(f"""INSERT INTO vector (agent_id, note_id, model, data)
            SELECT note.agent_id, note.id, lent.model, lent.data
            FROM note JOIN lender.vector AS lent ON lent.note_id = 1 + note.id % {SOURCE_NOTES}""")
        database.execute("""INSERT INTO index_progress (agent_id, target, revision)
            SELECT id, (SELECT model FROM vector LIMIT 1), revision FROM agent""")


def mem0(run: Run, notes: int) -> Path | None:
    """mem0's folder with the same notes in one agent. None under --no-mem0."""

    def fill(folder: Path) -> dict[str, float]:
        with run.mem0(folder) as peer:
            assert peer
            _fill(peer, notes, 1)
        return {}

    return _filled(run, f"mem0-1x{notes}", None, fill)[0] if run.with_mem0 else None


def _fill(memory: Memory, notes: int, agents: int) -> None:
    for number in range(agents):
        memory.create(agent(number))
        memory.save(agent(number), corpus.notes(notes, seed=number))
    memory.settle()


def _filled(
    run: Run, name: str, model: str | None, fill: Callable[[Path], dict[str, float]]
) -> tuple[Path, dict[str, float]]:
    # The name changes with the generator and the model, so that a kept folder never stands in for other content.
    digest = hashlib.sha256(repr([model, *(note.text for note in corpus.notes(100))]).encode()).hexdigest()[:8]
    folder, record = run.stores / f"{name}-{digest}", run.stores / f"{name}-{digest}.json"
    if not (record.exists() and folder.exists()):
        progress(f"  filling {folder}")
        record.unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        record.write_text(json.dumps(fill(folder)))
    return folder, json.loads(record.read_text())


@contextmanager
def _sampled_rss(server: Server) -> Iterator[list[int]]:
    sizes, done = [server.rss()], threading.Event()

    def sample() -> None:
        while not done.wait(0.5):
            sizes.append(server.rss())

    with ThreadPoolExecutor(1) as pool:
        pool.submit(sample)
        try:
            yield sizes
        finally:
            done.set()
