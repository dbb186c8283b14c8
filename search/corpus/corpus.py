"""What ranking needs to know about one agent's notes, in arrays that catch up with the database by revision."""

import asyncio
import json
from collections.abc import Sequence
from enum import StrEnum
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.db.store import Store
from models.notes.filters import NoteFilter
from models.tables.notes import NoteKind, NoteStatus
from search.arrays import NO_ROWS, Floats, Mask, Rows, with_capacity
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


class Corpus:
    """A note never changes its row, so a search can go on with the rows that it began with while others are added."""

    def __init__(self, agent_id: int, model: Model | None) -> None:
        self.agent_id = agent_id
        self.model = model
        self.matrix = VectorMatrix(model) if model else None
        self.postings = PostingCache()
        self.revision = 0
        self.size = 0
        self.edits = 0
        self.lock = asyncio.Lock()
        self.embedding_lock = asyncio.Lock()
        self._columns: dict[str, NDArray[Any]] = {name: np.zeros(0, type) for name, type in COLUMNS.items()}
        self._rows_by_id = NO_ROWS
        self._sorted_ids = np.zeros(0, np.int64)
        # The column `tags` numbers each distinct list of tags. These map a list, and a tag, to those numbers.
        self._tag_lists: dict[str, int] = {}
        self._lists_with_tag: dict[str, list[int]] = {}
        self._last_vector = 0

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
        mask: Mask = _table(frozenset(filter.statuses), NoteStatus).take(self["status"][rows])
        if filter.kinds is not None:
            mask &= _table(frozenset(filter.kinds), NoteKind).take(self["kind"][rows])
        if filter.min_importance is not None:
            mask &= self["importance"][rows] >= filter.min_importance
        if filter.created_after:
            mask &= self["created"][rows] >= filter.created_after.timestamp()
        if filter.created_before:
            mask &= self["created"][rows] < filter.created_before.timestamp()
        for tag in filter.tags:
            mask &= np.isin(self["tags"][rows], self._lists_with_tag.get(tag, ()))
        return mask

    def typicality(self, rows: Rows) -> Floats:
        return self.matrix.typicality(self["passage"][rows]) if self.matrix else np.zeros(len(rows))

    def similarity(self, rows: Rows, typicality: Floats, to: int) -> Floats:
        if not self.matrix:
            return np.full(len(rows), np.nan)
        return self.matrix.similarity(self["passage"][rows], typicality, to)

    async def catch_up(self, store: Store, revision: int) -> None:
        """Read the changes up to `revision`, and any vectors that have arrived. The caller holds the lock."""
        if revision > self.revision:
            await self._read_notes(store, revision)
        while self.model and (self["passage"] == PENDING).any():
            # Only one embedder writes at a time, so vectors are committed in the order of their ids.
            page = await store.sql(
                "SELECT id, note_id, data FROM vector WHERE agent_id = ? AND id > ? AND model = ? ORDER BY id LIMIT ?",
                *(self.agent_id, self._last_vector, self.model.name, PAGE),
            )
            if page:
                self.add_vectors(self.rows([row["note_id"] for row in page]), [row["data"] for row in page])
                self._last_vector = page[-1]["id"]
            if len(page) < PAGE:
                break

    def add_vectors(self, rows: Rows, packed: Sequence[bytes | None]) -> None:
        """Rows that already have their vectors are left alone."""
        pending = ((rows >= 0) & (self["passage"][rows] == PENDING)).tolist()
        arrived = {at: data for at, data in enumerate(packed) if pending[at] and data is not None}
        if self.matrix and arrived:
            rows = rows[list(arrived)]
            starts = self.matrix.add(rows, list(arrived.values()))
            self["passage"][rows] = np.where(starts < 0, NO_VECTOR, starts)

    async def _read_notes(self, store: Store, revision: int) -> None:
        if self.matrix and not self.size:
            [(last, count)] = await store.sql("SELECT MAX(id), COUNT(*) FROM vector WHERE agent_id = ?", self.agent_id)
            self._last_vector = last or 0
            self.matrix.reserve(count)
        seen = self.revision
        while page := await store.sql(
            """SELECT note.id, kind, status, importance, tags_json, created_at, reinforced_at, weight,
                text, revision, data
            FROM note LEFT JOIN vector ON vector.note_id = note.id AND vector.model = ?
            WHERE note.agent_id = ? AND revision > ? ORDER BY revision LIMIT ?""",
            *(self.model.name if self.model else "", self.agent_id, seen, PAGE),
        ):
            self._apply(page)
            seen = page[-1]["revision"]
            if len(page) < PAGE:
                break
        if erased := await store.sql(
            "SELECT note_id, revision FROM erasure WHERE agent_id = ? AND revision > ? AND note_id IS NOT NULL",
            *(self.agent_id, self.revision),
        ):
            ids, revisions = zip(*erased, strict=True)
            rows = self.rows(ids)
            self["revision"][rows[rows >= 0]] = np.array(revisions)[rows >= 0]
            self["status"][rows[rows >= 0]] = ERASED
            self._drop_vectors(rows[rows >= 0], NO_VECTOR)
        self.revision = max(revision, seen)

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


@lru_cache(maxsize=256)
def _table(wanted: frozenset[str], members: type[StrEnum]) -> Mask:
    """Whether each code of an enum is wanted. The extra last entry is that of ERASED."""
    return np.array([member in wanted for member in members] + [False])
