"""From evidence to relevance, as pure functions over arrays with a place for each note.

Recency halves a score every 30 days, so a relevance between 0.1 and 1 would let yesterday's chatter beat the right
answer of last spring. Relevance therefore falls steeply below the best match, except for the best match's rivals:
notes that answer as well, among which importance and recency should decide.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from models import decay
from search.text.dates import Period
from search.text.query import Query
from search.text.terms import Term

Floats = NDArray[np.floating[Any]]
Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]

# The match, in points: about the log of the odds that a note answers the query.
TERM_POINTS = 0.45
MEANING_POINTS = 5
TYPICAL_POINTS = 9
PERIOD_POINTS = 4
MISSPELT = 0.7
# Up to this many bytes, a note is not marked down for the terms that length brings by chance.
PLAIN_LENGTH = 300
# An agent is taken to hold this many unrelated notes too, so that rarity means something among a few.
PRIOR_NOTES = 100

# The cut, in units of the model's noise. The more notes, the closer the closest of them comes by chance.
MIN_SUPPORT = 2.8
SUPPORT_FOR_SIZE = 0.2
LESSON_SUPPORT = 0.6
# What holding every term adds to a note's meaning.
COVERAGE_SUPPORT = 0.6
MIN_COVERAGE = 1 / 3
# Of a longer query nobody expects a note to hold more terms than this.
FULL_COVERAGE_TERMS = 5
RARE_HOLDERS = 3
LESSON_SHARE = 0.6

# Rivals.
RIVALRY = 0.8
RIVALRY_OF_MATCH = 0.25
RIVALRY_OF_CHANGE = 0.25
RIVALRY_OF_PAST = -0.2
MIN_SHARE_OF_CHANGE = 0.4
MIN_SHARE = 0.7

# What a point below the best match takes off the natural logarithm of relevance.
FALL = 8
FALL_OF_FULL_MATCH = 0.1
FALL_OF_RIVAL = 1e-4
# Leaves room in a float for decades of decay.
GREATEST_FALL = 300
SHORTLIST = 200


@dataclass(frozen=True)
class Postings:
    """The notes that hold a term, or if `misspelt` a word within a typo of it."""

    term: Term
    rows: Rows
    misspelt: bool = False


class Notes(Protocol):
    """An agent's notes. The columns are those of `search.corpus`."""

    def __getitem__(self, column: str) -> NDArray[Any]: ...

    def typicality(self, rows: Rows) -> Floats: ...

    def likeness(self, row: int, others: Rows) -> Floats: ...


@dataclass(frozen=True)
class Evidence:
    """`meaning` is 0 for an unrelated note, 1 for a typical answer, and NaN where there is no vector.

    `noise` is its standard deviation among unrelated notes.
    """

    query: Query
    holders: Sequence[Postings]
    meaning: Floats
    noise: float


def rank(
    evidence: Evidence, notes: Notes, eligible: Mask, now: float, first: int, *, lenient: bool = False
) -> tuple[Rows, Floats]:
    """The rows of the best matches, lessons first, and their relevances.

    `lenient` is for a briefing, where a doubtful match displaces only a note that does not match at all.
    """
    query, size = evidence.query, len(eligible)
    words, coverage = _term_scores(evidence, size)
    timely = _timeliness(query.periods, notes["created"][:size])
    rows = np.flatnonzero(eligible & _supported(evidence, notes, coverage, timely, lenient))
    if not len(rows):
        return rows, np.zeros(0)

    meaning = evidence.meaning[rows].astype(float)
    # Without a vector, what a note with these terms tends to have.
    meaning = np.where(np.isnan(meaning), 0 if np.isnan(meaning).all() else coverage[rows] + 0.3, meaning)
    brevity = np.minimum(PLAIN_LENGTH / notes["length"][rows], 1) ** 0.25
    match = TERM_POINTS * words[rows] * brevity + MEANING_POINTS * meaning + PERIOD_POINTS * timely[rows]
    # Lessons lead whatever their score, so one must match nearly as well as the best note does.
    lesson = notes["lesson"][rows]
    kept = ~lesson | (match >= LESSON_SHARE * match.max()) | (coverage[rows] >= 1) | lenient
    # In logarithms, which keep very old notes in order after their scores have reached 0.
    age = np.maximum(now - notes["reinforced"][rows], 0)
    strength = np.log(notes["importance"][rows], dtype=float) - math.log(2) * age / decay.HALF_LIFE_SECONDS
    if len(rows) > SHORTLIST:
        kept &= lesson | _top(match) | _top(FALL_OF_FULL_MATCH * match + strength) | _top(match + strength)
    rows, match, strength, lesson = rows[kept], match[kept], strength[kept], lesson[kept]

    fall = _fall(evidence, notes, rows, match, coverage[rows], timely[rows])
    best = np.lexsort((-notes["id"][rows], fall - strength, ~lesson))[:first]
    return rows[best], np.exp(-fall[best])


def _term_scores(evidence: Evidence, size: int) -> tuple[Floats, Floats]:
    """For each note, the summed rarity of the query's terms that it holds, and its share of the query's subject."""
    words, held, whole = np.zeros(size), np.zeros(size), 0.0
    for holders in evidence.holders:
        # A term that no note holds counts as one that a single note does.
        worth = holders.term.weight * math.log((size + PRIOR_NOTES) / (max(len(holders.rows), 1) + 0.5))
        words[holders.rows] += worth * (MISSPELT if holders.misspelt else 1)
        if holders.term.text in evidence.query.subject:
            held[holders.rows] += worth
            whole += worth
    return words, held / (min(whole, FULL_COVERAGE_TERMS * math.log(size + PRIOR_NOTES)) or 1)


def _timeliness(periods: Sequence[Period], created: Floats) -> Floats:
    """1 inside a named period. A half on the day before and in the week after, when people tell of it."""
    timely = np.zeros(len(created))
    for period in periods:
        start, end = period.start.timestamp(), period.end.timestamp()
        near = (created >= start - 86_400) & (created < end + 7 * 86_400)
        timely[near] = np.maximum(timely[near], np.where((created[near] >= start) & (created[near] < end), 1, 0.5))
    return timely


def _supported(evidence: Evidence, notes: Notes, coverage: Floats, timely: Floats, lenient: bool) -> Mask:
    """The cut: which notes have to do with the query at all, whatever the others are like."""
    query, size = evidence.query, len(coverage)
    least = MIN_SUPPORT + SUPPORT_FOR_SIZE * math.log(size or 1) + LESSON_SUPPORT * notes["lesson"][:size]
    supported: Mask = (evidence.meaning + COVERAGE_SUPPORT * coverage >= least * evidence.noise) | (coverage >= 1)
    supported |= np.isnan(evidence.meaning) & (coverage >= MIN_COVERAGE - 1e-9)
    if not query.subject:
        supported |= timely == 1
    for holders in evidence.holders:
        term = holders.term
        telling = term.name or term.identifier or (lenient and term.weight == 1 and len(holders.rows) <= RARE_HOLDERS)
        if telling and term.text in query.subject and not holders.misspelt:
            supported[holders.rows] = True
    asked = [holders.rows for holders in evidence.holders if holders.term.identifier]
    if asked and len(query.terms) <= FULL_COVERAGE_TERMS:
        # To a model, order 100235 means the same as order 100234.
        another = notes["numbered"][:size] | (len(asked) == len(query.terms))
        another[np.concatenate(asked)] = False
        supported &= ~another
    return supported


def _top(values: Floats) -> Mask:
    """Ties are all in, so that equal texts fare alike."""
    top: Mask = values >= np.partition(values, -SHORTLIST)[-SHORTLIST]
    return top


def _fall(evidence: Evidence, notes: Notes, rows: Rows, match: Floats, coverage: Floats, timely: Floats) -> Floats:
    """How far each note's relevance lies below 1, in natural logarithms."""
    # As a common term says little, so does being near the query by being near all of the agent's notes.
    points = match - TYPICAL_POINTS * notes.typicality(rows)
    best = int(points.argmax())
    gap = points[best] - points
    # Level at first: a hair's difference in the match should not outweigh importance.
    fall = FALL * gap**2 / (gap + 0.5)
    in_time = timely >= timely[best]
    if not evidence.query.question:
        # Keywords ask for no more than themselves.
        fall = np.where(in_time & (coverage >= 1), np.minimum(fall, FALL_OF_FULL_MATCH * gap), fall)
    change = notes["change"][rows]
    rival = in_time & _rivals(evidence, notes, rows, best, match / max(match[best], 1e-9))
    # A rival that tells of a change wins if it is at all newer.
    fall = np.where(rival, np.minimum(fall, FALL_OF_RIVAL * gap * ~change), fall)
    return np.where(fall > GREATEST_FALL, GREATEST_FALL, fall)


def _rivals(evidence: Evidence, notes: Notes, rows: Rows, best: int, share: Floats) -> Mask:
    """The notes that speak to the same point as the best match: not asides, and not its like on another subject."""
    query, change = evidence.query, notes["change"][rows]
    holds = {holders.term.text: np.isin(rows, holders.rows, kind="table") for holders in evidence.holders}
    elsewhere = np.zeros(len(rows), bool)
    for term in (holders.term for holders in evidence.holders if holds[holders.term.text][best]):
        if term.name or term.identifier:
            elsewhere |= ~holds[term.text]
        elif term.text.isdigit() or term.qualifies in holds:
            # Room 14 for room 12, or the evening shift for the morning shift.
            elsewhere |= ~holds[term.text] & holds.get(term.qualifies, True) & ~change
    likeness = notes.likeness(int(rows[best]), rows)
    rivalry = likeness + RIVALRY_OF_MATCH * share + RIVALRY_OF_CHANGE * change + RIVALRY_OF_PAST * query.about_past
    alike = np.where(np.isnan(likeness), change & (not query.about_past), rivalry >= RIVALRY)
    rivals: Mask = alike & ~elsewhere & (share >= np.where(change, MIN_SHARE_OF_CHANGE, MIN_SHARE))
    return rivals
