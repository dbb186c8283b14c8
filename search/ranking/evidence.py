"""What retrieval found out about each document, and the features that the cut and the score derive from it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from search.arrays import NO_ROWS, Floats, Mask, Rows
from search.ranking.settings import RankingSettings
from search.text.cues import Flag
from search.text.dates import Period
from search.text.query import Query
from search.text.terms import Term


@dataclass(frozen=True)
class Postings:
    """The documents that hold a term or, if `fuzzy`, a word within a typo of it."""

    term: Term
    rows: Rows
    fuzzy: bool = False


@dataclass(frozen=True)
class TextMatches:
    """What the full-text index knows. It is not `complete` if some documents could not be looked at."""

    postings: Sequence[Postings] = ()
    flagged: Mapping[Flag, Rows] = field(default_factory=dict)
    complete: bool = False


@dataclass(frozen=True)
class Evidence:
    """What is known of each document.

    `semantic` is 0 for an unrelated document, 1 for a typical answer, and NaN where there is no vector. `noise`
    is its standard deviation among unrelated documents.
    """

    query: Query
    text: TextMatches
    semantic: Floats
    noise: float

    def among(self, rows: Rows, members: Rows) -> Mask:
        """Which of `rows` are among `members`. A table is quicker than `numpy.isin` for so few."""
        table = np.zeros(len(self.semantic), bool)
        table[members] = True
        return table[rows]

    def held(self, rows: Rows) -> Mask:
        """For each of `rows`, whether it is in each posting list."""
        lists = [self.among(rows, postings.rows) for postings in self.text.postings]
        return np.array(lists, bool).reshape(len(lists), len(rows)).T

    def has(self, flag: Flag, rows: Rows) -> Mask:
        return self.among(rows, self.text.flagged.get(flag, NO_ROWS))


class Documents(Protocol):
    """The documents that a search sees, with the columns of `search.corpus.segment`."""

    # How many rows hold a document. The others are of erased documents.
    count: int

    def __getitem__(self, column: str) -> NDArray[Any]: ...

    def typicality(self, rows: Rows) -> Floats: ...

    def similarity(self, rows: Rows, typicality: Floats, to: int) -> Floats: ...


@dataclass(frozen=True)
class Features:
    # The summed inverse document frequency of the query's terms that it holds, over the square root of that of all the
    # query's terms. The root keeps the words of a long query from drowning its meaning.
    term_score: Floats
    # What each of the query's terms adds to that.
    term_weights: Floats
    # Its share of the terms in the query's subject. If a period is all that the query asks for, it is 1 for the
    # documents that are from that period or mention it.
    coverage: Floats
    # Whether the document was created in a period that the query names.
    in_period: Mask


def term_weights(evidence: Evidence, corpus: Documents, settings: RankingSettings) -> Floats:
    """Return what each of the query's terms adds to the `term_score` of a text that holds it."""
    idfs = _idfs(evidence, corpus.count + settings.prior_documents)
    return np.array([idf / math.sqrt(sum(idfs) or 1) for idf in idfs])


def measure(evidence: Evidence, corpus: Documents, settings: RankingSettings) -> Features:
    size, population = len(evidence.semantic), corpus.count + settings.prior_documents
    held, covered = np.zeros(size), np.zeros(size)
    idfs, of_subject = _idfs(evidence, population), 0.0
    for postings, idf in zip(evidence.text.postings, idfs, strict=True):
        held[postings.rows] += idf
        if postings.term.text in evidence.query.subject:
            covered[postings.rows] += idf
            of_subject += idf
    full = min(of_subject, settings.full_coverage_terms * math.log(population))
    in_period = _in_period(evidence.query.periods, corpus["created"])
    if not evidence.query.subject:
        dated = (postings.rows for postings in evidence.text.postings if postings.term.text in evidence.query.dates)
        covered[np.concatenate([np.flatnonzero(in_period), *dated])] = 1
    scale = math.sqrt(sum(idfs) or 1)
    return Features(held / scale, np.array(idfs) / scale, covered / (full or 1), in_period)


def _idfs(evidence: Evidence, population: int) -> list[float]:
    """Weigh terms by rarity. One that nothing holds counts as held once, or for less if it is a fragment."""
    terms = ((postings.term.weight, len(postings.rows)) for postings in evidence.text.postings)
    return [weight * (1 if count else min(weight, 1)) * math.log(population / (count or 1)) for weight, count in terms]


def _in_period(periods: Sequence[Period], created: Floats) -> Mask:
    inside = np.zeros(len(created), bool)
    for period in periods:
        inside |= period.holds(created)
    return inside
