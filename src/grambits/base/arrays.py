"""Types and helpers for the NumPy arrays that kernels read. A kernel needs an exact width."""

from collections.abc import Sequence, Sized
from typing import Any

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
UInt8s = NDArray[np.uint8]
Int32s = NDArray[np.int32]
Int64s = NDArray[np.int64]
Float32s = NDArray[np.float32]
Float64s = NDArray[np.float64]


def starts(lists: Sequence[Sized]) -> Int32s:
    """Return where each list begins if all are put end to end, and then where the last ends."""
    return np.cumsum([0, *map(len, lists)], dtype=np.int32)


def record_type(fields: str, kind: type) -> np.dtype[Any]:
    """Return the type of a record whose `fields`, given with spaces between, are of one kind."""
    return np.dtype([(field, kind) for field in fields.split()], align=True)
