"""Recency and strength.

Strength is kept as a `weight`: its base-2 logarithm plus the time in half-lives. The order by weight is the order by
strength at every moment, so no job has to decay anything, and very old notes stay in order.
"""

import math
from datetime import datetime

HALF_LIFE_SECONDS = 30 * 86_400


def recency(reinforced_at: datetime, now: datetime) -> float:
    return math.exp2(-max((now - reinforced_at).total_seconds(), 0) / HALF_LIFE_SECONDS)


def rating(helpful: int, harmful: int) -> float:
    """From 0 to 2, and 1 for a note without ratings."""
    return 2 * (helpful + 1) / (helpful + harmful + 2)


def weight(base_strength: float, reinforced_at: datetime) -> float:
    return math.log2(base_strength) + reinforced_at.timestamp() / HALF_LIFE_SECONDS
