"""Cached posting lists of one segment. Each is right as of a revision, so no write has to invalidate it."""

from collections import OrderedDict
from collections.abc import Hashable

from search.arrays import NO_ROWS, Rows

MAX_LISTS = 5_000
ENTRY_BYTES = 400


class PostingCache:
    def __init__(self) -> None:
        # The indexes to search, each with a filter for the segment's notes, and the revision that they have reached.
        self.indexes: dict[str, str] = {}
        self.indexed = 0
        # The terms of the notes that changed last, by revision, as one text with a space on both sides of each term.
        self.recent: dict[int, str] = {}
        self._lists: OrderedDict[Hashable, tuple[int, Rows]] = OrderedDict()
        self._list_bytes = 0

    @property
    def nbytes(self) -> int:
        return self._list_bytes + ENTRY_BYTES * len(self._lists) + sum(map(len, self.recent.values()))

    def get(self, key: Hashable) -> tuple[int, Rows]:
        """Return a revision and the list as of that revision. Every list is empty as of revision 0."""
        return self._lists.get(key, (0, NO_ROWS))

    def put(self, key: Hashable, revision: int, rows: Rows) -> None:
        self._list_bytes += rows.nbytes - self.get(key)[1].nbytes
        self._lists[key] = revision, rows
        self._lists.move_to_end(key)
        if len(self._lists) > MAX_LISTS:
            self._list_bytes -= self._lists.popitem(last=False)[1][1].nbytes
