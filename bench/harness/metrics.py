"""Retrieval metrics."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from statistics import fmean

from bench.harness.memory import TOP


@dataclass(frozen=True)
class Answer:
    """The turns that a question needs, and those that each hit cites, best hit first."""

    evidence: Set[str]
    hits: Sequence[Set[str]]

    @property
    def recall(self) -> float:
        return sum(any(turn in cited for cited in self.hits) for turn in self.evidence) / len(self.evidence)

    @property
    def reciprocal_rank(self) -> float:
        return next((1 / rank for rank, cited in enumerate(self.hits, 1) if cited & self.evidence), 0)


@dataclass(frozen=True)
class Scores:
    recall: float
    mrr: float
    empty: float
    # The recall that would be won if every answer of under ten hits were filled up with just the right notes.
    missed_when_short: float

    @classmethod
    def of(cls, answers: Sequence[Answer]) -> "Scores":
        return cls(
            recall=fmean(answer.recall for answer in answers),
            mrr=fmean(answer.reciprocal_rank for answer in answers),
            empty=fmean(not answer.hits for answer in answers),
            missed_when_short=fmean((1 - answer.recall) * (len(answer.hits) < TOP) for answer in answers),
        )


def beats(hits: Sequence[str], winner: str, loser: str) -> bool:
    """Whether `winner` is found, with `loser` below it or absent."""
    return winner in hits and loser not in hits[: hits.index(winner)]
