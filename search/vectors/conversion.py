"""The ONNX graph of a model: the one that it ships, or one that is built from its safetensors and cached."""

import hashlib
import logging
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from platformdirs import user_cache_path

from search.vectors.files import ARCHITECTURE, SAFETENSORS, ModelError, find_model

log = logging.getLogger(__name__)

QUANTIZED_FILES = ("onnx/model_quantized.onnx", "model_quantized.onnx")
PLAIN_FILES = ("onnx/model.onnx", "model.onnx")
# Raise this when bert.py builds another graph, so that cached ones are built again.
GRAPH_VERSION = 1


def find_graph(name: str, weights: Sequence[str], configs: Sequence[str] = ()) -> tuple[Path, Path]:
    """As `find_model`, but what it returns beside the folder is always an ONNX file."""
    folder, found = find_model(name, weights, configs)
    if found.name != SAFETENSORS:
        return folder, found
    graph = _cached_graph(found)
    if not graph.exists():
        log.info("Building an ONNX graph for the model %s, once, in %s", name, graph.parent)
        _build(found, graph)
    return folder, graph


def _cached_graph(weights: Path) -> Path:
    """Return a graph's path in the cache: a folder for each source, and a name for the state of that source."""

    def digest(*values: object) -> str:
        return hashlib.sha256(ascii(values).encode()).hexdigest()[:16]

    status, config = weights.stat(), weights.with_name(ARCHITECTURE).read_bytes()
    state = digest(GRAPH_VERSION, status.st_size, status.st_mtime_ns, config)
    return user_cache_path("elysium-memory") / "graphs" / digest(str(weights.parent.resolve())) / f"{state}.onnx"


def _build(weights: Path, graph: Path) -> None:
    # In a process of its own, building neither holds the server's GIL nor leaves it with hundreds of megabytes.
    command = [sys.executable, "-P", "-m", "search.vectors.bert", str(weights), str(graph)]
    builder = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if builder.returncode < 0:
        raise ModelError("building its ONNX graph was killed, perhaps for lack of memory")
    if builder.returncode:
        raise ModelError(builder.stderr.strip().rpartition("\n")[2])
