"""Retrieving the posting list of each term of a query: the rows of the notes that hold it.

Meilisearch drops words from the end of a query and reads only ten, so each term is a query of its own. Its hits have no
cap, because archived or filtered-out notes would then crowd out the right one. Lists are cached, and Meilisearch is
asked only for the notes that have changed since. The last few changes are read from the database instead, so a search
sees every write without waiting for the index.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from models.db.events import Event, Topic
from models.db.store import Store
from models.plumbing.pacing import offload, paced
from models.revisions import Source
from search import backlog
from search.arrays import NO_ROWS, Rows
from search.corpus.corpus import Corpus, Slice
from search.corpus.segment import Segment
from search.corpus.versions import VersionSegment
from search.index import documents
from search.index.client import Meili, MeiliError
from search.index.indexer import Indexer
from search.index.matching import MAX_GUESSED_TERMS, Key, exact_keys, match, typo_keys
from search.ranking.evidence import TextMatches
from search.text.cues import Flag
from search.text.searchable import searchable
from search.text.terms import Term

WAIT_SECONDS = 2
# A cached list is brought up to date from the database, without Meilisearch, for this many changes.
RECENT_CHANGES = 64
# Reading this much that the index lacks from the database is quicker than waiting for Meilisearch to index it.
MAX_UNINDEXED_NOTES = 1_000
MAX_UNINDEXED_BYTES = 2**20
# Among so few notes most new terms are in none. Asking for their typos at once saves a second request.
SMALL_CORPUS = 1_000
# Many common terms of a large agent would take one request past its timeout.
TERMS_PER_REQUEST = 24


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
        """Waits for the index until `deadline` at most. Returns None if Meilisearch is needed and out of reach."""
        try:
            return await self._matches(corpus, terms, flags, deadline)
        except MeiliError:
            return None

    async def _matches(
        self, corpus: Corpus, terms: Sequence[Term], flags: Sequence[Flag], deadline: float
    ) -> TextMatches:
        found: dict[Key, Rows] = {}
        complete = True

        async def fetch(keys: list[Key]) -> dict[Key, Rows]:
            nonlocal complete
            if keys := [key for key in dict.fromkeys(keys) if key not in found]:
                parts, whole = zip(
                    *[await self._slice_lists(one, keys, deadline) for one in corpus.slices], strict=True
                )
                lists = parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
                found.update(zip(keys, map(corpus.counting, lists), strict=True))
                complete &= all(whole)
            return found

        def is_cached_as_held(key: Key) -> bool:
            return any(len(segment.postings.get(key)[1]) for segment, _, _ in corpus.slices)

        wanted = [key for term in terms for key in exact_keys(term)] + [Key("flag", flag) for flag in flags]
        if corpus.size <= SMALL_CORPUS:
            unseen = [term for term in terms if not any(map(is_cached_as_held, exact_keys(term)))]
            wanted += [key for term in unseen for key in typo_keys(term)][-MAX_GUESSED_TERMS:]
        await fetch(wanted)
        postings = await match(terms, fetch)
        return TextMatches(postings, {flag: found[Key("flag", flag)] for flag in flags}, complete)

    async def _slice_lists(self, part: Slice, keys: Sequence[Key], deadline: float) -> tuple[list[Rows], bool]:
        """`_lists`, in rows of the corpus."""
        segment, start, size = part
        while True:
            indexes = segment.postings.indexes
            try:
                lists, whole = await self._lists(segment, keys, deadline)
                break
            except MeiliError as error:
                self._indexer.recheck(segment.postings.indexes)
                # Another process may have replaced the index.
                await self._read_progress(segment)
                if segment.postings.indexes == indexes or not error.code:
                    raise
        if segment.size > size:
            lists = [rows[rows < size] for rows in lists]
        return [rows + start for rows in lists] if start else lists, whole

    async def _lists(self, segment: Segment, keys: Sequence[Key], deadline: float) -> tuple[list[Rows], bool]:
        """Return each key's list as of the segment's revision, and whether every note could be looked at."""
        if isinstance(segment, VersionSegment):
            return [segment.holding(await _terms_among(key, segment)) async for key in paced(keys)], True
        cache, revision, revisions = segment.postings, segment.revision, segment["revision"].copy()
        known = {key: cache.get(key) for key in keys}
        # A list that has never been fetched comes from Meilisearch, however few notes there are.
        outdated = {
            since
            for since in {since for since, _ in known.values()}
            if not since or np.count_nonzero(revisions > since) > RECENT_CHANGES
        }
        if stale := [key for key, (since, _) in known.items() if since in outdated]:
            indexed = min(await self._await_index(segment, revisions, deadline), revision)
            answers = await self._ask(segment, [(key, known[key][0]) for key in stale])
            for key, newer in zip(stale, answers, strict=True):
                since, rows = known[key]
                if len(newer):
                    newer = newer[(newer >= 0) & (newer < len(revisions))]
                    newer = newer[(revisions[newer] > since) & ~segment["erased"][newer]]
                known[key] = max(since, indexed), _updated(rows, revisions, since, newer)

        changed = np.flatnonzero(revisions > min(since for since, _ in known.values()))
        newest = changed if _readable(segment, changed) else changed[np.argsort(revisions[changed])[-RECENT_CHANGES:]]
        present = newest[~segment["erased"][newest]]
        recent = await self._recent_terms(segment, present.tolist(), revisions[present].tolist())
        lists = []
        async for key, (since, rows) in paced(known.items()):
            if len(changed):
                holding = [row for row, changed_at, terms in recent if changed_at > since and key.matches(terms)]
                rows = _updated(rows, revisions, since, np.array(holding, np.intp) if holding else NO_ROWS)
            if len(newest) == len(changed):
                cache.put(key, revision, rows)
            lists.append(rows)
        return lists, len(newest) == len(changed)

    async def _recent_terms(
        self, segment: Segment, rows: list[int], revisions: list[int]
    ) -> list[tuple[int, int, str]]:
        """The row, the revision and the terms of each of these notes."""
        cache = segment.postings
        terms = {revision: cache.recent.get(revision, "") for revision in revisions}
        missing = {int(segment["id"][row]): at for row, at in zip(rows, revisions, strict=True) if not terms[at]}
        if missing:
            notes = await backlog.notes(self._store, segment.source, list(missing))
            found = await backlog.analysed(notes, lambda note: f" {' '.join(searchable(note.text, note.tags_json))} ")
            terms |= {missing[note.id]: its_terms for note, its_terms in zip(notes, found, strict=True)}
            cache.recent = dict(sorted((cache.recent | terms).items())[-max(len(terms), RECENT_CHANGES) :])
        return list(zip(rows, revisions, terms.values(), strict=True))

    async def _ask(self, segment: Segment, wanted: Sequence[tuple[Key, int]]) -> list[Rows]:
        """For each key, the matching notes that changed after the given revision."""
        if not segment.postings.indexes or self._meili.stalled:
            raise MeiliError("Meilisearch has no index to search.")
        answers = [await self._ask_index(segment, *index, wanted) for index in segment.postings.indexes.items()]
        if len(answers) == 1:
            return answers[0]
        # A scope may have been copied from one of these indexes to another since their filters were read.
        return [np.unique(np.concatenate(lists)) async for lists in paced(zip(*answers, strict=True))]

    async def _ask_index(
        self, segment: Segment, index: str, filter: str, wanted: Sequence[tuple[Key, int]]
    ) -> list[Rows]:
        queries = [
            # A facet lists the ids at a third of the cost of hits, each of which is read and formatted.
            {"indexUid": index, "facets": ["id"], "limit": 0}
            | key.search(f"{filter} AND source = {segment.source:d}" + (f" AND revision > {since}" if since else ""))
            for key, since in wanted
        ]
        lists = []
        for start in range(0, len(queries), TERMS_PER_REQUEST):
            batch = [documents.marker_query(index) | {"limit": 0}, *queries[start : start + TERMS_PER_REQUEST]]
            marker, *results = await self._meili.search(batch)
            if not marker["estimatedTotalHits"]:
                raise MeiliError("The index has been emptied.", "index_not_found")
            async for result in paced(results):
                ids = result["facetDistribution"].get("id")
                lists.append(segment.rows(np.fromiter(map(int, ids), np.int64) // len(Source)) if ids else NO_ROWS)
        return lists

    async def _await_index(self, segment: Segment, revisions: Rows, deadline: float) -> int:
        """Wait until the index lacks little enough, or until the deadline. Returns the revision that it has."""
        cache = segment.postings
        if (
            cache.indexes
            and self._indexer.checked
            and np.count_nonzero(revisions > cache.indexed) <= RECENT_CHANGES // 4
        ):
            return cache.indexed
        progressed = asyncio.Event()

        def watch(event: Event) -> None:
            if event.topic is Topic.INDEXED:
                progressed.set()

        with self._store.events.watching(watch, segment.partition.agent_id):
            while True:
                progressed.clear()
                await self._read_progress(segment)
                left = deadline - asyncio.get_running_loop().time()
                unindexed = np.flatnonzero(revisions > cache.indexed)
                ready = cache.indexes and self._indexer.checked and _readable(segment, unindexed)
                if not ready or len(unindexed) > RECENT_CHANGES:
                    self._indexer.worker.hurry()
                if ready or left <= 0 or self._indexer.stuck(segment.partition):
                    return cache.indexed
                with suppress(TimeoutError):
                    await asyncio.wait_for(progressed.wait(), min(left, 0.25))

    async def _read_progress(self, segment: Segment) -> None:
        segment.postings.indexes, segment.postings.indexed = await self._indexer.progress(segment.partition)


async def _terms_among(key: Key, segment: VersionSegment) -> list[str]:
    if key.mode in ("exact", "flag"):
        return [key.text]
    return await offload(key.among, segment.vocabulary)


def _readable(segment: Segment, rows: Rows) -> bool:
    """Whether these notes are few and short enough to be read from the database."""
    return len(rows) <= MAX_UNINDEXED_NOTES and bool(segment["length"][rows].sum() <= MAX_UNINDEXED_BYTES)


def _updated(rows: Rows, revisions: Rows, since: int, newer: Rows) -> Rows:
    """Bring a list that is right as of `since` up to date, given which of the notes that changed belong in it."""
    return np.concatenate([rows[revisions[rows] <= since], newer]) if len(rows) else newer
