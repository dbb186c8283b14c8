"""Storing what a model found in messages. A reply is not trusted: it reaches only what its prompt showed."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import tzinfo

from models import days, scopes
from models.conversations import extractions, withdrawal
from models.db import ids
from models.db.store import AgentTransaction
from models.errors import ServiceError
from models.notes import edits, saving, storage
from models.notes.saving import Draft, Saved
from models.tables.conversations import Message, MessageRole, NoteSource
from models.tables.notes import Note, NoteKind, NoteOrigin, NoteStatus
from scheduler.extraction.forgetting import forget, words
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
    forgotten = [await forget(tx, asked, messages, notes) for asked in reply.forget]
    results, zone = [], extractions.users_zone(messages, await scopes.zone_in(tx, tx.scope_id))
    for finding in reply.notes:
        sources = _sources(finding, messages)
        kind = _allowed_kind(finding.kind or NoteKind.WORLDVIEW, sources)
        if kind and not any(one.covers(finding.text, sources) for one in forgotten):
            try:
                async with tx.savepoint():
                    results.append(await _save(tx, _draft(tx, finding, kind, sources, zone), finding, sources, notes))
            except ServiceError as error:
                log.warning("An extracted note of agent %d was left out. %s", tx.agent.id, error)
    # What else those messages said was not asked to be forgotten, so its notes stay.
    gone = {message.id: message for one in forgotten for message in one.messages}
    await withdrawal.withdraw(tx, list(gone.values()), keep_notes=True)
    return [result for result in results if result]


async def _settle(
    tx: AgentTransaction, settled: Sequence[Settled], messages: Sequence[Message], notes: dict[int, Note]
) -> None:
    """Only the user or the assistant can settle or cancel a promise, and not before it was made."""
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
    own = words(finding.text)
    return [max(reversed(messages), key=lambda message: len(own & words(message.text[:8_000])))]


def _allowed_kind(kind: NoteKind, sources: Sequence[Message]) -> NoteKind | None:
    """Only the assistant makes promises. What the user means to do is a matter under way."""
    if kind is NoteKind.PROMISE and not _by(MessageRole.ASSISTANT, sources):
        return NoteKind.THREAD if _by(MessageRole.USER, sources) else None
    return kind if sources and kind in KINDS else None


def _draft(tx: AgentTransaction, finding: Finding, kind: NoteKind, sources: Sequence[Message], zone: tzinfo) -> Draft:
    """Small models make up dates for anything. So only a promise is due, only a fact ends, and only the user pins."""
    learned_at = min(max(message.created_at for message in sources), tx.now)
    until = days.after(finding.until, zone) if finding.until and kind is not NoteKind.PROMISE else None
    return Draft(
        kind=kind,
        text=finding.text,
        importance=min(finding.importance, 5),
        due_at=days.zoned(finding.due, zone) if finding.due and kind is NoteKind.PROMISE else None,
        expires_at=until if until and until > learned_at else None,
        pinned=(finding.pinned and _by(MessageRole.USER, sources)) or None,
        created_at=learned_at,
    )


def _by(role: MessageRole, sources: Sequence[Message]) -> bool:
    return any(message.role is role for message in sources)


async def _save(
    tx: AgentTransaction, draft: Draft, finding: Finding, sources: Sequence[Message], notes: dict[int, Note]
) -> Saved | None:
    learned_at = draft.created_at or tx.now
    same = next((note for note in notes.values() if note.text.casefold() == finding.text.casefold()), None)
    if same and draft.due_at in (None, same.due_at):
        if same.status is not NoteStatus.OPEN or same.kind is NoteKind.OUTCOME:
            return None
        # The model sees no tags, metadata or key. They are copied so that the repeat is recognised as one.
        copied = {name: getattr(same, name) for name in ("kind", "text", "tags", "metadata", "key")}
        may_end = _by(MessageRole.USER, sources) and same.created_at <= learned_at
        may_end &= same.kind is not NoteKind.PROMISE and not same.is_a_programs_record
        until = draft.expires_at if may_end else None
        draft, rivals = replace(draft, **copied, due_at=same.due_as_given, expires_at=until), []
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
    by_assistant = _by(MessageRole.ASSISTANT, sources)
    named = [notes[id] for id in note_ids if id in notes and not notes[id].is_a_programs_record]
    rivals = [n for n in named if n.status is NoteStatus.OPEN and (by_assistant or n.kind is not NoteKind.PROMISE)]
    return rivals if len(rivals) <= MAX_REPLACED else []
