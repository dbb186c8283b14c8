"""The cut: which notes have to do with the query at all. It makes a query about nothing stored return nothing."""

import math

import numpy as np

from search.arrays import Mask
from search.ranking.evidence import Evidence, Features, Notes
from search.ranking.settings import RankingSettings


def cut(evidence: Evidence, features: Features, notes: Notes, settings: RankingSettings, *, lenient: bool) -> Mask:
    """`lenient` is for a briefing, where a doubtful match displaces only a note that does not match at all."""
    query, coverage = evidence.query, features.coverage
    size = len(coverage)
    deviations = settings.cut + settings.cut_per_log_notes * math.log(notes.count or 1)
    threshold = (deviations + settings.cut_extra_for_lessons * notes["lesson"]) * evidence.noise
    kept: Mask = (evidence.semantic + settings.coverage_bonus * coverage >= threshold) | (coverage >= 1)
    kept |= np.isnan(evidence.semantic) & (coverage >= settings.min_coverage - 1e-9)
    if not query.subject:
        kept |= features.in_period == 1
    for postings in evidence.text.postings:
        term = postings.term
        rare = lenient and term.weight == 1 and len(postings.rows) <= settings.rare_term_notes
        if (term.name or term.identifier or rare) and term.text in query.subject and not postings.fuzzy:
            kept[postings.rows] = True

    # An embedding model cannot tell order 100235 from order 100234, so a short query excludes other identifiers.
    asked = [postings.rows for postings in evidence.text.postings if postings.term.identifier]
    if asked and len(query.terms) <= settings.full_coverage_terms:
        excluded = np.full(size, len(asked) == len(query.terms))
        excluded[evidence.text.with_identifier] = True
        excluded[np.concatenate(asked)] = False
        kept &= ~excluded
    return kept
