"""Operations a second, and the server's CPU time for each, beside an earlier release and beside the floor."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import psutil

from bench.datasets import corpus
from bench.harness import baseline
from bench.harness.client import BenchError, Client
from bench.harness.memory import NOTE_SAVE, SEARCH, THOUGHT_OPEN, TOP, Elysium
from bench.harness.run import Run
from bench.harness.server import Server, serve
from bench.harness.stores import agent
from bench.harness.table import Row, milliseconds
from bench.harness.timing import medians, timed

AGENTS = 20
NOTES = 250
OPERATIONS = ("search", "thoughtOpen", "noteSave")


@dataclass(frozen=True)
class Turn:
    per_second: float
    cpu_seconds: float


class Workload:
    """Every server gets the same requests, and no text twice."""

    def __init__(self, server: Server, texts: int) -> None:
        self.server = server
        self._queries = iter(list(islice(corpus.queries(), texts)))
        self._notes = iter([note.text for note in corpus.notes(texts, seed=-1)])

    def fill(self) -> None:
        memory = Elysium(self.server)
        for number in range(AGENTS):
            memory.create(agent(number))
            memory.save(agent(number), corpus.notes(NOTES, seed=number))
        memory.settle()

    def call(self, client: Client, operation: str, name: str) -> None:
        if operation == "noteSave":
            client.call(NOTE_SAVE, agent=name, note={"kind": "OUTCOME", "text": next(self._notes)})
        elif operation == "thoughtOpen":
            client.call(THOUGHT_OPEN, agent=name, situation=next(self._queries))
        elif client.call(SEARCH, agent=name, query=next(self._queries), first=TOP)["search"]["degraded"]:
            raise BenchError("A search was answered as `degraded`, so its figures would mislead.")

    def turn(self, operations: Sequence[str], calls: int) -> Turn:
        """Each agent makes `calls` calls without a pause. The turn lasts until the background work is done too."""

        def work(number: int) -> None:
            with closing(Client(self.server.url, self.server.key)) as client:
                for operation in islice(cycle(operations), number, number + calls):
                    self.call(client, operation, agent(number))

        process = psutil.Process(self.server.process.pid)
        start, cpu = time.perf_counter(), sum(process.cpu_times()[:2])
        with ThreadPoolExecutor(AGENTS) as pool:
            list(pool.map(work, range(AGENTS)))
        self.server.settle()
        count = AGENTS * calls
        return Turn(count / (time.perf_counter() - start), (sum(process.cpu_times()[:2]) - cpu) / count)


def throughput(run: Run) -> Iterator[Row]:
    rounds, calls = (1, 6) if run.quick else (3, 60)
    source, texts = baseline.source(baseline.FIRST_RELEASE), 3_000 + 2 * AGENTS * (rounds + 1) * calls
    with ExitStack() as stack:
        today, old, floor = (
            Workload(stack.enter_context(server), texts)
            for server in (
                run.serve(),
                serve(run.new_folder(), source, baseline.PROGRAM),
                serve(run.new_folder(), source, ["-P", str(Path(__file__).parents[1] / "floor.py")]),
            )
        )
        for workload in (today, old):
            workload.fill()
            workload.turn(OPERATIONS, len(OPERATIONS))
        mixed = [[workload.turn(OPERATIONS, calls) for workload in (today, old)] for _ in range(rounds)]
        single = {
            operation: [[each.turn([operation], calls // 3) for each in (today, old, floor)] for _ in range(rounds)]
            for operation in OPERATIONS
        }
        p50 = _search_after_save(today, run.quick)

    ours, theirs = (median(turn.per_second for turn in turns) for turns in zip(*mixed, strict=True))
    yield Row(
        f"{AGENTS} agents of {NOTES} notes that search, think and save in turn: operations a second",
        f"{ours:.0f} ({ours / theirs:.2f}x)",
        target=f"at least 2.5x the {theirs:.0f} of {baseline.FIRST_RELEASE}",
        met=ours >= 2.5 * theirs,
    )
    for operation, measured in single.items():
        ours, theirs, least = (median(turn.cpu_seconds for turn in turns) for turns in zip(*measured, strict=True))
        yield Row(
            f"The server's CPU time for one `{operation}` ({baseline.FIRST_RELEASE}: {milliseconds(theirs)})",
            f"{milliseconds(ours)} ({ours / least:.2f}x)",
            target=f"at most 1.5x the floor, {milliseconds(least)}",
            met=ours <= 1.5 * least,
        )
    yield Row(
        "`search` p50 straight after a save",
        f"{milliseconds(p50['after a save'])} ({p50['after a save'] / p50['ordinary']:.2f}x)",
        target=f"at most 1.5x an ordinary one, {milliseconds(p50['ordinary'])}",
        met=p50["after a save"] <= 1.5 * p50["ordinary"],
    )


def _search_after_save(workload: Workload, quick: bool) -> dict[str, float]:
    def search() -> float:
        return timed(workload.call, workload.server, "search", agent())

    def after_save() -> float:
        workload.call(workload.server, "noteSave", agent())
        return search()

    return medians({"ordinary": search, "after a save": after_save}, quick, pause=workload.server.settle)
