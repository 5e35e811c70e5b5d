"""Leads slow, uncertain robots from tile to tile. None enters a tile until that is empty."""

import math
from collections.abc import Sequence

import numpy as np

from iort.core.arrays import Bools, Floats, Ints
from iort.scenario.keys import limits_of
from iort.warehouse.grid import grid_of
from iort.warehouse.scenario import WarehouseScenario

_SMOOTHING_S = 0.3  # judges arrival on a few poses, and not on one lucky one
_OVERDUE_FACTOR = 3.0  # times the time that a move should take, before routes go round the robot


class Reservations:
    """A robot `on_plan` holds `origin` and `tile`. Any other is an obstacle where last seen."""

    def __init__(self, scenario: WarehouseScenario, tile: Ints) -> None:
        robots = scenario.fleet.members()
        limits = [limits_of(robot, scenario) for robot in robots]
        self._grid, self._tolerance_m = grid_of(scenario.site), scenario.mobility.tolerance_m
        self._pose_timeout_s = scenario.deployment.pose_timeout_s
        self._smoothing = min(1.0, scenario.slot_s / _SMOOTHING_S)
        self._driven = np.array([robot.motion == "iort" for robot in robots])
        self._radius_m = np.array([each.radius_m for each in limits])
        self._error_m = np.array([robot.pose.error_m for robot in robots])
        speed_mps = np.minimum([each.max_speed_mps for each in limits], scenario.mobility.speed_mps)
        turn_s = math.pi / np.array([each.turn_rate_rad_s for each in limits])
        self.move_s: Floats = self._grid.tile_m / speed_mps + turn_s
        self.origin, self.tile = tile.copy(), tile.copy()
        self.on_plan, self.settled, self._fresh, self._seen = np.zeros((4, len(tile)), dtype=bool)
        self._going = np.zeros(len(tile), dtype=bool)  # it has been let into `tile`
        self._since_s = np.zeros(len(tile))
        self._place_m = self._grid.centre_m[tile]
        self._now_s = 0.0

    def recall(self, robot: int, place_m: Sequence[float]) -> None:
        """Until it is heard, the robot is an obstacle there."""
        self._seen[robot], self._place_m[robot] = True, place_m

    def places_m(self) -> dict[int, list[float]]:
        return {
            robot: self._place_m[robot].tolist() for robot in np.flatnonzero(self._seen).tolist()
        }

    def observe(self, position_m: Floats, age_s: Floats, now_s: float) -> None:
        fresh, self._now_s = age_s < self._pose_timeout_s, now_s
        heard = np.isfinite(age_s)
        weight = np.where(self._fresh & fresh, self._smoothing, heard)[:, None]
        self._place_m = self._place_m + weight * (position_m[:, :2] - self._place_m)
        self._fresh, self._seen = fresh, self._seen | heard

        start_m, end_m = self._grid.centre_m[self.origin], self._grid.centre_m[self.tile]
        on_path_m = np.clip(self._place_m, np.minimum(start_m, end_m), np.maximum(start_m, end_m))
        self.on_plan &= np.abs(self._place_m - on_path_m).max(axis=1) < 0.6 * self._grid.tile_m
        arrived = fresh & (np.linalg.norm(self._place_m - end_m, axis=1) < self._tolerance_m)
        self.settled = self.on_plan & (self.settled | arrived)
        self.origin = np.where(self.settled, self.tile, self.origin)
        self._going &= self.on_plan & ~self.settled

    def admit_new_robots(self) -> None:
        """A robot that was carried away, or has just come, first goes to its tile's centre."""
        standing_on = self._grid.tile_at(self._place_m)
        for robot in np.flatnonzero(~self.on_plan & self._seen & (standing_on >= 0)):
            tile = self.origin[robot] = self.tile[robot] = standing_on[robot]
            held = tile in self.origin[self.on_plan] or tile in self.tile[self.on_plan]
            if (
                self._driven[robot]
                and self._fresh[robot]
                and self._grid.reachable[tile]
                and not held
            ):
                self.on_plan[robot], self._since_s[robot] = True, self._now_s

    @property
    def ready(self) -> Bools:
        """[robot]: free to be given a move."""
        return self.settled & self._fresh

    def obstacles(self) -> set[int]:
        """The tiles that routes should go round."""
        loose, stuck = self._seen & ~self.on_plan, self._stuck()
        covered = [self._tiles_under(robot) for robot in np.flatnonzero(loose | stuck).tolist()]
        return set().union(*covered, self.origin[stuck].tolist(), self.tile[stuck].tolist())

    def start(self, tile: Ints) -> None:
        leaving = self.ready & (tile != self.tile)
        self.tile = np.where(leaving, tile, self.tile)
        self.settled &= ~leaving
        self._since_s[leaving] = self._now_s

    def target_m(self) -> Floats:
        """[robot, 2]; NaN for a robot that must stand."""
        moving = self.on_plan & ~self.settled
        covered = {robot: self._tiles_under(robot) for robot in np.flatnonzero(self._seen).tolist()}
        clear = np.zeros_like(moving)
        for robot in np.flatnonzero(moving):
            tile = self.tile[robot]
            others = (tiles for other, tiles in covered.items() if other != robot)
            holders = self.on_plan & (self.origin == tile)
            holders[robot] = False
            # To its own tile's centre is away from whoever else overlaps that tile's edge.
            inside = tile == self.origin[robot]
            clear[robot] = inside or not (holders.any() or any(tile in each for each in others))
        go = moving & clear & self._fresh
        self._since_s[go & ~self._going] = self._now_s
        self._going |= go
        self._call_off(moving & ~self._going & (self.origin != self.tile))
        return np.where(go[:, None], self._grid.centre_m[self.tile], np.nan)

    def _call_off(self, waiting: Bools) -> None:
        """A robot waits only in a queue whose head is under way: not in a ring, or in vain."""
        advancing = self._going & ~self._stuck() & (self.origin != self.tile)
        while (more := waiting & ~advancing & np.isin(self.tile, self.origin[advancing])).any():
            advancing |= more
        deadlocked = waiting & ~advancing
        self.tile = np.where(deadlocked, self.origin, self.tile)
        self.settled |= deadlocked

    def _stuck(self) -> Bools:
        overdue = self._going & (self._now_s - self._since_s > _OVERDUE_FACTOR * self.move_s)
        return self.on_plan & (overdue | ~self._fresh)

    def _tiles_under(self, robot: int) -> set[int]:
        """A tile has room for the error of a robot on the plan. Any other gets a margin."""
        reach_m = self._radius_m[robot] + self._error_m[robot] * ~self.on_plan[robot]
        samples = np.linspace(-reach_m, reach_m, math.ceil(2 * reach_m / self._grid.tile_m) + 1)
        square_m = np.stack(np.meshgrid(samples, samples), axis=-1) + self._place_m[robot]
        return set(self._grid.tile_at(square_m).ravel().tolist()) - {-1}
