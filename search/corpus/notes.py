"""A segment of notes, which also knows what filters ask about."""

import json
from collections.abc import Sequence
from enum import StrEnum
from functools import lru_cache
from typing import Any

import numpy as np

from models.notes.filters import NoteFilter
from models.revisions import Source
from models.scopes import Partition
from models.tables.notes import SETTLED, NoteKind, NoteStatus
from search.arrays import Mask, Rows
from search.corpus.segment import Segment
from search.vectors.model import Model

KINDS = {kind.value: code for code, kind in enumerate(NoteKind)}
STATUSES = {status.value: code for code, status in enumerate(NoteStatus)}


class NoteSegment(Segment):
    source = Source.NOTE
    selected = "kind, status, importance, tags_json, reinforced_at, weight"
    own_columns = {"kind": np.int8, "status": np.int8, "tags": np.int32}

    def __init__(self, partition: Partition, model: Model | None) -> None:
        super().__init__(partition, model)
        # The column `tags` numbers each distinct list of tags. These map a list, and a tag, to those numbers.
        self._tag_lists: dict[str, int] = {}
        self._lists_with_tag: dict[str, list[int]] = {}

    @property
    def nbytes(self) -> int:
        return super().nbytes + 300 * len(self._tag_lists)

    def passing(self, filter: NoteFilter, rows: Rows | slice = slice(None)) -> Mask:
        """It applies the conditions that `applies` accepts, and ignores the others."""
        mask = super().passing(filter, rows) & _table(frozenset(filter.statuses), NoteStatus).take(self["status"][rows])
        if filter.kinds is not None:
            mask &= _table(frozenset(filter.kinds), NoteKind).take(self["kind"][rows])
        if filter.min_importance is not None:
            mask &= self["importance"][rows] >= filter.min_importance
        for tag in filter.exact_tags:
            mask &= np.isin(self["tags"][rows], self._lists_with_tag.get(tag, ()))
        return mask

    def _apply_own(self, rows: Rows, texts: Sequence[str], *selected: Sequence[Any]) -> None:
        kinds, statuses, importances, tags, reinforced, weights = selected
        self["weight"][rows] = weights
        self["kind"][rows] = [KINDS[kind] for kind in kinds]
        self["status"][rows] = [STATUSES[status] for status in statuses]
        self["importance"][rows] = importances
        self["tags"][rows] = [self._tag_list_number(listed) for listed in tags]
        self["reinforced"][rows] = [time.timestamp() for time in reinforced]
        self["lesson"][rows] = self["kind"][rows] == KINDS[NoteKind.LESSON]
        promise, status = self["kind"][rows] == KINDS[NoteKind.PROMISE], self["status"][rows]
        self["open_promise"][rows] = promise & (status == STATUSES[NoteStatus.OPEN])
        self["settled_promise"][rows] = promise & _table(frozenset(SETTLED), NoteStatus).take(status)

    def _tag_list_number(self, listed: str) -> int:
        if (number := self._tag_lists.get(listed)) is None:
            number = self._tag_lists[listed] = len(self._tag_lists)
            for tag in json.loads(listed):
                self._lists_with_tag.setdefault(tag, []).append(number)
        return number


def applies(filter: NoteFilter) -> bool:
    """Whether a segment knows enough to apply the whole filter."""
    return (filter.key, filter.metadata, filter.any_tags, filter.shared) == (
        None,
    ) * 4 and filter.tags == filter.exact_tags


@lru_cache(maxsize=256)
def _table(wanted: frozenset[str], members: type[StrEnum]) -> Mask:
    """Whether each code of an enum is wanted."""
    return np.array([member in wanted for member in members])
