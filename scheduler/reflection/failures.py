"""The lessons that bear on a period's failures: those that were in force, and those that had left the book."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import chain, zip_longest

from models import scopes
from models.errors import ServiceError
from models.notes import track_records
from models.notes.filters import NoteFilter
from models.reflections.period import Item
from models.scopes import View
from models.tables.agents import Agent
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


async def evicted_matches(engine: Engine, agent: Agent, failures: Sequence[Item]) -> list[Note]:
    """The lessons that left a full book and match one of the first failures. The best match of each comes first.

    Those that were archived on request, superseded or discredited left for a reason, and are not offered again.
    """
    if not await Note.exists(
        agent_id=agent.id, kind=NoteKind.LESSON, status=NoteStatus.ARCHIVED, archive_reason=ArchiveReason.BOOK_FULL
    ):
        return []
    queries = list(dict.fromkeys((item.scope_id, item.in_words) for item in failures))[:MAX_SEARCHES]
    names, matches = await scopes.names(engine.store, {scope_id for scope_id, _ in queries}), []
    for scope_id, query in queries:
        with suppress(ServiceError):  # A reflection goes on while search is unavailable.
            if scope_id in names:
                found = await engine.search(
                    View(agent, names[scope_id], scope_id), query, ARCHIVED_LESSONS, MAX_ARCHIVED
                )
                matches.append([hit.note for hit in found.hits if _may_return(hit.note)])
    best = {lesson.id: lesson for lesson in chain.from_iterable(zip_longest(*matches)) if lesson}
    return list(best.values())[:MAX_ARCHIVED]


def _may_return(lesson: Note) -> bool:
    return lesson.archive_reason is ArchiveReason.BOOK_FULL and not lesson.is_discredited
