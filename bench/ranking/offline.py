"""Retrieval done once for each question, so that only the cut and the score are repeated for other settings."""

import hashlib
import sqlite3
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np

from bench.datasets.conversations import Conversation
from bench.harness.memory import TOP, Note
from bench.harness.metrics import Answer
from bench.harness.transcripts import as_message
from models.notes.filters import NoteFilter
from models.scopes import Partition, View
from models.tables.agents import Agent
from search.arrays import Rows
from search.corpus.corpus import Corpus
from search.corpus.episodes import MessageSegment
from search.corpus.notes import NoteSegment
from search.index.matching import Key, match
from search.ranking.evidence import Evidence, TextMatches
from search.ranking.score import first_page, rank
from search.ranking.settings import RankingSettings
from search.text.query import parse_query
from search.text.searchable import searchable
from search.vectors.model import Model, Vectors


class VectorCache:
    """Embedding takes minutes and everything else seconds, so vectors are kept in a file from one run to the next."""

    def __init__(self, model: Model, path: Path) -> None:
        self.model = model
        path.parent.mkdir(parents=True, exist_ok=True)
        self._database = sqlite3.connect(path)
        self._database.execute("CREATE TABLE IF NOT EXISTS vector (key BLOB PRIMARY KEY, data BLOB)")

    def note(self, text: str) -> bytes:
        return self._cached("note", text, self.model.note)

    def query(self, text: str) -> Vectors:
        data = self._cached("query", text, lambda text: self.model.query(text).tobytes())
        return np.frombuffer(data, np.float32).reshape(-1, self.model.dimensions)

    def close(self) -> None:
        self._database.commit()
        self._database.close()

    def _cached(self, role: str, text: str, embed: Callable[[str], bytes]) -> bytes:
        key = hashlib.sha256(ascii((self.model.name, role, text)).encode()).digest()
        for (data,) in self._database.execute("SELECT data FROM vector WHERE key = ?", [key]):
            return bytes(data)
        self._database.execute("INSERT INTO vector VALUES (?, ?)", [key, data := embed(text)])
        return bytes(data)


@dataclass(frozen=True)
class Retrieved:
    """A conversation, with the evidence for each of its questions."""

    conversation: Conversation
    corpus: Corpus
    evidence: list[Evidence]
    now: datetime

    def answers(self, settings: RankingSettings) -> list[Answer]:
        answers, eligible = [], self.corpus.passing(NoteFilter())
        for question, evidence in zip(self.conversation.questions, self.evidence, strict=True):
            rows, _ = rank(
                evidence, self.corpus, eligible, settings, self.now.timestamp(), neighbours=self.corpus.neighbours
            )
            page = rows[first_page(self.corpus["lesson"][rows], TOP)]
            hits = [self.conversation.citations[row] for row in page]
            answers.append(Answer(question.evidence, hits, question.outdated))
        return answers


async def retrieve(conversation: Conversation, vectors: VectorCache | None, now: datetime) -> Retrieved:
    """Without `vectors`, this is a search by words alone."""
    corpus, index = _corpus(conversation, vectors, now), _Index(conversation.notes)
    gathered = []
    for question in conversation.questions:
        query = parse_query(question.text, now)
        flagged = {flag: index.rows(Key("flag", flag)) for flag in query.flags}
        text = TextMatches(await match(query.terms, index.fetch), flagged, complete=True)
        semantic = np.full(corpus.size, np.nan, np.float32)
        if vectors and len(embedded := vectors.query(question.text)):
            semantic = vectors.model.query_similarity(await corpus.cosines(embedded))
        gathered.append(Evidence(query, text, semantic, vectors.model.noise if vectors else 0))
    return Retrieved(conversation, corpus, gathered, now)


def _corpus(conversation: Conversation, vectors: VectorCache | None, now: datetime) -> Corpus:
    def stored(id: int, note: Note) -> tuple[object, ...]:
        created, vector = note.created_at or now, vectors and vectors.note(note.text)
        if conversation.as_messages:
            return id, id, created, note.text, vector, created, "USER", as_message(note)["speaker"]
        return id, id, created, note.text, vector, note.kind, note.status, note.importance, "[]", created, 0

    kind = MessageSegment if conversation.as_messages else NoteSegment
    segment = kind(Partition(0), vectors.model if vectors else None)
    if notes := conversation.notes:
        segment.apply([stored(id, note) for id, note in enumerate(notes)])
    return Corpus(View(Agent(), "", 0), [segment])


class _Index:
    """It stands in for Meilisearch, by the rules that a search applies to notes that are not indexed yet."""

    def __init__(self, notes: list[Note]) -> None:
        self._rows: dict[str, list[int]] = defaultdict(list)
        for row, note in enumerate(notes):
            for term in searchable(note.text, "[]"):
                self._rows[term].append(row)
        self._terms = list(self._rows)

    def rows(self, key: Key) -> Rows:
        terms = [key.text] if key.mode in ("exact", "flag") else key.among(self._terms)
        return np.array(sorted({row for term in terms for row in self._rows[term]}), np.intp)

    async def fetch(self, keys: list[Key]) -> dict[Key, Rows]:
        return {key: self.rows(key) for key in keys}
