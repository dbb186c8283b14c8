"""Runs in mem0's environment: reads one JSON request a line, and answers each with its result and its duration."""

import json
import sys
import time
from contextlib import closing, redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 384


class Embedder:
    """Elysium's default model, from the same file and on one thread, as mem0's embedder."""

    def __init__(self) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model_quantized.onnx"), options)
        self.tokenizer: Any = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        self.tokenizer.no_padding()  # type: ignore[attr-defined]  # mem0's environment has tokenizers 0.x

    def embed(self, text: str, memory_action: str | None = None) -> Any:
        tokens = self.tokenizer.encode(text)
        inputs = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        (states,), *_ = self.session.run(None, {name: np.array([row], np.int64) for name, row in inputs.items()})
        pooled = states.sum(axis=0)
        return (pooled / np.linalg.norm(pooled)).tolist()

    def embed_batch(self, texts: list[str], memory_action: str | None = None) -> list[Any]:
        return [self.embed(text) for text in texts]


class Worker:
    def __init__(self, folder: Path) -> None:
        # These three are imported by name because the environment that checks this file's types lacks them.
        self._mem0, bm25, english = map(import_module, ("mem0", "fastembed.sparse.bm25", "spacy.lang.en"))
        self._folder, self._embedder = folder, Embedder()
        # All that fastembed would download for BM25 is stop words, and mem0 has already dropped spaCy's by then.
        self._bm25 = bm25.Bm25(
            "Qdrant/bm25", cache_dir=str(folder), specific_model_path=str(folder), stopwords=english.STOP_WORDS
        )
        self._memories: dict[str, Any] = {}
        self._check_bm25()

    def add(self, agent: str, text: str) -> Any:
        return self._memory(agent).add(text, user_id=agent, infer=False)["results"][0]["id"]

    def delete(self, agent: str, note: str) -> None:
        self._memory(agent).delete(note)

    def search(self, agent: str, query: str, top: int) -> list[str]:
        return [hit["id"] for hit in self._hits(agent, query, top)]

    def recall(self, agent: str, query: str, top: int) -> list[str]:
        return [hit["memory"] for hit in self._hits(agent, query, top)]

    def close(self) -> None:
        for memory in self._memories.values():
            memory.vector_store.client.close()

    def _hits(self, agent: str, query: str, top: int) -> Any:
        return self._memory(agent).search(query, filters={"user_id": agent}, top_k=top)["results"]

    def _memory(self, agent: str) -> Any:
        """A store for each agent. In a shared one, BM25 weighs words by everyone's notes, and mem0 finds less."""
        if agent not in self._memories:
            # mem0 builds OpenAI clients at start. The embedder is replaced, and `infer=False` never calls the LLM.
            unused = {"provider": "openai", "config": {"api_key": "unused"}}
            qdrant = {"path": str(self._folder / agent), "embedding_model_dims": DIMENSIONS}
            memory = self._memories[agent] = self._mem0.Memory.from_config(
                {
                    "llm": unused,
                    "embedder": unused,
                    "vector_store": {"provider": "qdrant", "config": qdrant},
                    "history_db_path": str(self._folder / f"{agent}.db"),
                }
            )
            memory.embedding_model, memory.vector_store._bm25_encoder = self._embedder, self._bm25
        return self._memories[agent]

    def _check_bm25(self) -> None:
        """mem0 carries on with vectors alone if BM25 fails. Only lemmas and BM25 together match mice to mouse."""
        note = self.add("probe", "The mice ran.")
        hits = self._memory("probe").search("a mouse", filters={"user_id": "probe"}, explain=True)["results"]
        self.delete("probe", note)
        if not hits or hits[0]["score_details"]["bm25_score"] <= 0:
            raise SystemExit("mem0's BM25 is off, so the comparison would be unfair.")


def main() -> None:
    answers = sys.stdout
    with redirect_stdout(sys.stderr), closing(Worker(Path(sys.argv[1]))) as worker:
        for line in sys.stdin:
            method, *arguments = json.loads(line)
            start = time.perf_counter()
            result = getattr(worker, method)(*arguments)
            print(json.dumps([result, time.perf_counter() - start]), file=answers, flush=True)


if __name__ == "__main__":
    main()
