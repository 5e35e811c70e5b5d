"""Turns motion in `map` into each kind of robot's own command, and integrates it."""

from dataclasses import dataclass

import numpy as np

from iort.arrays import Bools, Floats
from iort.scenario.keys import Kind
from iort.scenario.schema import key
from iort.slot import Motion, Poses
from iort.units import wrap_rad

# Closes a heading error in about 0.4 s, which the turn's acceleration limit can follow.
_HEADING_GAIN_PER_S = 2.5


@dataclass(frozen=True, kw_only=True)
class Limits:
    radius_m: float = key("A circle that holds the robot.", 1.1, exclusiveMinimum=0, maximum=50)
    max_speed_mps: float = key("No command is faster.", 25.0, exclusiveMinimum=0, maximum=100)
    acceleration_mps2: float = key("Along the ground robot's path.", 3.0, exclusiveMinimum=0)
    lateral_acceleration_mps2: float = key("In a turn, so as not to tip.", 4.0, exclusiveMinimum=0)
    turn_rate_rad_s: float = key("The fastest turn.", 1.5, exclusiveMinimum=0)


@dataclass(frozen=True, kw_only=True)
class Roster:
    """The robots of a run, as they start."""

    kind: tuple[Kind, ...]
    start: Poses
    limits: Limits

    def of_kind(self, kind: Kind) -> Bools:
        return np.array(self.kind) == kind


@dataclass(frozen=True)
class Command:
    """What goes on `cmd_vel`: in each robot's own frame, x forward and z up."""

    linear_mps: Floats  # [..., robot, 3]
    turn_rad_s: Floats  # [..., robot]


def rotated(vector: Floats, yaw_rad: Floats) -> Floats:
    """`vector` [..., 3], turned about z."""
    cos, sin = np.cos(yaw_rad), np.sin(yaw_rad)
    x, y, z = vector[..., 0], vector[..., 1], vector[..., 2]
    return np.stack([cos * x - sin * y, sin * x + cos * y, z], axis=-1)


class Driver:
    """Drones and carriers fly or slide any way at once. A ground robot must turn first."""

    def __init__(self, roster: Roster, slot_s: float) -> None:
        self.differential = roster.of_kind("ugv")
        self._flying = roster.of_kind("drone")
        self._limits = roster.limits
        self._slot_s = slot_s

    def command(self, poses: Poses, motion: Motion) -> Command:
        to_target_mps = (motion.target_m - poses.position_m) / self._slot_s
        wanted_mps = np.where(np.isnan(to_target_mps), motion.velocity_mps, to_target_mps)
        wanted_mps[..., 2] *= self._flying
        speed_mps = np.linalg.norm(wanted_mps, axis=-1)
        allowed_mps = np.minimum(speed_mps, self._limits.max_speed_mps)
        scale = allowed_mps / np.maximum(speed_mps, 1e-12)
        linear_mps = rotated(wanted_mps * scale[..., None], -poses.yaw_rad)

        error_rad = np.arctan2(linear_mps[..., 1], linear_mps[..., 0]) * (speed_mps > 0)
        present_mps = np.maximum(np.linalg.norm(poses.velocity_mps, axis=-1), 1e-12)
        fastest_rad_s = np.minimum(
            self._limits.turn_rate_rad_s, self._limits.lateral_acceleration_mps2 / present_mps
        )
        gain_per_s = min(_HEADING_GAIN_PER_S, 1 / self._slot_s)
        turn_rad_s = np.clip(gain_per_s * error_rad, -fastest_rad_s, fastest_rad_s)
        # Full speed up to 60 degrees off course; from 90 degrees, a turn on the spot.
        forward_mps = allowed_mps * np.clip(2 * np.cos(error_rad), 0, 1)
        linear_mps[..., 0] = np.where(self.differential, forward_mps, linear_mps[..., 0])
        linear_mps[..., 1] *= ~self.differential
        return Command(linear_mps, turn_rad_s * self.differential)


class KinematicFleet:
    """Robots without physics: they do as commanded, within a ground robot's acceleration."""

    def __init__(self, roster: Roster, slot_s: float) -> None:
        self.poses = roster.start
        self._driver = Driver(roster, slot_s)
        self._slot_s = slot_s
        self._speed_step_mps = roster.limits.acceleration_mps2 * slot_s
        self._steps = 0

    def step(self, motion: Motion) -> Poses:
        poses = self.poses
        command = self._driver.command(poses, motion)
        linear_mps, step_mps = command.linear_mps, self._speed_step_mps
        present_mps = np.linalg.norm(poses.velocity_mps, axis=-1)
        reachable_mps = np.clip(linear_mps[..., 0], present_mps - step_mps, present_mps + step_mps)
        np.copyto(linear_mps[..., 0], reachable_mps, where=self._driver.differential)
        yaw_rad = wrap_rad(poses.yaw_rad + command.turn_rad_s * self._slot_s)
        velocity_mps = rotated(linear_mps, yaw_rad)
        self._steps += 1
        self.poses = Poses(
            time_s=self._steps * self._slot_s,
            robot=poses.robot,
            position_m=poses.position_m + velocity_mps * self._slot_s,
            velocity_mps=velocity_mps,
            yaw_rad=yaw_rad,
        )
        return self.poses
