"""The notes that a search sees as of an earlier moment: today's segments, corrected for what has changed since."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models import decay
from models.db.store import Store
from models.plumbing.pacing import paced
from models.scopes import Partition
from search import queries
from search.arrays import Mask, Rows
from search.corpus.corpus import Corpus
from search.corpus.segment import PENDING, Segment, columns_of
from search.text.cues import spaced_terms
from search.vectors.model import Vectors

PAGE = 100
# How much earlier text one search reads. Analysing this much takes about a second.
BYTES_TO_READ = 2**20
# For each note that has changed since the moment, the version that counted then.
CHANGE = np.dtype([("note", np.int64), ("version", np.int64), ("importance", np.int8), ("reworded", np.bool_)])
# The columns that describe a note rather than its words.
NOTE_COLUMNS = ("id", "importance", "created", "reinforced", "weight", "lesson")


class PastCorpus(Corpus):
    """The notes as of a moment. Rows that did not count then look erased, and a version stands in for its note."""

    def __init__(self, present: Corpus, versions: Sequence[Segment], changes: NDArray[Any], moment: datetime) -> None:
        super().__init__(present.view, [*(part.segment for part in present.slices), *versions])
        self._columns = {
            name: Corpus.__getitem__(self, name).copy() for name in (*NOTE_COLUMNS, "erased", "settled_promise")
        }
        notes = self._rows(changes["note"], earlier=False)
        changes, notes = changes[notes >= 0], notes[notes >= 0]
        self._rewind(notes, changes["importance"], moment.timestamp())
        # A promise that has changed since may have been open then.
        self["settled_promise"][notes] = False

        reworded = notes[changes["reworded"]]
        stand_ins = self._rows(changes["version"][changes["reworded"]], earlier=True)
        is_read = stand_ins >= 0
        for name in NOTE_COLUMNS:
            self[name][stand_ins[is_read]] = self[name][reworded[is_read]]
        self.hidden: Mask = self["erased"]
        self.hidden |= self["created"] > moment.timestamp()
        for segment, start, size in self.slices:
            self.hidden[start : start + size] |= segment.earlier
        self.hidden[reworded], self.hidden[stand_ins[is_read]] = True, False

        self.count = int(np.count_nonzero(~self.hidden))
        # The rows whose status and tags a segment does not know.
        self.changed: Mask = np.zeros(self.size, bool)
        self.changed[notes] = self.changed[stand_ins[is_read]] = True
        self.complete = bool(is_read.all() and not (self.model and (self["passage"][stand_ins] == PENDING).any()))

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self._columns[column] if column in self._columns else super().__getitem__(column)

    def counting(self, rows: Rows) -> Rows:
        return rows[~self.hidden[rows]]

    async def cosines(self, vectors: Vectors) -> Vectors:
        return np.where(self.hidden, np.float32(np.nan), await super().cosines(vectors))

    def _rewind(self, changed: Rows, importances: NDArray[np.int8], moment: float) -> None:
        """Give the notes the importance and the decay that `models.notes.past` does."""
        self["weight"][changed] += np.log2(importances / self["importance"][changed])
        self["importance"][changed] = importances
        later = self["reinforced"] > moment
        self["weight"][later] -= (self["reinforced"] - self["created"])[later] / decay.HALF_LIFE_SECONDS
        self["reinforced"][later] = self["created"][later]

    def _rows(self, ids: NDArray[np.int64], *, earlier: bool) -> Rows:
        """Return the row of each note or, if `earlier`, of each version, or else -1."""
        found = np.full(len(ids), -1)
        for segment, start, _ in self.slices:
            if segment.earlier == earlier and segment.size:
                rows = segment.rows(ids)
                found = np.where((rows >= 0) & ~segment["erased"][rows], start + rows, found)
        return found


async def read_changes(store: Store, partition: Partition, moment: datetime) -> NDArray[Any]:
    """Return an array of CHANGE."""
    rows = await queries.run(store, "versions_in_force", column=partition.column, id=partition.id, moment=moment)
    return np.array([tuple(row) async for row in paced(rows)], CHANGE)


async def read_versions(store: Store, segment: Segment, ids: NDArray[np.int64]) -> None:
    """Add the versions that the segment lacks, up to BYTES_TO_READ. No index has them, so it keeps their terms."""
    missing, room = ids[segment.rows(ids) < 0].tolist(), BYTES_TO_READ
    while missing and room > 0:
        model = segment.model.name if segment.model else ""
        page, missing = await queries.run(store, "version_segment", ids=missing[:PAGE], model=model), missing[PAGE:]
        terms = [spaced_terms(row["text"], row["tags_json"]) async for row in paced(page)]
        # Rows are only added, so their numbers serve as revisions.
        revisions = range(segment.size + 1, segment.size + 1 + len(page))
        if page:
            segment.apply({"revision": revisions, **columns_of(page)})
        segment.terms.update(zip(revisions, terms, strict=True))
        segment.revision, room = segment.size, room - sum(len(row["text"].encode()) for row in page)
