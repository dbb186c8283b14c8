"""Reading the changes that an index lacks, and what is searched of their documents."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from models.db.store import Store
from models.plumbing.pacing import offload, paced
from models.revisions import searched_text
from models.scopes import Partition
from search import queries

T = TypeVar("T")

# Finding the terms of this many characters takes about a millisecond.
LONG_TEXT = 1_000


class Change(NamedTuple):
    document_id: int
    agent_id: int
    scope_id: int
    revision: int
    departed: bool
    size: int


class Content(NamedTuple):
    """What is searched of a document, as it is now."""

    document_id: int
    agent_id: int
    scope_id: int
    revision: int
    digest: int
    tags_json: str
    text: str
    # What is embedded, each on its own. A turn's thought repeats its two messages, so its parts need no new work.
    parts: tuple[str, ...]


async def read(
    store: Store, queues: Iterable[tuple[Partition, int]], limit: int, room: int
) -> tuple[list[list[Change]], bool]:
    """Fill a batch of `limit` changes or `room` bytes from the queues in order, each after the revision beside it.

    Returns the changes of each queue that it came to, and whether the batch is full.
    """
    batch: list[list[Change]] = []
    async for partition, after in paced(queues):
        batch.append([])
        for row in await queries.run(
            store, "changes", column=partition.column, id=partition.id, after=after, limit=limit
        ):
            batch[-1].append(change := Change(*row))
            limit, room = limit - 1, room - change.size
            if not limit or room <= 0:
                return batch, True
    return batch, False


async def contents(store: Store, document_ids: list[int]) -> list[Content]:
    """Read those of the documents that still exist."""
    rows = await queries.run(store, "contents", ids=document_ids) if document_ids else []
    found = []
    async for *head, text, speaker, result, is_thought in paced(rows):
        whole = searched_text(text, speaker, result)
        found.append(Content._make((*head, whole, (text, result) if is_thought and result else (whole,))))
    return found


async def lock_agents(store: Store, scope_ids: Iterable[int]) -> None:
    """Keep writers away from these scopes until the caller's transaction ends. SQLite has only one writer anyway."""
    if store.cluster:
        await queries.run(store, "lock_agents", scopes=list(scope_ids))


async def analysed(found: Sequence[Content], analyse: Callable[[Content], T]) -> list[T]:
    """Analyse each text without holding up the event loop."""
    return [await offload(analyse, one) if len(one.text) > LONG_TEXT else analyse(one) async for one in paced(found)]
