"""How a cross-encoder's verdicts on the best matches change relevances."""

import numpy as np

from search.arrays import NO_ROWS, Floats, Rows
from search.ranking.score import level
from search.ranking.settings import RankingSettings
from search.text.query import Query

# A query of at most this many terms is keywords, unless it is a question.
KEYWORDS = 3


def shortlist(query: Query, relevances: Floats, settings: RankingSettings) -> Rows:
    """The positions of the matches that are worth reading, the most relevant first.

    There are none for keywords or a bare period, since no text answers those, or if no verdict could change the order.
    """
    best: Rows = np.argsort(-relevances, kind="stable")[: settings.rerank_shortlist]
    answerable = len(query.subject) > (0 if query.question else KEYWORDS)
    return best if answerable and not level(relevances)[best].all() else NO_ROWS


def rescore(relevances: Floats, read: Rows, logits: Floats, settings: RankingSettings) -> Floats:
    """The new relevances of matches in their ordinary order. `logits` are those of the shortlist `read`, or NaN."""
    if np.isnan(logits).all():
        return relevances
    verdicts = np.full(len(relevances), np.nan)
    # Among texts that the model rejects, its order is worse than the ordinary one, so negative logits are flattened.
    verdicts[read] = np.where(np.isnan(logits), np.nan, np.logaddexp(np.nan_to_num(logits), 0))
    # A match without a verdict takes the worst one of those more relevant, so it gains on none of them.
    order = np.argsort(-relevances, kind="stable")
    worst_above = np.nan_to_num(np.fmin.accumulate(verdicts[order]), nan=float(np.nanmax(verdicts)))
    verdicts[order] = np.where(np.isnan(verdicts[order]), worst_above, verdicts[order])
    # The model cannot tell an old value from a new one, and prefers whichever is worded like the question. So that
    # matches that are level keep their order, each takes the best verdict of those behind it.
    last_first = np.flatnonzero(level(relevances))[::-1]
    verdicts[last_first] = np.maximum.accumulate(verdicts[last_first])
    # A logit and the match score are both log-odds, so a point of either counts the same.
    penalty = np.minimum(settings.gap_penalty * (verdicts.max() - verdicts), settings.max_penalty)
    rescored: Floats = relevances * np.exp(-penalty)
    rescored /= rescored.max()
    return rescored
