"""The vectors of one agent's notes, one for each passage. Every one is compared: no index approximates."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from search.ranking import PRIOR_NOTES, Floats, Rows
from search.vectors.model import Model, Vectors

NOBODY = np.iinfo(np.intp).max


class Space:
    """A note is known by its row in the corpus, and by the place of its first passage here: negative for none."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._count = 0
        self._vectors: Vectors = np.zeros((0, model.dimensions), np.float32)
        self._owners: Rows = np.zeros(0, np.intp)
        self._notes = 0
        self._sum = np.zeros(model.dimensions)

    @property
    def nbytes(self) -> int:
        return self._vectors.nbytes + self._owners.nbytes + self._sum.nbytes

    def add(self, rows: Rows, packed: Sequence[bytes]) -> Rows:
        """Returns each note's place."""
        vectors = self.model.unpack(b"".join(packed))
        counts = np.array([len(data) for data in packed]) // (2 * self.model.dimensions)
        start, end = self._count, self._count + len(vectors)
        self._vectors, self._owners = with_room(self._vectors, end), with_room(self._owners, end)
        self._vectors[start:end], self._owners[start:end] = vectors, np.repeat(rows, counts)
        self._count = end
        places = np.where(counts, start + np.cumsum(counts) - counts, -1)
        self._weigh(places, 1)
        return places

    def drop(self, rows: Rows, places: Rows) -> None:
        self._owners[np.isin(self._owners, rows)] = NOBODY
        self._weigh(places, -1)

    def cosines(self, vectors: Vectors, size: int) -> Vectors:
        """For each of the first `size` rows, its best passage against the best of `vectors`; NaN without a vector.

        Another thread may call this.
        """
        count = self._count
        passages, owners = self._vectors[:count], self._owners[:count]
        # vecdot keeps to one thread, where a matrix product would start BLAS's pool, and treats every row alike.
        cosines = np.max([np.vecdot(passages, vector) for vector in vectors], axis=0)
        # The spare last place takes the passages of replaced texts, and of rows past `size`.
        best = np.full(size + 1, -np.inf, np.float32)
        np.maximum.at(best, np.minimum(owners, size), cosines)
        return np.where(np.isinf(best), np.float32(np.nan), best)[:size]

    def typicality(self, places: Rows) -> Floats:
        """How like the agent's average note each is. Near 0 among a few notes, whose average means little."""
        if not self._notes:
            return np.zeros(len(places))
        alike = self._against(self._mean, places)
        known = alike[places >= 0]
        return self._trust * np.where(places >= 0, alike, known.mean() if len(known) else 0)

    def likeness(self, place: int, others: Rows) -> Floats:
        """How alike notes are beyond what all of the agent's notes share: the cosine about their average."""
        if place < 0:
            return np.full(len(others), np.nan)
        typical, own = self.typicality(others), self.typicality(np.array([place]))
        shared = self._trust**2 * self.model.likeness(np.vecdot(self._mean, self._mean))
        lengths = np.maximum(1 - 2 * typical + shared, 1e-6) * np.maximum(1 - 2 * own + shared, 1e-6)
        centred = (self._against(self._vectors[place], others) - typical - own + shared) / np.sqrt(lengths)
        return np.where(others >= 0, centred, np.nan)

    @property
    def _mean(self) -> Vectors:
        return (self._sum / self._notes).astype(np.float32)

    @property
    def _trust(self) -> float:
        return self._notes / (self._notes + PRIOR_NOTES)

    def _against(self, vector: Vectors, places: Rows) -> Floats:
        return self.model.likeness(np.vecdot(self._vectors[np.maximum(places, 0)], vector)).astype(float)

    def _weigh(self, places: Rows, sign: int) -> None:
        places = places[places >= 0]
        self._sum += sign * self._vectors[places].sum(axis=0, dtype=float)
        self._notes += sign * len(places)


def with_room(array: NDArray[Any], length: int) -> NDArray[Any]:
    """The array, or if it is shorter than `length` a longer copy with some to spare."""
    if length <= len(array):
        return array
    grown = np.zeros((length + length // 4, *array.shape[1:]), array.dtype)
    grown[: len(array)] = array
    return grown
