"""Which of an agent's notes hold each term of a query, according to Meilisearch.

Meilisearch drops words from the end of a query and reads only ten, so each term is a query of its own. Hits have no
cap, which would let archived or filtered-out notes crowd out the right one. The long lists of common terms are
remembered instead, and only their new notes are asked for.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from difflib import get_close_matches
from typing import Any

import numpy as np

from models.db.events import Event, Topic
from models.db.store import Store
from search import backlog
from search.corpus import Corpus
from search.index.client import Meili, MeiliError
from search.index.indexer import Indexer, mark_query
from search.ranking import Postings, Rows
from search.text.terms import Term, note_terms

WAIT_SECONDS = 2
# So few notes are read directly, which is quicker than waiting for Meilisearch to index them.
FRESH_NOTES = 64
COMMON_HOLDERS = 50
COMMON_TERMS = 5_000
TYPO_TERMS = 8
# Many common terms of a large agent, none remembered yet, would take one request past its time.
TERMS_PER_REQUEST = 24


class Lookup:
    def __init__(self, store: Store, meili: Meili, indexer: Indexer) -> None:
        self._store = store
        self._meili = meili
        self._indexer = indexer

    async def holders(self, corpus: Corpus, terms: Sequence[Term], size: int) -> tuple[list[Postings] | None, bool]:
        """Each term's holders in the first `size` rows (None without Meilisearch), and whether all were looked at."""
        deadline = asyncio.get_running_loop().time() + WAIT_SECONDS
        while not self._meili.stalled:
            index = corpus.index
            try:
                return await self._holders(corpus, terms, size, deadline)
            except MeiliError as error:
                self._indexer.worker.wake()
                # Another process may have replaced the index.
                await self._note_progress(corpus)
                if corpus.index == index or not error.code:
                    break
        return None, False

    async def _holders(
        self, corpus: Corpus, terms: Sequence[Term], size: int, deadline: float
    ) -> tuple[list[Postings], bool]:
        # A corpus that is in the middle of catching up may lack a note and have a later one.
        edits = None if corpus.lock.locked() else corpus.edits
        fresh = await self._await_index(corpus, size, FRESH_NOTES, deadline)
        if not corpus.index:
            raise MeiliError("There is no index yet.")
        newest = fresh[np.argsort(corpus["written"][fresh])[-FRESH_NOTES:]]
        texts = await backlog.texts(self._store, corpus["id"][newest].tolist()) if len(fresh) else {}
        read = dict(zip(corpus.rows(list(texts)), (set(note_terms(text)) for text in texts.values()), strict=True))

        found = []
        indexed_ids = int(corpus["id"][fresh].min() - 1 if len(fresh) else corpus["id"][:size].max(initial=0))
        lists = []
        for start in range(0, len(terms) or 1, TERMS_PER_REQUEST):
            lists += await self._exact(corpus, terms[start : start + TERMS_PER_REQUEST], indexed_ids, edits)
        for term, rows in zip(terms, lists, strict=True):
            if len(fresh):
                holding = np.array([row for row, held in read.items() if term.text in held], np.intp)
                rows = np.concatenate([rows[~np.isin(rows, fresh)], holding])
            found.append(Postings(term, rows[rows < size]))

        # A word that some note holds is taken as meant: "price" must not find "pride", nor "Sam" "samples".
        for at, term in enumerate(terms):
            if term.unfinished and not len(found[at].rows):
                await self._await_index(corpus, size, 0, deadline)
                [rows] = await self._ask(corpus, [(term.text, 0)])
                found[at] = Postings(term, rows[rows < size])
        unknown = [at for at, holders in enumerate(found) if not len(holders.rows) and holders.term.forgives_typos]
        if unknown := unknown[-TYPO_TERMS:]:
            unindexed = set().union(*read.values())
            if any(get_close_matches(terms[at].text, unindexed, 1, 0.75) for at in unknown):
                await self._await_index(corpus, size, 0, deadline)
            # The space turns off the search for words that merely begin so.
            lists = await self._ask(corpus, [(f"{terms[at].text} ", 0) for at in unknown])
            for at, rows in zip(unknown, lists, strict=True):
                found[at] = Postings(terms[at], rows[rows < size], misspelt=True)
        return found, len(fresh) <= FRESH_NOTES

    async def _exact(self, corpus: Corpus, terms: Sequence[Term], indexed_ids: int, edits: int | None) -> list[Rows]:
        """Meilisearch is asked about every term, remembered or not. It has all notes up to `indexed_ids`."""
        index = corpus.index
        known = [corpus.common.get(term.text, (0, np.zeros(0, np.intp))) for term in terms]
        asked = [(f'"{term.text}"', last_id) for term, (last_id, _) in zip(terms, known, strict=True)]
        lists = []
        for term, (_, old), new in zip(terms, known, await self._ask(corpus, asked), strict=True):
            rows = np.concatenate([old, new])
            lists.append(rows)
            if len(rows) >= COMMON_HOLDERS and (corpus.index, corpus.edits) == (index, edits):
                corpus.common.pop(term.text, None)
                corpus.common[term.text] = indexed_ids, rows[corpus["id"][rows] <= indexed_ids]
                if len(corpus.common) > COMMON_TERMS:
                    del corpus.common[next(iter(corpus.common))]
        return lists

    async def _ask(self, corpus: Corpus, asked: Sequence[tuple[str, int]]) -> list[Rows]:
        """For each query, its hits with ids past the one given."""
        queries: list[dict[str, Any]] = [
            {
                "indexUid": corpus.index,
                "q": words,
                "filter": f"agent = {corpus.agent_id}" + (f" AND id > {last_id}" if last_id else ""),
                # A facet lists the ids at a third of the cost of hits, each of which is read and formatted.
                "facets": ["id"],
                "limit": 0,
            }
            for words, last_id in asked
        ]
        mark, *results = await self._meili.search([mark_query(corpus.index) | {"limit": 0}, *queries])
        if not mark["estimatedTotalHits"]:
            raise MeiliError("The index has been emptied.", "index_not_found")
        lists = [corpus.rows(list(map(int, result["facetDistribution"].get("id", ())))) for result in results]
        return [rows[rows >= 0] for rows in lists]

    async def _await_index(self, corpus: Corpus, size: int, most: int, deadline: float) -> Rows:
        """Wait until the index lacks the text of at most `most` notes, or until the deadline. Returns their rows."""
        written = corpus["written"][:size].copy()
        if corpus.index and self._indexer.checked and written.max(initial=0) <= corpus.indexed:
            return np.zeros(0, np.intp)
        progressed = asyncio.Event()

        def watch(event: Event) -> None:
            if event.topic is Topic.INDEXED:
                progressed.set()

        with self._store.events.watching(watch, corpus.agent_id):
            while True:
                progressed.clear()
                await self._note_progress(corpus)
                fresh = np.flatnonzero(written > corpus.indexed)
                left = deadline - asyncio.get_running_loop().time()
                ready = corpus.index and self._indexer.checked and len(fresh) <= most
                if ready or left <= 0 or self._indexer.worker.problem:
                    return fresh
                with suppress(TimeoutError):
                    await asyncio.wait_for(progressed.wait(), min(left, 0.25))

    async def _note_progress(self, corpus: Corpus) -> None:
        index, corpus.indexed = await self._indexer.reached(corpus.agent_id)
        if index != corpus.index:
            corpus.index = index
            corpus.common.clear()
