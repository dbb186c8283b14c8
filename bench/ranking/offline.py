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
from models.revisions import Source
from models.scopes import Partition, View
from models.tables.agents import Agent
from models.tables.notes import SETTLED
from search.arrays import Rows
from search.corpus.corpus import Corpus
from search.corpus.segment import Segment
from search.index.matching import TermQuery, match
from search.ranking.evidence import Evidence, TextMatches
from search.ranking.score import first_page, rank
from search.ranking.settings import RankingSettings
from search.text.cues import spaced_terms
from search.text.query import parse_query
from search.vectors.model import Model, Vectors


class VectorCache:
    """Embedding takes minutes and everything else seconds, so vectors are kept in a file from one run to the next."""

    def __init__(self, model: Model, path: Path) -> None:
        self.model = model
        path.parent.mkdir(parents=True, exist_ok=True)
        self._database = sqlite3.connect(path)
        self._database.execute("CREATE TABLE IF NOT EXISTS vector (key BLOB PRIMARY KEY, data BLOB)")

    def document(self, text: str) -> bytes:
        return self._cached("note", text, self.model.document)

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
            rows, *_ = rank(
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
        flagged = {flag: index.rows(TermQuery("flag", flag)) for flag in query.flags}
        text = TextMatches(await match(query.terms, index.fetch), flagged, complete=True)
        semantic = np.full(corpus.size, np.nan, np.float32)
        if vectors and len(embedded := vectors.query(question.text)):
            semantic = vectors.model.query_similarity(await corpus.cosines(embedded))
        gathered.append(Evidence(query, text, semantic, vectors.model.noise if vectors else 0))
    return Retrieved(conversation, corpus, gathered, now)


def _corpus(conversation: Conversation, vectors: VectorCache | None, now: datetime) -> Corpus:
    def stored(id: int, note: Note) -> dict[str, object]:
        """The row that the segment's query would give."""
        created, vector = note.created_at or now, vectors and vectors.document(note.text)
        row = {"id": id, "revision": id, "created": created, "text": note.text, "data": vector}
        if conversation.as_messages:
            # The text names its speaker already, so `role` alone tells the speakers apart.
            return row | {"conversation_id": created, "role": as_message(note)["speaker"], "speaker": None}
        row |= {"kind": note.kind, "status": note.status, "importance": note.importance, "reinforced": created}
        is_open, is_settled = (note.kind == "PROMISE" and note.status in one for one in (["OPEN"], SETTLED))
        return row | {"lesson": note.kind == "LESSON", "open_promise": is_open, "settled_promise": is_settled}

    source = Source.MESSAGE if conversation.as_messages else Source.NOTE
    segment = Segment(source, Partition(0), vectors.model if vectors else None)
    if rows := [stored(id, note) for id, note in enumerate(conversation.notes)]:
        segment.apply({name: [row[name] for row in rows] for name in rows[0]})
    return Corpus(View(Agent(), "", 0), [segment])


class _Index:
    """It stands in for Meilisearch, by the rules that a search applies to notes that are not indexed yet."""

    def __init__(self, notes: list[Note]) -> None:
        self._rows: dict[str, list[int]] = defaultdict(list)
        for row, note in enumerate(notes):
            for term in spaced_terms(note.text).split():
                self._rows[term].append(row)
        self._terms = dict(enumerate(f" {term} " for term in self._rows))

    def rows(self, query: TermQuery) -> Rows:
        exact = query.mode in ("exact", "flag")
        terms = [query.text] if exact else [self._terms[at].strip() for at in query.holders(self._terms)]
        return np.array(sorted({row for term in terms for row in self._rows.get(term, ())}), np.intp)

    async def fetch(self, queries: list[TermQuery]) -> dict[TermQuery, Rows]:
        return {query: self.rows(query) for query in queries}
