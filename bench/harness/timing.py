"""Timings that can be compared on a machine whose speed drifts."""

import time
from collections.abc import Callable, Mapping
from statistics import median
from typing import ParamSpec

P = ParamSpec("P")

# Runs the operation once, and returns the measured seconds.
Contender = Callable[[], float]

# Each turn makes several calls, because a single call would always start with cold processor caches.
TURN = 10


def timed(work: Callable[P, object], *arguments: P.args, **keywords: P.kwargs) -> float:
    start = time.perf_counter()
    work(*arguments, **keywords)
    return time.perf_counter() - start


def medians(contenders: Mapping[str, Contender], quick: bool, pause: Callable[[], object] = bool) -> dict[str, float]:
    """Each contender's p50 over 300 calls, made in turns after one turn to warm up. `pause` runs between turns."""
    samples: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(1 + (2 if quick else 30)):
        for name, contender in contenders.items():
            samples[name] += [contender() for _ in range(TURN)]
            pause()
    return {name: median(seconds[TURN:]) for name, seconds in samples.items()}
