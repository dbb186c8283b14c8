"""What an erasure of messages, an experience or a pitfall would take with it. Nothing is changed."""

from dataclasses import dataclass

from models import bounds
from models.db.store import Store
from models.erasing import derived
from models.scopes import View
from models.tables.agents import Scoped
from models.tables.conversations import Message
from models.tables.notes import Note
from models.tables.pitfalls import Pitfall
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


async def of(store: Store, view: View, row: Scoped, whole_conversation: bool) -> Preview:
    """A note that the view cannot read is erased too, but is neither listed nor counted."""
    found, messages = derived.Derived(experience=[row] if isinstance(row, Experience) else []), 0
    if isinstance(row, Pitfall):
        found = derived.Derived(experience=await derived.moves_of(row))
    if isinstance(row, Message):
        column = "conversation_id" if whole_conversation else "id"
        which = f"message.{column} = {getattr(row, column):d}"
        [(messages,)] = await store.sql(f"SELECT COUNT(*) FROM message WHERE {which}")
        found = await derived.from_messages(store, row.scope_id, which)
    lessons = await derived.lessons_of_experience(store, found.experience)
    erased, older = await derived.outcome_for(store, [*lessons, *found.notes])
    notes = list(filter(view.sees, erased.values()))
    restored = [note for note in older if view.sees(note) and derived.comes_back(note, erased)]
    counts = messages, len(notes), len(found.experience), len(found.results)
    return Preview(*counts, notes[: bounds.PAGE], list(found.experience[: bounds.PAGE]), restored[: bounds.PAGE])
