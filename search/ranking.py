"""From evidence to relevance. Pure functions over arrays with one place for each note."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from search.corpus import Mask, Rows
from search.dates import Period
from search.lookup import Holders

Floats = NDArray[np.floating[Any]]


@dataclass(frozen=True)
class Evidence:
    holders: Sequence[Holders]
    meaning: Floats | None
    periods: Sequence[Period]
    about_past: bool


def relevances(
    evidence: Evidence, notes: Any, eligible: Mask, likeness: Callable[[int, Rows], Floats]
) -> tuple[Rows, Floats]:
    size = len(eligible)
    words = np.zeros(size)
    for holders in evidence.holders:
        words[holders.rows] += np.log(1 + (size + 0.5) / (len(holders.rows) + 0.5))
    meaning = np.zeros(size) if evidence.meaning is None else np.nan_to_num(evidence.meaning)
    rows = np.flatnonzero(eligible & ((words > 0) | (meaning > 0.6)))
    match = (words + 9 * meaning)[rows]
    return rows, np.exp(np.maximum(match - match.max(initial=0), -200))
