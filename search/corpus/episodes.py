"""Segments of messages and of experience. Neither decays, so every row has the same importance and recency."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from models.notes.filters import NoteFilter
from models.revisions import Source
from models.scopes import Partition
from models.tables.conversations import MessageRole
from search.arrays import Mask, Rows
from search.corpus.segment import Segment
from search.ranking.neighbours import NO_NEIGHBOUR
from search.vectors.model import Model

_SPOKEN = (MessageRole.USER, MessageRole.ASSISTANT)
_QUESTION_MARK = re.compile("[?？؟]")


class _Last(NamedTuple):
    row: int = NO_NEIGHBOUR
    # A digest of who spoke, if they asked a question.
    asker: int | None = None


class MessageSegment(Segment):
    """It has the columns of `Neighbours`. A message is `spoken` if it is the user's or the assistant's."""

    source = Source.MESSAGE
    selected = "conversation_id, role, speaker"
    own_columns = {"previous": np.int32, "next": np.int32, "reply": np.bool_, "spoken": np.bool_, "blank": np.bool_}

    def __init__(self, partition: Partition, model: Model | None) -> None:
        super().__init__(partition, model)
        self._last: dict[int, _Last] = {}

    @property
    def nbytes(self) -> int:
        return super().nbytes + 200 * len(self._last)

    def passing(self, filter: NoteFilter, rows: Rows | slice = slice(None)) -> Mask:
        """A message without text, such as a tool call, is no hit, though its neighbours' words would make it one."""
        mask = super().passing(filter, rows)
        mask &= ~self["blank"][rows]
        return mask

    def _apply_own(self, rows: Rows, texts: Sequence[str], *selected: Sequence[Any]) -> None:
        """A message never changes, so each is read once, and those of a conversation are read in their order."""
        previous, following, reply, spoken, blank = (self[column] for column in self.own_columns)
        for row, text, conversation, role, speaker in zip(rows.tolist(), texts, *selected, strict=True):
            last, who = self._last.get(conversation, _Last()), hash((role, speaker))
            previous[row], following[row] = last.row, NO_NEIGHBOUR
            reply[row], spoken[row], blank[row] = last.asker not in (None, who), role in _SPOKEN, not text.strip()
            if last.row != NO_NEIGHBOUR:
                following[last.row] = row
            self._last[conversation] = _Last(row, who if _QUESTION_MARK.search(text) else None)


class ExperienceSegment(Segment):
    """A row was `tried` if it is settled, and either was done or says how it went.

    What a dropped thought had come to so far, such as half a reply, does not say how it went.
    """

    source = Source.EXPERIENCE
    selected = """
        status <> 'OPEN' AND (succeeded IS NOT NULL OR CASE kind
            WHEN 'THOUGHT' THEN status = 'CONFIRMED' AND result <> '' ELSE status = 'CONFIRMED' OR result <> '' END),
        NOT succeeded"""
    own_columns = {"tried": np.bool_, "failed": np.bool_}

    def _apply_own(self, rows: Rows, texts: Sequence[str], *selected: Sequence[Any]) -> None:
        self["tried"][rows], self["failed"][rows] = (list(map(bool, values)) for values in selected)
