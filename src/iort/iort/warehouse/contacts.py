"""How near robots come to each other and to racks, judged from their positions alone."""

import numpy as np
from scipy.spatial import KDTree

from iort.core.arrays import Bools, Floats, Ints
from iort.warehouse.grid import Grid

_ADJACENT = np.array([(1, 0), (0, 1), (1, 1)])


def nearest_robot(position_m: Floats) -> tuple[Floats, Ints]:
    """[..., robot] each: the distance to the nearest other robot (inf if alone), and its index."""
    shape = position_m.shape[:-1]
    if shape[-1] == 1:
        return np.full(shape, np.inf), np.zeros(shape, dtype=np.int64)
    # One tree holds the whole batch, each fleet at a height too far above the last to matter.
    level_m = position_m[..., :2].reshape(-1, 2)
    own = np.arange(len(level_m))
    points_m = np.column_stack([level_m, own // shape[-1] * (2 * np.ptp(level_m) + 1)])
    tree = KDTree(points_m, balanced_tree=False, compact_nodes=False)  # quicker for one query
    distance_m, found = tree.query(points_m, k=2)
    other = np.where(found[:, 1] == own, found[:, 0], found[:, 1])
    return distance_m[:, 1].reshape(shape), (other % shape[-1]).reshape(shape)


def touches_rack_or_wall(grid: Grid, position_m: Floats, radius_m: float) -> Bools:
    """[..., robot], for a body that is narrower than a tile."""
    if grid.clearance:
        return grid.clearance.at(position_m) < radius_m
    level_m = position_m[..., :2]
    off_centre_m = level_m % grid.tile_m - grid.tile_m / 2
    gap_m = grid.tile_m / 2 - np.abs(off_centre_m)  # to the nearer edge, along x and along y

    def solid(place_m: Floats) -> Bools:
        tile = grid.tile_at(place_m)
        return (tile < 0) | ~grid.free[tile]

    touching = solid(level_m)
    for axes in _ADJACENT:
        near = np.hypot(gap_m[..., 0] * axes[0], gap_m[..., 1] * axes[1]) < radius_m
        touching[near] |= solid(level_m[near] + np.sign(off_centre_m[near]) * axes * grid.tile_m)
    return touching
