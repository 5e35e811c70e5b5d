"""The steps from the tiles around each robot to its goal."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from iort.arrays import Ints
from iort.warehouse.grid import Grid

_BAND_TILES = 2**15
_BEHIND_ROWS = 4


class Distances:
    """A robot keeps a band of rows, from just behind it towards its goal: all of a small floor.

    Whole fields would take 200 MB for a thousand robots on 316 by 316 tiles.
    """

    def __init__(self, grid: Grid, robots: int) -> None:
        self._grid, self._behind = grid, _BEHIND_ROWS * grid.columns
        self._span = min(grid.tiles, max(_BAND_TILES, 4 * self._behind))
        self._steps = np.zeros((robots, self._span), dtype=np.uint16)
        self._first = np.zeros((robots, 1), dtype=np.int64)  # the tile that a band starts with
        self._robots = np.arange(robots)[:, None]

    def keep(self, robot: int, tile: int, goal: int, steps: NDArray[Any]) -> None:
        """`steps` is [tile], to the `goal` of a robot that is on `tile`."""
        first = tile - self._behind if goal > tile else tile + self._behind - self._span
        self._first[robot] = first = min(max(first, 0), self._grid.tiles - self._span)
        self._steps[robot] = steps[first : first + self._span]

    def strayed(self, tile: Ints) -> list[int]:
        """The robots that could step out of their bands."""
        grid, first = self._grid, self._first[:, 0]
        if self._span == grid.tiles:
            return []
        low, high = np.clip([tile - grid.columns, tile + grid.columns], 0, grid.tiles - 1)
        return list(np.flatnonzero((low < first) | (high >= first + self._span)))

    def at(self, tile: Ints) -> Ints:
        """[robot, n] from tiles [robot, n] on or beside each robot's. That for -1 means nothing."""
        return self._steps[self._robots, (tile - self._first) % self._span].astype(np.int64)
