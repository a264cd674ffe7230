"""From Arrow to numpy, without the import of pandas that `to_numpy` brings."""

import numpy as np
import pyarrow as pa


def integers(array: pa.Array) -> np.ndarray:
    """View an array that has no nulls."""
    return np.from_dlpack(array)
