"""The cut: which documents have to do with the query at all. It makes a query about nothing stored return nothing."""

import math

import numpy as np

from search.arrays import NO_ROWS, Mask
from search.ranking.evidence import Documents, Evidence, Features
from search.ranking.settings import RankingSettings
from search.text.cues import Flag


def cut(
    evidence: Evidence,
    features: Features,
    corpus: Documents,
    eligible: Mask,
    settings: RankingSettings,
    *,
    lenient: bool,
) -> Mask:
    """Keep what bears on the query. `lenient` is for a briefing, where a doubtful match displaces no better one."""
    query, coverage, lesson = evidence.query, features.coverage, corpus["lesson"]
    eligible = eligible & ~_other_identifiers(evidence, settings)
    closeness = evidence.semantic + settings.coverage_bonus * coverage
    # The closest of many unrelated documents comes closer than that of a few. One of them passes this about as seldom
    # as a single one passes `cut`.
    threshold = math.sqrt(settings.cut**2 + 2 * math.log(corpus.count or 1)) * evidence.noise
    kept: Mask = (closeness >= threshold) | (coverage >= 1)
    if (kept & eligible & ~lesson).any():
        # The query is about something that is stored, so weaker matches are no longer likely to be chance.
        kept |= ~lesson & (closeness >= settings.cut * evidence.noise)
        if lenient:
            kept |= corpus["by_user"] & (closeness >= settings.user_cut * evidence.noise)
    kept |= np.isnan(evidence.semantic) & (coverage >= settings.min_coverage - 1e-9)
    for postings in evidence.text.postings:
        term = postings.term
        # A word that is rare in conversations is mostly there by chance.
        rare = term.weight == 1 and len(postings.rows) <= settings.rare_term_documents and not corpus["spoken"].any()
        if (
            (term.name or (lenient and (rare or term.text in query.owned)))
            and term.text in query.subject
            and not postings.fuzzy
        ):
            kept[postings.rows] = True
    if query.asks_for_all_outstanding:
        kept |= corpus["open_promise"]
    return kept & eligible


def _other_identifiers(evidence: Evidence, settings: RankingSettings) -> Mask:
    """Find what a short query excludes for its other identifier: a model cannot tell order 100235 from 100234."""
    excluded = np.zeros(len(evidence.semantic), bool)
    words = [postings for postings in evidence.text.postings if postings.term.weight >= 1]
    asked = [postings.rows for postings in words if postings.term.identifier]
    if asked and len(words) <= settings.full_coverage_terms:
        excluded[:] = len(asked) == len(words)
        excluded[evidence.text.flagged.get(Flag.IDENTIFIER, NO_ROWS)] = True
        excluded[np.concatenate(asked)] = False
    return excluded
