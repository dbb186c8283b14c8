"""The lesson book: an agent's unarchived lessons, of all scopes."""

from collections.abc import Collection, Sequence

from models.db.store import AgentTransaction
from models.notes import storage
from models.tables.notes import UNARCHIVED, ArchiveReason, Note, NoteKind

CAPACITY = 60
# In a full book, scoped lessons past this many are the first to leave.
SCOPED_PLACES = 20


async def lessons(agent_id: int) -> list[Note]:
    """The strongest first and the discredited last. Of two that are equally strong, the older is archived first."""
    book = await Note.filter(agent_id=agent_id, kind=NoteKind.LESSON, status__in=UNARCHIVED)
    return sorted(book, key=lambda one: (not one.is_discredited, one.weight, one.created_at, one.id), reverse=True)


def keeping_order(book: Sequence[Note], entering: Collection[int] = ()) -> list[Note]:
    """Reorder lessons that are sorted by strength, so that those which leave a full book first come last.

    The lessons that are entering count as the strongest.
    """
    discredited = {lesson.id for lesson in book if lesson.is_discredited and lesson.id not in entering}
    book = sorted(book, key=lambda lesson: (lesson.id in discredited, lesson.id not in entering))
    surplus = {lesson.id for lesson in [lesson for lesson in book if not lesson.is_unscoped][SCOPED_PLACES:]}
    return sorted(book, key=lambda lesson: (lesson.id in discredited, lesson.id in surplus))


async def make_room(tx: AgentTransaction, entering: Collection[Note]) -> list[Note]:
    """Archive the weakest lessons past the capacity, and return them. Every addition to the book calls this."""
    exempt = {lesson.id: lesson for lesson in entering}
    book = [exempt.get(lesson.id, lesson) for lesson in await lessons(tx.agent.id)]
    leaving = keeping_order(book, exempt)[CAPACITY:]
    for lesson in leaving:
        storage.archive(lesson, ArchiveReason.BOOK_FULL)
    await storage.write_notes(tx, leaving)
    return leaving
