# cython: annotation_typing=False, boundscheck=False, infer_types=True
"""Checks the arrays that a scheduler's step is given."""

import numpy as np

from iort.access.traffic import MAX_RATE_BPS
from iort.core.arrays import Floats, Ints

_MOST_BPS = 1.001 * MAX_RATE_BPS


def checked_arrays(
    shape: tuple[int, int],
    gain: Floats,
    cell: Ints,
    power_w: Floats,
    cell_power_w: Floats,
    away: Floats,
    offered_bps: Floats,
) -> tuple[Floats, Ints, Floats, Floats, Floats, Floats]:
    """A step's arrays for that many robots and cells, with `offered_bps` as [flow].

    Compiled loops check no index, and would never finish an infinite load.
    """
    robots, cells = shape
    own = cell = np.ascontiguousarray(cell, np.intp)
    if cell.shape != (robots,):
        raise ValueError(f"cell has the shape {cell.shape}, and must have ({robots},)")
    flow_bps = offered_bps = checked_floats("offered_bps", offered_bps, (robots, 2)).reshape(-1)
    for robot in range(robots):
        if own[robot] >= cells:
            raise ValueError(f"cell must name one of {cells} cells, or be -1")
        if not (flow_bps[2 * robot] <= _MOST_BPS and flow_bps[2 * robot + 1] <= _MOST_BPS):
            raise ValueError("offered_bps must be at most 10 Gbit/s")
    return (
        checked_floats("gain", gain, shape),
        cell,
        checked_floats("power_w", power_w, (robots,)),
        checked_floats("cell_power_w", cell_power_w, (cells,)),
        checked_floats("away", away, (robots,)),
        offered_bps,
    )


def checked_floats(name: str, values: Floats, shape: tuple[int, ...]) -> Floats:
    values = np.ascontiguousarray(values, float)
    if values.shape != shape:
        raise ValueError(f"{name} has the shape {values.shape}, and must have {shape}")
    return values
