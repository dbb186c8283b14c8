"""The vectors of one agent's notes, one for each passage. A search compares all of them exactly."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from models.pacing import in_thread
from search.arrays import Floats, Rows, with_capacity
from search.ranking.settings import DEFAULTS
from search.vectors.model import Model, Vectors

NO_ROW = np.iinfo(np.intp).max
# Comparing this many takes less time than handing the work to a thread.
INLINE_PASSAGES = 2_000


class VectorMatrix:
    """A note's `start` is the position of its first passage here, and is negative if it has no vector."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._count = 0
        self._vectors: Vectors = np.zeros((0, model.dimensions), np.float32)
        self._rows: Rows = np.zeros(0, np.intp)
        self._notes = 0
        self._sum = np.zeros(model.dimensions)
        self._mean: Vectors = np.zeros(model.dimensions, np.float32)

    @property
    def nbytes(self) -> int:
        return self._vectors.nbytes + self._rows.nbytes + self._sum.nbytes

    def add(self, rows: Rows, packed: Sequence[bytes]) -> Rows:
        """Returns each note's start."""
        vectors = self.model.unpack(b"".join(packed))
        counts = np.array([len(data) for data in packed]) // (2 * self.model.dimensions)
        start, end = self._count, self._count + len(vectors)
        self.reserve(end)
        self._vectors[start:end], self._rows[start:end] = vectors, np.repeat(rows, counts)
        self._count = end
        starts = np.where(counts, start + np.cumsum(counts) - counts, -1)
        self._update_mean(starts, 1)
        return starts

    def drop(self, rows: Rows, starts: Rows) -> None:
        self._rows[np.isin(self._rows, rows)] = NO_ROW
        self._update_mean(starts, -1)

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

    def typicality(self, starts: Rows) -> Floats:
        """Each note's similarity to the agent's average note. It is near 0 while there are too few for an average."""
        if not self._notes:
            return np.zeros(len(starts))
        similarity, missing = self._similarity_to(self._mean, starts), starts < 0
        if missing.any():
            similarity[missing] = 0 if missing.all() else similarity[~missing].mean()
        return self._confidence * similarity

    def similarity(self, starts: Rows, typicality: Floats, to: int) -> Floats:
        """Each note's cosine with the one at position `to`, after the agent's average note is subtracted from both."""
        if starts[to] < 0:
            return np.full(len(starts), np.nan)
        shared = self._confidence**2 * float(self.model.note_similarity(np.vecdot(self._mean, self._mean)))
        squared_lengths = np.maximum(1 + shared - 2 * typicality, 1e-6)
        products = self._similarity_to(self._vectors[starts[to]], starts) - typicality + (shared - typicality[to])
        return np.where(starts >= 0, products / np.sqrt(squared_lengths * squared_lengths[to]), np.nan)

    @property
    def _confidence(self) -> float:
        return self._notes / (self._notes + DEFAULTS.prior_notes)

    def _similarity_to(self, vector: Vectors, starts: Rows) -> Floats:
        return self.model.note_similarity(np.vecdot(self._vectors[np.maximum(starts, 0)], vector)).astype(float)

    def _update_mean(self, starts: Rows, sign: int) -> None:
        starts = starts[starts >= 0]
        self._sum += sign * self._vectors[starts].sum(axis=0, dtype=float)
        self._notes += sign * len(starts)
        self._mean = (self._sum / max(self._notes, 1)).astype(np.float32)
