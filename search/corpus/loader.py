"""What a search reads from the database beside its corpus: which notes pass a filter, and the whole notes."""

from collections import OrderedDict

import numpy as np

from models.db.ids import sql_list
from models.db.store import Store
from models.notes import listing, past
from models.notes.filters import NoteFilter
from models.tables.notes import Note
from search.arrays import Mask, Rows
from search.corpus.corpus import Corpus
from search.corpus.notes import applies
from search.corpus.past import PastCorpus

CACHE_BYTES = 32 * 2**20
# What a note takes in memory beside its text and metadata.
NOTE_BYTES = 1_500


class NoteLoader:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._cache: OrderedDict[int, Note] = OrderedDict()
        self._nbytes = 0

    async def eligible(self, corpus: Corpus, filter: NoteFilter) -> Mask:
        """The rows that pass the filter. The database is asked about the conditions that segments cannot apply."""
        if not applies(filter):
            passing = np.isin(corpus["id"], await listing.ids(self._store, corpus.view, filter))
        elif isinstance(corpus, PastCorpus):
            passed_then = np.isin(corpus["id"], await listing.changed_ids(self._store, corpus.view, filter))
            passing = np.where(corpus.changed, passed_then, corpus.passing(filter))
        else:
            return corpus.passing(filter)
        return passing & ~corpus.hidden if isinstance(corpus, PastCorpus) else passing

    async def load(self, corpus: Corpus, rows: Rows, filter: NoteFilter) -> dict[int, Note]:
        """Return the notes by id, without any that have been erased or have left the filter since they were ranked."""
        if filter.as_of:
            then = await past.notes(self._store, corpus.ids(rows), filter.as_of)
            return {note.id: note for note in then if corpus.view.sees(note)}
        rows = rows[corpus.passing(filter, rows)]
        revisions = dict(zip(corpus.ids(rows), corpus["revision"][rows].tolist(), strict=True))
        cache = self._cache
        notes = {id: cache[id] for id, revision in revisions.items() if id in cache and cache[id].revision == revision}
        for id in notes:
            cache.move_to_end(id)
        if missing := [id for id in revisions if id not in notes]:
            read = await self._store.rows(Note, f"SELECT * FROM note WHERE id IN ({sql_list(missing)})")
            if any(note.revision != revisions[note.id] for note in read):
                read = await listing.among(self._store, corpus.view, filter, missing)
            for note in read:
                self._nbytes += _size(note) - _size(cache.pop(note.id, None))
                notes[note.id] = cache[note.id] = note
            while self._nbytes > CACHE_BYTES:
                self._nbytes -= _size(cache.popitem(last=False)[1])
        return notes


def _size(note: Note | None) -> int:
    return NOTE_BYTES + len(note.text) + len(note.metadata_json or "") if note else 0
