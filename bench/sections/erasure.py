"""How long erased words stay on the disk."""

import time
from collections.abc import Iterator
from pathlib import Path

from bench.datasets import corpus
from bench.harness.client import BenchError
from bench.harness.memory import Elysium, Note
from bench.harness.run import Run
from bench.harness.stores import agent
from bench.harness.table import Row

WORD = "xylocarp"
TARGET_SECONDS = 60


def erasure(run: Run) -> Iterator[Row]:
    size = 1_000 if run.quick else 100_000
    with run.serve(ELYSIUM_EMBEDDING_MODEL="none") as server:
        memory, queries = Elysium(server), corpus.queries()
        memory.create(agent())
        id, *_ = memory.save(agent(), [Note(f"The vault word is {WORD}"), *corpus.notes(size - 1)])
        memory.settle()
        holding = _holding(server.data_dir)
        start = time.perf_counter()
        server.call("mutation($id: ID!) { noteErase(id: $id) }", id=id)
        # Reading every file on each turn would slow the rebuild down, so that is done once the index's files are gone.
        while any(file.exists() for file in holding if file.is_relative_to(server.data_dir / "meilisearch")):
            if time.perf_counter() - start > 10 * TARGET_SECONDS:
                break
            memory.search(agent(), next(queries))
            time.sleep(0.5)
        seconds = time.perf_counter() - start
        if left := _holding(server.data_dir):
            raise BenchError(f"An erased word is still in {left[0]}.")
    name = f"From erasing one of {size:,} notes until no file holds its words"
    yield Row(name, f"{seconds:.0f} s", target=f"under {TARGET_SECONDS} s", met=seconds < TARGET_SECONDS)


def _holding(folder: Path) -> list[Path]:
    return [file for file in folder.rglob("*") if file.is_file() and WORD.encode() in file.read_bytes()]
