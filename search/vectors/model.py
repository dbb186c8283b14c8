"""An embedding model: turning text into vectors, and cosines into similarities."""

import hashlib
import logging
from array import array
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from search.vectors.conversion import PLAIN_FILES, QUANTIZED_FILES, find_graph
from search.vectors.files import SAFETENSORS, ModelError
from search.vectors.recipe import CONFIG_FILES, Vectors, default_recipe, read_recipe
from search.vectors.session import Session
from search.vectors.vocabulary import Vocabulary

__all__ = ["PASSAGE_TOKENS", "Model", "Vectors", "passage_starts"]

log = logging.getLogger(__name__)

# Small models blur a longer passage, and their cost grows with its square.
PASSAGE_TOKENS = 128
PASSAGE_OVERLAP = 24
QUERY_PASSAGES = 3
CACHED_PASSAGES = 4_096
# A graph that the model ships comes first, since vectors from it may be stored already.
WEIGHTS = (*QUANTIZED_FILES, *PLAIN_FILES, SAFETENSORS)

# Questions with their answers, each on a subject of its own (model-written). They show a model's range of cosines.
CALIBRATION_PAIRS = (
    ("Who looks after the garden?", "Marta waters the plants and mows the lawn."),
    ("Why did the server crash?", "The host ran out of memory during the night."),
    ("When is the rent due?", "We pay the landlord on the first of each month."),
    ("What instrument does he play?", "Jonas has practised the cello for years."),
    ("How do I get to the airport?", "A train leaves for the terminal every ten minutes."),
    ("What is wrong with her knee?", "The doctor found a torn ligament in the leg."),
    ("Which team won the match?", "The visitors scored twice and took the cup."),
    ("What should we cook tonight?", "There is rice and fish in the kitchen for dinner."),
    ("Has the contract been signed?", "The lawyers approved the agreement on Monday."),
    ("Will it rain tomorrow?", "The forecast promises storms and a cold wind."),
    ("How did the exam go?", "She passed the algebra test with top marks."),
    ("Where is the parcel?", "The courier left the box with a neighbour."),
)


def passage_starts(tokens: int) -> list[int]:
    """Return the token at which each passage of a text of this length starts."""
    last = max(tokens - PASSAGE_TOKENS, 0)
    return [*range(0, last, PASSAGE_TOKENS - PASSAGE_OVERLAP), last]


class _Template(NamedTuple):
    """What surrounds each passage of a query or a document."""

    before: list[int]
    after: list[int]
    # The space that ends a prompt. It is tokenised with the text, since many tokenizers join it to the next word.
    space: str
    prompt_length: int


class Model:
    """A loaded embedding model. It is safe to use from several threads, and every method blocks."""

    def __init__(self, name: str) -> None:
        folder, weights = find_graph(name, WEIGHTS, CONFIG_FILES)
        self._recipe = recipe = read_recipe(name, folder)
        self._session = Session(weights, "sentence_embedding")
        self._vocabulary = Vocabulary(folder)
        self._query, self._document = self._template(recipe.query_prompt), self._template(recipe.document_prompt)
        self._check_recipe(name)
        # A turn's question comes as a query, a message and a thought, and both a search and the embedder may ask.
        self._run = lru_cache(CACHED_PASSAGES)(self._run_uncached)
        # Stored vectors go by this name, so it changes with whatever changes a document's vector.
        with weights.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
        if recipe.document_settings() != default_recipe(name).document_settings():
            digest.update(ascii(recipe.document_settings()).encode())
        self.name = f"{name[-100:]}@{digest.hexdigest()[:12]}"

        asked, answered = zip(*CALIBRATION_PAIRS, strict=True)
        questions, answers = self._embed_whole(asked, self._query), self._embed_whole(answered, self._document)
        cosines, related = questions @ answers.T, np.eye(len(CALIBRATION_PAIRS), dtype=bool)
        self.dimensions: int = answers.shape[1]
        self._unrelated_cosine, self._answer_cosine = float(cosines[~related].mean()), float(cosines[related].mean())
        self._unrelated_document_cosine = float((answers @ answers.T)[~related].mean())
        if not self._answer_cosine > self._unrelated_cosine:
            raise ModelError("it does not place questions near their answers")
        self.noise = float(self.query_similarity(cosines[~related]).std())

    def query(self, text: str) -> Vectors:
        """Embed the start, middle and end of the query. There are no vectors for a script that the model lacks."""
        passages = self._passages(self._query.space + text)
        if len(passages) > QUERY_PASSAGES:
            passages = [passages[at] for at in np.linspace(0, len(passages) - 1, QUERY_PASSAGES, dtype=int)]
        return self._embed(passages, self._query).reshape(-1, self.dimensions)

    def query_similarity(self, cosines: Vectors) -> Vectors:
        """Scale the cosines of a query and documents so that 0 is unrelated text and 1 is a typical answer."""
        return (cosines - self._unrelated_cosine) / (self._answer_cosine - self._unrelated_cosine)

    def document_similarity(self, cosines: Vectors) -> Vectors:
        """Scale the cosines between documents so that 0 is unrelated text and 1 is the same text."""
        return (cosines - self._unrelated_document_cosine) / (1 - self._unrelated_document_cosine)

    def count_tokens(self, text: str) -> int:
        return len(self._vocabulary.tokens(text))

    def unpack(self, data: bytes) -> Vectors:
        return np.frombuffer(data, "<f2").reshape(-1, self.dimensions).astype(np.float32)

    def document(self, *parts: str) -> bytes:
        """A vector for each passage of each part, packed as the database keeps them."""
        passages = [one for part in parts for one in self._passages(self._document.space + part)]
        return self._embed(passages, self._document).astype("<f2").tobytes()

    def _passages(self, text: str) -> list[list[int]]:
        if not self._vocabulary.knows_script(text):
            return []
        tokens = self._vocabulary.tokens(text)
        return [tokens[start : start + PASSAGE_TOKENS] for start in passage_starts(len(tokens))]

    def _embed_whole(self, texts: Sequence[str], template: _Template) -> Vectors:
        return self._embed([self._vocabulary.tokens(template.space + text) for text in texts], template)

    def _embed(self, passages: list[list[int]], template: _Template) -> Vectors:
        framed = (array("i", template.before + passage + template.after).tobytes() for passage in passages)
        return np.array([self._run(tokens, template.prompt_length) for tokens in framed], np.float32)

    def _run_uncached(self, tokens: bytes, prompt_length: int) -> Vectors:
        output = self._session.run(array("i", tokens))
        if output.ndim == 2:
            output = self._recipe.pool(output, prompt_length)
        vector: Vectors = output / (np.linalg.norm(output) or 1)
        return vector

    def _template(self, prompt: str) -> _Template:
        wrapped, bare = list(self._vocabulary.tokenizer.encode("a").ids), self._vocabulary.tokens("a")
        start, words = wrapped.index(bare[0]), prompt.rstrip(" ")
        # Unlike a user's text, a prompt may hold special tokens.
        before = wrapped[:start] + list(self._vocabulary.tokenizer.encode(words, add_special_tokens=False).ids)
        return _Template(before, wrapped[start + len(bare) :], prompt[len(words) :], len(before) if prompt else 0)

    def _check_recipe(self, name: str) -> None:
        recipe, graph_pools = self._recipe, self._session.run(self._vocabulary.tokens("a")).ndim == 1
        if graph_pools and not recipe.include_prompt and (recipe.query_prompt or recipe.document_prompt):
            raise ModelError("its pooling leaves out the prompt, which needs an ONNX graph that does not pool itself")
        if recipe.other_modules and not graph_pools:
            log.warning(
                "The model %s runs without its %s module, and may rank worse for it. "
                "Use an ONNX export that has the output sentence_embedding.",
                *(name, " and ".join(recipe.other_modules)),
            )
