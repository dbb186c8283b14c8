"""What an erasure of messages or of experience would take with it. Nothing is changed."""

from dataclasses import dataclass

from models import bounds
from models.db.store import Store
from models.erasing import derived
from models.scopes import View
from models.tables.notes import Note
from models.tables.reflections import Experience


@dataclass(frozen=True)
class Preview:
    message_count: int
    note_count: int
    experience_count: int
    result_count: int
    notes: list[Note]
    experience: list[Experience]
    restored: list[Note]


async def of_messages(store: Store, view: View, scope_id: int, column: str, value: int) -> Preview:
    """For the scope's messages that have this value."""
    erased = f"message.{column} = {value:d}"
    [(count,)] = await store.sql(f"SELECT COUNT(*) FROM message WHERE {erased}")
    return await _preview(store, view, await derived.from_messages(store, scope_id, erased), count)


async def of_experience(store: Store, view: View, row: Experience) -> Preview:
    return await _preview(store, view, derived.Derived(experience=[row]), 0)


async def _preview(store: Store, view: View, found: derived.Derived, messages: int) -> Preview:
    """A note that the view cannot read is erased too, but is neither listed nor counted."""
    lessons = await derived.lessons_of_experience(store, found.experience)
    erased, older = await derived.outcome_for(store, [*lessons, *found.notes])
    notes = list(filter(view.sees, erased.values()))
    restored = [note for note in older if view.sees(note) and derived.comes_back(note, erased)]
    counts = messages, len(notes), len(found.experience), len(found.results)
    return Preview(*counts, notes[: bounds.PAGE], list(found.experience[: bounds.PAGE]), restored[: bounds.PAGE])
