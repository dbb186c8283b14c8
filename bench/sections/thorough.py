"""What a thorough search gains over an ordinary one, and what it costs."""

from collections.abc import Iterator, Sequence
from itertools import cycle

from bench.datasets import corpus
from bench.datasets.conversations import Conversation, ask
from bench.harness import stores
from bench.harness.memory import Elysium
from bench.harness.metrics import Scores
from bench.harness.run import Run
from bench.harness.server import Server
from bench.harness.table import Row, milliseconds
from bench.harness.timing import medians, timed
from bench.sections.quality import load_all

MAX_SLOWDOWN = 6


def thorough(run: Run) -> Iterator[Row]:
    if run.conversations:
        yield from _questions(run, "LoCoMo", run.conversations, 0.75)
    if run.beam:
        yield from _questions(run, "BEAM", run.beam, 0.63)
    size = 300 if run.quick else 10_000
    with run.serve(stores.elysium(run, size).folder) as server:
        yield _speed(run, server, f"{size:,} notes", ((stores.agent(), query) for query in corpus.queries()))


def _questions(run: Run, name: str, conversations: Sequence[Conversation], target: float) -> Iterator[Row]:
    with run.serve() as server:
        loaded = load_all(Elysium(server), conversations)
        ordinary, reranked = (Scores.of(ask(Elysium(server, thorough), loaded)) for thorough in (False, True))
        figure = f"{reranked.mrr:.3f} (ordinary: {ordinary.mrr:.3f})"
        yield Row(f"{name} MRR, thorough", figure, "", f"at least {target:.3f}", reranked.mrr >= target)
        yield Row(f"{name} recall@10, thorough", f"{reranked.recall:.3f} (ordinary: {ordinary.recall:.3f})")
        yield _speed(run, server, name, cycle((each.agent, q.text) for each in loaded for q in each.questions))


def _speed(run: Run, server: Server, name: str, searches: Iterator[tuple[str, str]]) -> Row:
    ordinary, reranking = Elysium(server), Elysium(server, thorough=True)
    contenders = {
        "ordinary": lambda: timed(ordinary.search, *next(searches)),
        "thorough": lambda: timed(reranking.search, *next(searches)),
    }
    p50 = medians(contenders, run.quick)
    ratio = p50["thorough"] / p50["ordinary"]
    figure, target = f"{milliseconds(p50['thorough'])} ({ratio:.2f}x)", f"at most {MAX_SLOWDOWN}x an ordinary one"
    return Row(f"Thorough `search` p50, {name}", figure, "", target, ratio <= MAX_SLOWDOWN)
