# cython: annotation_typing=False, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, infer_types=True
"""Collision avoidance among ruins, other robots and the edge of open ground.

A robot with anything in its way casts a fan of rays, and takes the clear one that is nearest to its
desired heading. Its speed is at most `sqrt(2 * braking * free length)` on each ray that it is about
to turn through. Robots are numbered through all the worlds of a batch.
"""

import math

import numpy as np

from iort.core.arrays import Bools, Floats
from iort.mobility import drive
from iort.mobility.ground import MARGIN_M, Ground
from iort.scenario.sections import Limits

_SIDE_RAD = np.array([0.06, 0.13, 0.22, 0.35, 0.5, 0.75, 1.0, 1.3, 1.6, 2.1, 2.6])
# Turns from the present course. Ray 0 stands for the desired heading, and ray 1 is that course.
_RAYS_RAD = np.concatenate([[0.0, 0.0], -_SIDE_RAD, _SIDE_RAD, [np.pi]])
_RAYS, _RIGHT, _LEFT = len(_RAYS_RAD), 2, 2 + len(_SIDE_RAD)  # the first ray of each side
_SWEEP_RAD = 0.5  # the most that one command turns a robot under way
_BLOCKED_COST_RAD = 8.0  # a ray blocked at once is worse than any detour
_SWEEP_COST_RAD = 30.0
_TURN_COST = 0.3  # favours the present course, so that a robot does not dither
_CREEP_MPS = 0.2  # gives a blocked robot a direction to turn to
_BRAKING_SHARE = 0.6  # of the acceleration limit, leaving the rest for delay
_ALL, _FIXED = 0, 1  # which neighbours stop a ray
_NOT_CAST = -1.0


class Steering:
    def __init__(
        self, radius_m: float, obstacles_m: Floats, grounded: Bools, limits: Limits
    ) -> None:
        """`obstacles_m` is [obstacle, 3]: x, y and radius. `grounded` is [..., robot]."""
        self._robots, self._grounded = grounded.shape[grounded.ndim - 1], grounded.ravel()
        self._ground = Ground(radius_m, obstacles_m, grounded.flat[: self._robots], limits.radius_m)
        self._braking_mps2 = _BRAKING_SHARE * limits.acceleration_mps2
        self._lateral_mps2, self._margin_m = limits.lateral_acceleration_mps2, MARGIN_M
        self._fleet = np.zeros((grounded.size, 5))  # as `Ground.look` takes it
        self._ray_rad, self._cos, self._sin = _RAYS_RAD.copy(), np.cos(_RAYS_RAD), np.sin(_RAYS_RAD)
        # The fan in hand: whose it is, its speed and present course, and each ray's free length.
        self._robot, self._speed_mps, self._east, self._north = 0, 0.0, 1.0, 0.0
        self._lengths_m = np.zeros((2, _RAYS))

    def lookahead_m(self, speed_mps: float) -> float:
        """How far ahead a turn must start: one and a half turning radii, and three seconds more."""
        return (1.5 / self._lateral_mps2 * speed_mps + 3) * speed_mps + self._margin_m

    def steer(
        self, position_m: Floats, velocity_mps: Floats, yaw_rad: Floats, course: Floats
    ) -> None:
        """Makes a safe `course` of the desired one, in place. `Courses` gives its rows.

        Positions and velocities are [robot, 3].
        """
        robots = self._fleet.shape[0]
        if not robots == len(position_m) == len(velocity_mps) == len(yaw_rad) == course.shape[1]:
            raise ValueError(f"steering needs a pose and a course for each of {robots} robots")
        for robot in range(robots):
            east_mps, north_mps = velocity_mps[robot, 0], velocity_mps[robot, 1]
            self._fleet[robot, 0] = position_m[robot, 0]
            self._fleet[robot, 1] = position_m[robot, 1]
            self._fleet[robot, 2], self._fleet[robot, 3] = east_mps, north_mps
            self._fleet[robot, 4] = math.sqrt(east_mps * east_mps + north_mps * north_mps)
        for world in range(robots // self._robots):
            first = world * self._robots
            for robot in range(first, first + self._robots):
                present_rad = yaw_rad[robot] if self._grounded[robot] else course[0, robot]
                turn_rad = drive.wrapped(course[0, robot] - present_rad)
                allowed_mps = course[1, robot]
                next_rad = min(max(turn_rad, -_SWEEP_RAD), _SWEEP_RAD)
                speed_mps = max(self._fleet[robot, 4], allowed_mps, _CREEP_MPS)
                if self._must_avoid(first, robot, present_rad, turn_rad, speed_mps):
                    self._aim(robot, present_rad, turn_rad, speed_mps)
                    best = self._best_ray(robot)
                    next_rad = turn_rad = self._ray_rad[best]
                    safe_mps = self._stoppable_mps(self._free_m(_ALL, best))
                    if self._grounded[robot]:
                        swept_rad = min(max(turn_rad, -_SWEEP_RAD), _SWEEP_RAD)
                        sweeping_mps = self._stoppable_mps(self._least_swept_m(_ALL, swept_rad))
                        safe_mps = min(safe_mps, _CREEP_MPS)
                        if sweeping_mps > _CREEP_MPS:
                            next_rad, safe_mps = swept_rad, sweeping_mps
                    allowed_mps = min(allowed_mps, safe_mps)
                course[0, robot], course[1, robot] = present_rad + turn_rad, allowed_mps
                course[2, robot] = present_rad + next_rad

    def _must_avoid(
        self, first: int, robot: int, present_rad: float, turn_rad: float, speed_mps: float
    ) -> bool:
        """Finds its neighbours. A fixed one that is clear of the whole turn does not count."""
        reach_m = max(self.lookahead_m(speed_mps), speed_mps * speed_mps / (2 * self._braking_mps2))
        self._ground.count = 0
        if self._grounded[robot]:
            self._ground.look(self._fleet, first, robot, speed_mps, reach_m)
        x_m, y_m = self._fleet[robot, 0], self._fleet[robot, 1]
        if math.sqrt(x_m * x_m + y_m * y_m) + reach_m > self._ground.inner_radius_m:
            return True
        for each in range(self._ground.count):
            if self._ground.moves(each):
                return True
            x_m, y_m = self._ground.near[each, 0], self._ground.near[each, 1]
            contact_m = self._ground.near[each, 4]
            aside_rad = drive.wrapped(math.atan2(y_m, x_m) - present_rad - turn_rad / 2)
            half_width_rad = math.asin(contact_m / max(math.sqrt(x_m * x_m + y_m * y_m), contact_m))
            if abs(aside_rad) <= half_width_rad + abs(turn_rad) / 2:
                return True
        return False

    def _aim(self, robot: int, present_rad: float, turn_rad: float, speed_mps: float) -> None:
        """Starts the robot's fan. Few of its rays matter, so each is cast when first needed."""
        self._robot, self._speed_mps = robot, speed_mps
        self._east, self._north = math.cos(present_rad), math.sin(present_rad)
        self._ray_rad[0] = turn_rad
        self._cos[0], self._sin[0] = math.cos(turn_rad), math.sin(turn_rad)
        for ray in range(_RAYS):
            self._lengths_m[_ALL, ray] = _NOT_CAST

    def _free_m(self, kind: int, ray: int) -> float:
        if self._lengths_m[_ALL, ray] == _NOT_CAST:
            self._lengths_m[_ALL, ray], self._lengths_m[_FIXED, ray] = self._ground.cast(
                self._fleet[self._robot, 0],
                self._fleet[self._robot, 1],
                self._east * self._cos[ray] - self._north * self._sin[ray],
                self._east * self._sin[ray] + self._north * self._cos[ray],
                self._speed_mps,
            )
        return self._lengths_m[kind, ray]

    def _best_ray(self, robot: int) -> int:
        """A clear ray is no use to a wheeled robot that would hit something while turning to it.

        Fixed things also count by themselves, or a robot close ahead would hide a ruin beside it.
        """
        wheeled, present_mps = self._grounded[robot], max(self._fleet[robot, 4], 1e-9)
        best, least_rad, lookahead_m = 0, 0.0, self.lookahead_m(self._speed_mps)
        for ray in range(_RAYS):
            off_rad = abs(drive.wrapped(self._ray_rad[ray] - self._ray_rad[0]))
            cost_rad = turn_cost_rad = off_rad + _TURN_COST * abs(self._ray_rad[ray])
            if ray > 0 and cost_rad >= least_rad:
                continue
            cost_rad += _BLOCKED_COST_RAD * max(1 - self._free_m(_ALL, ray) / lookahead_m, 0.0)
            for kind in range(2 if wheeled else 0):
                if ray == 0 or cost_rad < least_rad:
                    swept_mps = self._stoppable_mps(self._least_swept_m(kind, self._ray_rad[ray]))
                    cost_rad += _SWEEP_COST_RAD / 2 * max(1 - swept_mps / present_mps, 0.0)
            if ray == 0 or cost_rad < least_rad:
                best, least_rad = ray, cost_rad
            if ray == 0 and cost_rad == turn_cost_rad:
                break  # nothing is in the way of the desired heading, so no ray is better
        return best

    def _least_swept_m(self, kind: int, until_rad: float) -> float:
        """The least free length on the rays that a turn to `until_rad` passes."""
        least_m = self._free_m(kind, 1)
        if self._ray_rad[0] * (until_rad - self._ray_rad[0]) >= 0:
            least_m = min(least_m, self._free_m(kind, 0))
        ray = _RIGHT if until_rad < 0 else _LEFT
        last = _LEFT if until_rad < 0 else _RAYS
        while ray < last and abs(self._ray_rad[ray]) <= abs(until_rad):
            least_m = min(least_m, self._free_m(kind, ray))
            ray += 1
        return least_m

    def _stoppable_mps(self, free_m: float) -> float:
        return math.sqrt(2 * self._braking_mps2 * free_m)
