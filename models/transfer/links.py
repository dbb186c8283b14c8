"""The links between an agent's rows: where each kind is stored, and importing them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from models import bounds
from models.db.events import Topic
from models.db.ids import sql_list
from models.db.store import AgentTransaction
from models.errors import invalid
from models.notes import storage
from models.reflections import claims, experience, period
from models.tables.agents import Row
from models.tables.conversations import Message, NoteSource
from models.tables.notes import ArchiveReason, Evidence, Learning, Note, NoteKind, NoteVersion
from models.tables.reflections import Experience, Reflection, ReflectionStatus, Study
from models.transfer import versions
from models.transfer.identity import Keyed, RecordKeys
from models.transfer.records import LinkKind, LinkRecord


@dataclass(frozen=True)
class Layout:
    """A link is a row of `table` that has `values`, and the ids of its two ends in two columns.

    Without a `target`, it describes other rows that belong to a source, in the order of their `target_column`."""

    source: type[Keyed]
    target: type[Keyed] | None
    table: type[Row]
    source_column: str
    target_column: str
    values: dict[str, Any] = field(default_factory=dict)


LAYOUTS = {
    LinkKind.SUPERSEDED_BY: Layout(Note, Note, Note, "id", "superseded_by_id"),
    LinkKind.EVIDENCE: Layout(Note, Experience, Evidence, "note_id", "experience_id"),
    LinkKind.FIRST_SAVED_IN: Layout(Note, Reflection, Note, "id", "reflection_id"),
    LinkKind.LEARNED: Layout(Reflection, Note, Learning, "reflection_id", "note_id", {"from_closing": False}),
    LinkKind.CLOSED_WITH: Layout(Reflection, Note, Learning, "reflection_id", "note_id", {"from_closing": True}),
    LinkKind.STUDIED: Layout(Reflection, Experience, Study, "reflection_id", "experience_id", {"closes": True}),
    LinkKind.SAW_OPEN: Layout(Reflection, Experience, Study, "reflection_id", "experience_id", {"closes": False}),
    LinkKind.EXTRACTED_FROM: Layout(Note, Message, NoteSource, "note_id", "message_id"),
    LinkKind.YIELDS_TO: Layout(Note, Note, Note, "id", "yields_to_id"),
    LinkKind.SETTLED_BY: Layout(Note, Message, Note, "id", "settled_by_id"),
}


async def add(tx: AgentTransaction, keys: RecordKeys, records: Sequence[LinkRecord], *, by_operator: bool) -> int:
    """Store the links that are new. Returns how many were left out because the agent lacks one of their ends."""
    loose = 0
    for kind, layout in LAYOUTS.items():
        wanted = [record for record in records if record.kind is kind]
        sources = await keys.referred_to(layout.source, {record.source for record in wanted})
        targets = await keys.referred_to(layout.target or Note, {record.target for record in wanted})
        pairs = [(sources[r.source], targets[r.target]) for r in wanted if r.source in sources and r.target in targets]
        if layout.source is Note and layout.target in (Note, Message):
            pairs = [(old, new) for old, new in pairs if old.scope_id == new.scope_id]
        else:
            for key, end in (*sources.items(), *targets.items()):
                if isinstance(end, Note) and end.kind is not NoteKind.LESSON:
                    raise invalid("kind", f"is {kind}, and the note {key} is not a lesson.")
        loose += len(wanted) - len(pairs)
        if not by_operator:
            # An agent must not pass its own lessons off as the work of the server's model.
            pairs = [pair for pair in pairs if not any(isinstance(end, Reflection) and end.model for end in pair)]
        # Only imported rows get links, so that a file cannot rewrite the history of a row that was created here.
        if pairs := [(source, target) for source, target in pairs if source.source_key]:
            await _store(tx, kind, pairs)
    return loose


async def _store(tx: AgentTransaction, kind: LinkKind, pairs: Sequence[tuple[Any, Any]]) -> None:
    layout = LAYOUTS[kind]
    if layout.table is Note:
        linked = []
        for note, target in pairs:
            restored = kind is LinkKind.SUPERSEDED_BY and note.archive_reason is not ArchiveReason.SUPERSEDED
            if getattr(note, layout.target_column) is None and not restored and note != target:
                if kind is LinkKind.SUPERSEDED_BY:
                    await versions.improve_estimate(note, target)
                setattr(note, layout.target_column, target.id)
                await storage.write_notes(tx, [note], is_edit=False)
                linked.append(note.id)
        if kind is LinkKind.SUPERSEDED_BY and linked:
            await _keep_private(tx, linked)
        return
    ends = ({layout.source_column: source.id, layout.target_column: target.id} for source, target in pairs)
    await layout.table.bulk_create([layout.table(**end, **layout.values) for end in ends], ignore_conflicts=True)
    if layout.table is Learning:
        learnings = await Learning.filter(reflection_id__in={reflection.id for reflection, _ in pairs})
        most = max(Counter(learning.reflection_id for learning in learnings).values())
        bounds.capacity(most, claims.MAX_LESSONS, "lessons of a reflection", "Leave out the others.", "records")
    if kind is LinkKind.STUDIED:
        await _mark_studied(tx, pairs)
    if layout.source is Reflection:
        tx.emit(Topic.REFLECTIONS)


async def _keep_private(tx: AgentTransaction, superseded: Sequence[int]) -> None:
    """The successors of a private note are private too, as far as their records named no audience."""
    query = f"""WITH RECURSIVE successor (id) AS (
            SELECT superseded_by_id FROM note WHERE id IN ({sql_list(superseded)}) AND NOT shared
            UNION SELECT superseded_by_id FROM successor JOIN note ON note.id = successor.id WHERE shared_by_default)
        SELECT * FROM note WHERE shared_by_default AND id IN (SELECT id FROM successor)"""
    notes = await tx.store.rows(Note, query)
    for note in notes:
        note.shared = note.shared_by_default = False
    await NoteVersion.filter(note_id__in=[note.id for note in notes]).update(shared=False)
    await storage.write_notes(tx, notes, is_edit=False)


async def _mark_studied(tx: AgentTransaction, pairs: Sequence[tuple[Reflection, Experience]]) -> None:
    """An earlier import may have brought experience that its agent has studied since."""
    late = defaultdict(list)
    for reflection, row in pairs:
        is_marked = getattr(row, period.studied_column(reflection.scope_id))
        if reflection.status is ReflectionStatus.COMPLETED and row.source_key and not is_marked:
            late[reflection.scope_id].append(row.id)
    for scope_id, ids in late.items():
        await Experience.filter(id__in=ids).update(**{period.studied_column(scope_id): True})
        await experience.recount(tx, scope_id)
