"""The segments of the scopes that were searched last, within a limit on memory."""

import asyncio
from collections import OrderedDict
from datetime import datetime

import numpy as np

from models import revisions
from models.db.store import Store
from models.plumbing.pacing import in_thread
from models.revisions import Source
from models.scopes import Partition, View
from search import backlog
from search.arrays import Rows
from search.corpus.corpus import Corpus
from search.corpus.episodes import ExperienceSegment, MessageSegment
from search.corpus.notes import NoteSegment
from search.corpus.past import PastCorpus, read_changes
from search.corpus.segment import PAGE, PENDING, Segment
from search.corpus.versions import VersionSegment
from search.vectors.model import Model

# A search embeds new notes itself if they have at most this many bytes in all, which takes under a second. Of a longer
# queue it embeds only the newest, for a sixteenth of this, and finds the others by their words.
BYTES_TO_EMBED = 24_576
# Embedding a shorter note costs as much as one of this length.
MIN_NOTE_BYTES = 96
SEGMENTS: dict[Source, type[Segment]] = {one.source: one for one in (NoteSegment, MessageSegment, ExperienceSegment)}

Key = tuple[type[Segment], Partition]


class CorpusCache:
    """The segment in use stays in the cache, whatever its size."""

    def __init__(self, store: Store, max_bytes: int) -> None:
        self.nbytes = 0
        self._store = store
        self._max_bytes = max_bytes
        self._entries: OrderedDict[Key, tuple[Segment, int]] = OrderedDict()

    async def current(self, view: View, model: Model | None, source: Source = Source.NOTE) -> Corpus:
        """Return the view's notes, with every change that has been committed."""
        latest = await revisions.of_view(self._store, view, source)
        return Corpus(view, [await self._current((SEGMENTS[source], part), at, model) for part, at in latest.items()])

    async def as_of(self, present: Corpus, moment: datetime) -> PastCorpus:
        """Return the same notes as they were at the moment."""
        segments, changes = [], []
        for partition in present.view.note_partitions:
            segment, _ = self._entries.get((VersionSegment, partition), (None, 0))
            if not isinstance(segment, VersionSegment) or segment.model is not present.model:
                segment = VersionSegment(partition, present.model)
            changed = await read_changes(self._store, partition, moment)
            if len(reworded := changed["version"][changed["reworded"]]):
                self._put(segment)
                async with segment.lock:
                    await segment.read(self._store, reworded)
                    await self._embed_versions(segment, segment.rows(reworded))
                self._put(segment)
                segments.append(segment)
            changes.append(changed)
        return PastCorpus(present, segments, np.concatenate(changes), moment)

    def embed_pending(self, corpus: Corpus, budget: int = BYTES_TO_EMBED) -> asyncio.Task[None] | None:
        """Start embedding the notes that the background has not reached, if there are any."""
        waiting = [
            segment for segment, _, _ in corpus.slices if segment.model and (segment["passage"] == PENDING).any()
        ]

        async def embed() -> None:
            for segment in waiting:
                await self._embed_pending(segment, budget)

        return self._store.spawn(embed()) if waiting else None

    async def _current(self, key: Key, revision: int, model: Model | None) -> Segment:
        kind, partition = key
        segment = self._entries[key][0] if key in self._entries else None
        # An edit or an erasure leaves the note's old vectors in the matrix until the segment is read again.
        if not segment or segment.model is not model or segment.edits + 2 * segment.erased > max(segment.size, PAGE):
            segment = kind(partition, model)
            if not revision:
                return segment
            self._put(segment)
        async with segment.lock:
            await segment.catch_up(self._store, revision)
        self._put(segment)
        return segment

    async def _embed_pending(self, segment: Segment, budget: int) -> None:
        model = segment.model
        assert model
        async with segment.embedding_lock:
            pending = np.flatnonzero(segment["passage"] == PENDING)
            pending = pending[np.argsort(-segment["revision"][pending])]
            costs = np.maximum(segment["length"][pending], MIN_NOTE_BYTES)
            if costs.sum() > budget:
                pending = pending[np.cumsum(costs) <= budget // 16]
            if len(pending):
                texts = await backlog.texts(self._store, segment.source, segment.ids(pending))
                packed = await in_thread(lambda: [model.note(text) for text in texts.values()])
                rows = segment.rows(list(texts))
                unchanged = segment["digest"][rows] == [hash(text) for text in texts.values()]
                segment.add_vectors(np.where(unchanged, rows, -1), packed)

    async def _embed_versions(self, segment: VersionSegment, rows: Rows) -> None:
        rows = rows[rows >= 0]
        if segment.model and len(pending := rows[segment["passage"][rows] == PENDING]):
            costs = np.maximum(segment["length"][pending], MIN_NOTE_BYTES)
            await segment.embed(self._store, pending[np.cumsum(costs) - costs < BYTES_TO_EMBED])

    def _put(self, segment: Segment) -> None:
        key = type(segment), segment.partition
        self._evict(key)
        size = segment.nbytes
        while self._entries and self.nbytes + size > self._max_bytes:
            self._evict(next(iter(self._entries)))
        self._entries[key] = segment, size
        self.nbytes += size

    def _evict(self, key: Key) -> None:
        if key in self._entries:
            self.nbytes -= self._entries.pop(key)[1]
