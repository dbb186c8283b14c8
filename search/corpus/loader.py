"""What a search reads from the database beside its corpus: which rows pass a filter, and the whole documents."""

from typing import Any

import numpy as np
from cachetools import TTLCache

from models.db.ids import sql_list
from models.db.store import Store
from models.notes import listing, past
from models.notes.filters import NoteFilter
from models.revisions import TABLES, Document, Source
from search.arrays import Mask, Rows
from search.corpus.cache import IDLE_SECONDS
from search.corpus.corpus import Corpus
from search.corpus.past import PastCorpus

CACHE_BYTES = 32 * 2**20
# What a document takes in memory beside its texts.
ROW_BYTES = 1_500


class Loader:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._cache = TTLCache[tuple[Source, int], Document](CACHE_BYTES, IDLE_SECONDS, getsizeof=_size)

    async def eligible(self, corpus: Corpus, filter: NoteFilter) -> Mask:
        """Return the rows that pass the filter. The database is asked about what segments do not know of notes."""
        unknown = filter.key, filter.metadata, filter.any_tags, filter.shared, filter.pinned, filter.origin
        known = all(condition is None for condition in unknown) and filter.tags == filter.exact_tags
        if corpus.source is Source.NOTE and not known:
            passing = np.isin(corpus["id"], await listing.ids(self.store, corpus.view, filter))
        elif isinstance(corpus, PastCorpus):
            passed_then = np.isin(corpus["id"], await listing.changed_ids(self.store, corpus.view, filter))
            passing = np.where(corpus.changed, passed_then, corpus.passing(filter))
        else:
            return corpus.passing(filter)
        return passing & ~corpus.hidden if isinstance(corpus, PastCorpus) else passing

    async def load(self, corpus: Corpus, rows: Rows, filter: NoteFilter) -> dict[int, Any]:
        """Return the documents by id, without those that were erased, or notes that left the filter, since ranking."""
        source = corpus.source
        if filter.as_of and source is Source.NOTE:
            then = await past.notes(self.store, corpus.ids(rows), filter.as_of)
            return {note.id: note for note in then if corpus.view.sees(note)}
        rows = rows[corpus.passing(filter, rows) if source is Source.NOTE else ~corpus["erased"][rows]]
        revisions = dict(zip(corpus.ids(rows), corpus["revision"][rows].tolist(), strict=True))
        known = {
            id: one for id, at in revisions.items() if (one := self._cache.get((source, id))) and one.revision == at
        }
        if not (missing := [id for id in revisions if id not in known]):
            return known
        query = f"SELECT * FROM {source.table} WHERE id IN ({sql_list(missing)})"
        read: list[Any] = await self.store.rows(TABLES[source], query)
        if source is Source.NOTE and any(note.revision != revisions[note.id] for note in read):
            read = await listing.among(self.store, corpus.view, filter, missing)
        self._cache.update({(source, one.id): one for one in read})
        return known | {one.id: one for one in read}


def _size(document: Document) -> int:
    return ROW_BYTES + sum(len(value) for value in vars(document).values() if isinstance(value, str))
