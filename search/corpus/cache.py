"""The segments that were searched lately, within a limit on memory."""

import asyncio
from datetime import datetime

import numpy as np
from cachetools import TLRUCache

from models import revisions
from models.db.ids import sql_list
from models.db.store import Store
from models.plumbing.pacing import in_thread
from models.revisions import Source
from models.scopes import Partition, View
from search import backlog
from search.arrays import Rows
from search.corpus import past
from search.corpus.corpus import Corpus
from search.corpus.segment import PAGE, PENDING, Segment
from search.vectors.model import Model

# A search embeds new documents itself if they have at most this many bytes in all, which takes under a second. Of a
# longer queue it embeds only the newest, for a sixteenth of this, and finds the others by their words.
BYTES_TO_EMBED = 24_576
# Embedding a shorter text costs as much as one of this length.
MIN_DOCUMENT_BYTES = 96
# Memory follows the scopes that are in use. A larger segment takes longer to read again, so it is kept idle for longer.
IDLE_SECONDS, IDLE_SECONDS_PER_BYTE = 300, 60 / 2**20


class CorpusCache:
    def __init__(self, store: Store, max_bytes: int) -> None:
        self._store = store
        # A segment that is larger than the cache fills all of it, so that the one in use always stays.
        self.segments: TLRUCache[tuple[Source, Partition, bool], Segment] = TLRUCache(
            max_bytes,
            ttu=lambda _, segment, now: now + IDLE_SECONDS + IDLE_SECONDS_PER_BYTE * segment.nbytes,
            getsizeof=lambda segment: min(segment.nbytes, max_bytes),
        )

    async def current(self, view: View, model: Model | None, source: Source) -> Corpus:
        """Return the view's documents of one table, with every change that has been committed."""
        segments = []
        for partition, revision in (await revisions.of_view(self._store, view, source)).items():
            segments.append(segment := self._segment(source, partition, model))
            if revision:
                async with self._put(segment).lock:
                    await segment.catch_up(self._store, revision)
                self._put(segment)
        return Corpus(view, segments)

    async def as_of(self, present: Corpus, moment: datetime) -> past.PastCorpus:
        """Return the same notes as they were at the moment."""
        segments, changes = [], []
        for partition in present.view.note_partitions:
            changes.append(changed := await past.read_changes(self._store, partition, moment))
            if len(reworded := changed["version"][changed["reworded"]]):
                segments.append(segment := self._segment(Source.NOTE, partition, present.model, earlier=True))
                async with self._put(segment).lock:
                    await past.read_versions(self._store, segment, reworded)
                    rows = np.flatnonzero(np.isin(segment["id"], reworded) & (segment["passage"] == PENDING))
                    costs = np.maximum(segment["length"][rows], MIN_DOCUMENT_BYTES)
                    await self._embed(segment, rows[np.cumsum(costs) - costs < BYTES_TO_EMBED])
                self._put(segment)
        return past.PastCorpus(present, segments, np.concatenate(changes), moment)

    def embed_pending(self, corpus: Corpus, budget: int = BYTES_TO_EMBED) -> asyncio.Task[None] | None:
        """Start embedding the documents that the background has not reached, if there are any."""
        waiting = [segment for segment, _, _ in corpus.slices if corpus.model and (segment["passage"] == PENDING).any()]

        async def embed() -> None:
            for segment in waiting:
                async with segment.embedding_lock:
                    rows = np.flatnonzero(segment["passage"] == PENDING)
                    rows = rows[np.argsort(-segment["revision"][rows])]
                    costs = np.maximum(segment["length"][rows], MIN_DOCUMENT_BYTES)
                    await self._embed(segment, rows[np.cumsum(costs) <= budget // 16] if costs.sum() > budget else rows)

        return self._store.spawn(embed()) if waiting else None

    async def _embed(self, segment: Segment, rows: Rows) -> None:
        if not (model := segment.model) or not len(rows):
            return
        if segment.earlier:
            query = f"SELECT id, text FROM note_version WHERE id IN ({sql_list(segment['id'][rows].tolist())})"
            parts = {id: (text,) for id, text in await self._store.sql(query)}
        else:
            found = await backlog.contents(self._store, segment.document_ids(rows))
            parts = {one.document_id // len(Source): one.parts for one in found}
        packed = await in_thread(lambda: [model.document(*one) for one in parts.values()])
        rows, digests = segment.rows(list(parts)), [hash("\n".join(one)) for one in parts.values()]
        segment.add_vectors(np.where(segment["digest"][rows] == digests, rows, -1), packed)

    def _segment(self, source: Source, partition: Partition, model: Model | None, earlier: bool = False) -> Segment:
        """Return the cached segment, or a new one. Edits and erasures leave old vectors behind until it is new."""
        known = self.segments.get((source, partition, earlier))
        if known and known.model is model and known.edits + 2 * known.erased <= max(known.size, PAGE):
            return known
        return Segment(source, partition, model, earlier)

    def _put(self, segment: Segment) -> Segment:
        """Cache the segment at its present size, as just used."""
        self.segments[segment.source, segment.partition, segment.earlier] = segment
        return segment
