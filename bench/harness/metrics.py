"""Retrieval metrics."""

import math
from collections.abc import Sequence, Set
from dataclasses import dataclass
from statistics import fmean

from bench.harness.memory import TOP


@dataclass(frozen=True)
class Answer:
    """The turns that a question needs, and those that each hit cites, best hit first."""

    evidence: Set[str]
    hits: Sequence[Set[str]]
    outdated: Set[str] = frozenset()

    @property
    def recall(self) -> float:
        return sum(any(turn in cited for cited in self.hits) for turn in self.evidence) / len(self.evidence)

    @property
    def reciprocal_rank(self) -> float:
        return next((1 / rank for rank, cited in enumerate(self.hits, 1) if cited & self.evidence), 0)

    @property
    def is_current(self) -> bool:
        """Whether evidence is found, with whatever is outdated below it or absent."""
        first = next((cited for cited in self.hits if cited & self.evidence or cited & self.outdated), set())
        return bool(first & self.evidence)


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
            recall=recall(answers),
            mrr=mrr(answers),
            empty=empty(answers),
            missed_when_short=fmean((1 - answer.recall) * (len(answer.hits) < TOP) for answer in answers),
        )


def current(answers: Sequence[Answer]) -> float:
    """Of the questions that have an outdated answer, the share where the right one comes before it."""
    contested = [answer.is_current for answer in answers if answer.outdated]
    return fmean(contested) if contested else math.nan


def first(answers: Sequence[Answer]) -> float:
    return fmean(answer.reciprocal_rank == 1 for answer in answers)


def empty(answers: Sequence[Answer]) -> float:
    return fmean(not answer.hits for answer in answers)


def recall(answers: Sequence[Answer]) -> float:
    return fmean(answer.recall for answer in answers)


def mrr(answers: Sequence[Answer]) -> float:
    return fmean(answer.reciprocal_rank for answer in answers)
