"""The relevance of the notes that passed the cut.

Recency halves a score every 30 days, so a relevance between 0.1 and 1 would let yesterday's chatter beat the right
answer from last spring. Relevance therefore falls steeply below the best match. The exception is notes on the same
topic as the best match, among which importance and recency should decide.
"""

import math

import numpy as np

from models import decay
from search.arrays import Floats, Mask, Rows
from search.ranking.evidence import Evidence, Features, Notes
from search.ranking.settings import RankingSettings


def score(
    evidence: Evidence,
    features: Features,
    notes: Notes,
    rows: Rows,
    settings: RankingSettings,
    now: float,
    *,
    lenient: bool,
) -> tuple[Rows, Floats]:
    """Return the best of `rows` in order, lessons first, and their relevances."""
    if not len(rows):
        return rows, np.zeros(0)
    coverage, lesson = features.coverage[rows], notes["lesson"][rows]
    semantic = evidence.semantic[rows].astype(float)
    # A note without a vector gets the similarity that is usual for its coverage.
    semantic = np.where(np.isnan(semantic), 0 if np.isnan(semantic).all() else coverage + 0.3, semantic)
    length_norm = np.minimum(settings.length_pivot / notes["length"][rows], 1) ** 0.25
    match = (
        settings.term_weight * features.term_score[rows] * length_norm
        + settings.semantic_weight * semantic
        + settings.period_weight * features.in_period[rows]
    )
    # Logarithms keep very old notes in order after their scores have rounded to 0.
    age = np.maximum(now - notes["reinforced"][rows], 0)
    strength = np.log(notes["importance"][rows], dtype=float) - math.log(2) * age / decay.HALF_LIFE_SECONDS

    kept = ~lesson | (match >= settings.lesson_min_share * match.max()) | (coverage >= 1) | lenient
    if len(rows) > settings.shortlist:
        orders = (match, settings.all_keywords_penalty * match + strength, match + strength)
        kept &= lesson | np.any([_top(values, settings.shortlist) for values in orders], axis=0)
    rows, match, strength, lesson = rows[kept], match[kept], strength[kept], lesson[kept]

    penalty = _penalty(evidence, features, notes, rows, match, settings)
    order = np.lexsort((-notes["id"][rows], penalty - strength, ~lesson))
    return rows[order], np.exp(-penalty[order])


def _top(values: Floats, count: int) -> Mask:
    """Ties are all included, so that equal texts are treated alike."""
    top: Mask = values >= np.partition(values, -count)[-count]
    return top


def _penalty(
    evidence: Evidence, features: Features, notes: Notes, rows: Rows, match: Floats, settings: RankingSettings
) -> Floats:
    """How far each note's relevance lies below 1, as a natural logarithm."""
    typicality = notes.typicality(rows)
    points = match - settings.typicality_weight * typicality
    best = int(points.argmax())
    gap = points[best] - points
    # The curve is flat at first, so that a tiny difference in the match does not outweigh importance.
    penalty = settings.gap_penalty * gap**2 / (gap + 0.5)
    in_period = features.in_period[rows] >= features.in_period[rows[best]]
    if not evidence.query.question:
        has_all_keywords = in_period & (features.coverage[rows] >= 1)
        penalty = np.where(has_all_keywords, np.minimum(penalty, settings.all_keywords_penalty * gap), penalty)
    update = _among(rows, evidence.text.updates, len(evidence.semantic))
    share = match / max(match[best], 1e-9)
    similarity = notes.similarity(rows, typicality, best)
    same_topic = in_period & _same_topic(evidence, rows, best, similarity, share, update, settings)
    # An update on the same topic has no penalty, so it wins if it is at all newer.
    penalty = np.where(same_topic, np.minimum(penalty, settings.same_topic_penalty * gap * ~update), penalty)
    return np.where(penalty > settings.max_penalty, settings.max_penalty, penalty)


def _same_topic(
    evidence: Evidence,
    rows: Rows,
    best: int,
    similarity: Floats,
    share: Floats,
    update: Mask,
    settings: RankingSettings,
) -> Mask:
    """The notes that answer the same question as the best match. It excludes similar notes about other entities."""
    about_past = evidence.query.about_past
    other_entity = np.zeros(len(rows), bool)
    lists = {postings.term.text: postings.rows for postings in evidence.text.postings}
    for term in (postings.term for postings in evidence.text.postings if len(postings.rows)):
        names_entity = term.name or term.identifier
        if names_entity or term.text.isdigit() or term.qualifies in lists:
            lacks = ~_among(rows, lists[term.text], len(evidence.semantic))
            if lacks[best]:
                continue
            if not names_entity:
                # This excludes room 14 from a query on room 12, and the evening shift from one on the morning shift.
                lacks &= ~update
                if term.qualifies in lists:
                    lacks &= _among(rows, lists[term.qualifies], len(evidence.semantic))
            other_entity |= lacks
    closeness = (
        similarity
        + settings.same_topic_match_bonus * share
        + settings.same_topic_update_bonus * update
        + settings.same_topic_past_bonus * about_past
    )
    close = np.where(np.isnan(similarity), update & (not about_past), closeness >= settings.same_topic_threshold)
    min_share = np.where(update, settings.same_topic_min_share_of_update, settings.same_topic_min_share)
    same: Mask = close & ~other_entity & (share >= min_share)
    return same


def _among(rows: Rows, members: Rows, size: int) -> Mask:
    table = np.zeros(size, bool)
    table[members] = True
    return table[rows]
