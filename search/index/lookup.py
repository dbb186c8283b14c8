"""Retrieving the posting list of each term of a query: the rows of the documents that hold it.

Meilisearch drops words from the end of a query and reads only ten, so each term is a query of its own. Its hits have no
cap, because archived or filtered-out notes would then crowd out the right one. Lists are cached, and Meilisearch is
asked only for the documents that have changed since. The last few changes are read from the database instead, so a
search sees every write without waiting for the index.
"""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np

from models.db.events import Event, Topic
from models.db.store import Store
from models.plumbing import tracing
from models.plumbing.pacing import offload, paced
from models.revisions import Source
from search import backlog
from search.arrays import NO_ROWS, Rows
from search.corpus.corpus import Corpus, Slice
from search.corpus.segment import Segment
from search.index import documents, placement
from search.index.client import Meili, MeiliError
from search.index.indexer import Indexer
from search.index.matching import MAX_GUESSED_TERMS, TermQuery, exact_queries, match, typo_queries
from search.ranking.evidence import TextMatches
from search.text.cues import Flag, spaced_terms
from search.text.terms import Term

WAIT_SECONDS = 2
# A cached list is brought up to date from the database, without Meilisearch, for this many changes.
RECENT_CHANGES = 64
# Reading this much that the index lacks from the database is quicker than waiting for Meilisearch to index it.
MAX_UNINDEXED = 1_000
MAX_UNINDEXED_BYTES = 2**20
# Among so few documents most new terms are in none. Asking for their typos at once saves a second request.
SMALL_CORPUS = 1_000
# Many common terms of a large agent would take one request past its timeout.
TERMS_PER_REQUEST = 24
# Every list is empty as of revision 0.
UNASKED = 0, NO_ROWS


def new_deadline() -> float:
    """The time, on the event loop's clock, after which a search that begins now stops waiting for the index."""
    return asyncio.get_running_loop().time() + WAIT_SECONDS


class Lookup:
    def __init__(self, store: Store, meili: Meili, indexer: Indexer) -> None:
        self._store = store
        self._meili = meili
        self._indexer = indexer

    async def matches(
        self, corpus: Corpus, terms: Sequence[Term], flags: Sequence[Flag], deadline: float
    ) -> TextMatches | None:
        """Look up the terms, waiting for the index until `deadline`. Returns None if it is needed and out of reach."""
        found: dict[TermQuery, Rows] = {}
        complete = True

        async def fetch(queries: list[TermQuery]) -> dict[TermQuery, Rows]:
            nonlocal complete
            if queries := [query for query in dict.fromkeys(queries) if query not in found]:
                answers = [await self._slice_lists(part, queries, deadline) for part in corpus.slices]
                parts, whole = zip(*answers, strict=True)
                lists = parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
                found.update(zip(queries, map(corpus.counting, lists), strict=True))
                complete &= all(whole)
            return found

        def is_cached_as_held(query: TermQuery) -> bool:
            return any(len(segment.postings.get(query, UNASKED)[1]) for segment, _, _ in corpus.slices)

        wanted = [query for term in terms for query in exact_queries(term)] + [TermQuery("flag", one) for one in flags]
        if corpus.size <= SMALL_CORPUS:
            unseen = [term for term in terms if not any(map(is_cached_as_held, exact_queries(term)))]
            wanted += [query for term in unseen for query in typo_queries(term)][-MAX_GUESSED_TERMS:]
        try:
            with tracing.span("search.terms"):
                await fetch(wanted)
                postings = await match(terms, fetch)
        except MeiliError:
            return None
        return TextMatches(postings, {flag: found[TermQuery("flag", flag)] for flag in flags}, complete)

    async def _slice_lists(self, part: Slice, queries: Sequence[TermQuery], deadline: float) -> tuple[list[Rows], bool]:
        """Return what `_lists` does, in rows of the corpus."""
        segment, start, size = part
        while True:
            indexes = segment.indexes
            try:
                lists, whole = await self._lists(segment, queries, deadline)
                break
            except MeiliError as error:
                self._indexer.recheck(segment.indexes)
                # Another process may have replaced the index.
                await self._read_progress(segment)
                if segment.indexes == indexes or not error.code:
                    raise
        if segment.size > size:
            lists = [rows[rows < size] for rows in lists]
        return [rows + start for rows in lists] if start else lists, whole

    async def _lists(self, segment: Segment, queries: Sequence[TermQuery], deadline: float) -> tuple[list[Rows], bool]:
        """Return each query's list as of the segment's revision, and whether every row could be looked at."""
        revision, revisions = segment.revision, segment["revision"].copy()
        known = {query: segment.postings.get(query, UNASKED) for query in queries}
        # A list that has never been fetched comes from Meilisearch, however few documents there are.
        outdated = {
            since
            for since in {since for since, _ in known.values()}
            if not segment.earlier and (not since or np.count_nonzero(revisions > since) > RECENT_CHANGES)
        }
        if stale := {query: since for query, (since, _) in known.items() if since in outdated}:
            indexed = min(await self._await_index(segment, revisions, deadline), revision)
            for (query, since), newer in zip(stale.items(), await self._ask(segment, stale), strict=True):
                if len(newer):
                    newer = newer[(newer >= 0) & (newer < len(revisions))]
                    newer = newer[(revisions[newer] > since) & ~segment["erased"][newer]]
                known[query] = max(since, indexed), _updated(known[query][1], revisions, since, newer)

        changed = np.flatnonzero(revisions > min(since for since, _ in known.values()))
        whole = segment.earlier or _readable(segment, changed)
        newest = changed if whole else changed[np.argsort(revisions[changed])[-RECENT_CHANGES:]]
        recent = await self._terms(segment, newest[~segment["erased"][newest]], revisions) if len(newest) else {}
        lists = []
        async for query, (since, rows) in paced(known.items()):
            if len(changed):
                # Looking for typos reads every word, which takes long in many texts.
                slow = query.mode == "fuzzy" and len(recent) > RECENT_CHANGES
                holders = np.array(await offload(query.holders, recent) if slow else query.holders(recent), np.intp)
                rows = _updated(rows, revisions, since, holders[revisions[holders] > since])
            if len(newest) == len(changed):
                segment.postings[query] = revision, rows
            lists.append(rows)
        return lists, len(newest) == len(changed)

    async def _terms(self, segment: Segment, rows: Rows, revisions: Rows) -> dict[int, str]:
        """Return the terms of these rows, from the segment or else from the database."""
        wanted = dict(zip(rows.tolist(), revisions[rows].tolist(), strict=True))
        terms = {at: segment.terms.get(at, "") for at in wanted.values()}
        ids = segment.document_ids(rows)
        if missing := {id: at for id, at in zip(ids, terms, strict=True) if not terms[at]}:
            found = await backlog.contents(self._store, list(missing))
            analysed = await backlog.analysed(found, lambda one: spaced_terms(one.text, one.tags_json))
            terms |= {missing[one.document_id]: its_terms for one, its_terms in zip(found, analysed, strict=True)}
            segment.terms = dict(sorted((segment.terms | terms).items())[-max(len(terms), RECENT_CHANGES) :])
        return {row: terms[at] for row, at in wanted.items()}

    async def _ask(self, segment: Segment, wanted: Mapping[TermQuery, int]) -> list[Rows]:
        """Return, for each query, the matching rows that changed after the revision beside it."""
        if not segment.indexes or self._meili.stalled:
            raise MeiliError("Meilisearch has no index to search.")
        answers = [await self._ask_index(segment, *index, wanted) for index in segment.indexes.items()]
        if len(answers) == 1:
            return answers[0]
        # A scope may have been copied from one of these indexes to another since their filters were read.
        return [np.unique(np.concatenate(lists)) async for lists in paced(zip(*answers, strict=True))]

    async def _ask_index(self, segment: Segment, uid: str, filter: str, wanted: Mapping[TermQuery, int]) -> list[Rows]:
        searches = [
            # A facet lists the ids at a third of the cost of hits, each of which is read and formatted.
            {"indexUid": uid, "facets": ["id"], "limit": 0}
            | query.search(f"{filter} AND source = {segment.source:d}" + (f" AND revision > {since}" if since else ""))
            for query, since in wanted.items()
        ]
        lists = []
        for start in range(0, len(searches), TERMS_PER_REQUEST):
            batch = [documents.marker_query(uid) | {"limit": 0}, *searches[start : start + TERMS_PER_REQUEST]]
            marker, *results = await self._meili.search(batch)
            if not marker["estimatedTotalHits"]:
                raise MeiliError("The index has been emptied.", "index_not_found")
            async for result in paced(results):
                ids = result["facetDistribution"].get("id")
                lists.append(segment.rows(np.fromiter(map(int, ids), np.int64) // len(Source)) if ids else NO_ROWS)
        return lists

    async def _await_index(self, segment: Segment, revisions: Rows, deadline: float) -> int:
        """Wait until the index lacks little enough, or until the deadline. Returns the revision that it has."""
        indexer, progressed = self._indexer, asyncio.Event()
        if segment.indexes and indexer.checked and np.count_nonzero(revisions > segment.indexed) <= RECENT_CHANGES // 4:
            return segment.indexed

        def watch(event: Event) -> None:
            if event.topic is Topic.INDEXED:
                progressed.set()

        with self._store.events.watching(watch, segment.partition.agent_id):
            while True:
                progressed.clear()
                await self._read_progress(segment)
                left = deadline - asyncio.get_running_loop().time()
                unindexed = np.flatnonzero(revisions > segment.indexed)
                ready = segment.indexes and indexer.checked and _readable(segment, unindexed)
                if not ready or len(unindexed) > RECENT_CHANGES:
                    indexer.worker.hurry()
                if ready or left <= 0 or indexer.stuck(segment.partition):
                    return segment.indexed
                with suppress(TimeoutError):
                    await asyncio.wait_for(progressed.wait(), min(left, 0.25))

    async def _read_progress(self, segment: Segment) -> None:
        segment.indexes, segment.indexed = await placement.progress(self._store, segment.partition)


def _readable(segment: Segment, rows: Rows) -> bool:
    """Whether these documents are few and short enough to be read from the database."""
    return len(rows) <= MAX_UNINDEXED and bool(segment["length"][rows].sum() <= MAX_UNINDEXED_BYTES)


def _updated(rows: Rows, revisions: Rows, since: int, newer: Rows) -> Rows:
    """Bring a list that is right as of `since` up to date, given which of the documents that changed belong in it."""
    return np.concatenate([rows[revisions[rows] <= since], newer]) if len(rows) else newer
