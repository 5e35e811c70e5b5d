# cython: annotation_typing=False, boundscheck=False, wraparound=False, infer_types=True
"""The distance between each pair of places, for which numpy takes four times as long."""

import math

import numpy as np

from iort.core.arrays import Floats


def pairwise_m(from_m: Floats, to_m: Floats) -> Floats:
    """[from, to], between [from, 3] and [to, 3]."""
    if not from_m.shape[1] == to_m.shape[1] == 3:
        raise ValueError("a place must have an x, a y and a z")
    distance_m = result = np.empty((from_m.shape[0], to_m.shape[0]))
    for row in range(from_m.shape[0]):
        for column in range(to_m.shape[0]):
            east_m, north_m = from_m[row, 0] - to_m[column, 0], from_m[row, 1] - to_m[column, 1]
            up_m = from_m[row, 2] - to_m[column, 2]
            distance_m[row, column] = math.sqrt(east_m * east_m + north_m * north_m + up_m * up_m)
    return result
