"""The array types of search. A row is a document's position in its corpus."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]

NO_ROWS: Rows = np.zeros(0, np.intp)


def with_capacity(array: NDArray[Any], length: int) -> NDArray[Any]:
    """Return the array, or a longer copy with spare capacity if it is shorter than `length`."""
    if length <= len(array):
        return array
    grown = np.zeros((length + length // 4, *array.shape[1:]), array.dtype)
    grown[: len(array)] = array
    return grown
