"""Keeping the Meilisearch indexes equal to the database, and free of erased words."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from models.db.database import installation
from models.db.events import Event, Topic
from models.db.store import Store
from models.plumbing.health import ComponentHealth
from models.revisions import Source
from models.scopes import Partition
from models.tables.derived import SearchIndex
from search import backlog, queries
from search.backlog import Change
from search.index import documents, placement
from search.index.client import KeyRefusedError, Meili, MeiliError
from search.index.placement import Behind
from search.index.writer import CHECK_SECONDS, BatchRefusedError, Writer
from search.workers import IDLE_SECONDS, Worker

log = logging.getLogger(__name__)

# However small a batch is, Meilisearch rewrites megabytes for it. So an index takes one when this many bytes wait, or
# after this long. Until then a search reads those changes from the database.
MIN_BATCH_BYTES = 256 * 1024
MAX_WAIT = timedelta(minutes=5)
# Meilisearch takes about a second for a batch of this size, which a search of a large import may have to wait.
CHANGES_PER_BATCH = 8_000
BATCH_BYTES = 2**20
# The erasures of a period share one replacement of their index. The period is so long that replacements take this
# share of a core, but always ends in time for the copy to finish within the hour.
PURGE_SHARE = 0.02
PURGE_DELAY, MAX_PURGE_DELAY = timedelta(seconds=10), timedelta(minutes=40)
COPIED_BYTES_PER_SECOND = 1_000_000
REFUSAL_DELAY = timedelta(seconds=10)


class Refusal(NamedTuple):
    at: datetime
    reason: str


class Purge(NamedTuple):
    erased_at: datetime
    delay: timedelta


class Indexer:
    def __init__(self, store: Store, meili: Meili, *, sole_user: bool) -> None:
        self.worker = Worker("Indexing", self._step)
        # Whether the indexes have been compared with the database since the start.
        self.checked = False
        self._store = store
        self._meili = meili
        self._writer = Writer(store, meili)
        self._sole_user = sole_user
        self._prefix = ""
        self._steps = 0
        self._flushed_at = store.now()
        self._suspects: set[str] = set()
        # The queues that are stopped at a change which could not be indexed, by the ids of index, agent and scope.
        self._refused: dict[tuple[int, int, int], Refusal] = {}

    def health(self) -> ComponentHealth:
        if self._meili.stalled:
            return ComponentHealth("down", "Meilisearch does not answer in time.")
        if problem := self.worker.problem:
            return ComponentHealth("down", problem)
        if refusal := next(iter(self._refused.values()), None):
            detail = "A text could not be indexed, which holds up its scope or agent and no other. The log names it."
            return ComponentHealth("down", f"{detail} {refusal.reason}")
        if not self.checked:
            return ComponentHealth("loading", "The index is being checked against the database.")
        return ComponentHealth("ok", "Meilisearch answers.")

    async def lag(self) -> int:
        return int((await queries.run(self._store, "index_lag"))[0][0])

    async def clean_by(self) -> datetime | None:
        """When no index is expected to hold what has been erased so far, or None if none does."""
        indexes, now = await placement.indexes(self._store), self._store.now()
        purges = await self._purges(indexes)
        if not (replaced := [index for index in indexes if index.retired or index.id in purges]):
            return None
        # A copy shares the machine with requests, so it is given three times as long as it needs.
        margin = 3 * sum(map(_copying_time, replaced), timedelta(seconds=IDLE_SECONDS))
        return max([now, *(min(since, now) + delay for since, delay in purges.values())]) + margin

    def stuck(self, partition: Partition) -> bool:
        """Whether waiting for this partition to be indexed is pointless for now."""
        refused = any(
            agent == partition.agent_id and partition.scope_id in (None, scope) for _, agent, scope in self._refused
        )
        return bool(self.worker.problem) or self._meili.stalled or refused

    def recheck(self, uids: Iterable[str]) -> None:
        """Compare indexes with the database soon, because a search of them failed."""
        self._suspects.update(uids)
        self.worker.hurry()

    async def _step(self, urgent: bool) -> bool:
        if self._meili.stalled:
            # Any answer ends the stall. This comes before the lock, which another process may hold for long.
            await self._meili.search([], CHECK_SECONDS)
        self._prefix = self._prefix or f"elysium-{(await installation()).token}-"
        store = self._store
        async with store.exclusive("indexer"):
            indexes = await placement.indexes(store)
            if any(index.format > documents.FORMAT for index in indexes):
                raise MeiliError("A newer version of the server has taken over the index. Upgrade this one.")
            if not self.checked:
                await self._delete_unknown(indexes)
                await placement.queue_overlooked(store)
            suspects = [index for index in indexes if self._is_suspect(index)]
            self._suspects.clear()
            if await self._delete_lost(suspects):
                return True
            purges = await self._purges(indexes)
            await self._place(indexes, purges)
            if not self.checked:
                self.checked = True
                store.events.publish(Event(Topic.INDEXED))
            behind = await placement.behind(store)
            if urgent or self._elapsed(self._flushed_at, MAX_WAIT):
                self._flushed_at, due = store.now(), behind
            else:
                due = _worth_a_batch(behind)
            # The indexes that are about to be written are checked first. An idle step checks the next one in turn.
            self._steps += 1
            wanted = {item.index_id for item in due} or {indexes[self._steps % len(indexes)].id}
            if await self._delete_lost([index for index in indexes if index.id in wanted]):
                return True
            more = await self._work_off(indexes, behind, due)
            vacated = await placement.vacated(store) if any(index.retired for index in indexes) else []
            for index in vacated:
                await self._writer.delete(index)
            return await self._retire(indexes, behind, purges) or more or bool(vacated)

    async def _delete_unknown(self, indexes: Sequence[SearchIndex]) -> None:
        """Delete the indexes that a restore or a crash left behind, as nothing would ever erase their words."""
        known = {index.uid for index in indexes}
        try:
            names = await self._meili.index_names()
        except KeyRefusedError:
            return  # A key that is restricted to this installation's work may not be allowed to list.
        for uid in names:
            # A shared Meilisearch holds the indexes of other installations too.
            if uid not in known and (self._sole_user or uid.startswith(self._prefix)):
                await self._meili.delete_index(uid)

    def _is_suspect(self, index: SearchIndex) -> bool:
        return not self.checked or index.uid in self._suspects or not self._is_usable(index)

    def _is_usable(self, index: SearchIndex) -> bool:
        return bool(index.format == documents.FORMAT and index.uid.startswith(self._prefix))

    async def _delete_lost(self, indexes: Sequence[SearchIndex]) -> bool:
        """Check these indexes, and return whether any had to go. Its scopes are then placed again, as new ones are."""
        lost = [index for index in indexes if not (self._is_usable(index) and await self._writer.verify(index))]
        for index in lost:
            log.warning("A search index was missing or did not match the database, and is being rebuilt")
            await self._writer.delete(index)
        if lost:
            # The same cause may have taken the others.
            self._suspects.update(index.uid for index in await placement.indexes(self._store))
        return bool(lost)

    async def _place(self, indexes: list[SearchIndex], purges: Mapping[int, Purge]) -> None:
        """Give an index to each scope that needs one. There is always an index, so that any search has one to ask."""
        if all(index.retired for index in indexes):
            indexes.append(await self._writer.create(self._prefix))
        while scopes := await placement.unplaced(self._store):
            choices = []
            for scope in scopes:
                # An index that will soon be retired takes no copy.
                takers = (index for index in indexes if not (scope.moving and index.id in purges))
                index = next((index for index in takers if placement.has_room(index, scope)), None)
                if not index:
                    indexes.append(index := await self._writer.create(self._prefix))
                index.size += scope.size
                choices.append((scope, index))
            await placement.place(self._store, choices)

    async def _work_off(self, indexes: Sequence[SearchIndex], behind: Sequence[Behind], due: Sequence[Behind]) -> bool:
        """Write one batch of new changes and one of copies, so that neither starves. Returns whether more is left."""
        queues = {item[:3] for item in behind}
        self._refused = {ids: refusal for ids, refusal in self._refused.items() if ids in queues}
        waiting = {ids for ids, refusal in self._refused.items() if not self._elapsed(refusal.at, REFUSAL_DELAY)}
        ready = [item for item in due if item[:3] not in waiting]
        # Short queues go first, so an import delays nobody. Copies keep their order, so that each comes to an end.
        new, more = sorted((item for item in ready if not item.copy), key=lambda item: item.size), False
        for items in (new, [item for item in ready if item.copy]):
            starts = [(Partition(item.agent_id, item.scope_id), item.revision) for item in items]
            read, full = await backlog.read(self._store, starts, CHANGES_PER_BATCH, BATCH_BYTES)
            more |= full
            batches = defaultdict[int, list[Change]](list)
            for item, changes in zip(items, read, strict=False):
                batches[item.index_id] += changes
            for index in (index for index in indexes if batches[index.id]):
                placed = {item.scope_id: item.placed_revision for item in items if item.index_id == index.id}
                await self._write(index, batches[index.id], placed)
        return more

    async def _write(
        self, index: SearchIndex, changes: Sequence[Change], placed: Mapping[int, int], retry: bool = True
    ) -> set[int]:
        """Halve a refused batch until the change at fault is alone. Returns the scopes that are stopped at such."""
        try:
            await self._writer.write(index, changes, placed)
        except BatchRefusedError as error:
            reason = str(error)
        else:
            for change in changes if self._refused else ():
                self._refused.pop((index.id, change.agent_id, change.scope_id), None)
            return set()
        if half := len(changes) // 2:
            stopped = await self._write(index, changes[:half], placed)
            rest = [change for change in changes[half:] if change.scope_id not in stopped]
            return stopped | await self._write(index, rest, placed) if rest else stopped
        if retry:  # A single failure may have been a lost connection.
            return await self._write(index, changes, placed, retry=False)
        [(document_id, agent_id, scope_id, *_)] = changes
        if (index.id, agent_id, scope_id) not in self._refused:
            id, source = divmod(document_id, len(Source))
            message = "%s %d of agent %d could not be indexed, and will be retried. %s"
            log.error(message, Source(source).name.title(), id, agent_id, reason)
        self._refused[index.id, agent_id, scope_id] = Refusal(self._store.now(), reason)
        return {scope_id}

    async def _retire(
        self, indexes: Sequence[SearchIndex], behind: Sequence[Behind], purges: Mapping[int, Purge]
    ) -> bool:
        """Retire the indexes that hold erased words or have grown too large, and return whether there were any."""
        # One that a copy is still filling waits, or a stream of erasures would let no copy finish.
        filling = {item.index_id for item in behind if item.copy}
        due = [
            index
            for index in indexes
            if not (index.retired or index.id in filling)
            and ((index.id in purges and self._elapsed(*purges[index.id])) or await placement.overgrown(index))
        ]
        for index in due:
            await placement.release(self._store, index, deleted=False)
        return bool(due)

    async def _purges(self, indexes: Sequence[SearchIndex]) -> dict[int, Purge]:
        """Plan the replacement of each index that holds erased words. Together they keep to a share of one core."""
        erased = dict(await queries.run(self._store, "first_erasures"))
        return {
            index.id: Purge(
                datetime.fromtimestamp(erased[index.id], UTC),
                min(max(_copying_time(index) * len(erased) / PURGE_SHARE, PURGE_DELAY), MAX_PURGE_DELAY),
            )
            for index in indexes
            if index.id in erased
        }

    def _elapsed(self, since: datetime, delay: timedelta) -> bool:
        """Whether the delay is over. A clock that has been set back ends it too."""
        return abs(self._store.now() - since) >= delay


def _worth_a_batch(behind: Sequence[Behind]) -> list[Behind]:
    """Return the copies, and the queues of each index for which enough has gathered."""
    sizes = Counter[int]()
    for item in behind:
        sizes[item.index_id] += item.size
    return [item for item in behind if item.copy or sizes[item.index_id] >= MIN_BATCH_BYTES]


def _copying_time(index: SearchIndex) -> timedelta:
    return timedelta(seconds=index.size / COPIED_BYTES_PER_SECOND)
