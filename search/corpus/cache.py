"""The corpora of the agents that searched last, within a limit on memory."""

import asyncio
from collections import OrderedDict

import numpy as np

from models.db.store import Store
from models.pacing import in_thread
from search import backlog
from search.corpus.corpus import PAGE, PENDING, Corpus
from search.vectors.model import Model

# A search embeds new notes itself if they have at most this many bytes in all, which takes under a second. Of a longer
# queue it embeds only the newest, for a sixteenth of this, and finds the others by their words.
BYTES_TO_EMBED = 24_576
# Embedding a shorter note costs as much as one of this length.
MIN_NOTE_BYTES = 96


class CorpusCache:
    """The corpus in use stays in the cache, whatever its size."""

    def __init__(self, store: Store, max_bytes: int) -> None:
        self.nbytes = 0
        self._store = store
        self._max_bytes = max_bytes
        self._entries: OrderedDict[int, tuple[Corpus, int]] = OrderedDict()

    async def current(self, agent_id: int, revision: int, model: Model | None) -> Corpus:
        """Return the agent's corpus with every change up to `revision`."""
        corpus = self._entries[agent_id][0] if agent_id in self._entries else None
        # An edit leaves the note's old vectors in the matrix until the corpus is read again.
        if not corpus or corpus.model is not model or corpus.edits > max(corpus.size, PAGE):
            corpus = Corpus(agent_id, model)
            self._put(corpus)
        async with corpus.lock:
            await corpus.catch_up(self._store, revision)
        self._put(corpus)
        return corpus

    def embed_pending(self, corpus: Corpus, budget: int = BYTES_TO_EMBED) -> asyncio.Task[None] | None:
        """Start embedding the notes that the background has not reached, if there are any."""
        if corpus.model and (corpus["passage"] == PENDING).any():
            return self._store.spawn(self._embed_pending(corpus, corpus.model, budget))
        return None

    async def _embed_pending(self, corpus: Corpus, model: Model, budget: int) -> None:
        async with corpus.embedding_lock:
            pending = np.flatnonzero(corpus["passage"] == PENDING)
            pending = pending[np.argsort(-corpus["revision"][pending])]
            costs = np.maximum(corpus["length"][pending], MIN_NOTE_BYTES)
            if costs.sum() > budget:
                pending = pending[np.cumsum(costs) <= budget // 16]
            if len(pending):
                texts = await backlog.texts(self._store, corpus.ids(pending))
                packed = await in_thread(lambda: [model.note(text) for text in texts.values()])
                rows = corpus.rows(list(texts))
                unchanged = corpus["digest"][rows] == [hash(text) for text in texts.values()]
                corpus.add_vectors(np.where(unchanged, rows, -1), packed)

    def _put(self, corpus: Corpus) -> None:
        self._evict(corpus.agent_id)
        size = corpus.nbytes
        while self._entries and self.nbytes + size > self._max_bytes:
            self._evict(next(iter(self._entries)))
        self._entries[corpus.agent_id] = corpus, size
        self.nbytes += size

    def _evict(self, agent_id: int) -> None:
        if agent_id in self._entries:
            self.nbytes -= self._entries.pop(agent_id)[1]
