"""What ranking needs of one agent's notes, in arrays that catch up with the database by revision."""

import asyncio
import json
from collections import OrderedDict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.db.store import Store
from models.notes.filters import NoteFilter
from models.tables.notes import NoteKind, NoteStatus
from search.ranking import Floats, Mask, Rows
from search.text.terms import has_identifier
from search.text.wording import tells_of_change
from search.vectors.matrix import Space, with_room
from search.vectors.model import Model

PAGE = 1_000
KINDS = {kind.value: code for code, kind in enumerate(NoteKind)}
STATUSES = {status.value: code for code, status in enumerate(NoteStatus)}
ERASED = len(STATUSES)
# In the column `passage`: no vector yet, and none to come because the model cannot read the note.
AWAITED, UNREADABLE = -1, -2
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
    # The revision at which this text was first seen.
    "written": np.int64,
    "length": np.float32,
    "lesson": np.bool_,
    "change": np.bool_,
    "numbered": np.bool_,
    # Where the note's vectors start.
    "passage": np.int32,
}


class Corpus:
    """A note keeps its row for good, so a search can go on with the rows that it began with while others are added."""

    def __init__(self, agent_id: int, model: Model | None) -> None:
        self.agent_id = agent_id
        self.model = model
        self.space = Space(model) if model else None
        self.revision = 0
        self.size = 0
        self.lock = asyncio.Lock()
        # The index, how far it is known to have come, and the holders of common terms up to some id.
        self.index = ""
        self.indexed = 0
        self.common: dict[str, tuple[int, Rows]] = {}
        self.edits = 0
        self._columns: dict[str, NDArray[Any]] = {name: np.zeros(0, type) for name, type in COLUMNS.items()}
        self._by_id: Rows = np.zeros(0, np.intp)
        self._sorted_ids = np.zeros(0, np.int64)
        self._tag_lists: dict[str, int] = {}
        self._last_vector = 0

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self._columns[column][: self.size]

    @property
    def nbytes(self) -> int:
        arrays = (*self._columns.values(), self._by_id, self._sorted_ids)
        lists = sum(rows.nbytes for _, rows in self.common.values())
        vectors = self.space.nbytes if self.space else 0
        return 4096 + sum(array.nbytes for array in arrays) + lists + vectors + 200 * len(self._tag_lists)

    def rows(self, ids: Sequence[int]) -> Rows:
        """The row of each id, or -1."""
        if not self.size:
            return np.full(len(ids), -1)
        wanted = np.asarray(ids, np.int64)
        at = np.minimum(np.searchsorted(self._sorted_ids, wanted), self.size - 1)
        return np.where(self._sorted_ids[at] == wanted, self._by_id[at], -1)

    def passing(self, filter: NoteFilter, rows: Rows | slice = slice(None)) -> Mask:
        mask = _among(self["status"][rows], (STATUSES[status] for status in filter.statuses))
        if filter.kinds is not None:
            mask &= _among(self["kind"][rows], (KINDS[kind] for kind in filter.kinds))
        if filter.min_importance is not None:
            mask &= self["importance"][rows] >= filter.min_importance
        if filter.created_after:
            mask &= self["created"][rows] >= filter.created_after.timestamp()
        if filter.created_before:
            mask &= self["created"][rows] < filter.created_before.timestamp()
        if wanted := set(filter.tags):
            mask &= np.array([wanted.issubset(json.loads(tags)) for tags in self._tag_lists], bool)[self["tags"][rows]]
        return mask

    def typicality(self, rows: Rows) -> Floats:
        return self.space.typicality(self["passage"][rows]) if self.space else np.zeros(len(rows))

    def likeness(self, row: int, others: Rows) -> Floats:
        if not self.space:
            return np.full(len(others), np.nan)
        return self.space.likeness(self["passage"][row], self["passage"][others])

    async def catch_up(self, store: Store, revision: int) -> None:
        """Read what changed, if `revision` is news, and any vectors that have arrived. The caller holds the lock."""
        if revision > self.revision:
            await self._read_notes(store, revision)
        while self.model and (self["passage"] == AWAITED).any():
            # One embedder writes at a time, so vectors are committed in the order of their ids.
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
        """Give their vectors to those of these rows that await them."""
        awaited = (rows >= 0) & (self["passage"][rows] == AWAITED)
        arrived = [
            (row, data) for row, data, due in zip(rows, packed, awaited, strict=True) if due and data is not None
        ]
        if self.space and arrived:
            rows = np.array([row for row, _ in arrived])
            starts = self.space.add(rows, [data for _, data in arrived])
            self["passage"][rows] = np.where(starts < 0, UNREADABLE, starts)

    async def _read_notes(self, store: Store, revision: int) -> None:
        if self.model and not self.size:
            last = await store.sql("SELECT MAX(id) AS id FROM vector WHERE agent_id = ?", self.agent_id)
            self._last_vector = last[0]["id"] or 0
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
        erased = await store.sql(
            "SELECT note_id FROM erasure WHERE agent_id = ? AND revision > ? AND note_id IS NOT NULL",
            *(self.agent_id, self.revision),
        )
        rows = self.rows([row["note_id"] for row in erased])
        rows = rows[rows >= 0]
        self["status"][rows] = ERASED
        self._drop_vectors(rows, UNREADABLE)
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
            self._columns = {name: with_room(column, self.size) for name, column in self._columns.items()}
            self["id"][rows] = ids
            self["passage"][rows[new]] = AWAITED
            self._by_id = np.argsort(self["id"], kind="stable")
            self._sorted_ids = self["id"][self._by_id]
        digests = np.array([hash(text) for text in texts])
        edited = ~new & (self["digest"][rows] != digests)
        if edited.any():
            self.edits += 1
            self.common.clear()
            self._drop_vectors(rows[edited], AWAITED)
        self["written"][rows] = np.where(new | edited, revisions, self["written"][rows])
        self["digest"][rows] = digests
        self["revision"][rows] = revisions
        self["weight"][rows] = weights
        self["kind"][rows] = [KINDS[kind] for kind in kinds]
        self["status"][rows] = [STATUSES[status] for status in statuses]
        self["importance"][rows] = importances
        self["tags"][rows] = [self._tag_lists.setdefault(listed, len(self._tag_lists)) for listed in tags]
        self["created"][rows] = [_seconds(time) for time in created]
        self["reinforced"][rows] = [_seconds(time) for time in reinforced]
        # In bytes, which measure scripts with and without spaces about alike.
        self["length"][rows] = [len(text.encode()) for text in texts]
        self["change"][rows] = [tells_of_change(text) for text in texts]
        self["numbered"][rows] = [has_identifier(text) for text in texts]
        self["lesson"][rows] = [kind == NoteKind.LESSON for kind in kinds]
        self.add_vectors(rows, packed)

    def _drop_vectors(self, rows: Rows, state: int) -> None:
        if self.space and len(rows):
            self.space.drop(rows, self["passage"][rows])
        self["passage"][rows] = state


class Corpora:
    """The corpora of the agents searched last, within a bound on memory. The one in use stays, whatever its size."""

    def __init__(self, store: Store, most_bytes: int) -> None:
        self.nbytes = 0
        self._store = store
        self._most_bytes = most_bytes
        self._held: OrderedDict[int, tuple[Corpus, int]] = OrderedDict()

    async def current(self, agent_id: int, revision: int, model: Model | None) -> Corpus:
        corpus = self._held[agent_id][0] if agent_id in self._held else None
        # Edits leave their old vectors behind, until the corpus is read afresh.
        if not corpus or corpus.model is not model or corpus.edits > max(corpus.size, PAGE):
            corpus = Corpus(agent_id, model)
        self._hold(corpus)
        async with corpus.lock:
            await corpus.catch_up(self._store, revision)
        self._hold(corpus)
        return corpus

    def _forget(self, agent_id: int) -> None:
        if agent_id in self._held:
            self.nbytes -= self._held.pop(agent_id)[1]

    def _hold(self, corpus: Corpus) -> None:
        self._forget(corpus.agent_id)
        size = corpus.nbytes
        while self._held and self.nbytes + size > self._most_bytes:
            self._forget(next(iter(self._held)))
        self._held[corpus.agent_id] = corpus, size
        self.nbytes += size


def _among(column: NDArray[np.int8], codes: Iterable[int]) -> Mask:
    mask = np.zeros(len(column), bool)
    for code in set(codes):
        mask |= column == code
    return mask


def _seconds(time: datetime | str) -> float:
    """SQLite gives a time as text."""
    return (datetime.fromisoformat(time) if isinstance(time, str) else time).timestamp()
