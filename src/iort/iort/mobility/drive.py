# cython: annotation_typing=False, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, infer_types=True
"""Each robot's way from a course to a velocity, from that to a command, and on to its next pose.

Robots are numbered through all the worlds of a batch, and vectors are [robot, 3].
"""

import math

import numpy as np

from iort.core.arrays import Bools, Floats
from iort.mobility.keys import GaussMarkovKeys
from iort.scenario.sections import Limits

# Closes a heading error in about 0.4 s, which the turn's acceleration limit can follow.
_HEADING_GAIN_PER_S = 2.5
_PI = np.pi


def wrapped(angle_rad: float) -> float:
    """The same direction, in [-pi, pi)."""
    if -_PI <= angle_rad < _PI:
        return angle_rad
    return angle_rad - 2 * _PI * ((angle_rad / (2 * _PI) + 0.5) // 1)


class Courses:
    """A course is [4, robot]: the heading to turn to, the speed, the heading now, and the climb.

    `desired` gives one, steering changes its first three rows, and `velocity_mps` takes it.
    """

    def __init__(
        self,
        keys: GaussMarkovKeys,
        slot_s: float,
        limits: Limits,
        grounded: Bools,
        wandering: Floats,
    ) -> None:
        """The caller moves `wandering` [2, 3, robot]: speed, heading, altitude, and their means."""
        self._grounded, self._wandering = grounded.ravel(), wandering
        self._horizon_s, self._max_speed_mps = max(keys.step_s, slot_s), limits.max_speed_mps
        self._climb_mps = keys.climb_share * keys.speed_mps
        self._low_m, self._high_m = keys.min_altitude_m, keys.max_altitude_m

    def desired(self, position_m: Floats, desired_mps: Floats) -> Floats:
        """A robot whose row of `desired_mps` is NaN wanders. One of unknown position stands."""
        robots = self._grounded.shape[0]
        if not robots == len(position_m) == len(desired_mps):
            raise ValueError(f"a course needs a place and a velocity for each of {robots} robots")
        course = result = np.empty((4, robots))
        for robot in range(robots):
            east, north, up = desired_mps[robot, 0], desired_mps[robot, 1], desired_mps[robot, 2]
            altitude_m = position_m[robot, 2]
            if math.isnan(east) and math.isnan(north) and math.isnan(up):
                speed_mps, heading_rad = self._wandering[0, 0, robot], self._wandering[0, 1, robot]
                up = (self._wandering[0, 2, robot] - altitude_m) / self._horizon_s
                up = min(max(up, -self._climb_mps), self._climb_mps)
            else:
                east, north, up = _known(east), _known(north), _known(up)
                speed_mps, heading_rad = math.hypot(east, north), math.atan2(north, east)
            up = max(up, (self._low_m - altitude_m) / self._horizon_s)
            up = min(up, (self._high_m - altitude_m) / self._horizon_s)
            course[0, robot] = course[2, robot] = heading_rad
            course[1, robot] = min(max(speed_mps, 0.0), self._max_speed_mps)
            course[3, robot] = 0.0 if self._grounded[robot] else up
            if not math.isfinite(position_m[robot, 0] + position_m[robot, 1] + altitude_m):
                course[1, robot] = course[3, robot] = 0.0  # steering could see nothing in its way
        return result

    def velocity_mps(self, course: Floats) -> Floats:
        velocity_mps = result = np.empty((self._grounded.shape[0], 3))
        for robot in range(self._grounded.shape[0]):
            # One that is turned back takes the new course as its own, or a corner would trap it.
            if abs(wrapped(course[0, robot] - self._wandering[0, 1, robot])) > _PI / 2:
                self._wandering[0, 1, robot] = self._wandering[1, 1, robot] = course[0, robot]
            speed_mps, heading_rad = course[1, robot], course[2, robot]
            velocity_mps[robot, 0] = speed_mps * math.cos(heading_rad)
            velocity_mps[robot, 1] = speed_mps * math.sin(heading_rad)
            velocity_mps[robot, 2] = course[3, robot]
        return result


class Drive:
    """A differential robot is a unicycle with a proportional heading controller."""

    def __init__(self, differential: Bools, flying: Bools, limits: Limits, slot_s: float) -> None:
        self._differential, self._flying = differential.ravel(), flying.ravel()
        self._slot_s, self._max_speed_mps = slot_s, limits.max_speed_mps
        self._turn_rad_s = limits.turn_rate_rad_s
        self._lateral_mps2 = limits.lateral_acceleration_mps2
        self.gain_per_s = min(_HEADING_GAIN_PER_S, 1 / slot_s)

    def command(
        self,
        position_m: Floats,
        velocity_mps: Floats,
        yaw_rad: Floats,
        wanted_mps: Floats,
        target_m: Floats,
        speed_step_mps: float,
    ) -> tuple[Floats, Floats]:
        """The velocity in each robot's own frame, and its turn rate.

        A differential robot's speed changes by at most `speed_step_mps`.
        """
        robots = self._flying.shape[0]
        posed = robots == len(position_m) == len(velocity_mps) == len(yaw_rad)
        if not (posed and robots == len(wanted_mps) == len(target_m)):
            raise ValueError(f"a command needs a pose and a motion for each of {robots} robots")
        linear_mps = linear = np.empty((robots, 3))
        turn_rad_s = turn = np.zeros(robots)
        for robot in range(robots):
            for axis in range(3):
                linear_mps[robot, axis] = wanted_mps[robot, axis]
                if not math.isnan(target_m[robot, axis]):
                    way_m = target_m[robot, axis] - position_m[robot, axis]
                    linear_mps[robot, axis] = way_m / self._slot_s
            yaw, east, north = yaw_rad[robot], linear_mps[robot, 0], linear_mps[robot, 1]
            cos, sin = math.cos(yaw), math.sin(yaw)
            forward, left = cos * east + sin * north, cos * north - sin * east
            up = linear_mps[robot, 2] * self._flying[robot]
            speed_mps = _length(forward, left, up)
            allowed_mps = min(speed_mps, self._max_speed_mps)
            share = allowed_mps / max(speed_mps, 1e-12)
            forward, left, up = share * forward, share * left, share * up
            if self._differential[robot]:
                present_mps = _length(
                    velocity_mps[robot, 0], velocity_mps[robot, 1], velocity_mps[robot, 2]
                )
                fastest_rad_s = min(self._turn_rad_s, self._lateral_mps2 / max(present_mps, 1e-12))
                rate_rad_s = self.gain_per_s * math.atan2(left, forward) if speed_mps else 0.0
                turn_rad_s[robot] = min(max(rate_rad_s, -fastest_rad_s), fastest_rad_s)
                # Full speed up to 60 degrees off course; from 90 degrees, a turn on the spot.
                forward, left = min(max(2 * forward, 0.0), allowed_mps), 0.0
                forward = max(forward, present_mps - speed_step_mps)
                forward = min(forward, present_mps + speed_step_mps)
            linear_mps[robot, 0], linear_mps[robot, 1], linear_mps[robot, 2] = forward, left, up
        return linear, turn

    def advance(
        self, position_m: Floats, yaw_rad: Floats, linear_mps: Floats, turn_rad_s: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """The position, velocity and yaw after one slot of what `command` returned."""
        robots = self._flying.shape[0]
        next_m = position = np.empty((robots, 3))
        velocity_mps = velocity = np.empty((robots, 3))
        next_rad = yaws = np.empty(robots)
        for robot in range(robots):
            yaw = next_rad[robot] = wrapped(yaw_rad[robot] + turn_rad_s[robot] * self._slot_s)
            cos, sin = math.cos(yaw), math.sin(yaw)
            velocity_mps[robot, 0] = cos * linear_mps[robot, 0] - sin * linear_mps[robot, 1]
            velocity_mps[robot, 1] = sin * linear_mps[robot, 0] + cos * linear_mps[robot, 1]
            velocity_mps[robot, 2] = linear_mps[robot, 2]
            for axis in range(3):
                step_m = velocity_mps[robot, axis] * self._slot_s
                next_m[robot, axis] = position_m[robot, axis] + step_m
        return position, velocity, yaws


def _known(value: float) -> float:
    return 0.0 if math.isnan(value) else value


def _length(x: float, y: float, z: float) -> float:
    return math.sqrt(x * x + y * y + z * z)
