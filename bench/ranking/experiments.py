"""Scoring settings on every set, taking parts of the ranking away, and fitting constants with cross-validation."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from bench.harness.metrics import Answer
from bench.ranking.offline import Retrieved
from bench.ranking.sets import Set
from search.ranking.evidence import Evidence
from search.ranking.settings import RankingSettings
from search.text.cues import Flag

FOLDS = 5
# The value with which a constant has no effect.
NEUTRAL: dict[str, Any] = {
    **dict.fromkeys(("term_weight", "semantic_weight", "period_weight", "context_weight", "typicality_weight"), 0),
    **dict.fromkeys(("neighbour_share", "aside_penalty", "coverage_bonus"), 0),
    **dict.fromkeys(("lesson_min_share", "same_topic_per_gap", "same_topic_doubt", "change_bonus"), 0),
    **dict.fromkeys(("long_document", "full_coverage_terms", "same_topic"), math.inf),
    "cut": 0,
    "prior_documents": 1,
}

# For each set and each of its conversations, the answers to its questions.
Answers = list[list[list[Answer]]]
Figures = dict[str, float]


@dataclass(frozen=True)
class Evaluation:
    sets: list[Set]
    retrieved: list[list[Retrieved]]

    def figures(self, settings: RankingSettings) -> Figures:
        return self._figures(self._answers(settings))

    def ablations(self, settings: RankingSettings) -> Iterator[tuple[str, Figures]]:
        for name, value in NEUTRAL.items():
            yield f"without {name}", self.figures(replace(settings, **{name: value}))
        for flag in Flag:
            yield f"without the flag {flag.name.lower()}", self._changed(_without(flag)).figures(settings)
        timeless = self._changed(lambda evidence: replace(evidence, query=replace(evidence.query, about_past=False)))
        yield "without words of the past", timeless.figures(settings)

    def fit(self, settings: RankingSettings, grid: Mapping[str, Sequence[Any]]) -> Iterator[tuple[str, Figures]]:
        """The best point of the grid, and the figures when each conversation gets the point that is best on others.

        A set of a single conversation cannot be split, and is always fitted on.
        """
        points = [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]
        answers = [self._answers(replace(settings, **point)) for point in points]

        def best(without: int | None) -> int:
            return max(range(len(points)), key=lambda at: self._objective(answers[at], without))

        chosen = [best(without=fold) for fold in range(FOLDS)]
        held_out = [
            [answers[chosen[number % FOLDS]][at][number] for number in range(len(retrieved))]
            for at, retrieved in enumerate(self.retrieved)
        ]
        overall = best(without=None)
        yield " ".join(f"{name}={value:g}" for name, value in points[overall].items()), self._figures(answers[overall])
        yield "cross-validated", self._figures(held_out)

    def _answers(self, settings: RankingSettings) -> Answers:
        return [[conversation.answers(settings) for conversation in each] for each in self.retrieved]

    def _figures(self, answers: Answers) -> Figures:
        return {
            f"{set.name} {figure.name}": figure.of([*itertools.chain(*of_set)])
            for set, of_set in zip(self.sets, answers, strict=True)
            for figure in set.figures
        }

    def _objective(self, answers: Answers, without: int | None) -> float:
        kept = [[one for at, one in enumerate(each) if at % FOLDS != without or len(each) == 1] for each in answers]
        weights = (figure.weight for set in self.sets for figure in set.figures)
        weighted = (weight * value for weight, value in zip(weights, self._figures(kept).values(), strict=True))
        return sum(value for value in weighted if not math.isnan(value))

    def _changed(self, change: Callable[[Evidence], Evidence]) -> "Evaluation":
        changed = [[replace(one, evidence=list(map(change, one.evidence))) for one in each] for each in self.retrieved]
        return replace(self, retrieved=changed)


def _without(flag: Flag) -> Callable[[Evidence], Evidence]:
    def change(evidence: Evidence) -> Evidence:
        flagged = {other: rows for other, rows in evidence.text.flagged.items() if other is not flag}
        return replace(evidence, text=replace(evidence.text, flagged=flagged))

    return change
