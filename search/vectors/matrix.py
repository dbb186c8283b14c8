"""The vectors of one segment's documents, one for each passage. A search compares all of them exactly."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from models.plumbing.pacing import in_thread
from search.arrays import Rows, with_capacity
from search.vectors.model import Model, Vectors

NO_ROW = np.iinfo(np.intp).max
# Comparing this many takes less time than handing the work to a thread.
INLINE_PASSAGES = 2_000


class VectorMatrix:
    """The passages' vectors. A document's `start` is the position of its first, and is negative if it has none."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._count = 0
        self._vectors: Vectors = np.zeros((0, model.dimensions), np.float32)
        self._rows: Rows = np.zeros(0, np.intp)
        # The documents that have a vector, and the sum of those of their first passages.
        self.documents = 0
        self.sum = np.zeros(model.dimensions)

    @property
    def nbytes(self) -> int:
        return self._vectors.nbytes + self._rows.nbytes + self.sum.nbytes

    def add(self, rows: Rows, packed: Sequence[bytes]) -> Rows:
        """Append the vectors of these rows, and return each one's start."""
        vectors = self.model.unpack(b"".join(packed))
        counts = np.array([len(data) for data in packed]) // (2 * self.model.dimensions)
        start, end = self._count, self._count + len(vectors)
        self.reserve(end)
        self._vectors[start:end], self._rows[start:end] = vectors, np.repeat(rows, counts)
        self._count = end
        starts = np.where(counts, start + np.cumsum(counts) - counts, -1)
        self._add_to_sum(starts, 1)
        return starts

    def drop(self, rows: Rows, starts: Rows) -> None:
        self._rows[np.isin(self._rows, rows)] = NO_ROW
        self._add_to_sum(starts, -1)

    def at(self, starts: Rows) -> Vectors:
        return self._vectors[starts]

    def of(self, start: int, at_most: int) -> Vectors:
        """The vectors of the document with this start."""
        rows = self._rows[start : min(start + at_most, self._count)]
        return self._vectors[start : start + np.count_nonzero(rows == rows[0])]

    def reserve(self, passages: int) -> None:
        self._vectors, self._rows = with_capacity(self._vectors, passages), with_capacity(self._rows, passages)

    async def cosines(self, vectors: Vectors, size: int) -> Vectors:
        """For each of the first `size` rows, its best passage against the best of `vectors`; NaN without a vector."""
        if self._count <= INLINE_PASSAGES:
            return self._cosines(vectors, size)
        return await in_thread(self._cosines, vectors, size)

    def _cosines(self, vectors: Vectors, size: int) -> Vectors:
        count = self._count
        passages, passage_rows = self._vectors[:count], self._rows[:count]
        # vecdot keeps to one thread, where a matrix product would start BLAS's pool, and treats every row alike.
        cosines = reduce(np.maximum, (np.vecdot(passages, vector) for vector in vectors))
        # The extra last element takes the passages of replaced texts, and of rows past `size`.
        best = np.full(size + 1, -np.inf, np.float32)
        np.maximum.at(best, np.minimum(passage_rows, size), cosines)
        return np.where(np.isinf(best), np.float32(np.nan), best)[:size]

    def _add_to_sum(self, starts: Rows, sign: int) -> None:
        starts = starts[starts >= 0]
        self.sum += sign * self._vectors[starts].sum(axis=0, dtype=float)
        self.documents += sign * len(starts)
