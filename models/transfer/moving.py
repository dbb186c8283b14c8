"""Moving unscoped notes into a scope, for those who used to tell their users apart by tags."""

from collections.abc import Sequence

from tortoise.expressions import Q

from models import bounds, scopes
from models.db.paging import Order
from models.db.store import AgentTransaction, Store
from models.notes import listing, saving, storage
from models.notes.filters import NoteFilter
from models.scopes import View
from models.tables.notes import Note, NoteKind, NoteStatus
from models.tables.reflections import Reflection, StudiedScope
from models.transfer.identity import qualified

OLDEST = Order("oldest", "created_at", descending=False)


async def move_by_tag(store: Store, target: View, tag: str, dry_run: bool) -> int:
    """Move the notes with this tag, archived ones too, and return how many. Each page is a transaction of its own."""
    unscoped = View.unscoped(target.agent)
    tagged = NoteFilter(statuses=list(NoteStatus), tags=bounds.tags([tag], "tag"))

    async def move_page(tx: AgentTransaction) -> int:
        notes = (await listing.page(store, unscoped, tagged, OLDEST, bounds.PAGE, None)).rows
        if notes:
            scope_id = await scopes.enter(tx, target.scope)
            await _requalify(tx, notes, target.scope)
            await storage.move_notes(tx, notes, scope_id)
            await saving.admit(tx, notes)
            await _record_as_studied(tx, notes, scope_id)
        return len(notes)

    if dry_run:
        return await listing.count(store, unscoped, tagged)
    moved = 0
    while count := await store.write(target.agent.id, move_page):
        moved += count
    return moved


async def _requalify(tx: AgentTransaction, notes: Sequence[Note], scope: str) -> None:
    """An imported note takes its identity along, unless the same record has been imported into the scope too."""
    keys = {note.id: qualified(note.source_key, scope) for note in notes if note.source_key}
    taken = {note.source_key for note in await Note.filter(agent_id=tx.agent.id, source_key__in=list(keys.values()))}
    for note in notes:
        note.update_from_dict({"source_key": None if keys.get(note.id) in taken else keys.get(note.id)})


async def _record_as_studied(tx: AgentTransaction, notes: Sequence[Note], scope_id: int) -> None:
    """Earlier reflections may have been shown these lessons and promises, and must forget them with the scope."""
    studied = [
        note.created_at
        for note in notes
        if note.kind is NoteKind.LESSON or (note.kind is NoteKind.PROMISE and note.status is not NoteStatus.OPEN)
    ]
    if studied:
        since = Reflection.filter(Q(ended_at=None) | Q(ended_at__gte=min(studied)), scope_id=tx.agent.unscoped_id)
        rows = [StudiedScope(reflection_id=id, scope_id=scope_id) for [id] in await since.values_list("id")]
        await StudiedScope.bulk_create(rows, ignore_conflicts=True)
