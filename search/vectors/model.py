"""An ONNX embedding model: finding its files, and turning text into vectors."""

import hashlib
import json
import threading
from collections import Counter
from concurrent.futures import Future
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from search.text.terms import script

Vectors = NDArray[np.float32]

WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
# Small models blur a longer passage, and their cost grows with its square.
PASSAGE_TOKENS = 128
PASSAGE_OVERLAP = 24
QUERY_PASSAGES = 3
# A model with fewer tokens of a script reads it letter by letter, and finds all texts in it alike.
MIN_TOKENS_OF_A_SCRIPT = 1_000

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


class ModelError(Exception):
    """The message tells the operator what is wrong."""


class Model:
    """Safe to use from several threads. Every method blocks."""

    def __init__(self, name: str) -> None:
        try:
            import onnxruntime  # Slow to import, and not needed without a model.
        except ModuleNotFoundError:
            raise ModelError(
                "onnxruntime is not installed. If it has no build for this Python, reinstall with Python 3.12"
            ) from None
        from tokenizers import Tokenizer

        weights, vocabulary, pooling = _files(name)
        options = onnxruntime.SessionOptions()
        # One text is too little work to share: on busy cores more threads make it several times slower.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self._inputs = {input.name for input in self._session.get_inputs()}
        outputs = [output.name for output in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
        self._first_token = bool(pooling and json.loads(pooling.read_bytes()).get("pooling_mode_cls_token"))
        tokenizer = Tokenizer.from_file(vocabulary)
        tokenizer.padding = tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()
        self._scripts = self._known_scripts()
        self._query_wrapper, self._note_wrapper = map(self._wrapper, _prefixes(name))
        with weights.open("rb") as file:
            # Other weights under the same name make other vectors.
            self.name = f"{name[-100:]}@{hashlib.file_digest(file, 'sha256').hexdigest()[:12]}"
        # A search embeds the newest notes itself, just before or after the embedder does.
        self.note = lru_cache(maxsize=1024)(self._note)

        questions = np.array(
            [self._embed(self._tokens(question), self._query_wrapper) for question, _ in CALIBRATION_PAIRS]
        )
        answers = np.array([self._embed(self._tokens(answer), self._note_wrapper) for _, answer in CALIBRATION_PAIRS])
        cosines, related = questions @ answers.T, np.eye(len(CALIBRATION_PAIRS), dtype=bool)
        self.dimensions: int = answers.shape[1]
        self._unrelated_cosine, self._answer_cosine = float(cosines[~related].mean()), float(cosines[related].mean())
        self._unrelated_note_cosine = float((answers @ answers.T)[~related].mean())
        if not self._answer_cosine > self._unrelated_cosine:
            raise ModelError("it does not place questions near their answers")
        self.noise = float(self.query_similarity(cosines[~related]).std())

    def query(self, text: str) -> Vectors:
        """Embed the start, middle and end of the query. There are no vectors for a script that the model lacks."""
        passages = self._passages(text)
        chosen = np.unique(np.linspace(0, len(passages) - 1, min(len(passages), QUERY_PASSAGES), dtype=int))
        return self._stack([self._embed(passages[at], self._query_wrapper) for at in chosen])

    def query_similarity(self, cosines: Vectors) -> Vectors:
        """Scale the cosines of a query and notes so that 0 is unrelated text and 1 is a typical answer."""
        return (cosines - self._unrelated_cosine) / (self._answer_cosine - self._unrelated_cosine)

    def note_similarity(self, cosines: Vectors) -> Vectors:
        """Scale the cosines between notes so that 0 is unrelated text and 1 is the same text."""
        return (cosines - self._unrelated_note_cosine) / (1 - self._unrelated_note_cosine)

    def unpack(self, data: bytes) -> Vectors:
        return np.frombuffer(data, "<f2").reshape(-1, self.dimensions).astype(np.float32)

    def _note(self, text: str) -> bytes:
        """A vector for each passage, packed as the database keeps them."""
        vectors = self._stack([self._embed(passage, self._note_wrapper) for passage in self._passages(text)])
        return vectors.astype("<f2").tobytes()

    def _stack(self, vectors: list[Vectors]) -> Vectors:
        return np.array(vectors, np.float32).reshape(-1, self.dimensions)

    def _tokens(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False, encode_special_tokens=True).ids)

    def _passages(self, text: str) -> list[list[int]]:
        letters = {letter: count for letter, count in Counter(text).items() if letter.isalpha()}
        known = sum(count for letter, count in letters.items() if script(letter) in self._scripts)
        if 2 * known <= sum(letters.values()):
            return []
        tokens = self._tokens(text)
        last = max(len(tokens) - PASSAGE_TOKENS, 0)
        starts = [*range(0, last, PASSAGE_TOKENS - PASSAGE_OVERLAP), last]
        return [tokens[start : start + PASSAGE_TOKENS] for start in starts]

    def _embed(self, tokens: list[int], wrapper: tuple[list[int], list[int]]) -> Vectors:
        # One text at a time: a quantised model scales by the whole batch, so equal texts would get unequal vectors.
        ids = np.array([wrapper[0] + tokens + wrapper[1]], np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run([self._output], {name: feed[name] for name in self._inputs})[0][0]
        if output.ndim == 2:
            output = output[0] if self._first_token else output.mean(axis=0)
        vector: Vectors = output / (np.linalg.norm(output) or 1)
        return vector

    def _wrapper(self, prefix: str) -> tuple[list[int], list[int]]:
        """The tokens that go before and after a passage."""
        wrapped, bare = list(self._tokenizer.encode("a").ids), self._tokens("a")
        start = wrapped.index(bare[0])
        return wrapped[:start] + self._tokens(prefix), wrapped[start + len(bare) :]

    def _known_scripts(self) -> set[str]:
        pieces: Counter[str] = Counter()
        for id in range(self._tokenizer.get_vocab_size()):
            # Decoded, since a byte-level vocabulary spells every script in Latin letters.
            if (last := self._tokenizer.decode([id])[-1:]).isalpha():
                pieces[script(last)] += 1
        return {name for name, count in pieces.items() if count >= MIN_TOKENS_OF_A_SCRIPT}


def _prefixes(name: str) -> tuple[str, str]:
    """The E5 family is trained with a word before each query and each passage, and none of its files says so."""
    return ("query:", "passage:") if "e5" in Path(name).name.lower().split("-") else ("", "")


def _files(name: str) -> tuple[Path, Path, Path | None]:
    """The weights, the tokenizer and the pooling settings. The network is used only for what the cache lacks."""
    folder = Path(name).expanduser()
    if not folder.is_dir() and name.startswith(("/", ".", "~")):
        raise ModelError("there is no such folder")
    for offline in (True, False):

        def find(file: str, offline: bool = offline) -> Path | None:
            if folder.is_dir():
                return folder / file if (folder / file).is_file() else None
            return _from_hub(name, file, offline)

        # The weights come last, so that a cache with them is complete.
        if vocabulary := find("tokenizer.json"):
            pooling = find("1_Pooling/config.json")
            if weights := next(filter(None, map(find, WEIGHTS)), None):
                return weights, vocabulary, pooling
    raise ModelError("its tokenizer.json and model.onnx cannot be found or fetched")


def _from_hub(name: str, file: str, offline: bool) -> Path | None:
    from huggingface_hub import errors, hf_hub_download

    try:
        return Path(hf_hub_download(name, file, local_files_only=offline))
    except (errors.EntryNotFoundError, errors.HfHubHTTPError, errors.HFValidationError):
        return None


_loads: dict[str, Future[Model]] = {}


def load(name: str) -> Future[Model]:
    """Load a model once in a process, and again after a failure. A download in progress does not delay an exit."""
    known = _loads.get(name)
    if known and not (known.done() and known.exception()):
        return known
    future = _loads[name] = Future[Model]()
    future.set_running_or_notify_cancel()

    def work() -> None:
        try:
            future.set_result(Model(name))
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=work, name="load-model", daemon=True).start()
    return future
