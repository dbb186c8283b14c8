"""What ranking needs to know about the notes of one scope, in arrays that catch up with the database by revision."""

import asyncio
import json
from collections.abc import Sequence
from enum import StrEnum
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.db.ids import sql_list
from models.db.store import Store
from models.notes.filters import NoteFilter
from models.scopes import Partition
from models.tables.notes import NoteKind, NoteStatus
from search import backlog
from search.arrays import NO_ROWS, Mask, Rows, with_capacity
from search.corpus.postings import PostingCache
from search.vectors.matrix import VectorMatrix
from search.vectors.model import Model

PAGE = 1_000
KINDS = {kind.value: code for code, kind in enumerate(NoteKind)}
STATUSES = {status.value: code for code, status in enumerate(NoteStatus)}
ERASED = len(STATUSES)
# Values of the column `passage` for a note that has no vector yet, and for one that will get none.
PENDING, NO_VECTOR = -1, -2
COLUMNS = {
    "id": np.int64,
    "kind": np.int8,
    "status": np.int8,
    "importance": np.int8,
    "tags": np.int32,
    "created": np.float64,
    "reinforced": np.float64,
    "weight": np.float64,
    "revision": np.int64,
    "digest": np.int64,
    # In bytes, which measure scripts with and without spaces about alike.
    "length": np.float32,
    "lesson": np.bool_,
    # The position of the note's first vector in the matrix.
    "passage": np.int32,
}


class Segment:
    """A note never changes its row, so a search can go on with the rows that it began with while others are added."""

    def __init__(self, partition: Partition, model: Model | None) -> None:
        self.partition = partition
        self.model = model
        self.matrix = VectorMatrix(model) if model else None
        self.postings = PostingCache()
        self.revision = 0
        self.size = 0
        self.edits = 0
        self.erased = 0
        self.lock = asyncio.Lock()
        self.embedding_lock = asyncio.Lock()
        self._columns: dict[str, NDArray[Any]] = {name: np.zeros(0, type) for name, type in COLUMNS.items()}
        self._rows_by_id = NO_ROWS
        self._sorted_ids = np.zeros(0, np.int64)
        # The column `tags` numbers each distinct list of tags. These map a list, and a tag, to those numbers.
        self._tag_lists: dict[str, int] = {}
        self._lists_with_tag: dict[str, list[int]] = {}

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self._columns[column][: self.size]

    @property
    def nbytes(self) -> int:
        parts = (*self._columns.values(), self._rows_by_id, self._sorted_ids, self.postings, self.matrix or NO_ROWS)
        return 4096 + sum(part.nbytes for part in parts) + 300 * len(self._tag_lists)

    def ids(self, rows: Rows) -> list[int]:
        ids: list[int] = self["id"][rows].tolist()
        return ids

    def rows(self, ids: Sequence[int]) -> Rows:
        """The row of each id, or -1."""
        if not self.size:
            return np.full(len(ids), -1)
        wanted = np.asarray(ids, np.int64)
        at = np.minimum(np.searchsorted(self._sorted_ids, wanted), self.size - 1)
        return np.where(self._sorted_ids[at] == wanted, self._rows_by_id[at], -1)

    def passing(self, filter: NoteFilter, rows: Rows | slice = slice(None)) -> Mask:
        """It applies the conditions that `applies` accepts, and ignores the others."""
        mask: Mask = _table(frozenset(filter.statuses), NoteStatus).take(self["status"][rows])
        if filter.kinds is not None:
            mask &= _table(frozenset(filter.kinds), NoteKind).take(self["kind"][rows])
        if filter.min_importance is not None:
            mask &= self["importance"][rows] >= filter.min_importance
        if filter.created_after:
            mask &= self["created"][rows] >= filter.created_after.timestamp()
        if filter.created_before:
            mask &= self["created"][rows] < filter.created_before.timestamp()
        for tag in filter.exact_tags:
            mask &= np.isin(self["tags"][rows], self._lists_with_tag.get(tag, ()))
        return mask

    async def catch_up(self, store: Store, revision: int) -> None:
        """Read the changes up to `revision`, and any vectors that have arrived. The caller holds the lock."""
        if revision > self.revision:
            await self._read_notes(store, revision)
        if self.model and (pending := self["passage"] == PENDING).any():
            embedded = await backlog.reached(store, self.model.name, self.partition.agent_id)
            ids = self.ids(np.flatnonzero(pending & (self["revision"] <= embedded)))
            for start in range(0, len(ids), PAGE):
                query = f"SELECT note_id, data FROM vector WHERE note_id IN ({sql_list(ids[start : start + PAGE])})"
                page = await store.sql(f"{query} AND model = ?", self.model.name)
                self.add_vectors(self.rows([row["note_id"] for row in page]), [row["data"] for row in page])

    def add_vectors(self, rows: Rows, packed: Sequence[bytes | None]) -> None:
        """Rows that already have their vectors are left alone."""
        pending = ((rows >= 0) & (self["passage"][rows] == PENDING)).tolist()
        arrived = {at: data for at, data in enumerate(packed) if pending[at] and data is not None}
        if self.matrix and arrived:
            rows = rows[list(arrived)]
            starts = self.matrix.add(rows, list(arrived.values()))
            self["passage"][rows] = np.where(starts < 0, NO_VECTOR, starts)

    async def _read_notes(self, store: Store, revision: int) -> None:
        column, owner, seen = self.partition.column, self.partition.id, self.revision
        while page := await store.sql(
            f"""SELECT note.id, kind, status, importance, tags_json, created_at, reinforced_at, weight,
                text, revision, data
            FROM note LEFT JOIN vector ON vector.note_id = note.id AND vector.model = ?
            WHERE note.{column} = ? AND revision > ? ORDER BY revision LIMIT ?""",
            *(self.model.name if self.model else "", owner, seen, PAGE),
        ):
            if self.matrix and not self.size and len(page) == PAGE:
                self.matrix.reserve((await store.sql(f"SELECT COUNT(*) FROM note WHERE {column} = ?", owner))[0][0])
            self._apply(page)
            seen = page[-1]["revision"]
            if len(page) < PAGE:
                break
        # What was erased before the first reading began was never read.
        query = f"SELECT note_id, revision FROM erasure WHERE {column} = ? AND revision > ?"
        if erased := await store.sql(query, owner, self.revision or revision):
            self._erase(*zip(*erased, strict=True))
        self.revision = max(revision, seen)

    def _erase(self, ids: Sequence[int], revisions: Sequence[int]) -> None:
        rows, erased_at = self.rows(ids), np.array(revisions)
        # A note that moved to another scope has a later revision, and stays in a segment of the whole agent.
        gone = np.flatnonzero(rows >= 0)
        gone = gone[self["revision"][rows[gone]] < erased_at[gone]]
        self["revision"][rows[gone]] = erased_at[gone]
        self["status"][rows[gone]] = ERASED
        self._drop_vectors(rows[gone], NO_VECTOR)
        self.erased = int(np.count_nonzero(self["status"] == ERASED))

    def _apply(self, page: Sequence[Any]) -> None:
        ids, kinds, statuses, importances, tags, created, reinforced, weights, texts, revisions, packed = zip(
            *page, strict=True
        )
        rows = self.rows(ids)
        new = rows < 0
        if new.any():
            rows[new] = self.size + np.arange(new.sum())
            self.size += int(new.sum())
            self._columns = {name: with_capacity(column, self.size) for name, column in self._columns.items()}
            self["id"][rows] = ids
            self["passage"][rows[new]] = PENDING
            self._rows_by_id = np.argsort(self["id"], kind="stable")
            self._sorted_ids = self["id"][self._rows_by_id]
        digests = np.array([hash(text) for text in texts])
        edited = ~new & (self["digest"][rows] != digests)
        if edited.any():
            self.edits += 1
            self._drop_vectors(rows[edited], PENDING)
        self["digest"][rows] = digests
        self["revision"][rows] = revisions
        self["weight"][rows] = weights
        self["kind"][rows] = [KINDS[kind] for kind in kinds]
        self["status"][rows] = [STATUSES[status] for status in statuses]
        self["importance"][rows] = importances
        self["tags"][rows] = [self._tag_list_number(listed) for listed in tags]
        self["created"][rows] = [time.timestamp() for time in created]
        self["reinforced"][rows] = [time.timestamp() for time in reinforced]
        self["length"][rows] = [len(text.encode()) for text in texts]
        self["lesson"][rows] = self["kind"][rows] == KINDS[NoteKind.LESSON]
        self.add_vectors(rows, packed)

    def _tag_list_number(self, listed: str) -> int:
        if (number := self._tag_lists.get(listed)) is None:
            number = self._tag_lists[listed] = len(self._tag_lists)
            for tag in json.loads(listed):
                self._lists_with_tag.setdefault(tag, []).append(number)
        return number

    def _drop_vectors(self, rows: Rows, state: int) -> None:
        if self.matrix and len(rows):
            self.matrix.drop(rows, self["passage"][rows])
        self["passage"][rows] = state


def applies(filter: NoteFilter) -> bool:
    """Whether a segment knows enough to apply the whole filter."""
    return (
        filter.key is None and filter.metadata is None and filter.any_tags is None and filter.tags == filter.exact_tags
    )


@lru_cache(maxsize=256)
def _table(wanted: frozenset[str], members: type[StrEnum]) -> Mask:
    """Whether each code of an enum is wanted. The extra last entry is that of ERASED."""
    return np.array([member in wanted for member in members] + [False])
