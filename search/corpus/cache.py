"""The corpora of the agents that searched last, within a limit on memory."""

from collections import OrderedDict

import numpy as np

from models.db.store import Store
from search import backlog
from search.corpus.corpus import PAGE, PENDING, Corpus
from search.vectors.embedder import Embedder
from search.vectors.model import Model

# A search embeds up to this many new notes itself, in about a second. Of a longer queue it embeds only the newest
# sixteenth of this number, and finds the others by their words.
MAX_TO_EMBED = 256


class CorpusCache:
    """The corpus in use stays in the cache, whatever its size."""

    def __init__(self, store: Store, embedder: Embedder, max_bytes: int) -> None:
        self.nbytes = 0
        self._store = store
        self._embedder = embedder
        self._max_bytes = max_bytes
        self._entries: OrderedDict[int, tuple[Corpus, int]] = OrderedDict()

    async def current(self, agent_id: int, revision: int, max_to_embed: int = MAX_TO_EMBED) -> Corpus:
        """Return the agent's corpus with every change up to `revision`."""
        model = await self._embedder.ready()
        corpus = self._entries[agent_id][0] if agent_id in self._entries else None
        # An edit leaves the note's old vectors in the matrix until the corpus is read again.
        if not corpus or corpus.model is not model or corpus.edits > max(corpus.size, PAGE):
            corpus = Corpus(agent_id, model)
        self._put(corpus)
        async with corpus.lock:
            await corpus.catch_up(self._store, revision)
        if model:
            await self._embed_pending(corpus, model, max_to_embed)
        self._put(corpus)
        return corpus

    async def _embed_pending(self, corpus: Corpus, model: Model, limit: int) -> None:
        if len(pending := np.flatnonzero(corpus["passage"] == PENDING)):
            count = limit if len(pending) <= limit else limit // 16
            newest = pending[np.argsort(corpus["revision"][pending])[-count:]]
            texts = await backlog.texts(self._store, corpus.ids(newest))
            packed = await self._embedder.embed(model, list(texts.values()))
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
