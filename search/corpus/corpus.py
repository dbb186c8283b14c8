"""The documents that one search sees: the segment of its scope after the shared one, as if they were a single array."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.notes.filters import NoteFilter
from models.revisions import Source
from models.scopes import View
from search.arrays import Floats, Mask, Rows
from search.corpus.segment import Segment
from search.ranking.neighbours import NO_NEIGHBOUR, SHORT_REPLY, Neighbours
from search.ranking.settings import DEFAULTS
from search.vectors.model import Vectors, passage_starts


class Slice(NamedTuple):
    """The first `size` rows of a segment, which are the rows of the corpus from `start` on."""

    segment: Segment
    start: int
    size: int


class Corpus:
    """The segments of one search, at a fixed size, so that what arrives meanwhile is left to the next search."""

    # False if the words or the vector of some document could not be had in time.
    complete = True

    def __init__(self, view: View, segments: Sequence[Segment]) -> None:
        self.view = view
        self.source, self.model = segments[0].source, segments[0].model
        filled = [segment for segment in segments if segment.size] or segments[:1]
        starts = accumulate((segment.size for segment in filled), initial=0)
        self.slices = [Slice(segment, start, segment.size) for segment, start in zip(filled, starts, strict=False)]
        self.size = sum(segment.size for segment in filled)
        # Rows of erased documents stay, and do not count.
        self.count = self.size - sum(segment.erased for segment in filled)

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self._joined(lambda segment: segment[column])

    def ids(self, rows: Rows) -> list[int]:
        ids: list[int] = self["id"][rows].tolist()
        return ids

    def distinct(self, rows: Rows) -> Rows:
        """Return the positions of those rows that are no copy of an earlier one. A reply goes with its question."""
        answers = self["reply"][rows] & (self["length"][rows] <= SHORT_REPLY)
        texts = self["digest"][rows] ^ (self["digest"][self["previous"][rows]] >> 1) * answers
        texts = np.where(self["pitfall"][rows], self["pitfall"][rows], texts)
        return np.sort(np.unique(texts, return_index=True)[1])

    def counting(self, rows: Rows) -> Rows:
        """Those rows of a posting list that this corpus does not hide."""
        return rows

    def passing(self, filter: NoteFilter, rows: Rows | None = None) -> Mask:
        if rows is None:
            return self._joined(lambda segment: segment.passing(filter))
        mask = np.zeros(len(rows), bool)
        for segment, at, own_rows in self._split(rows):
            mask[at] = segment.passing(filter, own_rows)
        return mask

    async def cosines(self, vectors: Vectors) -> Vectors:
        """For each row, its best passage against the best of `vectors`; NaN without a vector."""
        return np.concatenate([await one.matrix.cosines(vectors, size) for one, _, size in self.slices if one.matrix])

    def passage_similarities(self, row: int, vectors: Vectors) -> Floats:
        """Return the similarity of each of a row's passages to a query's vectors, or a single 0 if either has none."""
        segment, start, _ = next(part for part in self.slices if row < part.start + part.size)
        first, length = segment["passage"][row - start], segment["length"][row - start]
        if not segment.matrix or not len(vectors) or first < 0:
            return np.zeros(1)
        # No token is shorter than a byte.
        passages = segment.matrix.of(first, len(passage_starts(int(length))))
        return segment.matrix.model.query_similarity((passages @ vectors.T).max(axis=1)).astype(float)

    @cached_property
    def neighbours(self) -> Neighbours | None:
        """The links between messages, of which a search sees just one segment. Other tables have none."""
        if self.source is not Source.MESSAGE:
            return None
        following = self["next"]
        return Neighbours(self["previous"], np.where(following < self.size, following, NO_NEIGHBOUR), self["reply"])

    def typicality(self, rows: Rows) -> Floats:
        """Each document's similarity to the average document. It is near 0 while there are too few for an average."""
        mean, confidence = self._average
        if not confidence:
            return np.zeros(len(rows))
        vectors, missing = self._vectors(rows)
        similarity = self._similarity(vectors, mean)
        if missing.any():
            similarity[missing] = 0 if missing.all() else similarity[~missing].mean()
        return confidence * similarity

    def similarity(self, rows: Rows, typicality: Floats, to: int) -> Floats:
        """Each document's cosine with the one at position `to`, after the average document is subtracted from both."""
        vectors, missing = self._vectors(rows)
        if missing[to]:
            return np.full(len(rows), np.nan)
        mean, confidence = self._average
        common = confidence**2 * float(self._similarity(mean, mean))
        squared_lengths = np.maximum(1 + common - 2 * typicality, 1e-6)
        products = self._similarity(vectors, vectors[to]) - typicality + (common - typicality[to])
        return np.where(missing, np.nan, products / np.sqrt(squared_lengths * squared_lengths[to]))

    @cached_property
    def _average(self) -> tuple[Vectors, float]:
        """The mean of the documents' vectors, and how far it can be trusted, from 0 to 1."""
        matrices = [segment.matrix for segment, _, _ in self.slices if segment.matrix]
        documents = sum(matrix.documents for matrix in matrices)
        mean = np.sum([matrix.sum for matrix in matrices], axis=0) / max(documents, 1)
        return mean.astype(np.float32), documents / (documents + DEFAULTS.prior_documents)

    def _vectors(self, rows: Rows) -> tuple[Vectors, Mask]:
        """The vector of each document's first passage, and which documents have none."""
        vectors = np.zeros((len(rows), self.model.dimensions if self.model else 0), np.float32)
        missing = np.ones(len(rows), bool)
        for segment, at, own_rows in self._split(rows):
            starts = segment["passage"][own_rows]
            if segment.matrix:
                vectors[at[starts >= 0]] = segment.matrix.at(starts[starts >= 0])
                missing[at] = starts < 0
        return vectors, missing

    def _similarity(self, vectors: Vectors, vector: Vectors) -> Floats:
        assert self.model
        return self.model.document_similarity(np.vecdot(vectors, vector)).astype(float)

    def _joined(self, read: Callable[[Segment], NDArray[Any]]) -> NDArray[Any]:
        parts = [read(segment)[:size] for segment, _, size in self.slices]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def _split(self, rows: Rows) -> Iterator[tuple[Segment, Rows, Rows]]:
        """For each segment, the positions in `rows` of its documents, and their rows in the segment."""
        for segment, start, size in self.slices:
            at = np.flatnonzero((rows >= start) & (rows < start + size))
            yield segment, at, rows[at] - start
