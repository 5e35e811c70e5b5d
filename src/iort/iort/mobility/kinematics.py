"""Turns motion in `map` into each kind of robot's own command, and integrates it.

A ground robot is a unicycle with a proportional heading controller. Each slot is an Euler step:

    yaw += turn rate * slot_s
    position += rotated(linear velocity, yaw) * slot_s
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from iort.core.arrays import Bools, Floats, clipped, vectors
from iort.core.slot import Motion, Poses
from iort.core.units import cos_and_sin
from iort.mobility.drive import Drive
from iort.scenario.sections import Kind, Limits

_DRIVING_ERROR_RAD = 0.35  # a wheeled carrier that is further off course only turns
_BRAKING_SHARE = 0.7  # of the acceleration; the rest makes up for the drive's delay
_LANE_TOLERANCE_M = 0.005  # and it does not turn for a target this little to its side


@dataclass(frozen=True, kw_only=True)
class Roster:
    """The robots of a run, as they start. The poses may have leading axes of worlds."""

    kind: tuple[Kind, ...]
    start: Poses
    limits: Limits

    def of_kind(self, kind: Kind) -> Bools:
        """[..., robot]."""
        return np.full(self.start.yaw_rad.shape, np.array(self.kind) == kind)


@dataclass(frozen=True)
class Command:
    """What goes on `cmd_vel`: in each robot's own frame, x forward and z up."""

    linear_mps: Floats  # [robot, 3]; in a batch, the robots of each world in turn
    turn_rad_s: Floats  # [robot]


def rotated(vector: Floats, yaw_rad: Floats) -> Floats:
    """`vector` [..., 3], turned about z."""
    cos, sin = cos_and_sin(yaw_rad)
    x, y, z = vector[..., 0], vector[..., 1], vector[..., 2]
    return vectors(cos * x - sin * y, sin * x + cos * y, z)


def rows(vector: Floats) -> Floats:
    """[robot, 3] from [..., robot, 3], as the compiled loops take it."""
    vector = np.asarray(vector, float)
    return vector if vector.ndim == 2 else vector.reshape(-1, 3)


class Driver:
    """Makes `cmd_vel` commands. Drones and carriers are holonomic, and a ground robot is not.

    Nor is a carrier that is `wheeled` [robot]: one with a differential drive.
    """

    def __init__(self, roster: Roster, slot_s: float, wheeled: Bools | None = None) -> None:
        self.drive = Drive(roster.of_kind("ugv"), roster.of_kind("drone"), roster.limits, slot_s)
        self._wheeled = np.flatnonzero(
            [] if wheeled is None else wheeled & roster.of_kind("carrier")
        )
        self._limits = roster.limits
        self._slot_s = slot_s

    def command(self, poses: Poses, motion: Motion, speed_step_mps: float = np.inf) -> Command:
        """A ground robot's speed changes by at most `speed_step_mps`."""
        linear_mps, turn_rad_s = self.drive.command(
            rows(poses.position_m),
            rows(poses.velocity_mps),
            np.asarray(poses.yaw_rad, float).ravel(),
            rows(motion.velocity_mps),
            rows(motion.target_m),
            speed_step_mps,
        )
        command = Command(linear_mps, turn_rad_s)
        if len(self._wheeled):
            self._keep_to_the_lane(command, poses)
        return command

    def _keep_to_the_lane(self, command: Command, poses: Poses) -> None:
        """Racks leave no room for an arc: a wheeled carrier turns on the spot, and may reverse.

        It keeps to the fleet's acceleration, so as not to tip, and can always stop at its target.
        """
        robots, limits, slot_s = self._wheeled, self._limits, self._slot_s
        forward_mps, left_mps, _ = command.linear_mps[robots].T
        error_rad = np.arctan2(np.where(forward_mps < 0, -left_mps, left_mps), np.abs(forward_mps))
        error_rad *= np.abs(left_mps) * slot_s > _LANE_TOLERANCE_M
        step_mps = limits.acceleration_mps2 * slot_s
        stoppable_mps = np.sqrt(2 * _BRAKING_SHARE * step_mps * np.abs(forward_mps))
        aligned = np.maximum(0, 1 - np.square(error_rad / _DRIVING_ERROR_RAD))
        wanted_mps = aligned * clipped(forward_mps, -stoppable_mps, stoppable_mps)
        present_mps = rotated(poses.velocity_mps[robots], -poses.yaw_rad[robots])[:, 0]
        command.linear_mps[robots] = 0
        command.linear_mps[robots, 0] = clipped(
            wanted_mps, present_mps - step_mps, present_mps + step_mps
        )
        command.turn_rad_s[robots] = clipped(
            self.drive.gain_per_s * error_rad, -limits.turn_rate_rad_s, limits.turn_rate_rad_s
        )


def _moves(poses: Poses, motion: Motion) -> bool:
    """Whether any robot is under way, or is asked to move."""
    if np.count_nonzero(poses.velocity_mps) or np.count_nonzero(motion.velocity_mps):
        return True
    return bool(np.count_nonzero(np.isnan(motion.target_m)) < motion.target_m.size)


class KinematicFleet:
    """Robots without physics: they do as commanded, within a ground robot's acceleration."""

    def __init__(self, roster: Roster, slot_s: float) -> None:
        self.poses = roster.start
        self._driver = Driver(roster, slot_s)
        self._slot_s = slot_s
        self._speed_step_mps = roster.limits.acceleration_mps2 * slot_s
        self._steps = 0

    def step(
        self, motion: Motion, overrule: Callable[[Poses, Command], None] | None = None
    ) -> Poses:
        """Advances one slot. `overrule` may change the command in place first."""
        poses = self.poses
        self._steps += 1
        if not (overrule or _moves(poses, motion)):
            self.poses = replace(poses, time_s=self._steps * self._slot_s)
            return self.poses
        command = self._driver.command(poses, motion, self._speed_step_mps)
        if overrule:
            overrule(poses, command)
        position_m, velocity_mps, yaw_rad = self._driver.drive.advance(
            rows(poses.position_m), poses.yaw_rad.ravel(), command.linear_mps, command.turn_rad_s
        )
        self.poses = Poses(
            time_s=self._steps * self._slot_s,
            robot=poses.robot,
            position_m=position_m.reshape(poses.position_m.shape),
            velocity_mps=velocity_mps.reshape(poses.position_m.shape),
            yaw_rad=yaw_rad.reshape(poses.yaw_rad.shape),
        )
        return self.poses
