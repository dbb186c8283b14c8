"""How long erased words stay on the disk, and what a steady trickle of erasures costs."""

import time
from collections.abc import Iterator
from pathlib import Path

from bench.datasets import corpus
from bench.harness import chats
from bench.harness.client import BenchError
from bench.harness.memory import Elysium, Note
from bench.harness.run import Run
from bench.harness.stores import agent
from bench.harness.table import Row, milliseconds
from bench.harness.timing import timed

WORD = "xylocarp"
TARGET_SECONDS = 60


def erasure(run: Run) -> Iterator[Row]:
    size = 1_000 if run.quick else 3_000
    with run.serve(ELYSIUM_EMBEDDING_MODEL="none") as server:
        memory, queries = Elysium(server), corpus.queries()
        memory.create(agent())
        id, *_ = memory.save(agent(), [Note(f"The vault word is {WORD}"), *corpus.notes(size - 1)])
        memory.settle()
        start = time.perf_counter()
        server.call("mutation($id: ID!) { noteErase(id: $id) }", id=id)
        # Reading every file on each turn would slow the rebuild down, so that waits for the server's word.
        while server.health()["cleanBy"]:
            if time.perf_counter() - start > 10 * TARGET_SECONDS:
                break
            memory.search(agent(), next(queries))
            time.sleep(0.5)
        seconds = time.perf_counter() - start
        if left := _holding(server.data_dir):
            raise BenchError(f"An erased word is still in {left[0]}.")
    name = f"From erasing one of {size:,} notes until no file holds its words"
    yield Row(name, f"{seconds:.0f} s", target=f"under {TARGET_SECONDS} s", met=seconds < TARGET_SECONDS)


def trickle(run: Run) -> Iterator[Row]:
    """Erase a message every two seconds, until the index that held the first has been replaced."""
    size = 400 if run.quick else 37_000
    with chats.Release(run).serve_copy(size) as server:
        indexes = list(server.data_dir.glob("meilisearch/data/indexes/*"))
        start, (cpu, written), waits = time.perf_counter(), server.work(), list[float]()
        while all(index.exists() for index in indexes):
            waits.append(timed(server.call, "mutation($id: ID!) { messageErase(id: $id) }", id=1 + len(waits)))
            time.sleep(2)
        seconds, (cpu_after, written_after) = time.perf_counter() - start, server.work()
    share, name = (cpu_after - cpu) / seconds, f"Erasing one of {size:,} messages every two seconds"
    yield Row(f"{name}: share of a core", f"{share:.1%}", target="at most 5%", met=share <= 0.05)
    yield Row("Until the first has left the index", f"{seconds:.0f} s", target="under an hour", met=seconds < 3600)
    yield Row("Written for each erasure", f"{(written_after - written) / len(waits) / 1000:,.0f} KB")
    yield Row("The slowest of those erasures", milliseconds(max(waits)))


def _holding(folder: Path) -> list[Path]:
    return [file for file in folder.rglob("*") if file.is_file() and WORD.encode() in file.read_bytes()]
