"""Finding a model's files, in a folder or on the Hugging Face Hub, and reading its configuration files."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from search.vectors.architecture import Architecture

T = TypeVar("T")

TOKENIZER = "tokenizer.json"
SAFETENSORS = "model.safetensors"
ARCHITECTURE = "config.json"


class ModelError(Exception):
    """A model cannot be used. The message tells the operator why."""


def find_model(name: str, weights: Sequence[str], configs: Sequence[str]) -> tuple[Path, Path]:
    """Return a folder with the tokenizer and those `configs` that the model has, and the first of its `weights`."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        if name.startswith(("/", ".", "~")):
            raise ModelError("there is no such folder")
        folder = _from_hub(name, weights, configs) or folder
    if found := _weights_in(folder, weights):
        return folder, found
    if (folder / TOKENIZER).is_file() and any((folder / file).is_file() for file in (SAFETENSORS, ARCHITECTURE)):
        read_architecture(folder)  # If the architecture is the reason, this says so.
    names = dict.fromkeys(Path(file).name for file in weights)
    raise ModelError(f"its {TOKENIZER} and {' or '.join(names)} cannot be found or fetched")


def read_config(folder: Path, file: str, shape: type[T]) -> T | None:
    """Return None if the model has no such file."""
    if not (folder / file).is_file():
        return None
    try:
        return TypeAdapter(shape).validate_python(json.loads((folder / file).read_bytes()))
    except ValidationError as error:
        first = error.errors()[0]
        raise ModelError(f"its {file} is not valid ({': '.join([*map(str, first['loc']), first['msg']])})") from None
    except ValueError as error:
        raise ModelError(f"its {file} is not JSON ({error})") from None


def read_architecture(folder: Path) -> Architecture:
    """Raise an error unless a graph can be built for it."""
    architecture = read_config(folder, ARCHITECTURE, Architecture)
    problem = architecture.unsupported() if architecture else f"it lacks {ARCHITECTURE}"
    if problem or not architecture:
        raise ModelError(f"it has no ONNX file, and none can be built for it: {problem}")
    return architecture


def _usable(folder: Path, weights: str) -> bool:
    try:
        return weights != SAFETENSORS or bool(read_architecture(folder))
    except ModelError:
        return False


def _weights_in(folder: Path, weights: Sequence[str]) -> Path | None:
    """Return the first of the weights that the folder has, if it has their tokenizer too."""
    found = (folder / file for file in weights if (folder / file).is_file() and _usable(folder, file))
    return next(found, None) if (folder / TOKENIZER).is_file() else None


def _from_hub(name: str, weights: Sequence[str], configs: Sequence[str]) -> Path | None:
    """Return the model's folder in the Hub's cache, and download only what that lacks."""
    from huggingface_hub.constants import HF_HUB_CACHE

    # The cache is read by its documented layout, since importing the client takes longer than loading a small model.
    cache = Path(HF_HUB_CACHE, f"models--{name.replace('/', '--')}")
    commit = (cache / "refs/main").read_text().strip() if (cache / "refs/main").is_file() else ""
    snapshot, absent = cache / "snapshots" / commit, cache / ".no_exist" / commit
    if not _weights_in(snapshot, weights):
        return _download(name, weights, configs)
    # Whatever filled the cache may have fetched only some of the configuration. Offline, that part has to do.
    cached = {file for file in configs if (snapshot / file).is_file()}
    if cached and not all(file in cached or (absent / file).is_file() for file in configs):
        with suppress(ModelError):
            return _download(name, weights, configs) or snapshot
    return snapshot


def _download(name: str, weights: Sequence[str], configs: Sequence[str]) -> Path | None:
    from huggingface_hub import errors, hf_hub_download

    def fetch(file: str) -> Path | None:
        try:
            return Path(hf_hub_download(name, file))
        except errors.HFValidationError:
            return None
        except (errors.EntryNotFoundError, errors.HfHubHTTPError) as error:
            # An outage must not pass for a missing file, or the model would run without its configuration for good.
            for cause in (error, error.__cause__):
                if isinstance(cause, errors.HfHubHTTPError) and cause.response.status_code in (401, 403, 404):
                    return None
            raise ModelError(f"its {file} cannot be fetched from Hugging Face") from error

    if not (tokenizer := fetch(TOKENIZER)):
        return None
    for file in configs:
        fetch(file)
    # The weights come last, so that a cache with them is complete.
    for file in weights:
        if file == SAFETENSORS:
            fetch(ARCHITECTURE)
        if _usable(tokenizer.parent, file) and fetch(file):
            break
    return tokenizer.parent
