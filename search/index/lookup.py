"""Retrieving the posting list of each term of a query: the rows of the documents that hold it.

Meilisearch drops words from the end of a query and reads only ten, so each term is a query of its own. One query serves
all the tables and scopes of a search, and one request all its terms. Hits have no cap, because archived or filtered-out
notes would then crowd out the right one. Lists are cached, and Meilisearch is asked only for the documents that have
changed since. What it has not indexed yet is read from the database instead, so a search sees every write.
"""

import asyncio
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import islice, product

import numpy as np

from models.db.events import Event, Topic
from models.db.store import Store
from models.plumbing.pacing import offload, paced
from models.revisions import Source
from search import backlog
from search.arrays import NO_ROWS, Rows
from search.corpus.corpus import Corpus
from search.corpus.segment import Segment
from search.index import documents, placement
from search.index.client import Meili, MeiliError
from search.index.indexer import Indexer
from search.index.matching import MAX_GUESSED_TERMS, TermQuery, exact_queries, guessed_queries, match, typo_queries
from search.ranking.evidence import TextMatches
from search.text.cues import Flag, spaced_terms
from search.text.terms import Term

WAIT_SECONDS = 2
# A cached list that lacks no more than this many indexed changes catches up from the database, without Meilisearch.
RECENT_CHANGES = 64
# Reading this much that the index lacks from the database is quicker than waiting for Meilisearch to index it.
MAX_UNINDEXED = 1_000
MAX_UNINDEXED_BYTES = 2**20
# Among so few documents most new terms are in none. Asking for their typos at once saves a second request.
SMALL_CORPUS = 1_000
# Many common terms of a large agent would take one request past its timeout.
TERMS_PER_REQUEST = 40
# Looking for typos in this many characters of terms takes about a millisecond.
LONG_TERMS = 64_000
# Every list is empty as of revision 0.
UNASKED = 0, NO_ROWS

# The lists of some queries, each with the revision as of which it is right.
Known = dict[TermQuery, tuple[int, Rows]]


def new_deadline() -> float:
    """The time, on the event loop's clock, after which a search that begins now stops waiting for the index."""
    return asyncio.get_running_loop().time() + WAIT_SECONDS


class Lookup:
    def __init__(self, store: Store, meili: Meili, indexer: Indexer) -> None:
        self._store = store
        self._meili = meili
        self._indexer = indexer

    async def prefetch(
        self, corpora: Sequence[Corpus], terms: Sequence[Term], flags: Sequence[Flag], deadline: float
    ) -> None:
        """Ask in one request for all that `matches` is likely to need from Meilisearch for these corpora."""
        wanted: dict[Segment, Sequence[TermQuery]] = {}
        for corpus in corpora:
            segments, queries = [segment for segment, _, _ in corpus.slices], _first_queries(terms, flags)
            if len(corpora) > 1 or corpus.size <= SMALL_CORPUS:
                held = {query for query in queries for one in segments if len(one.postings.get(query, UNASKED)[1])}
                unseen = [term for term in terms if held.isdisjoint(exact_queries(term))][-MAX_GUESSED_TERMS:]
                queries += [query for term in unseen for query in guessed_queries(term) + typo_queries(term)]
            wanted |= dict.fromkeys(segments, queries)
        with suppress(MeiliError):
            await self._known(wanted, deadline)

    async def matches(
        self, corpus: Corpus, terms: Sequence[Term], flags: Sequence[Flag], deadline: float
    ) -> TextMatches | None:
        """Look up the terms, waiting for the index until `deadline`. Returns None if it is needed and out of reach."""
        found: dict[TermQuery, Rows] = {}
        complete = True

        async def fetch(queries: list[TermQuery]) -> dict[TermQuery, Rows]:
            nonlocal complete
            if queries := [query for query in dict.fromkeys(queries) if query not in found]:
                known, parts = await self._known({one: queries for one, _, _ in corpus.slices}, deadline), []
                for segment, start, size in corpus.slices:
                    lists, whole = await self._caught_up(segment, known[segment])
                    parts.append(
                        [rows[rows < size] + start if start or segment.size > size else rows for rows in lists]
                    )
                    complete &= whole
                joined = parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
                found.update(zip(queries, map(corpus.counting, joined), strict=True))
            return found

        try:
            await fetch(_first_queries(terms, flags))
            postings = await match(terms, fetch)
        except MeiliError:
            return None
        return TextMatches(postings, {flag: found[TermQuery("flag", flag)] for flag in flags}, complete)

    async def _known(self, wanted: Mapping[Segment, Sequence[TermQuery]], deadline: float) -> dict[Segment, Known]:
        """Return the cached lists, once Meilisearch has been asked for those that are missing or far behind."""
        known = {one: {query: one.postings.get(query, UNASKED) for query in wanted[one]} for one in wanted}
        stale, snapshots = {}, {}
        for segment, lists in known.items():
            # A list that has never been fetched comes from Meilisearch, however few documents there are.
            if not segment.earlier and any(one is UNASKED or one[0] < segment.revision for one in lists.values()):
                revision, revisions = segment.revision, segment["revision"].copy()
                indexed = min(await self._await_index(segment, revisions, deadline), revision)
                lacking = {
                    since: (revisions > since) & (revisions <= indexed)
                    for since, _ in lists.values()
                    if since < indexed
                }
                outdated = {since for since, rows in lacking.items() if np.count_nonzero(rows) > RECENT_CHANGES}
                if asked := {query: one[0] for query, one in lists.items() if one is UNASKED or one[0] in outdated}:
                    stale[segment], snapshots[segment] = asked, (indexed, revisions)
        try:
            answers = await self._ask(stale) if stale else {}
        except MeiliError as error:
            before = [segment.indexes for segment in stale]
            self._indexer.recheck(uid for indexes in before for uid in indexes)
            # Another process may have replaced an index.
            for segment in stale:
                await self._read_progress(segment)
            if before == [segment.indexes for segment in stale] or not error.code:
                raise
            return await self._known(wanted, deadline)
        for segment, (indexed, revisions) in snapshots.items():
            async for query, since in paced(stale[segment].items()):
                if len(newer := answers[query]):
                    newer = segment.rows(newer[newer % len(Source) == segment.source] // len(Source))
                    newer = newer[(newer >= 0) & (newer < len(revisions))]
                    newer = newer[(revisions[newer] > since) & ~segment["erased"][newer]]
                rows = _updated(known[segment][query][1], revisions, since, newer)
                known[segment][query] = segment.postings[query] = max(since, indexed), rows
        return known

    async def _caught_up(self, segment: Segment, known: Known) -> tuple[list[Rows], bool]:
        """Return the lists as of the segment's revision, and whether every row could be looked at."""
        revision, revisions = segment.revision, segment["revision"].copy()
        changed = np.flatnonzero(revisions > min(since for since, _ in known.values()))
        if not len(changed):
            return [rows for _, rows in known.values()], True
        whole = segment.earlier or _readable(segment, changed[revisions[changed] > segment.indexed])
        newest = changed[np.argsort(revisions[changed])[0 if whole else -RECENT_CHANGES :]]
        newest = newest[~segment["erased"][newest]]
        recent, lists = list((await self._terms(segment, newest, revisions)).items()), []
        async for query, (since, rows) in paced(known.items()):
            texts = dict(recent[np.searchsorted(revisions[newest], since, "right") :])
            # Looking for typos reads every word, which takes long in many texts.
            slow = query.mode == "fuzzy" and sum(map(len, texts.values())) > LONG_TERMS
            holders = await offload(query.holders, texts) if slow else query.holders(texts)
            lists.append(rows := _updated(rows, revisions, since, np.array(holders, np.intp)))
            if whole:
                segment.postings[query] = revision, rows
        return lists, whole

    async def _terms(self, segment: Segment, rows: Rows, revisions: Rows) -> dict[int, str]:
        """Return the terms of these rows, from the segment or else from the database."""
        wanted = dict(zip(rows.tolist(), revisions[rows].tolist(), strict=True))
        terms = {at: segment.terms.get(at, "") for at in wanted.values()}
        if lacking := {row: at for row, at in wanted.items() if not terms[at]}:
            missing = dict(zip(segment.document_ids(np.array(list(lacking))), lacking.values(), strict=True))
            found = await backlog.contents(self._store, list(missing))
            analysed = await backlog.analysed(found, lambda one: spaced_terms(one.text, one.tags_json))
            terms |= {missing[one.document_id]: its_terms for one, its_terms in zip(found, analysed, strict=True)}
            kept = RECENT_CHANGES + min(int(np.count_nonzero(revisions > segment.indexed)), MAX_UNINDEXED)
            segment.terms = dict(sorted((segment.terms | terms).items())[-max(kept, len(terms)) :])
        return {row: terms[at] for row, at in wanted.items()}

    async def _ask(self, wanted: Mapping[Segment, Mapping[TermQuery, int]]) -> dict[TermQuery, Rows]:
        """Return each query's documents, of the segments that want it, that changed after the revision beside it."""
        if self._meili.stalled or not all(segment.indexes for segment in wanted):
            raise MeiliError("Meilisearch has no index to search.")
        sources = defaultdict[tuple[str, TermQuery], dict[str, list[int]]](dict)
        for segment, queries in wanted.items():
            for (uid, filter), (query, since) in product(segment.indexes.items(), queries.items()):
                newer = f"{filter} AND revision > {since}" if since else filter
                sources[uid, query].setdefault(newer, []).append(segment.source.value)
        found = dict.fromkeys((query for _, query in sources), NO_ROWS)
        for start in range(0, len(sources), TERMS_PER_REQUEST):
            batch = dict(islice(sources.items(), start, start + TERMS_PER_REQUEST))
            searches = [
                # A facet lists the ids at a third of the cost of hits, each of which is read and formatted.
                {"indexUid": uid, "facets": ["id"], "limit": 0}
                | query.search(f"({' OR '.join(f'{one} AND source IN {tables}' for one, tables in filters.items())})")
                for (uid, query), filters in batch.items()
            ]
            markers = [documents.marker_query(uid) | {"limit": 0} for uid in {uid for uid, _ in batch}]
            results = await self._meili.search(searches + markers)
            if not all(marker["estimatedTotalHits"] for marker in results[len(searches) :]):
                raise MeiliError("The index has been emptied.", "index_not_found")
            async for (_, query), result in paced(zip(batch, results, strict=False)):
                if listed := result["facetDistribution"].get("id"):
                    # A scope may have been copied from one index to another since their filters were read.
                    ids = np.fromiter(map(int, listed), np.intp)
                    found[query] = np.union1d(found[query], ids) if len(found[query]) else ids
        return found

    async def _await_index(self, segment: Segment, revisions: Rows, deadline: float) -> int:
        """Wait until the index lacks little enough, or until the deadline. Returns the revision that it has."""
        indexer, progressed = self._indexer, asyncio.Event()
        if segment.indexes and indexer.checked and np.count_nonzero(revisions > segment.checked) <= RECENT_CHANGES // 4:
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
                if ready:
                    segment.checked = revisions.max(initial=0)
                if not ready or len(unindexed) > MAX_UNINDEXED * 0.8:
                    indexer.worker.hurry()
                if ready or left <= 0 or indexer.stuck(segment.partition):
                    return segment.indexed
                with suppress(TimeoutError):
                    await asyncio.wait_for(progressed.wait(), min(left, 0.25))

    async def _read_progress(self, segment: Segment) -> None:
        segment.indexes, segment.indexed = await placement.progress(self._store, segment.partition)


def _first_queries(terms: Sequence[Term], flags: Sequence[Flag]) -> list[TermQuery]:
    return [query for term in terms for query in exact_queries(term)] + [TermQuery("flag", one) for one in flags]


def _readable(segment: Segment, rows: Rows) -> bool:
    """Whether these documents are few and short enough to be read from the database."""
    return len(rows) <= MAX_UNINDEXED and bool(segment["length"][rows].sum() <= MAX_UNINDEXED_BYTES)


def _updated(rows: Rows, revisions: Rows, since: int, newer: Rows) -> Rows:
    """Bring a list that is right as of `since` up to date, given which of the documents that changed belong in it."""
    return np.concatenate([rows[revisions[rows] <= since], newer]) if len(rows) else newer
