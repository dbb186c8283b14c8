"""Judging a message together with those around it. "Yes, in Porto" answers the line before it."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from search.arrays import Floats, Mask, Rows
from search.ranking.evidence import Evidence, Features
from search.ranking.settings import RankingSettings

NO_NEIGHBOUR = -1
# A message this short says little without the one that it answers.
SHORT_REPLY = 80
QUESTION_MARK = re.compile("[?？؟]")


@dataclass(frozen=True)
class Neighbours:
    """For each message, the rows before and after it in its conversation, and whether it replies to a question."""

    previous: Rows
    next: Rows
    reply: Mask

    def with_replies(self, kept: Mask) -> Mask:
        """Add the replies to the questions that passed the cut."""
        replies: Mask = self.reply & kept[self.previous]
        return kept | replies

    def gain(
        self,
        evidence: Evidence,
        features: Features,
        rows: Rows,
        match: Callable[[Rows], Floats],
        settings: RankingSettings,
    ) -> Floats:
        """What their neighbours add to the match scores of these rows."""
        before, after = self.previous[rows], self.next[rows]
        nearby = np.stack([after, _step(self.previous, before), _step(self.next, after)])
        borrowed = np.zeros(len(rows))
        for postings, weight in zip(evidence.text.postings, features.term_weights, strict=True):
            # The extra last element stands for a missing neighbour.
            holds = np.zeros(len(self.reply) + 1, bool)
            holds[postings.rows] = True
            borrowed += weight * ~holds[rows] * np.where(holds[before], 1, holds[nearby].any(axis=0) / 2)
        # Keywords ask for the line that has them, and a question for its answer.
        behind_question = np.maximum(match(before) - match(rows), 0) * (self.reply[rows] & evidence.query.question)
        gain: Floats = settings.neighbour_share * (settings.term_weight * borrowed + behind_question)
        return gain


def _step(links: Rows, rows: Rows) -> Rows:
    return np.where(rows == NO_NEIGHBOUR, NO_NEIGHBOUR, links[rows])
