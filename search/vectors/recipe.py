"""The prompts and the pooling that an embedding model was trained with, from its sentence-transformers files."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from search.vectors.files import ModelError, read_config

log = logging.getLogger(__name__)

Vectors = NDArray[np.float32]

CONFIG_FILES = MODULES_FILE, POOLING_FILE, PROMPTS_FILE = (
    "modules.json",
    "1_Pooling/config.json",
    "config_sentence_transformers.json",
)

# Each takes a vector for each token, and the number of leading tokens to leave out.
POOLINGS: dict[str, Callable[[Vectors, int], Vectors]] = {
    "cls": lambda tokens, skip: tokens[skip],
    "max": lambda tokens, skip: tokens[skip:].max(axis=0),
    "mean": lambda tokens, skip: tokens[skip:].mean(axis=0),
    "mean_sqrt_len_tokens": lambda tokens, skip: tokens[skip:].sum(axis=0) / (len(tokens) - skip) ** 0.5,
    "weightedmean": lambda tokens, skip: np.average(
        tokens[skip:], axis=0, weights=np.arange(skip + 1, len(tokens) + 1, dtype=np.float32)
    ),
    "lasttoken": lambda tokens, skip: tokens[-1],
}
# The older format has a flag for each mode. These are the flags whose names differ from their modes'.
FLAG_MODES = {"cls_token": "cls", "max_tokens": "max", "mean_tokens": "mean", "weightedmean_tokens": "weightedmean"}


class _Module(BaseModel):
    type: str
    path: str = ""


class _Pooling(BaseModel, extra="allow"):
    pooling_mode: str | list[str] | None = None
    include_prompt: bool = True

    def modes(self) -> list[str]:
        if self.pooling_mode:
            return [self.pooling_mode] if isinstance(self.pooling_mode, str) else self.pooling_mode
        flags = [name.removeprefix("pooling_mode_") for name, on in self if on and name.startswith("pooling_mode_")]
        return [FLAG_MODES.get(flag, flag) for flag in flags] or ["mean"]


class _Prompts(BaseModel):
    prompts: dict[str, str | None] | None = None
    default_prompt_name: str | None = None


@dataclass(frozen=True)
class Recipe:
    query_prompt: str = ""
    document_prompt: str = ""
    pooling: tuple[str, ...] = ("mean",)
    include_prompt: bool = True
    # The modules that follow the transformer and that only the ONNX graph itself could apply.
    other_modules: tuple[str, ...] = ()

    def pool(self, tokens: Vectors, prompt_length: int) -> Vectors:
        skip = 0 if self.include_prompt else min(prompt_length, len(tokens) - 1)
        return np.concatenate([POOLINGS[mode](tokens, skip) for mode in self.pooling])

    def document_settings(self) -> tuple[object, ...]:
        """Everything here that a document's vector depends on."""
        return self.pooling, self.document_prompt, self.include_prompt or not self.document_prompt


def default_recipe(name: str) -> Recipe:
    """The recipe of a model whose files give none. The E5 family needs a word before each query and passage."""
    return Recipe("query: ", "passage: ") if "e5" in Path(name).name.lower().split("-") else Recipe()


def read_recipe(name: str, folder: Path) -> Recipe:
    listed = read_config(folder, MODULES_FILE, list[_Module]) or []
    modules = {module.type.rpartition(".")[2]: module.path for module in listed}
    file = Path(modules["Pooling"], "config.json").as_posix() if "Pooling" in modules else POOLING_FILE
    pooling = read_config(folder, file, _Pooling) or _Pooling()
    if unknown := set(modes := pooling.modes()) - POOLINGS.keys():
        raise ModelError(f"its {file} asks for the pooling {min(unknown)!r}, which is none of {', '.join(POOLINGS)}")
    if "Pooling" in modules and not (folder / file).is_file():
        log.warning("The model %s lacks %s, so mean pooling is assumed.", name, file)
    others = tuple(kind for kind in modules if kind not in ("Transformer", "Pooling", "Normalize", "Dropout"))
    return Recipe(*_prompts(name, folder), tuple(modes), pooling.include_prompt, others)


def _prompts(name: str, folder: Path) -> tuple[str, str]:
    config = read_config(folder, PROMPTS_FILE, _Prompts) or _Prompts()
    # A model is saved with empty prompts for queries and documents unless its author set them.
    prompts = {field: prompt for field, prompt in (config.prompts or {}).items() if prompt}
    query = prompts.get("query", "")
    document = next((prompts[field] for field in ("document", "passage", "corpus") if field in prompts), "")
    if query or document:
        return query, document
    if shared := prompts.get(config.default_prompt_name or ""):
        return shared, shared
    default = default_recipe(name)
    return default.query_prompt, default.document_prompt
