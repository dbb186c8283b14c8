"""Storing what a model found in messages. A reply is not trusted: it reaches only what its prompt showed."""

import logging
import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from models import days
from models.db import ids
from models.db.store import AgentTransaction
from models.errors import ServiceError
from models.notes import edits, saving, storage
from models.notes.saving import Draft, Saved
from models.tables.conversations import Message, MessageRole, NoteSource
from models.tables.notes import Note, NoteKind, NoteOrigin, NoteStatus
from scheduler.extraction.reply import KINDS, MAX_REPLACED, Finding, Reply, Settled

log = logging.getLogger(__name__)


async def store(tx: AgentTransaction, messages: Sequence[Message], shown: Collection[int], reply: Reply) -> list[Saved]:
    """Store all that can be stored. `shown` has the ids of the prompt's notes, which may have changed since."""
    notes = {
        id: note
        for id, note in (await ids.found(Note, shown)).items()
        if note.scope_id == tx.scope_id and note.kind in KINDS and note.status is NoteStatus.OPEN
    }
    await _settle(tx, reply.settled, messages, notes)
    results = []
    for finding in reply.notes:
        sources = _sources(finding, messages)
        if kind := _allowed_kind(finding.kind or NoteKind.WORLDVIEW, sources):
            try:
                async with tx.savepoint():
                    results.append(await _save(tx, finding, kind, sources, notes))
            except ServiceError as error:
                log.warning("An extracted note of agent %d was left out. %s", tx.agent.id, error)
    # One finding may repeat or supersede another, so the notes are read again.
    return await saving.replay(saving.receipt([result for result in results if result]))


async def _settle(
    tx: AgentTransaction, settled: Sequence[Settled], messages: Sequence[Message], notes: dict[int, Note]
) -> None:
    """Only the user or the assistant can settle a promise, and not before it was made."""
    moments = {}
    for one, promise in [(it, notes[id]) for it in settled if it.status for id in it.ids if id in notes]:
        said = [m for m in messages if m.is_spoken and (m.id in one.sources or not one.sources)]
        last = max(said, key=lambda message: (message.created_at, message.id), default=None)
        is_open = promise.kind is NoteKind.PROMISE and promise.status is NoteStatus.OPEN
        if is_open and last and last.created_at >= promise.created_at:
            await edits.apply(tx, promise, {"status": one.status})
            promise.settled_by_id, moments[promise.id] = last.id, min(last.created_at, tx.now)
    await storage.write_notes(tx, [notes[id] for id in moments], moments)


def _sources(finding: Finding, messages: Sequence[Message]) -> list[Message]:
    """If the model cited nothing, the message that shares the most words stands in, so that erasure still works."""
    if finding.sources:
        return [message for message in messages if message.id in finding.sources]
    words = _words(finding.text)
    return [max(reversed(messages), key=lambda message: len(words & _words(message.text[:8_000])))]


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def _allowed_kind(kind: NoteKind, sources: Sequence[Message]) -> NoteKind | None:
    """Only the assistant makes promises. What the user means to do is a matter under way."""
    roles = {message.role for message in sources}
    if kind is NoteKind.PROMISE and MessageRole.ASSISTANT not in roles:
        return NoteKind.THREAD if MessageRole.USER in roles else None
    return kind if sources and kind in KINDS else None


async def _save(
    tx: AgentTransaction, finding: Finding, kind: NoteKind, sources: Sequence[Message], notes: dict[int, Note]
) -> Saved | None:
    learned_at = min(max(message.created_at for message in sources), tx.now)
    # Small models make up a due date for anything.
    due_at = days.zoned(finding.due, tx.agent.zone) if finding.due and kind is NoteKind.PROMISE else None
    draft = Draft(
        kind=kind, text=finding.text, importance=min(finding.importance, 5), due_at=due_at, created_at=learned_at
    )

    same = next((note for note in notes.values() if note.text.casefold() == finding.text.casefold()), None)
    if same and due_at in (None, same.due_at):
        if same.status is not NoteStatus.OPEN or same.kind is NoteKind.OUTCOME:
            return None
        # The model sees no tags, metadata or key. They are copied so that the repeat is recognised as one.
        copied = {name: getattr(same, name) for name in ("kind", "text", "tags", "metadata", "key")}
        draft, rivals = replace(draft, **copied, due_at=same.due_as_given), []
    else:
        # The same promise with another date has been put off or brought forward.
        rivals = _rivals([same.id] if same else finding.supersedes, sources, notes)

    # Old messages can be read after newer ones. What was learned later wins, whichever was stored first.
    newer = next((note for note in rivals if note.created_at > learned_at), None)
    if rivals and not newer:
        draft = replace(draft, supersedes=[str(note.id) for note in rivals], tags=rivals[0].tags, key=rivals[0].key)
    [saved] = await saving.add(tx, [draft], NoteOrigin.AGENT, extracted=True)
    if newer and saved.outcome is saving.SaveOutcome.ADDED:
        await storage.supersede(tx, [(saved.note, newer, newer.created_at)])
    notes.update({note.id: note for note in saved.archived if note.id in notes})
    links = [NoteSource(note_id=saved.note.id, message_id=message.id) for message in sources]
    await NoteSource.bulk_create(links, ignore_conflicts=True)
    return saved


def _rivals(note_ids: Sequence[int], sources: Sequence[Message], notes: dict[int, Note]) -> list[Note]:
    """Those that a finding may supersede. A model that lists too many is probably wrong, so then there are none."""
    by_assistant = any(message.role is MessageRole.ASSISTANT for message in sources)
    # A note with a key and metadata is a program's record. Its successor would take the key without the metadata.
    named = [notes[id] for id in note_ids if id in notes and not (notes[id].key and notes[id].metadata)]
    rivals = [n for n in named if n.status is NoteStatus.OPEN and (by_assistant or n.kind is not NoteKind.PROMISE)]
    return rivals if len(rivals) <= MAX_REPLACED else []
