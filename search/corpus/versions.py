"""The earlier wordings of one scope's notes. The index lacks them, so they are read when a search needs them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from models.db.ids import sql_list
from models.db.store import Store
from models.plumbing.pacing import offload, paced
from models.revisions import Source
from models.scopes import Partition
from search.arrays import Rows
from search.corpus.segment import Segment
from search.text.searchable import searchable
from search.vectors.model import Model

PAGE = 100
# What one search reads. Analysing this much takes about a second.
BYTES_TO_READ = 2**20
# What a term takes in memory, and each of its occurrences.
TERM_BYTES, OCCURRENCE_BYTES = 200, 8


class VersionSegment(Segment):
    """Its ids are those of versions. A version's words never change, so rows are only added."""

    source = Source.NOTE
    selected = ""
    own_columns: ClassVar[dict[str, Any]] = {}

    def __init__(self, partition: Partition, model: Model | None) -> None:
        super().__init__(partition, model)
        self._rows_with: dict[str, list[int]] = defaultdict(list)
        self._occurrences = 0

    @property
    def nbytes(self) -> int:
        return super().nbytes + TERM_BYTES * len(self._rows_with) + OCCURRENCE_BYTES * self._occurrences

    async def read(self, store: Store, ids: NDArray[np.int64]) -> None:
        """Add those of the versions that are missing, up to BYTES_TO_READ. The caller holds the lock."""
        missing = ids[self.rows(ids) < 0].tolist()
        room = BYTES_TO_READ
        for start in range(0, len(missing), PAGE):
            # If only the tags were different, the note's own vector serves.
            page = await store.sql(
                f"""SELECT v.id, 0, since, v.text, data, v.tags_json
                FROM note_version AS v JOIN note ON note.id = v.note_id
                LEFT JOIN vector ON vector.note_id = note.id AND model = ? AND note.text = v.text
                WHERE v.id IN ({sql_list(missing[start : start + PAGE])})""",
                self.model.name if self.model else "",
            )
            terms = [searchable(row[3], row[5]) async for row in paced(page)]
            if page:
                self.apply([(*row[:5], held) for row, held in zip(page, terms, strict=True)])
            if (room := room - sum(len(row[3].encode()) for row in page)) <= 0:
                break

    async def embed(self, store: Store, rows: Rows) -> None:
        """Give these rows their vectors. The caller holds the lock."""
        assert self.model
        model = self.model
        found = await store.sql(f"SELECT id, text FROM note_version WHERE id IN ({sql_list(self.ids(rows))})")
        packed = await offload(lambda: [model.note(text) for _, text in found])
        self.add_vectors(self.rows([id for id, _ in found]), packed)

    @property
    def vocabulary(self) -> list[str]:
        return list(self._rows_with)

    def holding(self, terms: Iterable[str]) -> Rows:
        """The rows that hold any of the terms."""
        return np.unique(np.array([row for term in terms for row in self._rows_with.get(term, ())], np.intp))

    def _apply_own(self, rows: Rows, texts: Sequence[str], *selected: Sequence[Any]) -> None:
        for row, terms in zip(rows.tolist(), selected[0], strict=True):
            for term in set(terms):
                self._rows_with[term].append(row)
                self._occurrences += 1
