"""Chooses a radio map's grid: fine along the survey, and ever coarser away from it."""

import math

import numpy as np

from iort.core.arrays import Floats
from iort.scenario.embedded.occupancy_map import MAX_COORDINATE_M

Axes = tuple[Floats, Floats, Floats]  # x, y and z

_GROWTH = 0.2  # a step is this share of its distance from the survey
_MARGIN_SQUARES = 30
_FLAT_M = 2.0
_MOST_LAYERS = 8


def grid_axes(
    position_m: Floats, side_m: float, outline_m: Floats, walled: bool, most_points: float
) -> Axes:
    """The grid covers the site, and reaches beyond the survey by its own extent.

    Walls make the level jump, so a site that has them is gridded finely throughout.
    """
    z_m = _layers_m(position_m[:, 2], side_m)
    low_m, high_m = position_m[:, :2].min(axis=0), position_m[:, :2].max(axis=0)
    margin_m = max(math.dist(low_m, high_m), _MARGIN_SQUARES * side_m)
    site_m = np.array([outline_m.min(axis=0), outline_m.max(axis=0)])
    ends_m = np.array(
        [np.minimum(low_m - margin_m, site_m[0]), np.maximum(high_m + margin_m, site_m[1])]
    )
    ends_m = ends_m.clip(-2 * MAX_COORDINATE_M, 2 * MAX_COORDINATE_M)
    step_m = side_m / 2 if walled else side_m
    while True:
        in_site_m = max(step_m, np.ptp(site_m, axis=0).max() * step_m / side_m / 200)
        x_m, y_m = (
            _axis_m(
                position_m[:, i], ends_m[:, i], step_m, site_m[:, i], in_site_m if walled else None
            )
            for i in (0, 1)
        )
        if len(x_m) * len(y_m) * len(z_m) <= most_points or step_m > margin_m:
            return x_m, y_m, z_m
        step_m *= 1.15


def points_m(axes: Axes) -> Floats:
    """[point, 3], in the order of an array [z, y, x]."""
    return np.stack(np.meshgrid(*axes[::-1], indexing="ij")[::-1], axis=-1).reshape(-1, 3)


def _axis_m(
    surveyed_m: Floats, ends_m: Floats, step_m: float, site_m: Floats, in_site_m: float | None
) -> Floats:
    surveyed_m, axis_m = np.sort(surveyed_m), [float(ends_m[0])]
    while (last_m := axis_m[-1]) < ends_m[1]:
        after = int(np.searchsorted(surveyed_m, last_m))
        apart_m = np.abs(surveyed_m[max(after - 1, 0) : after + 1] - last_m).min()
        next_m = max(step_m, _GROWTH * apart_m)
        if in_site_m and last_m < site_m[1]:
            next_m = min(next_m, max(in_site_m, site_m[0] - last_m))
        axis_m.append(min(last_m + next_m, ends_m[1]))
    return np.array(axis_m)


def _layers_m(height_m: Floats, side_m: float) -> Floats:
    """One for a level survey, and one on the ground below a survey that was flown."""
    low_m, middle_m, high_m = np.percentile(height_m, (1, 50, 99))
    count = min(_MOST_LAYERS, 1 + math.ceil((high_m - low_m) / max(side_m, _FLAT_M)))
    z_m = np.linspace(low_m, high_m, count) if high_m - low_m > _FLAT_M else np.array([middle_m])
    return np.append(0.0, z_m) if z_m[0] > _FLAT_M else z_m
