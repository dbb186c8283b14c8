"""What a scope already knows that bears on a batch of messages. Shared notes are left out of a scope's prompt."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, zip_longest

from models.db.paging import Order
from models.errors import ServiceError
from models.notes import listing, promises
from models.notes.filters import NoteFilter
from models.scopes import View
from models.tables.conversations import Message
from models.tables.notes import Note, NoteKind, NoteStatus
from scheduler.extraction.reply import KINDS
from search.engine import Engine

MAX_NOTES = 30
MAX_PROMISES = 30
MATCHES_PER_MESSAGE = 30
QUERY_CHARACTERS = 1_000


async def related(engine: Engine, view: View, messages: Sequence[Message]) -> tuple[list[Note], list[Note]]:
    """Notes, and open promises. The best match of each message comes first.

    The strongest notes fill any spare places, since "I moved to Berlin" may match nothing of "Ann lives in Paris".
    """
    matches = []
    with suppress(ServiceError):  # Extraction goes on while search is unavailable.
        for message in messages:
            if query := message.text.strip()[:QUERY_CHARACTERS]:
                found = await engine.search(view, query, _open(KINDS), MATCHES_PER_MESSAGE)
                matches.append([hit.document for hit in found.hits if hit.document.scope_id == view.scope_id])
    own = replace(view, reads_unscoped=False)
    facts = _open([kind for kind in KINDS if kind is not NoteKind.PROMISE])
    strongest = await listing.page(engine.store, own, facts, Order("strongest", "weight"), MAX_NOTES, None)
    urgent = await promises.open_in(engine.store, own)
    best = filter(None, chain.from_iterable(zip_longest(*matches)))
    notes = {note.id: note for note in chain(best, strongest.rows, urgent)}.values()
    return (
        [note for note in notes if note.kind is not NoteKind.PROMISE][:MAX_NOTES],
        [note for note in notes if note.kind is NoteKind.PROMISE][:MAX_PROMISES],
    )


def _open(kinds: Sequence[NoteKind]) -> NoteFilter:
    return NoteFilter(kinds=kinds, statuses=[NoteStatus.OPEN])
