# cython: annotation_typing=False, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, infer_types=True
"""The geometry of open ground: free places, what is near a robot, and how far a ray is clear."""

import math

import numpy as np

from iort.core.arrays import Bools, Floats

MARGIN_M = 2.0  # kept from everything: it absorbs a late command and a skid
# A robot faster than this may swerve too, with no time to react, so it gets more room.
_NIMBLE_MPS, _SWERVE_S = 5.0, 0.5
_CLEARANCE_RADII = 4.0  # round a start: room to turn away from whatever is nearest
_TRIES = 1000
_PI = np.pi


class Ground:
    """A disc about the origin. `look` finds one robot's neighbours, which the rays then meet."""

    def __init__(
        self, radius_m: float, obstacles_m: Floats, grounded: Bools, robot_radius_m: float
    ) -> None:
        """`obstacles_m` is [obstacle, 3]: x, y and radius. `grounded` is [robot], of one world."""
        self._radius_m, self._robot_radius_m = radius_m, robot_radius_m
        self._room_m = robot_radius_m + MARGIN_M
        self.inner_radius_m = radius_m - self._room_m
        self._obstacles_m = np.array(obstacles_m, float).reshape(-1, 3)
        self._wheeled = np.flatnonzero(grounded)
        # [neighbour, 5]: the way east and north to it, its velocity east and north, and the
        # distance between centres at which the margin is used up.
        self.near = np.zeros((len(obstacles_m) + len(grounded), 5))
        self.count = 0

    def place(self, placed_m: Floats, robot: int, rng: np.random.Generator) -> bool:
        """Draws a free start in each world of `placed_m` [world, robot, 2], if there is room."""
        looking = np.arange(placed_m.shape[0])
        count, clearance_m = placed_m.shape[0], _CLEARANCE_RADII * self._robot_radius_m
        for _ in range(_TRIES):
            draws, tried, count = rng.random((2, count)), count, 0
            for each in range(tried):
                world = looking[each]
                distance_m = (self._radius_m - clearance_m) * math.sqrt(draws[0, each])
                angle_rad = 2 * _PI * draws[1, each] - _PI
                x_m, y_m = distance_m * math.cos(angle_rad), distance_m * math.sin(angle_rad)
                free = True
                for other in range(self._obstacles_m.shape[0]):
                    least_m = clearance_m + self._obstacles_m[other, 2]
                    free &= not _within(
                        self._obstacles_m[other, 0] - x_m,
                        self._obstacles_m[other, 1] - y_m,
                        least_m,
                    )
                for other in range(placed_m.shape[1]):
                    east_m, north_m = placed_m[world, other, 0], placed_m[world, other, 1]
                    free &= not _within(east_m - x_m, north_m - y_m, clearance_m)
                if free:
                    placed_m[world, robot, 0], placed_m[world, robot, 1] = x_m, y_m
                else:
                    looking[count] = world
                    count += 1
            if count == 0:
                return True
        return False

    def look(self, fleet: Floats, first: int, robot: int, speed_mps: float, reach_m: float) -> None:
        """Lists what a ground robot could touch within `reach_m` at `speed_mps`.

        `fleet` is [robot, 5]: x, y, the velocity east and north, and the speed. The robot's world
        starts at the row `first`. A robot whose pose is NaN is near nothing.
        """
        x_m, y_m, time_s = fleet[robot, 0], fleet[robot, 1], reach_m / speed_mps
        self.count = 0
        for each in range(self._obstacles_m.shape[0]):
            east_m, north_m = self._obstacles_m[each, 0] - x_m, self._obstacles_m[each, 1] - y_m
            contact_m = self._obstacles_m[each, 2] + self._room_m
            if _within(east_m, north_m, contact_m + reach_m):
                self._add(east_m, north_m, 0.0, 0.0, contact_m)
        for each in range(self._wheeled.shape[0]):
            other = first + self._wheeled[each]
            east_m, north_m, its_mps = fleet[other, 0] - x_m, fleet[other, 1] - y_m, fleet[other, 4]
            contact_m = self._robot_radius_m + self._room_m
            contact_m += _SWERVE_S * max(its_mps - _NIMBLE_MPS, 0.0)
            if _within(east_m, north_m, contact_m + reach_m + time_s * its_mps) and other != robot:
                self._add(east_m, north_m, fleet[other, 2], fleet[other, 3], contact_m)

    def moves(self, neighbour: int) -> bool:
        return self.near[neighbour, 2] != 0 or self.near[neighbour, 3] != 0

    def cast(
        self, x_m: float, y_m: float, east: float, north: float, speed_mps: float
    ) -> tuple[float, float]:
        """A ray's free length, and what that would be if only the fixed things were there.

        It goes from that place along the unit vector (east, north).
        """
        free_m = fixed_m = self._to_edge_m(x_m, y_m, east, north)
        for each in range(self.count):
            if self.moves(each):
                free_m = self._to_contact_m(each, east, north, speed_mps, free_m)
            else:
                fixed_m = self._to_contact_m(each, east, north, speed_mps, fixed_m)
        return min(free_m, fixed_m), fixed_m

    def _to_edge_m(self, x_m: float, y_m: float, east: float, north: float) -> float:
        outward_m = x_m * east + y_m * north
        room_m2 = self.inner_radius_m * self.inner_radius_m - (x_m * x_m + y_m * y_m)
        return max(math.sqrt(max(outward_m * outward_m + room_m2, 0.0)) - outward_m, 0.0)

    def _to_contact_m(
        self, neighbour: int, east: float, north: float, speed_mps: float, free_m: float
    ) -> float:
        """Cuts a ray's `free_m` to the first contact, if the neighbour holds its velocity."""
        x_m, y_m = self.near[neighbour, 0], self.near[neighbour, 1]
        east_mps = speed_mps * east - self.near[neighbour, 2]
        north_mps = speed_mps * north - self.near[neighbour, 3]
        approach = x_m * east_mps + y_m * north_mps
        # What comes from behind is the other robot's to avoid: braking for it would not help.
        if not (approach > 0 and x_m * east + y_m * north > 0):
            return free_m
        closing_squared = east_mps * east_mps + north_mps * north_mps
        clear_m2 = x_m * x_m + y_m * y_m - self.near[neighbour, 4] * self.near[neighbour, 4]
        discriminant = approach * approach - closing_squared * clear_m2
        if not discriminant > 0:
            return free_m
        contact_s = (approach - math.sqrt(discriminant)) / closing_squared
        return min(free_m, max(contact_s, 0.0) * speed_mps)

    def _add(
        self, east_m: float, north_m: float, east_mps: float, north_mps: float, contact_m: float
    ) -> None:
        row = self.count
        self.near[row, 0], self.near[row, 1], self.near[row, 4] = east_m, north_m, contact_m
        self.near[row, 2], self.near[row, 3] = east_mps, north_mps
        self.count += 1


def _within(east_m: float, north_m: float, distance_m: float) -> bool:
    return east_m * east_m + north_m * north_m <= distance_m * distance_m
