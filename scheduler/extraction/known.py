"""What a scope already knows that bears on a batch of messages. Shared notes are left out of a scope's prompt."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, zip_longest
from typing import TypeVar

from models.db import ids
from models.db.paging import Order
from models.errors import ServiceError
from models.notes import listing, promises
from models.notes.filters import NoteFilter
from models.scopes import View
from models.tables.conversations import Message, MessageRole
from models.tables.notes import Note, NoteKind, NoteStatus
from scheduler.extraction.reply import KINDS
from search.engine import Engine
from search.text import sentences

T = TypeVar("T")

# A prompt shows this many related notes for each thing that the user said, within these bounds.
NOTES_PER_THING = 3
MIN_NOTES, MAX_NOTES = 30, 100
MAX_STANDING = 50
MAX_PROMISES = 30
MAX_THINGS = 100
QUERY_CHARACTERS = 1_000

OPEN = NoteFilter(kinds=KINDS, statuses=[NoteStatus.OPEN])
FACTS = replace(OPEN, kinds=[kind for kind in KINDS if kind is not NoteKind.PROMISE])


async def about(engine: Engine, view: View, messages: Sequence[Message]) -> tuple[list[Note], ...]:
    """Return the standing notes, the related ones and the open promises, each list with what is needed most first.

    The closest notes are taken however far they are: "Ruth is my manager" has no word of "Maya reports to Daniel".
    The strongest fill any places that are left, as there are without an embedding model.
    """
    own = replace(view, reads_unscoped=False)

    async def strongest(filter: NoteFilter, count: int) -> list[Note]:
        return [*(await listing.page(engine.store, own, filter, Order("strongest", "weight"), count, None)).rows]

    things = _in_turn(_things(one.text) for one in messages if one.role is MessageRole.USER)[:MAX_THINGS]
    count = min(max(NOTES_PER_THING * len(things), MIN_NOTES), MAX_NOTES)
    ranked = await engine.closest(own, things, OPEN, count)
    with suppress(ServiceError):  # Extraction goes on while search is unavailable.
        for query in filter(None, (message.text.strip()[:QUERY_CHARACTERS] for message in messages)):
            hits = (await engine.search(own, query, OPEN, MIN_NOTES)).hits
            ranked.append([hit.document.id for hit in sorted(hits, key=lambda hit: -hit.relevance)])
    standing = await strongest(replace(FACTS, pinned=True), MAX_STANDING)
    standing += await strongest(replace(FACTS, pinned=False, min_importance=5), MAX_STANDING)
    wanted = _in_turn(ranked)[: count + len(standing) + MAX_PROMISES]
    found = await ids.found(Note, wanted)
    spare = await strongest(FACTS, count) + await promises.open_in(engine.store, own)
    notes = {note.id: note for note in chain((found[id] for id in wanted if id in found), spare) if own.sees(note)}
    return (
        standing,
        [note for note in notes.values() if note.kind is not NoteKind.PROMISE][:count],
        [note for note in notes.values() if note.kind is NoteKind.PROMISE][:MAX_PROMISES],
    )


def _things(text: str) -> list[str]:
    """A message, and each of its sentences, since news may come as an aside."""
    return [text[:QUERY_CHARACTERS], *(text[start:end] for start, end in sentences.spans(text[: 8 * QUERY_CHARACTERS]))]


def _in_turn(lists: Iterable[Sequence[T]]) -> list[T]:
    """The first of each list, then the second of each, and so on, without repeats."""
    return list(dict.fromkeys(one for one in chain.from_iterable(zip_longest(*lists)) if one is not None))
