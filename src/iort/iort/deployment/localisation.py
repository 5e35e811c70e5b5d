"""A robot's pose in `map` from odometry or from a satellite fix, and its frames on `tf`."""

import cmath
import math
from collections import deque
from dataclasses import astuple, dataclass

import numpy as np

from iort.core.arrays import Floats, vectors
from iort.core.state_file import StateFile
from iort.scenario.deployment_keys import Datum
from iort.scenario.keys import Scenario
from iort.scenario.sections import Limits, Robot

_EQUATOR_M = 6_378_137.0  # WGS 84
_ECCENTRICITY_SQUARED = 6.694_379_990_14e-3
_JUMP_RAD = 1.0
_LONGEST_TRUSTED_GAP_S = 0.5  # after a longer silence, a move cannot be told from a reset
_REMEMBER_EVERY_S = 1.0
_ALTERNATION_S = 2.0
_SHARED_TF = "/tf"


@dataclass(frozen=True)
class Pose:
    x_m: float
    y_m: float
    z_m: float
    yaw_rad: float

    @property
    def level_m(self) -> complex:
        return complex(self.x_m, self.y_m)


class Odometer:
    """Maps odometry into `map`, taking its origin to be the robot's start pose.

    After a jump that no longer holds, so the pose is void, even across a restart. `at_start`
    declares that the robot stands on its start pose now, whatever its odometry reads. A simulated
    robot has no `file`.
    """

    def __init__(
        self, robot: Robot, limits: Limits, file: StateFile | None, *, at_start: bool = False
    ) -> None:
        assert robot.start_m is not None
        x_m, y_m = robot.start_m
        self._start = Pose(x_m, y_m, 0.0, math.radians(robot.pose.start_yaw_deg or 0))
        self._jump_m, self._limits, self._file = robot.pose.jump_m, limits, file
        values, damaged = (file.values, file.damaged) if file else ({}, False)
        kept = {} if at_start else values.get("odometry", {"origin": [0, 0, 0, 0]})
        self.void = not at_start and (damaged or bool(kept.get("void")))
        # A simulator may run far ahead between two readings, and nothing is driven by them.
        self._longest_gap_s = _LONGEST_TRUSTED_GAP_S if file else math.inf
        self._origin = Pose(*kept["origin"]) if "origin" in kept else None
        self._last = Pose(*kept["last"]) if "last" in kept else None
        self._remembered, self._last_s, self._remembered_s = self._last, -math.inf, -math.inf
        self._remembered_void = False
        self._jumps_s: deque[float] = deque([-math.inf] * 4, maxlen=4)

    def alternates(self, now_s: float) -> bool:
        """A reset is one jump. Readings from two bases on one topic jump to and fro."""
        return now_s - self._jumps_s[0] < _ALTERNATION_S

    def in_map(self, reading: Pose, now_s: float) -> Pose | None:
        """Returns the reading as a pose in `map`, or None once the odometry is void."""
        origin = self._origin = self._origin or reading
        if self._jumped(reading, now_s):
            self.void = True
            self._jumps_s.append(now_s)
        self._last, self._last_s = reading, now_s
        if self.void:
            return None
        turn_rad = self._start.yaw_rad - origin.yaw_rad
        level_m = self._start.level_m + (reading.level_m - origin.level_m) * cmath.rect(1, turn_rad)
        return Pose(
            level_m.real, level_m.imag, reading.z_m - origin.z_m, reading.yaw_rad + turn_rad
        )

    def save(self, now_s: float) -> None:
        """Saves the last reading, but seldom and never at rest, to spare a robot's flash memory."""
        last, before = self._last, self._remembered
        if last is None or self._origin is None or self._file is None:
            return
        moved = before is None or abs(last.level_m - before.level_m) > self._jump_m / 2
        turned = before is not None and _turn_rad(last, before) > _JUMP_RAD / 2
        due = (moved or turned) and not self.void and now_s > self._remembered_s + _REMEMBER_EVERY_S
        if due or self.void != self._remembered_void:
            self._remembered, self._remembered_s, self._remembered_void = last, now_s, self.void
            poses = {"origin": self._origin, "last": last}
            kept = {name: list(vars(pose).values()) for name, pose in poses.items()}
            self._file.update(odometry={**kept, "void": self.void})

    def _jumped(self, reading: Pose, now_s: float) -> bool:
        if self._last is None:
            return False
        elapsed_s = min(now_s - self._last_s, self._longest_gap_s)
        unexplained_m = (
            abs(reading.level_m - self._last.level_m) - self._limits.max_speed_mps * elapsed_s
        )
        unexplained_rad = _turn_rad(reading, self._last) - self._limits.turn_rate_rad_s * elapsed_s
        return unexplained_m > self._jump_m or unexplained_rad > _JUMP_RAD


def _turn_rad(one: Pose, other: Pose) -> float:
    return abs(math.remainder(one.yaw_rad - other.yaw_rad, math.tau))


def tf_frames(robot: Robot, scenario: Scenario) -> list[tuple[str, str]]:
    """The topics on which the robot's frame is looked for, each with that frame, in order.

    On the shared topic a frame counts only if it cannot be another robot's.
    """
    keys, prefixed = robot.pose, f"{robot.name}/base_link"
    own_topic = keys.topic or f"/{robot.name}/tf"
    if keys.base_frame:
        sharing = sum(each.pose.base_frame == keys.base_frame for each in scenario.fleet.robots)
        shared = [(_SHARED_TF, keys.base_frame)] if sharing == 1 and not keys.topic else []
        return [(own_topic, keys.base_frame), *shared]
    own = [] if own_topic == _SHARED_TF else [(own_topic, "base_link"), (own_topic, prefixed)]
    return own + [(_SHARED_TF, prefixed)] * (keys.topic in (None, _SHARED_TF))


def east_north_up(fix: Datum, origin: Datum) -> Pose:
    """A fix in the plane that touches the ellipsoid at `origin`. It has no heading."""
    east_m, north_m, up_m = tangent_plane_m(np.array(astuple(fix)), origin).tolist()
    return Pose(east_m, north_m, up_m, 0.0)


def tangent_plane_m(fixes: Floats, origin: Datum) -> Floats:
    """[..., 3]: east, north and up, from [..., 3] latitudes, longitudes and altitudes."""
    latitude, longitude = np.radians((origin.latitude_deg, origin.longitude_deg))
    east = np.array([-math.sin(longitude), math.cos(longitude), 0])
    up = _outward(latitude, longitude)
    offset_m = _earth_centred_m(fixes) - _earth_centred_m(np.array(astuple(origin)))
    return offset_m @ np.array([east, np.cross(up, east), up]).T


def _outward(latitude: Floats, longitude: Floats) -> Floats:
    level = np.cos(latitude)
    return vectors(level * np.cos(longitude), level * np.sin(longitude), np.sin(latitude))


def _earth_centred_m(fixes: Floats) -> Floats:
    latitude, longitude = np.radians(fixes[..., 0]), np.radians(fixes[..., 1])
    normal_m = _EQUATOR_M / np.sqrt(1 - _ECCENTRICITY_SQUARED * np.sin(latitude) ** 2)
    radii_m = vectors(normal_m, normal_m, normal_m * (1 - _ECCENTRICITY_SQUARED))
    return (radii_m + fixes[..., 2:]) * _outward(latitude, longitude)
