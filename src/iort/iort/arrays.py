"""Names for the kinds of array that every module passes around, and sums over them."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


def sum_by_index(values: Floats, index: Ints, size: int) -> Floats:
    """[..., size]: the sum of `values` [..., robot] at each index. An index of -1 is left out."""
    batch = index.shape[:-1]
    first = np.arange(np.prod(batch, dtype=int)).reshape(*batch, 1) * (size + 1)
    sums = np.bincount((first + index + 1).ravel(), values.ravel(), first.size * (size + 1))
    return sums.reshape(*batch, size + 1)[..., 1:].astype(np.float64, copy=False)
