"""A cross-encoder: a model that reads a query and a text together, and says how well the text answers."""

import re
from collections.abc import Sequence

import numpy as np

from search.arrays import Floats
from search.vectors.conversion import PLAIN_FILES, QUANTIZED_FILES, find_graph
from search.vectors.files import SAFETENSORS, ModelError
from search.vectors.session import Session
from search.vectors.vocabulary import Vocabulary

# An 8-bit graph that is built here is preferred to a plain one that the model ships, which is much slower.
WEIGHTS = (*QUANTIZED_FILES, SAFETENSORS, *PLAIN_FILES)
# The model's time grows with the tokens that it reads. These bound one pair, and all the pairs of one query.
QUERY_TOKENS = 48
TEXT_TOKENS = 96
TOTAL_TOKENS = 450
# A vocabulary holds most words of its own language whole, and spells those of another in pieces.
MIN_WHOLE_WORDS = 0.6
_WORD = re.compile(r"\b[^\W\d_]+\b")


class CrossEncoder:
    """A loaded cross-encoder. It is safe to use from several threads, and every method blocks."""

    def __init__(self, name: str) -> None:
        folder, graph = find_graph(name, WEIGHTS)
        self._session = Session(graph, "logits")
        self._vocabulary = Vocabulary(folder)
        pair = self._vocabulary.tokenizer.encode(("a", "b"))
        self._template = list(pair.ids), list(pair.type_ids)
        self._slots = [self._slot(letter) for letter in "ab"]
        if self._session.run(*self._template).shape != (1,):
            raise ModelError("it is not a cross-encoder that gives a pair of texts one score")

    def logits(self, query: str, texts: Sequence[str]) -> Floats:
        """The log-odds that each text answers the query.

        They are NaN where the model does not know the language, and for the texts after the tokens have run out.
        """
        found, remaining, asked = dict[str, float](), TOTAL_TOKENS, self._vocabulary.tokens(query)
        for text in dict.fromkeys(texts) if self._knows_language(query) else ():
            if not self._knows_language(text):
                continue
            passage = best_window(self._vocabulary.tokens(text), asked, TEXT_TOKENS)
            ids, types = self._pair(best_window(asked, passage, QUERY_TOKENS), passage)
            if (remaining := remaining - len(ids)) < 0:
                break
            found[text] = float(self._session.run(ids, types)[0])
        return np.array([found.get(text, np.nan) for text in texts])

    def _knows_language(self, text: str) -> bool:
        vocabulary = self._vocabulary
        if not vocabulary.knows_script(text):
            return False
        # A multilingual vocabulary spells every language in pieces.
        if len(vocabulary.scripts) > 1:
            return True
        words = _WORD.findall(text)[:TEXT_TOKENS]
        return sum(len(vocabulary.tokens(f" {word}")) == 1 for word in words) >= MIN_WHOLE_WORDS * len(words)

    def _slot(self, sample: str) -> slice:
        tokens = self._vocabulary.tokens(sample)
        start = self._template[0].index(tokens[0])
        return slice(start, start + len(tokens))

    def _pair(self, *texts: list[int]) -> tuple[list[int], list[int]]:
        """Put two texts' tokens in place of the template's samples, the later one first so that the slots stay put."""
        ids, types = map(list, self._template)
        for slot, tokens in reversed(list(zip(self._slots, texts, strict=True))):
            ids[slot], types[slot] = tokens, [types[slot.start]] * len(tokens)
        return ids, types


def best_window(tokens: list[int], other: list[int], size: int) -> list[int]:
    """The `size` consecutive tokens that have most in common with `other`. A token that recurs counts for less."""
    if len(tokens) <= size:
        return tokens
    _, kind, occurrences = np.unique(tokens, return_inverse=True, return_counts=True)
    # The tapered weights put the shared tokens in the middle, with their context on both sides.
    shared = np.convolve(np.isin(tokens, other) / occurrences[kind], np.hamming(size), "same")
    start = min(max(int(shared.argmax()) - size // 2, 0), len(tokens) - size)
    return tokens[start : start + size]
