"""The lesson book: an agent's unarchived lessons."""

from collections.abc import Collection

from models.db.store import AgentTransaction
from models.notes import storage
from models.tables.notes import UNARCHIVED, ArchiveReason, Note, NoteKind

CAPACITY = 60


async def lessons(agent_id: int) -> list[Note]:
    """The strongest come first. Of two that are equally strong the older comes later, and so is archived first."""
    book = await Note.filter(agent_id=agent_id, kind=NoteKind.LESSON, status__in=UNARCHIVED)
    return sorted(book, key=lambda lesson: (lesson.weight, lesson.created_at, lesson.id), reverse=True)


async def make_room(tx: AgentTransaction, entering: Collection[Note]) -> list[Note]:
    """Archive the weakest lessons past the capacity, and return them. Every addition to the book calls this.

    The lessons that are entering stay, unless they alone overfill it.
    """
    exempt = {lesson.id: lesson for lesson in entering}
    book = [exempt.get(lesson.id, lesson) for lesson in await lessons(tx.agent.id)]
    leaving = sorted(book, key=lambda lesson: lesson.id not in exempt)[CAPACITY:]
    for lesson in leaving:
        storage.archive(lesson, ArchiveReason.BOOK_FULL)
    await storage.write_notes(tx, leaving)
    return leaving
