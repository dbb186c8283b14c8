"""Finding the passage of a long text that matches a query."""

import re
from bisect import bisect_right
from copy import copy
from dataclasses import dataclass
from itertools import takewhile
from typing import TypeVar

import numpy as np

from models.reflections.shown import Part
from models.revisions import Document, text_of
from search.arrays import Floats
from search.ranking.evidence import Documents, Evidence, term_weights
from search.ranking.settings import DEFAULTS
from search.text import cues, sentences
from search.vectors.model import PASSAGE_OVERLAP, PASSAGE_TOKENS, Model, passage_starts

D = TypeVar("D", bound=Document)
# What to look for in a text in lower case, each with its weight.
Needles = list[tuple[re.Pattern[str], float]]

FIELDS = ("text", "result")
WIDTH = 320
# A word is looked for by its start, which has at least this many letters.
MIN_START = 4
# Of each word, this many occurrences are considered.
MAX_OCCURRENCES = 30


def needles_for(evidence: Evidence, corpus: Documents) -> Needles:
    """Look for each term by what its forms start with. Analysing a text as the index does is many times slower."""
    needles = []
    for postings, weight in zip(evidence.text.postings, term_weights(evidence, corpus, DEFAULTS).tolist(), strict=True):
        word = postings.term.word.lower()
        shared = list(takewhile(lambda pair: pair[0] == pair[1], zip(word, postings.term.text, strict=False)))
        start = re.escape(word[: MIN_START if postings.fuzzy else max(len(shared), MIN_START)])
        # A pattern that opens with plain text is found much faster than one that opens with a condition.
        needles += [(re.compile(f"{start}(?<![a-z]{start})"), weight)] * bool(len(postings.rows))
    return needles + [(cues.UNDERTAKES, 1), (cues.REMIND_ME, 1)] * evidence.query.asks_for_all_outstanding


def excerpted(document: D, parts: list[Part], width: int | None) -> D:
    """Return a copy of the document with these parts in place of its texts, and "…" for what is left out."""
    shortened = copy(document)
    for field, start, end in parts:
        text = getattr(document, field)
        # Line breaks and indentation take room, and only code needs them.
        passage = text[start:end] if "```" in text else " ".join(text[start:end].split())
        setattr(shortened, field, ("…" * bool(start) + passage + "…" * bool(text[end:].strip()))[:width])
    return shortened


@dataclass(frozen=True)
class Passages:
    """What a query knows of one document's parts. `similarities` has one value for each embedded passage."""

    needles: Needles
    similarities: Floats
    model: Model | None

    def best(self, document: Document, width: int | None = None) -> str:
        """Return the run of whole sentences that matches best, in a text or in an experience's result."""
        text = document.text + (f"\n{result}" if (result := getattr(document, "result", None)) else "")
        # Without a word to go by, the match may be anywhere in what was embedded together.
        width = width or WIDTH * (1 if self._occurrences(text) else 2)
        return text[slice(*self._span(text, width, text_of(document)))]

    def parts(self, document: Document, width: int | None) -> list[Part]:
        """Find the best passage of each of the document's texts that is longer than `width`."""
        return [
            (field, *self._span(text, max(width - 2, 1), text_of(document)))
            for field in FIELDS
            if width and len(text := getattr(document, field, None) or "") > width
        ]

    def excerpt(self, document: D, width: int | None) -> D:
        return excerpted(document, self.parts(document, width), width)

    def _span(self, text: str, width: int, embedded: str) -> tuple[int, int]:
        """Start at the sentence of the best anchor, and add those after it and then before it, while they fit."""
        if len(text) <= width:
            return 0, len(text)
        anchor, limit = self._anchor(text, width, embedded), min(width, sentences.MAX_LENGTH)
        first = text.rfind(" ", max(anchor - 2 * width, 0), max(anchor - width, 0)) + 1 or max(anchor - 2 * width, 0)
        spans = sentences.spans(text, limit, first, min(anchor + width + limit, len(text))) or [(0, 0)]
        start, _ = spans[max(bisect_right(spans, (anchor, len(text))) - 1, 0)]
        end = max(end for _, end in spans if end - start <= width)
        start = min((earlier for earlier, _ in spans[bool(first) :] if end - width <= earlier < start), default=start)
        # So little, such as the tail of a very long sentence, needs the words before it.
        if end - start < width / 4:
            start = text.find(" ", max(end - width // 2, 0), start) + 1 or start
        return start, end

    def _anchor(self, text: str, width: int, embedded: str) -> int:
        """Return the position, of a word of the query or of an embedded passage, from which the text matches best."""
        occurrences, count = self._occurrences(text), len(self.similarities)
        # Counting the tokens costs more than all the rest, and matters little where there are words to go by.
        tokens = (PASSAGE_TOKENS - PASSAGE_OVERLAP) * count
        if self.model and count > 1 and not occurrences:
            tokens = self.model.count_tokens(embedded)
        starts = passage_starts(tokens)
        middles = np.array([starts[min(at, len(starts) - 1)] + PASSAGE_TOKENS / 2 for at in range(count)])
        middles = middles * (len(embedded) / tokens) - (len(embedded) - len(text)) * embedded.endswith(text)
        anchors = np.array(
            [*(at for _, found in occurrences for at in found), *(middles - width / 3)[: count * (count > 1)], 0]
        )
        scores = DEFAULTS.semantic_weight * np.interp(anchors + width / 3, middles, self.similarities)
        for weight, found in occurrences:
            # Some of the width goes to the start of the anchor's sentence.
            ahead = np.array(found)[:, None] - anchors
            scores += DEFAULTS.term_weight * weight * ((ahead >= 0) & (ahead < width * 2 / 3)).any(axis=0)
        return min(max(int(anchors[scores.argmax()]), 0), len(text) - 1)

    def _occurrences(self, text: str) -> list[tuple[float, list[int]]]:
        lower = text.lower()
        found = [(weight, [match.start() for match in needle.finditer(lower)]) for needle, weight in self.needles]
        return [(weight, at[:: len(at) // MAX_OCCURRENCES + 1]) for weight, at in found if at]
