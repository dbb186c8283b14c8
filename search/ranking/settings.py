"""Every tuning constant of the ranking. `python -m bench.ranking` shows what each is worth, and fits them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RankingSettings:
    # The match score, which is about the logarithm of the odds that a document answers the query.
    term_weight: float = 1.6
    semantic_weight: float = 3.5
    period_weight: float = 2.5
    context_weight: float = 2
    # A message gains this share of the terms that only the one before it holds, and of its lag behind a question.
    neighbour_share: float = 0.5
    # Subtracted for closeness to the agent's average document, which says as little as a common term does.
    typicality_weight: float = 7
    # Subtracted from a document that only speaks about what a question asks for, and from a promise that is over.
    aside_penalty: float = 1
    # Added to a message with an undertaking, when the query asks for all that is outstanding.
    owed_bonus: float = 10
    # Length brings terms by chance. They count for less as a document grows past this many bytes.
    long_document: int = 380
    # An agent is assumed to hold this many unrelated documents too, so that rarity means something among a few.
    prior_documents: int = 100

    # The cut, in standard deviations of the similarity of unrelated texts.
    cut: float = 2.4
    # The cut for what must always be known and has found no room in the standing part of a briefing.
    loose_cut: float = 0.5
    # In a briefing, the cut for the user's own words once anything has passed.
    user_cut: float = 1.2
    # What holding every term of the query adds to a document's similarity at the cut.
    coverage_bonus: float = 0.8
    # The share of the query's terms that a document without a vector must hold.
    min_coverage: float = 1 / 3
    # A document that holds this many rare terms covers the query fully, however long the query is.
    full_coverage_terms: int = 5
    # In a briefing, one term is enough if at most this many documents hold it.
    rare_term_documents: int = 3
    # Lessons lead whatever their score, so a lesson needs this share of the best document's match score.
    lesson_min_share: float = 0.6

    # A document is on the same topic as the best match if their similarity reaches this, after the next three.
    same_topic: float = 0.55
    same_topic_per_gap: float = 0.045
    same_topic_doubt: float = 0.4
    change_bonus: float = 0.65

    # What each point of match score below the best takes off the natural logarithm of relevance.
    gap_penalty: float = 40
    all_keywords_penalty: float = 0.1
    same_topic_penalty: float = 1e-4
    # Leaves a float enough range for decades of decay.
    max_penalty: float = 300
    shortlist: int = 200

    # What a briefing adds to the points of a note or a failure, of a user's message, and of what must always be known.
    note_bonus: float = 3.5
    user_bonus: float = 3
    known_bonus: float = 4.5

    # A thorough search reads at most this many matches.
    rerank_shortlist: int = 12


DEFAULTS = RankingSettings()
