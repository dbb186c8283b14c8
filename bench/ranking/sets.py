"""The sets that the ranking is evaluated on, and the figures that are taken of each."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from bench.datasets import beam, cases, locomo
from bench.datasets.conversations import Conversation
from bench.harness import metrics
from bench.harness.metrics import Answer


@dataclass(frozen=True)
class Figure:
    """`weight` is its part in the sum that fitting raises. A figure of few questions is noisy, and weighs less."""

    name: str
    of: Callable[[Sequence[Answer]], float]
    weight: float


@dataclass(frozen=True)
class Set:
    name: str
    conversations: list[Conversation]
    figures: Sequence[Figure]


RETRIEVAL = (Figure("recall", metrics.recall, 1), Figure("MRR", metrics.mrr, 1))
NOTHING = (Figure("empty", metrics.empty, 1),)


def sets(locomo_path: Path | None, beam_path: Path | None, now: datetime) -> Iterator[Set]:
    background = [cases.generated()]
    if locomo_path:
        background = locomo.read(locomo_path)
        yield Set("facts", background, RETRIEVAL)
        yield Set("facts+book", list(map(cases.with_book, background)), RETRIEVAL[:1])
        turns = locomo.read_turns(locomo_path)
        yield Set("turns", turns, RETRIEVAL)
        yield Set("messages", [replace(one, as_messages=True) for one in turns], RETRIEVAL)
    if beam_path:
        yield Set("BEAM", beam.read(beam_path), (*RETRIEVAL, Figure("updates", metrics.current, 0.25)))
    for name in cases.CHANGING:
        changes, asides = ([cases.changing(name, later, background[0], now)] for later in ("change", "aside"))
        yield Set(name, changes, [Figure("changed", metrics.first, 0.2)])
        yield Set(name, asides, [Figure("unchanged", metrics.current, 0.2)])
    unrelated = list(map(cases.unrelated, background))
    yield Set("unrelated", unrelated, NOTHING)
    yield Set("unrelated+book", list(map(cases.with_book, unrelated)), NOTHING)
