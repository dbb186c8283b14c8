"""The lessons that bear on a period's failures: those that were in force, and those that had left the book."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, zip_longest

from models.errors import ServiceError
from models.notes import track_records
from models.notes.filters import NoteFilter
from models.reflections.period import Item
from models.scopes import View
from models.tables.notes import ArchiveReason, Note, NoteKind, NoteStatus
from search.engine import Engine

MAX_SEARCHES = 20
MAX_ARCHIVED = 8
ARCHIVED_LESSONS = NoteFilter(kinds=[NoteKind.LESSON], statuses=[NoteStatus.ARCHIVED])


async def in_force(failures: Sequence[Item], book: Collection[int]) -> dict[int, list[int]]:
    """For each piece of experience, the lessons of the book that were shown to its thought as matches."""
    thoughts = {item.id: item.thought_id or item.id for item in failures}
    shown = await track_records.shown_to(set(thoughts.values()))
    return {id: [lesson for lesson in shown[thought] if lesson in book] for id, thought in thoughts.items()}


async def evicted_matches(engine: Engine, view: View, failures: Sequence[Item]) -> list[Note]:
    """The lessons that left the view's own book and match one of the first failures. The best match of each leads.

    Those that were archived on request, superseded or discredited left for a reason, and are not offered again.
    """
    archived = Note.filter(scope_id=view.scope_id, kind=NoteKind.LESSON, status=NoteStatus.ARCHIVED)
    if not await archived.filter(archive_reason=ArchiveReason.BOOK_FULL).exists():
        return []
    matches, own = [], replace(view, reads_unscoped=False)
    for query in list(dict.fromkeys(item.in_words for item in failures))[:MAX_SEARCHES]:
        with suppress(ServiceError):  # A reflection goes on while search is unavailable.
            found = await engine.search(own, query, ARCHIVED_LESSONS, MAX_ARCHIVED)
            matches.append([hit.document for hit in found.hits if _may_return(hit.document)])
    best = {lesson.id: lesson for lesson in chain.from_iterable(zip_longest(*matches)) if lesson}
    return list(best.values())[:MAX_ARCHIVED]


def _may_return(lesson: Note) -> bool:
    return lesson.archive_reason is ArchiveReason.BOOK_FULL and not lesson.is_discredited
