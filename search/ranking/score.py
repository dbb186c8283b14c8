"""The relevance of the documents that passed the cut.

Recency halves a score every 30 days, so a relevance between 0.1 and 1 would let yesterday's chatter beat the right
answer from last spring. Relevance therefore falls steeply below the best match. The exception is documents on the same
topic as the best match, among which importance and recency should decide.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from models import decay
from search.arrays import Floats, Mask, Rows
from search.ranking.cut import cut
from search.ranking.evidence import Documents, Evidence, Features, measure
from search.ranking.neighbours import Neighbours
from search.ranking.settings import RankingSettings
from search.ranking.topic import asides, same_topic, settled_ceilings
from search.text.cues import Flag

DAY = 86_400


class Ranking(NamedTuple):
    """Rows in order. Unlike relevances, their `points` can be compared with those of another table."""

    rows: Rows
    relevances: Floats
    points: Floats


def rank(
    evidence: Evidence,
    corpus: Documents,
    eligible: Mask,
    settings: RankingSettings,
    now: float,
    *,
    lenient: bool = False,
    neighbours: Neighbours | None = None,
) -> Ranking:
    """Cut and score. Returns the best of the `eligible` rows in order, lessons first."""
    features = measure(evidence, corpus, settings)
    kept = cut(evidence, features, corpus, eligible, settings, lenient=lenient)
    # The messages in which something was undertaken answer "What do you still owe me?".
    owed = corpus["owed_until"] > now if neighbours and evidence.query.asks_for_all_outstanding else False
    rows = np.flatnonzero(eligible & (neighbours.with_replies(kept) | owed) if neighbours else kept)
    if not len(rows):
        return Ranking(rows, np.zeros(0), np.zeros(0))
    coverage, lesson = features.coverage[rows], corpus["lesson"][rows]
    match = _match(evidence, features, corpus, settings, rows)
    if neighbours:
        match += neighbours.gain(
            evidence, features, rows, partial(_match, evidence, features, corpus, settings), settings
        )
        match += settings.owed_bonus * np.broadcast_to(owed, kept.shape)[rows]
    strength = log_prior(corpus, rows, now)

    kept = ~lesson | (match >= settings.lesson_min_share * match.max()) | (coverage >= 1) | lenient
    if len(rows) > settings.shortlist:
        orders = (match, settings.all_keywords_penalty * match + strength, match + strength)
        kept &= lesson | np.any([_top(values, settings.shortlist) for values in orders], axis=0)
    rows, match, strength, lesson = rows[kept], match[kept], strength[kept], lesson[kept]

    penalty, points = _penalty(evidence, features, corpus, rows, match, settings, now)
    order = np.lexsort((-corpus["id"][rows], penalty - strength, ~lesson))
    return Ranking(rows[order], np.exp(-penalty[order]), points[order])


def closest(evidence: Evidence, corpus: Documents, among: Mask, settings: RankingSettings) -> tuple[Rows, Floats]:
    """Return the rows that come closest to the query, the closest first, and their points. A far looser cut applies."""
    features = measure(evidence, corpus, settings)
    rows = np.flatnonzero(
        among & ((evidence.semantic >= settings.loose_cut * evidence.noise) | (features.coverage > 0))
    )
    match = _match(evidence, features, corpus, settings, rows)
    best = np.argsort(-match, kind="stable")[: settings.shortlist]
    points = match[best] - settings.typicality_weight * corpus.typicality(rows[best])
    order = np.argsort(-points, kind="stable")
    return rows[best][order], points[order]


def log_prior(corpus: Documents, rows: Rows, now: float) -> Floats:
    """Importance x recency. Logarithms keep very old documents in order after their scores have rounded to 0."""
    age = np.maximum(now - corpus["reinforced"][rows], 0)
    prior: Floats = np.log(corpus["importance"][rows], dtype=float) - math.log(2) * age / decay.HALF_LIFE_SECONDS
    return prior


def level(relevances: Floats) -> Mask:
    """The matches that are so close to the best that a step of importance outweighs the gap."""
    close: Mask = relevances > relevances.max(initial=0) / 2
    return close


def first_page(lesson: Mask, size: int) -> Rows:
    """The positions of the first `size` hits. Lessons lead, but leave half of the page to other matches."""
    lessons, others = np.flatnonzero(lesson), np.flatnonzero(~lesson)
    lessons = lessons[: size - min(len(others), size // 2)]
    return np.concatenate([lessons, others[: size - len(lessons)]])


def _match(evidence: Evidence, features: Features, corpus: Documents, settings: RankingSettings, rows: Rows) -> Floats:
    # A document without a vector gets the similarity that is usual for its coverage.
    unknown = np.isnan(evidence.semantic[rows])
    semantic = np.where(unknown, 0 if unknown.all() else features.coverage[rows], evidence.semantic[rows].astype(float))
    match: Floats = (
        settings.term_weight
        * features.term_score[rows]
        / np.sqrt(np.hypot(1, corpus["length"][rows] / settings.long_document))
        + settings.semantic_weight * semantic
        + settings.period_weight * features.in_period[rows]
    )
    return match


def _top(values: Floats, count: int) -> Mask:
    """Select the highest values, with all ties, so that equal texts are treated alike."""
    top: Mask = values >= np.partition(values, -count)[-count]
    return top


def _penalty(
    evidence: Evidence,
    features: Features,
    corpus: Documents,
    rows: Rows,
    match: Floats,
    settings: RankingSettings,
    now: float,
) -> tuple[Floats, Floats]:
    """Return how far each document's relevance lies below 1, as a natural logarithm, and its points."""
    if evidence.query.only_a_period or (evidence.query.recently and not evidence.query.subject):
        # No document says better than another what happened yesterday, but a newer one says better what did recently.
        days = np.maximum(now - corpus["created"][rows], 0) / DAY * evidence.query.recently
        inside, points = features.coverage[rows] >= 1, settings.term_weight * features.term_score[rows] - np.log1p(days)
        penalty = np.where(inside, 2 * (points.max() - points), settings.max_penalty)
        return penalty, points + settings.period_weight * inside
    typicality = corpus.typicality(rows)
    points = match - settings.typicality_weight * typicality
    if evidence.query.asks_for_value:
        points -= settings.aside_penalty * asides(evidence, corpus, rows, points, typicality, settings)
    points += settings.context_weight * _context(corpus, rows, points)
    # Importance and recency decide only among the documents that could be the answer.
    contends = np.ones(len(rows), bool)
    if evidence.query.asks_what_is_outstanding:
        ceilings = settled_ceilings(evidence, corpus, rows, points)
        points, contends = np.minimum(points, ceilings - settings.aside_penalty), np.isinf(ceilings)
    best = int(points.argmax())
    gap = points[best] - points
    # The curve is flat at first, so that a tiny difference in the match does not outweigh importance.
    penalty = settings.gap_penalty * gap**2 / (gap + 1)
    contends &= features.in_period[rows] >= features.in_period[rows[best]]
    if not evidence.query.question:
        has_all_keywords = contends & (features.coverage[rows] >= 1)
        penalty = np.where(has_all_keywords, np.minimum(penalty, settings.all_keywords_penalty * gap), penalty)
    similarity = corpus.similarity(rows, typicality, best)
    level = contends & same_topic(evidence, features, rows, best, similarity, gap, settings)
    # A change on the same topic has no penalty, so it wins if it is at all newer.
    slope = settings.same_topic_penalty * ~evidence.has(Flag.CHANGE, rows)
    capped: Floats = np.minimum(np.where(level, np.minimum(penalty, slope * gap), penalty), settings.max_penalty)
    return capped, points


def _context(corpus: Documents, rows: Rows, points: Floats) -> Floats:
    """How likely it is that another document of the same day is the answer. What came together belongs together."""
    # Whole numbers add up exactly, so the order of the rows leaves no trace in a relevance.
    odds = np.round(2**32 * np.exp(points - points.max()))
    _, day = np.unique(corpus["created"][rows] // DAY, return_inverse=True)
    context = np.sqrt((np.bincount(day, odds)[day] - odds) / odds.sum())
    # Equal texts stay equally relevant.
    _, text = np.unique(corpus["digest"][rows], return_inverse=True)
    of_text = np.zeros(len(rows))
    np.maximum.at(of_text, text, context)
    return of_text[text]
