"""Finding the passage of a document that matched a query."""

import re
from typing import NamedTuple

import numpy as np

from models.plumbing.pacing import offload
from models.revisions import Document, searched_text, text_of
from search.backlog import LONG_TEXT
from search.corpus.corpus import Corpus
from search.index.matching import queries_for
from search.ranking.evidence import Evidence, term_weights
from search.ranking.settings import DEFAULTS
from search.text.cues import spaced_terms
from search.vectors.model import PASSAGE_TOKENS, Vectors, passage_starts

# A sentence, a line, or as many words of a longer one as fit.
_PIECE = re.compile(r"(?=\S)(?:.{0,160}?(?:[.!?](?=\s)|[。！？]|$)|.{1,160}(?=\s)|.{1,160})", re.MULTILINE)
CHARACTERS_PER_TOKEN = 4


class Passage(NamedTuple):
    """Character offsets into a document's `text`, which for an experience goes on with a line break and its `result`.

    `score` is how well the passage matches. Unlike a relevance, it can be compared between tables.
    """

    start: int
    end: int
    score: float


async def best_passage(document: Document, corpus: Corpus, row: int, evidence: Evidence, vectors: Vectors) -> Passage:
    """Score the passages, as they are embedded, by terms and meaning. The best is widened to whole sentences."""
    text, model = text_of(document), corpus.model
    weights = term_weights(evidence, corpus, DEFAULTS)
    asked = [
        (queries_for(one), weight)
        for one, weight in zip(evidence.text.postings, weights, strict=True)
        if row in one.rows
    ]
    similarities = corpus.passage_similarities(row, vectors)

    def find() -> Passage:
        pieces = list(_PIECE.finditer(text))
        sizes = np.array(
            [model.count_tokens(one[0]) if model else len(one[0]) / CHARACTERS_PER_TOKEN for one in pieces]
        )
        ends, terms = np.cumsum(sizes), dict(enumerate(spaced_terms(piece[0]) for piece in pieces))
        starts = np.array(passage_starts(int(sizes.sum())))[:, None]
        within = (ends > starts) & (ends - sizes < starts + PASSAGE_TOKENS)
        # Sentences may have a few tokens more or fewer apart than together, and so one passage more or fewer.
        scores = DEFAULTS.semantic_weight * similarities[np.minimum(np.arange(len(starts)), len(similarities) - 1)]
        for queries, weight in asked:
            holders = [at for query in queries for at in query.holders(terms)]
            scores += DEFAULTS.term_weight * weight * within[:, holders].any(axis=1)
        spans = [pieces[at].span() for at in np.flatnonzero(within[scores.argmax()])] or [(0, 0)]
        speaker = len(searched_text("", getattr(document, "heading", None)))
        return Passage(max(spans[0][0] - speaker, 0), max(spans[-1][1] - speaker, 0), float(scores.max()))

    return await offload(find) if len(text) > LONG_TEXT else find()
