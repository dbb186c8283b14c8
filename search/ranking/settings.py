"""Every tuning constant of the ranking."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RankingSettings:
    # The match score, which is about the logarithm of the odds that a note answers the query.
    term_weight: float = 0.45
    semantic_weight: float = 5
    period_weight: float = 4
    # Subtracted for closeness to the agent's average note, which says as little as a common term does.
    typicality_weight: float = 9
    # What a term counts for when it matches only with a typo.
    typo_weight: float = 0.7
    # A note of more bytes than this is marked down, because length brings terms by chance.
    length_pivot: int = 300
    # An agent is assumed to hold this many unrelated notes too, so that rarity means something among a few.
    prior_notes: int = 100

    # The cut, in standard deviations of the similarity of unrelated texts. It rises with the logarithm of the number of
    # notes, because the closest of many notes comes closer by chance.
    cut: float = 2.8
    cut_per_log_notes: float = 0.2
    cut_extra_for_lessons: float = 0.6
    # What holding every term of the query adds to a note's similarity at the cut.
    coverage_bonus: float = 0.6
    # The share of the query's terms that a note without a vector must hold.
    min_coverage: float = 1 / 3
    # A note that holds this many rare terms covers the query fully, however long the query is.
    full_coverage_terms: int = 5
    # In a briefing, one term is enough if at most this many notes hold it.
    rare_term_notes: int = 3
    # Lessons lead whatever their score, so a lesson needs this share of the best note's match score.
    lesson_min_share: float = 0.6

    # A note is on the same topic as the best match if its similarity to that note, plus these bonuses, reaches the
    # threshold, and if it has the minimum share of that note's match score.
    same_topic_threshold: float = 0.8
    same_topic_match_bonus: float = 0.25
    same_topic_update_bonus: float = 0.25
    same_topic_past_bonus: float = -0.2
    same_topic_min_share: float = 0.7
    same_topic_min_share_of_update: float = 0.4

    # What each point of match score below the best takes off the natural logarithm of relevance.
    gap_penalty: float = 8
    all_keywords_penalty: float = 0.1
    same_topic_penalty: float = 1e-4
    # Leaves a float enough range for decades of decay.
    max_penalty: float = 300
    shortlist: int = 200

    # A thorough search reads at most this many matches, and none that lies more points of match score below the best.
    rerank_shortlist: int = 12
    rerank_max_gap: float = 3


DEFAULTS = RankingSettings()
