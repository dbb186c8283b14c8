"""What a briefing shows of experience and of conversations: open goals, what was tried before, and quotations."""

from dataclasses import dataclass, field

import numpy as np

from models.db.store import Store
from models.reads import related
from models.revisions import Source
from models.scopes import View
from models.tables.conversations import Message
from models.tables.reflections import Experience
from search.arrays import Rows
from search.corpus.corpus import Corpus
from search.lines import SHORT_REPLY
from search.pipeline import UNFILTERED, Retrieved, Search
from search.ranking.score import level

MAX_GOALS = 10
MAX_TRIED = 5
# Failures come first, and leave some places to what worked.
MAX_FAILURES = 3
MAX_MESSAGES = 10


@dataclass(frozen=True)
class Quotation:
    message: Message
    in_reply_to: Message | None

    @property
    def asked(self) -> str:
        """What was said just before it, if it is a short reply."""
        return self.in_reply_to.text if self.in_reply_to and self.in_reply_to.is_spoken else ""

    def is_question_of(self, turn: Experience) -> bool:
        return self.message.text == turn.text

    def is_reply_of(self, turn: Experience) -> bool:
        """Whether it is the turn's reply. A "Yes" to another question is not."""
        return self.message.text == turn.result and self.asked in ("", turn.text)


@dataclass(frozen=True)
class Recalled:
    """What was tried and what was said, each with the best first."""

    tried: list[Experience] = field(default_factory=list)
    said: list[Quotation] = field(default_factory=list)


async def open_goals(store: Store, view: View) -> list[Experience]:
    """The newest goals and experiments. The condition is that of a partial index."""
    query = f"""SELECT * FROM experience WHERE scope_id = ? AND status = 'OPEN' AND kind IN ('GOAL', 'EXPERIMENT')
        ORDER BY id DESC LIMIT {MAX_GOALS}"""
    return await store.rows(Experience, query, view.scope_id)


async def recall(store: Store, search: Search, retrieved: dict[Source, Retrieved]) -> Recalled:
    """Find what was tried and said. A turn that is stored as both is shown once, as a thought if it has an outcome."""
    tried, said = (
        await _tried(search, retrieved[Source.EXPERIENCE]),
        await _said(store, search, retrieved[Source.MESSAGE]),
    )
    tried = [turn for turn in tried if turn.succeeded is not None or not any(one.is_reply_of(turn) for one in said)]
    said = [one for one in said if not any(one.is_question_of(turn) or one.is_reply_of(turn) for turn in tried)]
    return Recalled(tried, said)


async def _tried(search: Search, retrieved: Retrieved) -> list[Experience]:
    corpus = retrieved.corpus
    rows, relevances = await search.rank(retrieved, corpus.passing(UNFILTERED) & corpus["tried"])
    # Of several attempts at the same thing, the latest says most about how it goes now.
    same = level(relevances)
    rows = rows[np.lexsort((-corpus["id"][rows] * same, -corpus["created"][rows] * same, ~same))]
    rows = _distinct(corpus, rows)[: 2 * MAX_TRIED]
    failures, others = rows[corpus["failed"][rows]], rows[~corpus["failed"][rows]]
    failures = failures[: max(MAX_FAILURES, MAX_TRIED - len(others))]
    return await search.load(corpus, np.concatenate([failures, others])[:MAX_TRIED])


async def _said(store: Store, search: Search, retrieved: Retrieved) -> list[Quotation]:
    """Find quotations. Tool output and system prompts are left out, since nobody said them."""
    corpus = retrieved.corpus
    rows, _ = await search.rank(retrieved, corpus.passing(UNFILTERED) & corpus["spoken"])
    messages = await search.load(corpus, _distinct(corpus, rows)[:MAX_MESSAGES])
    short = [message.id for message in messages if len(message.text) <= SHORT_REPLY]
    before = dict(zip(short, await related.neighbours(store, short, before=True), strict=True)) if short else {}
    return [Quotation(message, before.get(message.id)) for message in messages]


def _distinct(corpus: Corpus, rows: Rows) -> Rows:
    """The first of each set of rows that have the same text."""
    return rows[np.sort(np.unique(corpus["digest"][rows], return_index=True)[1])]
