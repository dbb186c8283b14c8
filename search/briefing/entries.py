"""Loading the documents that a briefing may show, and making entries of them."""

from collections.abc import Iterator, Sequence
from copy import copy
from functools import partial
from typing import Any

import numpy as np

from models.conversations import sentences
from models.notes.filters import NoteFilter
from models.reads import related
from models.reflections.shown import Part
from models.revisions import Document, Source, text_of
from models.tables.conversations import Message
from models.tables.notes import Note, NoteKind, NoteOrigin, NoteStatus
from models.tables.pitfalls import Pitfall
from models.tables.reflections import Experience
from search import lines, pitfalls
from search.arrays import Rows
from search.briefing.layout import Entry
from search.passages import WIDTH, excerpted
from search.pipeline import Retrieved, Search
from search.ranking.neighbours import NO_NEIGHBOUR, QUESTION_MARK, SHORT_REPLY


class Entries:
    """The documents of one briefing, by their table and row."""

    def __init__(self, search: Search, retrieved: dict[Source, Retrieved]) -> None:
        self._search, self._retrieved = search, retrieved
        self.loaded: dict[Source, dict[int, Any]] = {}
        # For each message with a note that has been superseded or has expired, whether that is so of all its notes.
        self.outdated: dict[int, bool] = {}
        # The sentences that a person has taken out, by their message's id.
        self.removed: dict[int, str] = {}
        # The failed calls behind each loaded experience, by its id.
        self._pitfalls: dict[int, list[tuple[Experience, Pitfall]]] = {}

    async def read_removed(self) -> None:
        corpus = self._retrieved[Source.MESSAGE].corpus
        if corpus["standing"].any() or corpus["owed_until"].any():
            self.removed = await sentences.removed(self._search.pipeline.loader.store, corpus.view.scope_id)

    async def load(self, source: Source, *groups: Rows) -> None:
        """Load all of a table that may be shown, with the messages that short ones answer."""
        corpus, rows, loader = self._retrieved[source].corpus, np.concatenate(groups), self._search.pipeline.loader
        if source is Source.MESSAGE:
            # The length is in bytes, and includes the speaker's name.
            asked = corpus["previous"][
                rows[(corpus["length"][rows] <= 2 * SHORT_REPLY) | (corpus["owed_until"][rows] > 0)]
            ]
            rows = np.concatenate([rows, asked[asked != NO_NEIGHBOUR]])
        loaded = await loader.load(corpus, rows, NoteFilter())
        loaded = {id: one for id, one in loaded.items() if not (isinstance(one, Note) and one.is_discredited)}
        self.loaded[source] = {
            row: loaded[id] for row, id in zip(rows.tolist(), corpus.ids(rows), strict=True) if id in loaded
        }
        if source is Source.MESSAGE and loaded:
            self.outdated = await related.outdated(loader.store, list(loaded))
        if source is Source.EXPERIENCE:
            self._pitfalls = await pitfalls.behind(loader.store, corpus.view, list(loaded.values()))

    def documents(self, source: Source, rows: Rows) -> Iterator[tuple[int, Any]]:
        """Yield the rows with their documents, but for those that have just gone and for discredited lessons."""
        return ((row, self.loaded[source][row]) for row in rows.tolist() if row in self.loaded[source])

    def spare(self, rows: Rows) -> list[Entry]:
        """Make entries for spare room. A closing text that had to stand in for a lesson is shown only as a match."""
        notes = (note for _, note in self.documents(Source.NOTE, rows))
        return [
            self.entry(one, "among the strongest") for one in notes if one.origin is not NoteOrigin.CLOSING_REFLECTION
        ]

    def entry(self, document: Document, reason: str, previous: Message | None = None) -> Entry:
        """Make an entry that keeps the start of a text that is too long."""
        words = text if len(text := text_of(document)) > WIDTH else " ".join(text.lower().split())
        # A promise or a lesson is no copy of a fact, and "Yes" is as many things as there are questions.
        if isinstance(document, Note) and document.kind in (NoteKind.PROMISE, NoteKind.LESSON):
            words += f"\n{document.id}"
        elif previous and len(document.text) <= SHORT_REPLY and QUESTION_MARK.search(previous.text):
            words += f"\n{previous.text}"
        length = max(len(document.text), len(getattr(document, "result", None) or ""))
        return Entry(document, words, partial(self._line, document, previous), length, reason)

    def match(self, source: Source, row: int) -> Entry:
        """Make an entry that keeps the passage that matches of a text that is too long."""
        # A standing sentence is understood alone.
        may_reply = source is Source.MESSAGE and not self._retrieved[source].corpus["standing"][row]
        document, previous = self.loaded[source][row], self.previous(row) if may_reply else None
        entry = self.entry(document, "", previous)
        found: dict[int, list[Part]] = {}

        def write(width: int) -> str:
            found[width] = self._retrieved[source].passages(row).parts(document, width) if entry.length > width else []
            shown = excerpted(document, found[width], width) if found[width] else document
            return self._line(shown, previous if entry.length <= SHORT_REPLY else None, width)

        entry.write, entry.row, entry.asked = write, row, previous.text if previous else ""
        entry.parts = found.__getitem__
        return entry

    def with_pitfalls(self, match: Entry) -> list[Entry]:
        """A failed call is shown as its pitfall, with the present fix. A thought brings those of its turn along."""
        found = []
        for move, pitfall in self._pitfalls.get(match.document.id, ()):
            write = partial(pitfalls.line, pitfall, self._search.view.zone)
            length = max(len(pitfall.error), len(pitfall.fix or ""))
            row = match.row if move is match.document else None
            found.append(Entry(move, pitfall.key, write, length, "failed in a turn like this", row))
        return found if getattr(match.document, "pitfall", None) else [*found, match]

    def quotation(
        self, message: Message, sentences: Sequence[str], reason: str, previous: Message | None = None
    ) -> Entry:
        """Make an entry that quotes just these sentences of a message."""
        (part := copy(message)).text = " ".join(sentences)
        (entry := self.entry(part, reason, previous)).document = message
        entry.parts = partial(_parts, message.text, sentences)
        return entry

    def previous(self, row: int) -> Message | None:
        return self.loaded[Source.MESSAGE].get(int(self._retrieved[Source.MESSAGE].corpus["previous"][row]))

    def _line(self, document: Document, previous: Message | None, width: int) -> str:
        now, zone = self._search.now, self._search.view.zone
        if isinstance(document, Message):
            return lines.message_line(document, zone, width, previous=previous, outdated=self.outdated.get(document.id))
        if isinstance(document, Note):
            # The headings already say what open promises and lessons are.
            has_heading = document.status is NoteStatus.OPEN and document.kind in (NoteKind.PROMISE, NoteKind.LESSON)
            return lines.note_line(document, zone, now, width, kind=not has_heading)
        return lines.experience_line(document, zone, width)


def _parts(text: str, said: Sequence[str], width: int) -> list[Part]:
    """Find in a message as much of these sentences as fits the width."""
    parts = []
    for sentence in said:
        if width > 0 and (start := text.find(sentence)) >= 0:
            parts.append(("text", start, start + min(len(sentence), width)))
        width -= len(sentence) + 1
    return parts
