"""Running a transformer's ONNX graph on the CPU."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from search.vectors.files import ModelError

INPUTS = ("input_ids", "attention_mask", "token_type_ids", "position_ids")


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
        if unknown := self._inputs.difference(INPUTS):
            raise ModelError(f"its ONNX graph needs the input {min(unknown)}, which is not supported")
        outputs = [output.name for output in self._session.get_outputs()]
        self._output = preferred_output if preferred_output in outputs else outputs[0]

    def run(self, tokens: Sequence[int], token_types: Sequence[int] | None = None) -> NDArray[np.float32]:
        # One text at a time: a quantised model scales by the whole batch, so equal texts would get unequal results.
        count = len(tokens)
        values = zip(INPUTS, (tokens, [1] * count, token_types or [0] * count, range(count)), strict=True)
        inputs = {name: np.array([value], np.int64) for name, value in values if name in self._inputs}
        return np.asarray(self._session.run([self._output], inputs)[0][0], np.float32)
