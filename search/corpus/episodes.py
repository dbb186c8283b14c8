"""Segments of messages and of experience. Neither decays, so every row has the same importance and recency."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from models.revisions import Source
from models.scopes import Partition
from search.arrays import Rows
from search.corpus.segment import Segment
from search.vectors.model import Model

NO_NEIGHBOUR = -1


class MessageSegment(Segment):
    """`previous` and `next` hold the rows of a message's neighbours in its conversation."""

    source = Source.MESSAGE
    selected = "conversation_id, role IN ('USER', 'ASSISTANT')"
    own_columns = {"previous": np.int32, "next": np.int32, "spoken": np.bool_}

    def __init__(self, partition: Partition, model: Model | None) -> None:
        super().__init__(partition, model)
        self._last_rows: dict[int, int] = {}

    @property
    def nbytes(self) -> int:
        return super().nbytes + 100 * len(self._last_rows)

    def _apply_own(self, rows: Rows, *selected: Sequence[Any]) -> None:
        """A message never changes, so each is read once, and those of a conversation are read in their order."""
        conversations, spoken = selected
        self["spoken"][rows], self["next"][rows] = spoken, NO_NEIGHBOUR
        previous, following = self["previous"], self["next"]
        for row, conversation in zip(rows.tolist(), conversations, strict=True):
            previous[row] = before = self._last_rows.get(conversation, NO_NEIGHBOUR)
            if before != NO_NEIGHBOUR:
                following[before] = row
            self._last_rows[conversation] = row


class ExperienceSegment(Segment):
    """A row was `tried` if it is settled, and either was done or says how it went."""

    source = Source.EXPERIENCE
    selected = """
        status <> 'OPEN' AND (succeeded IS NOT NULL OR result <> '' OR (status = 'CONFIRMED' AND kind <> 'THOUGHT')),
        NOT succeeded"""
    own_columns = {"tried": np.bool_, "failed": np.bool_}

    def _apply_own(self, rows: Rows, *selected: Sequence[Any]) -> None:
        self["tried"][rows], self["failed"][rows] = (list(map(bool, values)) for values in selected)
