"""What ranking needs to know about one scope's rows of one table, in arrays that catch up with the database."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from models.db.ids import sql_list
from models.db.store import Store
from models.notes.filters import NoteFilter
from models.revisions import Source
from models.scopes import Partition
from search import backlog
from search.arrays import NO_ROWS, Mask, Rows, with_capacity
from search.corpus.postings import PostingCache
from search.sources import TEXT, VECTORS
from search.vectors.matrix import VectorMatrix
from search.vectors.model import Model

PAGE = 1_000
# Values of the column `passage` for a note that has no vector yet, and for one that will get none.
PENDING, NO_VECTOR = -1, -2
COLUMNS = {
    "id": np.int64,
    "erased": np.bool_,
    "importance": np.int8,
    "created": np.float64,
    "reinforced": np.float64,
    "weight": np.float64,
    "revision": np.int64,
    "digest": np.int64,
    # In bytes, which measure scripts with and without spaces about alike.
    "length": np.float32,
    "lesson": np.bool_,
    "open_promise": np.bool_,
    "settled_promise": np.bool_,
    # The position of the note's first vector in the matrix.
    "passage": np.int32,
}


class Segment(ABC):
    """A note never changes its row, so a search can go on with the rows that it began with while others are added."""

    source: ClassVar[Source]
    # The SQL expressions that a subclass reads, and the columns that it adds to those that ranking needs.
    selected: ClassVar[str]
    own_columns: ClassVar[dict[str, Any]]

    def __init__(self, partition: Partition, model: Model | None) -> None:
        self.partition = partition
        self.model = model
        self.matrix = VectorMatrix(model) if model else None
        self.postings = PostingCache()
        self.revision = 0
        # A reading may be cancelled between two statements. The next one goes on from these revisions.
        self._rows_read = self._erasures_read = 0
        self.size = 0
        self.edits = 0
        self.erased = 0
        self.lock = asyncio.Lock()
        self.embedding_lock = asyncio.Lock()
        self._columns: dict[str, NDArray[Any]] = {
            name: np.zeros(0, type) for name, type in (COLUMNS | self.own_columns).items()
        }
        self._rows_by_id = NO_ROWS
        self._sorted_ids = np.zeros(0, np.int64)

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self._columns[column][: self.size]

    @property
    def nbytes(self) -> int:
        parts = (*self._columns.values(), self._rows_by_id, self._sorted_ids, self.postings, self.matrix or NO_ROWS)
        return 4096 + sum(part.nbytes for part in parts)

    def ids(self, rows: Rows) -> list[int]:
        ids: list[int] = self["id"][rows].tolist()
        return ids

    def rows(self, ids: Sequence[int] | NDArray[np.int64]) -> Rows:
        """The row of each id, or -1."""
        if not self.size:
            return np.full(len(ids), -1)
        wanted = np.asarray(ids, np.int64)
        at = np.minimum(np.searchsorted(self._sorted_ids, wanted), self.size - 1)
        return np.where(self._sorted_ids[at] == wanted, self._rows_by_id[at], -1)

    def passing(self, filter: NoteFilter, rows: Rows | slice = slice(None)) -> Mask:
        """The rows that are not erased, and were created within the filter's times."""
        mask: Mask = ~self["erased"][rows]
        if filter.created_after:
            mask &= self["created"][rows] >= filter.created_after.timestamp()
        if filter.created_before:
            mask &= self["created"][rows] < filter.created_before.timestamp()
        if filter.as_of:
            mask &= self["created"][rows] <= filter.as_of.timestamp()
        return mask

    async def catch_up(self, store: Store, revision: int) -> None:
        """Read the changes up to `revision`, and any vectors that have arrived. The caller holds the lock."""
        if revision > self.revision:
            await self._read_notes(store, revision)
        if self.model and (pending := self["passage"] == PENDING).any():
            embedded = await backlog.reached(store, self.model.name, self.partition.agent_id)
            ids = self.ids(np.flatnonzero(pending & (self["revision"] <= embedded)))
            column = f"{self.source.table}_id"
            query = f"SELECT {column}, data FROM {VECTORS[self.source]} WHERE model = ? AND {column} IN"
            for start in range(0, len(ids), PAGE):
                page = await store.sql(f"{query} ({sql_list(ids[start : start + PAGE])})", self.model.name)
                self.add_vectors(self.rows([row[0] for row in page]), [row[1] for row in page])

    def add_vectors(self, rows: Rows, packed: Sequence[bytes | None]) -> None:
        """Rows that already have their vectors are left alone."""
        pending = ((rows >= 0) & (self["passage"][rows] == PENDING)).tolist()
        arrived = {at: data for at, data in enumerate(packed) if pending[at] and data is not None}
        if self.matrix and arrived:
            rows = rows[list(arrived)]
            starts = self.matrix.add(rows, list(arrived.values()))
            self["passage"][rows] = np.where(starts < 0, NO_VECTOR, starts)

    async def _read_notes(self, store: Store, revision: int) -> None:
        column, owner, table = self.partition.column, self.partition.id, self.source.table
        # What was erased before the first reading began was never read.
        self._erasures_read = self._erasures_read or revision
        while page := await store.sql(
            f"""SELECT {table}.id, revision, created_at, {TEXT[self.source]}, data, {self.selected},
            {self.partition.condition} AS held
            FROM {table} LEFT JOIN {VECTORS[self.source]} ON {table}_id = {table}.id AND model = ?
            WHERE {table}.{column} = ? AND revision > ? ORDER BY revision LIMIT ?""",
            *(self.model.name if self.model else "", owner, self._rows_read, PAGE),
        ):
            if self.matrix and not self.size and len(page) == PAGE:
                [(count,)] = await store.sql(f"SELECT COUNT(*) FROM {table} WHERE {column} = ? AND revision > 0", owner)
                self.matrix.reserve(count)
            # A note that has left a narrowed partition is treated as erased, until it comes back.
            if held := [tuple(row)[:-1] for row in page if row["held"]]:
                self.apply(held)
            if left := [(row["id"], row["revision"]) for row in page if not row["held"]]:
                self._erase(*zip(*left, strict=True))
            self._rows_read = page[-1]["revision"]
            if len(page) < PAGE:
                break
        revision = max(revision, self._rows_read)
        # A later erasure may be one half of a move, whose other half has not been read.
        if erased := await store.sql(
            f"""SELECT note_id, revision FROM erasure
            WHERE {column} = ? AND revision > ? AND revision <= ? AND source = {self.source:d}""",
            *(owner, self._erasures_read, revision),
        ):
            self._erase(*zip(*erased, strict=True))
        self.revision = self._rows_read = self._erasures_read = revision

    def _erase(self, ids: Sequence[int], revisions: Sequence[int]) -> None:
        rows, erased_at = self.rows(ids), np.array(revisions)
        # A note that moved to another scope has a later revision, and stays in a segment of the whole agent.
        gone = np.flatnonzero(rows >= 0)
        gone = gone[self["revision"][rows[gone]] < erased_at[gone]]
        self["revision"][rows[gone]] = erased_at[gone]
        self["erased"][rows[gone]] = True
        self._drop_vectors(rows[gone], NO_VECTOR)
        self.erased = int(np.count_nonzero(self["erased"]))

    def apply(self, page: Sequence[Any]) -> None:
        """Add or update these notes, which have the columns that `_read_notes` selects."""
        ids, revisions, created, texts, packed, *own = zip(*page, strict=True)
        rows = self.rows(ids)
        new = rows < 0
        if new.any():
            rows[new] = self.size + np.arange(new.sum())
            self.size += int(new.sum())
            self._columns = {name: with_capacity(column, self.size) for name, column in self._columns.items()}
            self["id"][rows] = ids
            self["passage"][rows[new]], self["importance"][rows[new]] = PENDING, 1
            self._rows_by_id = np.argsort(self["id"], kind="stable")
            self._sorted_ids = self["id"][self._rows_by_id]
        digests = np.array([hash(text) for text in texts])
        returned = self["erased"][rows]
        self["erased"][rows], self.erased = False, self.erased - int(returned.sum())
        edited = returned | (~new & (self["digest"][rows] != digests))
        if edited.any():
            self.edits += 1
            self._drop_vectors(rows[edited], PENDING)
        self["digest"][rows] = digests
        self["revision"][rows] = revisions
        self["created"][rows] = [time.timestamp() for time in created]
        self["length"][rows] = [len(text.encode()) for text in texts]
        self._apply_own(rows, texts, *own)
        self.add_vectors(rows, packed)

    @abstractmethod
    def _apply_own(self, rows: Rows, texts: Sequence[str], *selected: Sequence[Any]) -> None:
        """Fill in `own_columns`, from a sequence of values for each expression of `selected`."""

    def _drop_vectors(self, rows: Rows, state: int) -> None:
        if self.matrix and len(rows):
            self.matrix.drop(rows, self["passage"][rows])
        self["passage"][rows] = state
