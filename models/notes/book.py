"""Lesson books. Each scope has one of its own, and the agent's holds its shared and its private lessons."""

from collections.abc import Collection, Sequence

from models import scopes
from models.db.store import AgentTransaction, Store
from models.notes import storage
from models.scopes import View
from models.tables.agents import Agent
from models.tables.notes import REFLECTED, ArchiveReason, Note

CAPACITY = 60
# A list of all scopes' books holds the agent's own, and then the strongest of the others up to this many in all.
MAX_LISTED = 10 * CAPACITY
IN_BOOK = "kind = 'LESSON' AND status IN ('OPEN', 'KEPT', 'BROKEN')"


async def lessons(store: Store, scope_id: int) -> list[Note]:
    """One book, the strongest first and the discredited last."""
    return _by_strength(await store.rows(Note, f"SELECT * FROM note WHERE scope_id = ? AND {IN_BOOK}", scope_id))


async def seen_by(store: Store, view: View) -> list[Note]:
    """The lessons that a view reads, in the order of a book."""
    query = f"""SELECT * FROM note WHERE {scopes.sql_for(view.note_partitions)} AND {IN_BOOK}
        ORDER BY scope_id > 0, weight DESC LIMIT {MAX_LISTED}"""
    return _by_strength(await store.rows(Note, query))


async def waiting(store: Store, agent: Agent) -> list[Note]:
    """The lessons of the agent's reflections that some scope cannot read until a person shares them."""
    book = await lessons(store, agent.unscoped_id) if await scopes.has_untrusted(store, agent) else []
    return [lesson for lesson in book if lesson.origin in REFLECTED and not lesson.shared]


async def keeping_order(store: Store, agent: Agent, book: Sequence[Note], entering: Collection[int] = ()) -> list[Note]:
    """Reorder a book so that the lessons which leave it first come last. The pinned lead, and then the entering.

    Where scopes read only the shared lessons, ones that nobody has reviewed must not push those out.
    """
    shared_stay = any(lesson.is_private for lesson in book) and await scopes.has_untrusted(store, agent)
    kept = sorted(book, key=lambda one: (one.id not in entering, one.is_discredited, shared_stay and one.is_private))
    return sorted(kept, key=lambda one: not one.pinned)


async def make_room(tx: AgentTransaction, scope_id: int, entering: Collection[Note] = ()) -> list[Note]:
    """Archive the weakest lessons past a book's capacity, and return them. Every addition to a book calls this."""
    exempt = {lesson.id: lesson for lesson in entering}
    book = [exempt.get(lesson.id, lesson) for lesson in await lessons(tx.store, scope_id)]
    leaving = (await keeping_order(tx.store, tx.agent, book, exempt))[CAPACITY:] if len(book) > CAPACITY else []
    for lesson in leaving:
        storage.archive(lesson, ArchiveReason.BOOK_FULL)
    await storage.write_notes(tx, leaving)
    return leaving


def _by_strength(book: Sequence[Note]) -> list[Note]:
    """Of two that are equally strong, the older comes last, and so is archived first."""
    return sorted(book, key=lambda one: (not one.is_discredited, one.weight, one.created_at, one.id), reverse=True)
