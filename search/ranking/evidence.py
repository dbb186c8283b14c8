"""What retrieval found out about each note, and the features that the cut and the score derive from it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from search.arrays import NO_ROWS, Floats, Rows
from search.ranking.settings import RankingSettings
from search.text.dates import Period
from search.text.query import Query
from search.text.terms import Term

DAY = 86_400


@dataclass(frozen=True)
class Postings:
    """The notes that hold a term or, if `fuzzy`, a word within a typo of it."""

    term: Term
    rows: Rows
    fuzzy: bool = False


@dataclass(frozen=True)
class TextMatches:
    """What the full-text index knows. It is not `complete` if some notes could not be looked at."""

    postings: Sequence[Postings] = ()
    # The notes that announce a change, and those that hold any identifier.
    updates: Rows = field(default_factory=NO_ROWS.copy)
    with_identifier: Rows = field(default_factory=NO_ROWS.copy)
    complete: bool = False


@dataclass(frozen=True)
class Evidence:
    """`semantic` is 0 for an unrelated note, 1 for a typical answer, and NaN where there is no vector.

    `noise` is its standard deviation among unrelated notes.
    """

    query: Query
    text: TextMatches
    semantic: Floats
    noise: float


class Notes(Protocol):
    """The notes that a search sees, with the columns of `search.corpus.segment`."""

    # How many rows hold a note. The others are of erased notes.
    count: int

    def __getitem__(self, column: str) -> NDArray[Any]: ...

    def typicality(self, rows: Rows) -> Floats: ...

    def similarity(self, rows: Rows, typicality: Floats, to: int) -> Floats: ...


@dataclass(frozen=True)
class Features:
    # The summed inverse document frequency of the query's terms that the note holds.
    term_score: Floats
    # The note's share of the terms in the query's subject.
    coverage: Floats
    # 1 if the note was created in a period that the query names, and 0.5 if near one.
    in_period: Floats


def features(evidence: Evidence, notes: Notes, settings: RankingSettings) -> Features:
    size = len(evidence.semantic)
    term_score, covered, total = np.zeros(size), np.zeros(size), 0.0
    for postings in evidence.text.postings:
        # A term that no note holds counts as if one note held it.
        idf = postings.term.weight * math.log((notes.count + settings.prior_notes) / (max(len(postings.rows), 1) + 0.5))
        term_score[postings.rows] += idf * (settings.typo_weight if postings.fuzzy else 1)
        if postings.term.text in evidence.query.subject:
            covered[postings.rows] += idf
            total += idf
    full = min(total, settings.full_coverage_terms * math.log(notes.count + settings.prior_notes))
    return Features(term_score, covered / (full or 1), _in_period(evidence.query.periods, notes["created"]))


def _in_period(periods: Sequence[Period], created: Floats) -> Floats:
    """People also write about an event on the day before it and in the week after it."""
    score = np.zeros(len(created))
    for period in periods:
        start, end = period.start.timestamp(), period.end.timestamp()
        near = (created >= start - DAY) & (created < end + 7 * DAY)
        score[near] = np.maximum(score[near], np.where((created[near] >= start) & (created[near] < end), 1, 0.5))
    return score
