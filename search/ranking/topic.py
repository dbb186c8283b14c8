"""Telling a document that gives another answer to the same question from an aside, and from one on another subject."""

import numpy as np

from search.arrays import Floats, Mask, Rows
from search.ranking.evidence import Documents, Evidence, Features
from search.ranking.settings import RankingSettings
from search.text.cues import OUTSTANDING, Flag


def asides(
    evidence: Evidence, corpus: Documents, rows: Rows, points: Floats, typicality: Floats, settings: RankingSettings
) -> Mask:
    """The documents that say they are about a subject, and those that resemble one with a number but give none."""
    aside, number = evidence.has(Flag.ASIDE, rows), evidence.has(Flag.NUMBER, rows)
    fact = int(np.where(number, points, -np.inf).argmax())
    if number[fact] and points[fact] > points.max() - settings.aside_penalty:
        alike = corpus.similarity(rows, typicality, fact) >= settings.same_topic
        aside |= alike & ~number & ~evidence.has(Flag.CHANGE, rows)
    return aside


def settled_ceilings(evidence: Evidence, corpus: Documents, rows: Rows, points: Floats) -> Floats:
    """For a query that asks what is outstanding, the points below which each kept or broken promise must stay.

    It yields to every open promise that has all of the query's terms which it has. Other documents have no ceiling.
    """
    ceilings = np.full(len(rows), np.inf)
    is_open, settled = corpus["open_promise"][rows], corpus["settled_promise"][rows]
    if is_open.any() and settled.any():
        is_subject = [not OUTSTANDING.fullmatch(postings.term.word.lower()) for postings in evidence.text.postings]
        held = evidence.held(rows)[:, np.array(is_subject, bool)]
        lacks_a_term = held[settled] @ ~held[is_open].T
        lacks_a_term &= not evidence.query.asks_for_all_outstanding
        ceilings[settled] = np.where(lacks_a_term, np.inf, points[is_open]).min(axis=1)
    return ceilings


def outdone(evidence: Evidence, rows: Rows) -> Mask:
    """Find the matches for which an earlier one has all of the query's terms that they have, and more."""
    held = evidence.held(rows)
    has_more = held @ ~held.T
    return np.asarray(np.tril(has_more.T & ~has_more).any(axis=1))


def same_topic(
    evidence: Evidence,
    features: Features,
    rows: Rows,
    best: int,
    similarity: Floats,
    gap: Floats,
    settings: RankingSettings,
) -> Mask:
    """Which documents answer the same question as the one at `best`, given their similarity and gap to it."""
    change, number = evidence.has(Flag.CHANGE, rows), evidence.has(Flag.NUMBER, rows)
    coverage = np.minimum(features.coverage[rows], 1)
    # A document without a number seldom replaces one, and an event is not replaced by a later one.
    doubts = (number[best] & ~number) + float(evidence.query.about_past)
    closeness = (
        similarity
        + settings.change_bonus * change * (not evidence.query.about_past) * coverage
        - settings.same_topic_per_gap * gap
        - settings.same_topic_doubt * doubts
    )
    # Without vectors, the words of change are all that there is to go by.
    close = np.where(
        np.isnan(similarity),
        change & (doubts == 0) & (coverage >= settings.min_coverage),
        closeness >= settings.same_topic,
    )
    same: Mask = close & ~_other_subject(evidence, rows, best, change)
    return same


def _other_subject(evidence: Evidence, rows: Rows, best: int, change: Mask) -> Mask:
    """The documents that lack a word by which the query and the best match single out what they are about."""
    other = np.zeros(len(rows), bool)
    lists = {postings.term.text: postings.rows for postings in evidence.text.postings}
    for term in (postings.term for postings in evidence.text.postings if len(postings.rows)):
        if not (term.name or term.text.isdigit() or term.qualifies in lists):
            continue
        lacks = ~evidence.among(rows, lists[term.text])
        if lacks[best]:
            continue
        if term.identifier:
            other |= lacks
        elif term.name:
            # "The deadline was extended" need not repeat whose it is, as long as it names nobody else.
            other |= lacks & ~evidence.has(Flag.NAMELESS_CHANGE, rows)
        else:
            # This excludes room 14 from a query on room 12, and the evening shift from one on the morning shift.
            other |= lacks & ~change & evidence.among(rows, lists.get(term.qualifies, rows))
    return other
