"""What a search reads from the database beside its corpus: which rows pass a filter, and the whole documents."""

from typing import Any

import numpy as np
from cachetools import LRUCache

from models.db.ids import sql_list
from models.db.store import Store
from models.notes import listing, past
from models.notes.filters import NoteFilter
from models.revisions import Source
from models.tables.conversations import Message
from models.tables.notes import Note
from models.tables.reflections import Experience
from search.arrays import Mask, Rows
from search.corpus.corpus import Corpus
from search.corpus.past import PastCorpus

CACHE_BYTES = 32 * 2**20
# What a note takes in memory beside its text and metadata.
NOTE_BYTES = 1_500


class Loader:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._notes = LRUCache[int, Note](CACHE_BYTES, lambda n: NOTE_BYTES + len(n.text) + len(n.metadata_json or ""))

    async def eligible(self, corpus: Corpus, filter: NoteFilter) -> Mask:
        """Return the rows that pass the filter. The database is asked about what segments do not know of notes."""
        unknown = filter.key, filter.metadata, filter.any_tags, filter.shared, filter.pinned
        known = all(condition is None for condition in unknown) and filter.tags == filter.exact_tags
        if corpus.source is Source.NOTE and not known:
            passing = np.isin(corpus["id"], await listing.ids(self._store, corpus.view, filter))
        elif isinstance(corpus, PastCorpus):
            passed_then = np.isin(corpus["id"], await listing.changed_ids(self._store, corpus.view, filter))
            passing = np.where(corpus.changed, passed_then, corpus.passing(filter))
        else:
            return corpus.passing(filter)
        return passing & ~corpus.hidden if isinstance(corpus, PastCorpus) else passing

    async def load(self, corpus: Corpus, rows: Rows, filter: NoteFilter) -> dict[int, Any]:
        """Return the documents by id, without those that were erased, or notes that left the filter, since ranking."""
        if corpus.source is not Source.NOTE:
            return {one.id: one for one in await self._read(corpus.source, corpus.ids(rows))}
        if filter.as_of:
            then = await past.notes(self._store, corpus.ids(rows), filter.as_of)
            return {note.id: note for note in then if corpus.view.sees(note)}
        rows = rows[corpus.passing(filter, rows)]
        revisions = dict(zip(corpus.ids(rows), corpus["revision"][rows].tolist(), strict=True))
        notes = {id: note for id, at in revisions.items() if (note := self._notes.get(id)) and note.revision == at}
        read = await self._read(Source.NOTE, missing := [id for id in revisions if id not in notes])
        if any(note.revision != revisions[note.id] for note in read):
            read = await listing.among(self._store, corpus.view, filter, missing)
        self._notes.update(fresh := {note.id: note for note in read})
        return notes | fresh

    async def _read(self, source: Source, ids: list[int]) -> list[Any]:
        query = f"SELECT * FROM {source.table} WHERE id IN ({sql_list(ids)})"
        return await self._store.rows((Note, Message, Experience)[source], query) if ids else []
