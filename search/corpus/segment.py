"""What ranking needs to know about one partition of one table, in arrays that catch up with the database."""

import asyncio
import json
from collections.abc import Callable, Hashable, Mapping, Sequence
from datetime import datetime
from enum import StrEnum
from functools import lru_cache
from typing import Any

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from models.db.store import Store
from models.notes.filters import NoteFilter
from models.plumbing.pacing import paced
from models.revisions import Source, searched_text
from models.scopes import Partition
from models.tables.notes import NoteKind, NoteStatus
from search import queries
from search.arrays import NO_ROWS, Mask, Rows, with_capacity
from search.ranking.neighbours import NO_NEIGHBOUR, QUESTION_MARK
from search.text import statements
from search.vectors.matrix import VectorMatrix
from search.vectors.model import Model

PAGE = 1_000
POSTING_BYTES = 64 * 2**20
# Values of the column `passage` for a document that has no vector yet, and for one that will get none.
PENDING, NO_VECTOR = -1, -2
# A column that a table's query does not select stays 0, and `importance` 1. So only notes decay.
COLUMNS = {
    **dict.fromkeys(["id", "revision", "digest"], np.int64),
    **dict.fromkeys(["created", "reinforced", "weight"], np.float64),
    **dict.fromkeys(["importance", "kind", "status"], np.int8),
    **dict.fromkeys(["erased", "lesson", "open_promise", "settled_promise", "pinned"], np.bool_),
    **dict.fromkeys(["spoken", "by_user", "tried", "failed"], np.bool_),
    # In bytes, which measure scripts with and without spaces about alike.
    "length": np.float32,
    # The position of the document's first vector in the matrix.
    "passage": np.int32,
    # A number for each distinct list of tags.
    "tags": np.int32,
    # These three are a message's `Neighbours`.
    "previous": np.int32,
    "next": np.int32,
    "reply": np.bool_,
    # A message without text, such as a tool call, is no hit, though its neighbours' words would make it one.
    "blank": np.bool_,
    # The priority and the digest of a message's standing sentences, and until when it has something undertaken.
    # A note that was made of standing sentences has their priority too.
    "standing": np.int8,
    "standing_digest": np.int64,
    "owed_until": np.float64,
    # A number for the pitfall of a move that is a failed tool call, or else 0.
    "pitfall": np.int64,
}
_CONVERSIONS: dict[str, Callable[[Any], object]] = {
    "created": datetime.timestamp,
    "reinforced": datetime.timestamp,
    "pitfall": hash,
    "kind": {kind.value: code for code, kind in enumerate(NoteKind)}.get,
    "status": {status.value: code for code, status in enumerate(NoteStatus)}.get,
}


class Segment:
    """The rows of a partition's documents or, if `earlier`, of some versions of its notes.

    A document never changes its row, so a search can go on with the rows that it began with while others are added.
    """

    def __init__(self, source: Source, partition: Partition, model: Model | None, earlier: bool = False) -> None:
        self.source, self.partition, self.model, self.earlier = source, partition, model, earlier
        self.matrix = VectorMatrix(model) if model else None
        self.revision = self.size = self.edits = self.erased = self._last_vector = 0
        self.lock, self.embedding_lock = asyncio.Lock(), asyncio.Lock()
        # Each posting list is kept with the revision as of which it is right, so no write has to invalidate it.
        self.postings = LRUCache[Hashable, tuple[int, Rows]](POSTING_BYTES, lambda entry: 400 + entry[1].nbytes)
        # The terms of the rows that are matched without the index, by revision, as `spaced_terms` gives them.
        self.terms: dict[int, str] = {}
        # The indexes to search, each with a filter for the partition, and the revision that they have reached.
        self.indexes: dict[str, str] = {}
        self.indexed = 0
        # The segment's own revision when they were last found to lack little.
        self.checked = 0
        self._columns: dict[str, NDArray[Any]] = {name: np.zeros(0, type) for name, type in COLUMNS.items()}
        self._rows_by_id, self._sorted_ids = NO_ROWS, np.zeros(0, np.int64)
        self._tag_lists: dict[str, int] = {}
        self._lists_with_tag: dict[str, list[int]] = {}
        # The last row of each conversation, and a digest of who spoke there if they asked a question.
        self._last_said: dict[int, tuple[int, int | None]] = {}

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self._columns[column][: self.size]

    @property
    def nbytes(self) -> int:
        arrays = (*self._columns.values(), self._rows_by_id, self._sorted_ids, self.matrix or NO_ROWS)
        words = int(self.postings.currsize) + sum(map(len, self.terms.values()))
        return 4096 + sum(one.nbytes for one in arrays) + words + 300 * (len(self._tag_lists) + len(self._last_said))

    def document_ids(self, rows: Rows) -> list[int]:
        return list(map(self.source.document_id, self["id"][rows].tolist()))

    def rows(self, ids: Sequence[int] | NDArray[np.int64]) -> Rows:
        """Return the row of each id, or -1."""
        if not self.size:
            return np.full(len(ids), -1)
        wanted = np.asarray(ids, np.int64)
        at = np.minimum(np.searchsorted(self._sorted_ids, wanted), self.size - 1)
        return np.where(self._sorted_ids[at] == wanted, self._rows_by_id[at], -1)

    def passing(self, filter: NoteFilter, rows: Rows | slice = slice(None)) -> Mask:
        """Apply the filter's times and, to notes, those of its other conditions that the columns can answer."""
        mask: Mask = ~self["erased"][rows]
        if filter.created_after:
            mask &= self["created"][rows] >= filter.created_after.timestamp()
        if filter.created_before:
            mask &= self["created"][rows] < filter.created_before.timestamp()
        if filter.as_of:
            mask &= self["created"][rows] <= filter.as_of.timestamp()
        if self.source is not Source.NOTE:
            mask &= ~self["blank"][rows]
            return mask
        mask &= _wanted(frozenset(filter.statuses), NoteStatus).take(self["status"][rows])
        if filter.kinds is not None:
            mask &= _wanted(frozenset(filter.kinds), NoteKind).take(self["kind"][rows])
        if filter.min_importance is not None:
            mask &= self["importance"][rows] >= filter.min_importance
        for tag in filter.exact_tags:
            mask &= np.isin(self["tags"][rows], self._lists_with_tag.get(tag, ()))
        return mask

    async def catch_up(self, store: Store, revision: int) -> None:
        """Read the changes up to `revision`, and any vectors that have arrived. The caller holds the lock."""
        part, model = self.partition, self.model.name if self.model else ""
        where = {"column": part.column, "id": part.id, "condition": part.condition, "model": model, "limit": PAGE}
        more = revision > self.revision
        while more:
            page = await queries.run(store, f"{self.source.table}_segment", after=self.revision, **where)
            more = len(page) == PAGE
            if more and self.matrix and not self.size:
                [(count,)] = await queries.run(store, "segment_size", source=self.source.value, **where)
                self.matrix.reserve(count)
            # A note that has moved departs before it arrives.
            self._erase({row["id"]: row["revision"] for row in page if row["text"] is None})
            if present := [row for row in page if row["text"] is not None]:
                picked = [_picked(row) async for row in paced(present)] if self.source is Source.MESSAGE else []
                self.apply(columns_of(present) | (columns_of(picked) if picked else {}))
            self.revision = max(page[-1]["revision"] if page else 0, 0 if more else revision)
        if model and (pending := self["passage"] == PENDING).any():
            ids, known = self.document_ids(np.flatnonzero(pending)), self._last_vector
            [(last,)] = await store.sql("SELECT COALESCE(MAX(id), 0) FROM document_vector")
            # Only so many vectors can have arrived, so a long queue is not asked for again at each search.
            if last - known < len(ids):
                arrived = await store.sql("SELECT document_id FROM document_vector WHERE id > ?", known)
                ids = list({row[0] for row in arrived}.intersection(ids))
            for start in range(0, len(ids), PAGE):
                page = await queries.run(store, "vectors", ids=ids[start : start + PAGE], model=model)
                self.add_vectors(self.rows([id // len(Source) for id, _ in page]), [data for _, data in page])
            self._last_vector = last

    def apply(self, page: Mapping[str, Sequence[Any]]) -> None:
        """Add or update documents, given the values of each column that their table's query selects."""
        rows, nothing = self.rows(page["id"]), [None] * len(page["id"])
        texts = list(map(searched_text, page["text"], page.get("speaker", nothing), page.get("result", nothing)))
        digests, new = np.array(list(map(hash, texts))), rows < 0
        if new.any():
            rows[new] = self.size + np.arange(new.sum())
            self.size += int(new.sum())
            self._columns = {name: with_capacity(column, self.size) for name, column in self._columns.items()}
            self["id"][rows] = page["id"]
            self["passage"][rows[new]], self["importance"][rows[new]] = PENDING, 1
            self._rows_by_id = np.argsort(self["id"], kind="stable")
            self._sorted_ids = self["id"][self._rows_by_id]
        returned = self["erased"][rows]
        if (edited := returned | (~new & (self["digest"][rows] != digests))).any():
            self.edits, self.erased = self.edits + 1, self.erased - int(returned.sum())
            self["erased"][rows] = False
            self._drop_vectors(rows[edited], PENDING)
        self["digest"][rows], self["length"][rows] = digests, [len(text.encode()) for text in texts]
        conversions = _CONVERSIONS | {"tags": self._number_of_tags}
        for name in page.keys() & COLUMNS.keys():
            self[name][rows] = list(map(conversions[name], page[name])) if name in conversions else page[name]
        if self.source is Source.MESSAGE:
            self._link(rows, texts, page)
        self.add_vectors(rows, page["data"])

    def add_vectors(self, rows: Rows, packed: Sequence[bytes | None]) -> None:
        """Give their vectors to those of the rows that have none yet."""
        pending = ((rows >= 0) & (self["passage"][rows] == PENDING)).tolist()
        arrived = {at: data for at, data in enumerate(packed) if pending[at] and data is not None}
        if self.matrix and arrived:
            rows = rows[list(arrived)]
            starts = self.matrix.add(rows, list(arrived.values()))
            self["passage"][rows] = np.where(starts < 0, NO_VECTOR, starts)

    def _erase(self, revisions: dict[int, int]) -> None:
        """Mark the documents with these ids as gone, each since its revision."""
        if revisions and (known := (rows := self.rows(list(revisions))) >= 0).any():
            self["revision"][rows[known]] = np.array(list(revisions.values()))[known]
            self["erased"][rows[known]] = True
            self._drop_vectors(rows[known], NO_VECTOR)
            self.erased = int(np.count_nonzero(self["erased"]))

    def _drop_vectors(self, rows: Rows, state: int) -> None:
        if self.matrix:
            self.matrix.drop(rows, self["passage"][rows])
        self["passage"][rows] = state

    def _number_of_tags(self, listed: str) -> int:
        if (number := self._tag_lists.get(listed)) is None:
            number = self._tag_lists[listed] = len(self._tag_lists)
            for tag in json.loads(listed):
                self._lists_with_tag.setdefault(tag, []).append(number)
        return number

    def _link(self, rows: Rows, texts: Sequence[str], page: Mapping[str, Sequence[Any]]) -> None:
        """Link each message to the one before. A message never changes, so each is read once, and in its order."""
        previous, following, reply, blank = (self[column] for column in ("previous", "next", "reply", "blank"))
        speakers = map(hash, zip(page["role"], page["speaker"], strict=True))
        for row, text, conversation, who in zip(rows.tolist(), texts, page["conversation_id"], speakers, strict=True):
            last, asker = self._last_said.get(conversation, (NO_NEIGHBOUR, None))
            while last != NO_NEIGHBOUR and self["erased"][last]:
                last, asker = int(previous[last]), None
            previous[row], following[row] = last, NO_NEIGHBOUR
            reply[row], blank[row] = asker not in (None, who), not text.strip()
            if last != NO_NEIGHBOUR:
                following[last] = row
            self._last_said[conversation] = row, who if QUESTION_MARK.search(text) else None


def columns_of(rows: Sequence[Any]) -> dict[str, Sequence[Any]]:
    values = (row.values() if isinstance(row, dict) else row for row in rows)
    return dict(zip(rows[0].keys(), zip(*values, strict=True), strict=True))


def _picked(message: Any) -> dict[str, float]:
    """Return the columns for the sentences of a message that outlast its conversation."""
    text, by_user = message["text"] if message["spoken"] else "", message["by_user"]
    sentences, priority = statements.standing(text if by_user else "")
    owed = [one.until.timestamp() for one in statements.undertakings(text, by_user, message["created"])]
    return {"standing": priority, "standing_digest": hash(sentences), "owed_until": max(owed, default=0)}


@lru_cache(maxsize=256)
def _wanted(values: frozenset[str], members: type[StrEnum]) -> Mask:
    """Whether each code of an enum is among the values."""
    return np.array([member in values for member in members])
