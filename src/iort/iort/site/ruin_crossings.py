# cython: annotation_typing=False, boundscheck=False, wraparound=False, cdivision=True
# cython: infer_types=True
"""How many ruins a straight line passes through, by clipping it to each one's two slabs."""

import math

from iort.core.arrays import Floats, Ints


def count_ruins(ruins: Floats, starts: Floats, ends: Floats, counts: Ints) -> None:
    """Adds to `counts` [start, end] each ruin whose top the line is under, above its footprint.

    A row of `ruins` is x, y, the cosine and sine of the yaw, half the length, half the width and
    the height. Points are [point, 3], and one with NaN crosses nothing.
    """
    for r in range(ruins.shape[0]):
        cos, sin, half_length, half_width = ruins[r, 2], ruins[r, 3], ruins[r, 4], ruins[r, 5]
        for a in range(starts.shape[0]):
            east, north, z = starts[a, 0] - ruins[r, 0], starts[a, 1] - ruins[r, 1], starts[a, 2]
            x, y = east * cos + north * sin, north * cos - east * sin  # in the ruin's frame
            for b in range(ends.shape[0]):
                east, north = ends[b, 0] - starts[a, 0], ends[b, 1] - starts[a, 1]
                dx, dy = east * cos + north * sin, north * cos - east * sin
                # Most lines miss the footprint even if they are carried on for ever.
                reach = half_length * math.fabs(dy) + half_width * math.fabs(dx)
                if not math.fabs(x * dy - y * dx) <= reach:
                    continue
                # As shares of the line.
                enters = max(0.0, _face(x, dx, -half_length), _face(y, dy, -half_width))
                leaves = min(1.0, _face(x, dx, half_length), _face(y, dy, half_width))
                dz = ends[b, 2] - z
                if enters < leaves and z + min(enters * dz, leaves * dz) < ruins[r, 6]:
                    counts[a, b] += 1


def _face(start: float, span: float, beyond: float) -> float:
    """The share of the line at which it is `beyond` the slab's middle, along its own direction."""
    span = 1e-12 if span == 0 else span
    return beyond / math.fabs(span) - start / span
