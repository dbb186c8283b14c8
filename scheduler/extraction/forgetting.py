"""Forgetting at a user's request. Notes are archived and messages withdrawn, and nothing is erased."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from models.db.store import AgentTransaction
from models.notes import storage
from models.tables.conversations import Message, MessageRole, NoteSource
from models.tables.notes import ArchiveReason, Note, NoteStatus
from scheduler.extraction.reply import Forgetting
from search.text.words import STOP_WORDS

MIN_REQUEST_CHARACTERS = 4


class Forgotten(NamedTuple):
    # The messages to withdraw, and the words by which the request named what they say.
    messages: list[Message]
    subject: set[str]

    def covers(self, text: str, sources: Sequence[Message]) -> bool:
        """Whether a new note would only bring it back."""
        is_named = not self.subject or bool(self.subject & words(text))
        return is_named and {one.id for one in sources} <= {one.id for one in self.messages}


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


async def forget(
    tx: AgentTransaction, asked: Forgetting, batch: Sequence[Message], notes: Mapping[int, Note]
) -> Forgotten:
    """Archive the named notes, and find the messages to withdraw, but only if the model quotes a user's request."""
    quote = " ".join(asked.request.casefold().split())
    said = (one for one in reversed(batch) if one.role is MessageRole.USER)
    request = next((one for one in said if quote in " ".join(one.text.casefold().split())), None)
    if not request or len(quote) < MIN_REQUEST_CHARACTERS:
        return Forgotten([], set())
    named = [notes[id] for id in asked.ids if id in notes and notes[id].status is NoteStatus.OPEN]
    named = [note for note in named if note.created_at <= request.created_at and not note.is_a_programs_record]
    for note in named:
        storage.archive(note, ArchiveReason.REQUESTED)
    await storage.write_notes(tx, named)

    ids = [link.message_id for link in await NoteSource.filter(note_id__in=[note.id for note in named])]
    ids += [one.id for one in batch if one.id in asked.messages and one.id <= request.id]
    sources = await Message.filter(id__in=ids, scope_id=tx.scope_id)
    subject = words(quote) & words(" ".join([note.text for note in named] + [one.text for one in sources])) - STOP_WORDS
    # The request and the replies often repeat what is to be forgotten.
    around = [await Message.get(id=request.id)]
    for message in (*sources, *around):
        following = Message.filter(conversation_id=message.conversation_id, id__gt=message.id).exclude(text="")
        around += [one for one in await following.order_by("id").limit(1) if one.role is MessageRole.ASSISTANT]
    return Forgotten(sources + [one for one in around if subject & words(one.text)], subject)
