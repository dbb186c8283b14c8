"""Running a transformer's ONNX graph on the CPU."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from search.vectors.files import ModelError

# How each input that a graph may ask for is made from the token ids.
INPUTS: dict[str, Callable[[NDArray[np.int64]], NDArray[np.int64]]] = {
    "input_ids": lambda ids: ids,
    "attention_mask": lambda ids: np.ones(ids.shape, np.int64),
    "token_type_ids": lambda ids: np.zeros(ids.shape, np.int64),
    "position_ids": lambda ids: np.arange(ids.size, dtype=np.int64).reshape(ids.shape),
}


class Session:
    """A loaded graph. It is safe to use from several threads, and a run releases the GIL."""

    def __init__(self, weights: Path, preferred_output: str) -> None:
        import onnxruntime  # Slow to import, and not needed without a model.

        options = onnxruntime.SessionOptions()
        # One text is too little work to share: on busy cores more threads make it several times slower.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self._inputs = {input.name for input in self._session.get_inputs()}
        if unknown := self._inputs - INPUTS.keys():
            raise ModelError(f"its ONNX graph needs the input {min(unknown)}, which is not supported")
        outputs = [output.name for output in self._session.get_outputs()]
        self._output = preferred_output if preferred_output in outputs else outputs[0]

    def run(self, tokens: Sequence[int], token_types: Sequence[int] | None = None) -> NDArray[np.float32]:
        # One text at a time: a quantised model scales by the whole batch, so equal texts would get unequal results.
        ids = np.array([tokens], np.int64)
        inputs = {name: INPUTS[name](ids) for name in self._inputs}
        if token_types and "token_type_ids" in inputs:
            inputs["token_type_ids"] = np.array([token_types], np.int64)
        return np.asarray(self._session.run([self._output], inputs)[0][0], np.float32)
