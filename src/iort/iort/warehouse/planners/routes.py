"""Two shortest routes from every tile to each robot's goal, which bracket its choices."""

import numpy as np

from iort.arrays import Bools, Floats, Ints
from iort.warehouse.grid import MOVE_OFFSETS, Grid
from iort.warehouse.uplink import Uplink

INNER, OUTER = 0, 1


class Routes:
    """The inner route spends the least power. The outer one keeps farthest from the station.

    Neither knows of other robots. `robot` is always an index that broadcasts against `tile`.
    """

    def __init__(self, grid: Grid, uplink: Uplink, robots: int) -> None:
        self._grid = grid
        distance_m = uplink.distance_m(grid.centre_m)
        self.power_w = uplink.expected_power_w(
            distance_m, uplink.wall_gain(grid.centre_m)
        )  # [tile]
        self._nearness_m = distance_m.max() - distance_m
        self._goal = np.full(robots, -1)
        self._stride = MOVE_OFFSETS @ (1, grid.columns)  # what each move adds to a tile's number
        self._move = np.zeros((2, robots, grid.tiles), dtype=np.int8)
        self._power_to_go_w = np.zeros((robots, grid.tiles), dtype=np.float32)

    def aim(self, goal: Ints, has_task: Bools) -> None:
        """Searches again for the robots whose goal has changed. One with none stays put."""
        goal, tiles = np.where(has_task, goal, -1), np.arange(self._grid.tiles)
        search = self._grid.cheapest_shortest_routes_to
        for robot in np.flatnonzero(goal != self._goal):
            self._move[:, robot] = self._power_to_go_w[robot] = 0
            if goal[robot] >= 0:
                self._power_to_go_w[robot], inner = search(goal[robot], self.power_w)
                stride = np.array([inner, search(goal[robot], self._nearness_m)[1]]) - tiles
                for move, added in enumerate(self._stride):
                    self._move[:, robot][stride == added] = move
        self._goal = goal

    def follow(self, robot: Ints, tile: Ints, steps: int) -> Ints:
        """[step, route, ...]: `tile`, and the tiles after it. A route stays on its goal."""
        move, tiles = self._move.ravel(), self._grid.tiles
        first = np.stack([robot, robot + len(self._goal)]) * tiles
        path = np.empty((steps, 2, *tile.shape), dtype=np.int64)
        path[0] = tile
        for step in range(1, steps):
            path[step] = path[step - 1] + self._stride[move[first + path[step - 1]]]
        return path

    def extra_power_w(self, robot: Ints, tile: Ints, after: Ints) -> Floats:
        """What a move adds to the sum of expected power over the steps of the inner route."""
        to_go_w = self._power_to_go_w
        return self.power_w[after] + to_go_w[robot, after] - to_go_w[robot, tile]
