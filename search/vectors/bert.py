"""Building an 8-bit ONNX graph from the safetensors of a BERT-shaped model.

The graph reads texts without padding. It is made of ONNX Runtime's own fused operators, which are described in its
docs/ContribOperators.md. `python -m search.vectors.bert WEIGHTS GRAPH` is how `conversion.py` runs this.
"""

import os
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from filelock import FileLock
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import SafetensorError, safe_open

from search.vectors.architecture import Architecture
from search.vectors.files import SAFETENSORS, ModelError, read_architecture

FUSED = "com.microsoft"
# Products with larger weights overflow on x86 processors without VNNI.
MAX_WEIGHT = 63
MAX_EMBEDDING = 127
# What the first checkpoints called the parameters of a normalisation.
OLD_NAMES = {"LayerNorm.gamma": "LayerNorm.weight", "LayerNorm.beta": "LayerNorm.bias"}


def quantize(rows: NDArray[np.float32], limit: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Whole numbers up to `limit`, and the scale of each row. It overwrites `rows`, which can be very large."""
    scales = np.maximum(np.maximum(rows.max(axis=1), -rows.min(axis=1)), 1e-12) / limit
    rows /= scales[:, None]
    return np.rint(rows, out=rows).astype(np.int8), scales


class Builder:
    """Builds a graph. Each method adds operators, and takes and returns the names of their values."""

    def __init__(self, shape: Architecture, tensors: Any) -> None:
        self._shape, self._tensors = shape, tensors
        self._stored_names = {_plain_name(name): name for name in tensors.keys()}  # noqa: SIM118
        self._graph = onnx.GraphProto(name="encoder")

    def model(self) -> onnx.ModelProto:
        shape, graph = self._shape, self._graph
        states = self._embeddings()
        for layer in range(shape.num_hidden_layers):
            # A classifier reads only the first token, so the last layer need not compute the others.
            only_first = shape.classifies and layer == shape.num_hidden_layers - 1
            states = self._layer(f"encoder.layer.{layer}", self._first_token(states) if only_first else states, states)
        result, output = (self._classifier(states), "logits") if shape.classifies else (states, "last_hidden_state")
        graph.node.append(helper.make_node("Identity", [result], [output]))
        graph.output.append(helper.make_tensor_value_info(output, TensorProto.FLOAT, None))
        for name in ("input_ids", "token_type_ids", "position_ids"):
            graph.input.append(helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"]))
        # The versions are old enough for every onnxruntime that the project accepts.
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=8)

    def _embeddings(self) -> str:
        shape, positions = self._shape, "position_ids"
        if shape.roberta:
            positions = self._add("Add", positions, np.array((shape.pad_token_id or 0) + 1, np.int64))
        place = self._add("Add", self._look_up("position", positions), self._look_up("token_type", "token_type_ids"))
        return self._normalized_sum("embeddings.LayerNorm", self._look_up("word", "input_ids"), place)

    def _look_up(self, table: str, ids: str) -> str:
        rows = self._weight(f"embeddings.{table}_embeddings.weight", None, self._shape.hidden_size)
        if table != "word":
            return self._add("Gather", rows, ids)
        # The vocabulary is most of a multilingual model's size.
        whole, scales = quantize(rows, MAX_EMBEDDING)
        found = self._add("Cast", self._add("Gather", whole, ids), to=TensorProto.FLOAT)
        return self._add("Mul", found, self._add("Gather", scales[:, None], ids))

    def _layer(self, name: str, states: str, context: str) -> str:
        """The new `states`, after they have attended to those of `context`."""
        width, inner = self._shape.hidden_size, self._shape.intermediate_size
        projections = (
            self._linear(f"{name}.attention.self.{part}", source, width, width)
            for part, source in {"query": states, "key": context, "value": context}.items()
        )
        attended = self._add(
            "MultiHeadAttention", *projections, domain=FUSED, num_heads=self._shape.num_attention_heads
        )
        attended = self._linear(f"{name}.attention.output.dense", attended, width, width)
        states = self._normalized_sum(f"{name}.attention.output.LayerNorm", attended, states)
        expanded = self._add("Gelu", self._linear(f"{name}.intermediate.dense", states, width, inner), domain=FUSED)
        reduced = self._linear(f"{name}.output.dense", expanded, inner, width)
        return self._normalized_sum(f"{name}.output.LayerNorm", reduced, states)

    def _classifier(self, first_token: str) -> str:
        width = self._shape.hidden_size
        pool, decide = (
            ("classifier.dense", "classifier.out_proj") if self._shape.roberta else ("pooler.dense", "classifier")
        )
        pooled = self._add("Tanh", self._linear(pool, first_token, width, width))
        return self._add("Flatten", self._linear(decide, pooled, width, None))

    def _first_token(self, states: str) -> str:
        return self._add("Gather", states, np.zeros(1, np.int64), axis=1)

    def _linear(self, name: str, values: str, inputs: int, outputs: int | None) -> str:
        whole, scales = quantize(self._weight(f"{name}.weight", outputs, inputs), MAX_WEIGHT)
        bias, no_zero_point = self._weight(f"{name}.bias", len(whole)), ""
        return self._add("DynamicQuantizeMatMul", values, whole.T, scales, no_zero_point, bias, domain=FUSED)

    def _normalized_sum(self, name: str, first: str, second: str) -> str:
        parameters = (self._weight(f"{name}.{part}", self._shape.hidden_size) for part in ("weight", "bias"))
        # With Add in place of Sum, the runtime would fuse the two operators into one that takes three times as long.
        return self._add(
            "LayerNormalization", self._add("Sum", first, second), *parameters, epsilon=self._shape.layer_norm_eps
        )

    def _weight(self, name: str, *sizes: int | None) -> NDArray[np.float32]:
        """Read a tensor and check its shape. A size of None may be any."""
        if name not in self._stored_names:
            raise ModelError(f"its {SAFETENSORS} lacks {name}")
        tensor = self._tensors.get_tensor(self._stored_names[name])
        fits = tensor.ndim == len(sizes) and all(size in (None, tensor.shape[at]) for at, size in enumerate(sizes))
        if not fits:
            raise ModelError(f"its {name} has the shape {tensor.shape}, which does not fit its config.json")
        if tensor.dtype.kind in "iu":
            raise ModelError(f"its {name} is already quantised, which is supported only in an ONNX file")
        return np.asarray(tensor, np.float32)

    def _add(self, operator: str, *operands: str | NDArray[Any], **attributes: Any) -> str:
        names = [operand if isinstance(operand, str) else self._constant(operand) for operand in operands]
        result = f"{operator}_{len(self._graph.node)}"
        self._graph.node.append(helper.make_node(operator, names, [result], **attributes))
        return result

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant_{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(array, name))
        return name


def _plain_name(name: str) -> str:
    """Return a tensor's usual name, without the prefix under which a model with a head keeps its encoder."""
    for old, new in OLD_NAMES.items():
        name = name.replace(old, new)
    return name.removeprefix("bert.").removeprefix("roberta.")


def build(weights: Path) -> bytes:
    shape = read_architecture(weights.parent)
    try:
        with safe_open(weights, "numpy") as tensors:
            return bytes(Builder(shape, tensors).model().SerializeToString())
    except SafetensorError as error:
        raise ModelError(f"its {SAFETENSORS} cannot be read ({error})") from None


def write_once(weights: Path, graph: Path) -> None:
    """Build the graph, unless another process has. It appears by a rename, so nobody ever reads half of it."""
    folder = graph.parent
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if graph.exists():
            return
        content, partial = build(weights), folder / "partial"
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        for outdated in folder.glob("*.onnx"):
            outdated.unlink()
        partial.rename(graph)


if __name__ == "__main__":
    try:
        write_once(*map(Path, sys.argv[1:]))
    except ModelError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"its ONNX graph cannot be written to the user's cache folder ({error.strerror})")
