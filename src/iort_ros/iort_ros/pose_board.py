"""Keeps each robot's newest pose, and releases them together once all have advanced a slot."""

from dataclasses import replace

import numpy as np

from iort.core.slot import Poses


class PoseBoard:
    def __init__(self, start: Poses, slot_s: float) -> None:
        self._robots = robots = start.robot
        self._index = {name: index for index, name in enumerate(robots)}
        self._half_slot_s = slot_s / 2
        self._taken_s = -np.inf
        self.time_s = np.full(len(robots), -np.inf)
        self.position_m = start.position_m.copy()
        self.velocity_mps = np.zeros((len(robots), 3))
        self.yaw_rad = np.zeros(len(robots))

    def merge(self, poses: Poses) -> None:
        """Raises `ValueError`, and changes nothing, if `poses` makes no sense."""
        if unknown := set(poses.robot) - self._index.keys():
            raise ValueError(f"the scenario has no robot called {min(unknown)}")
        rows = [self._index[name] for name in poses.robot]
        given = (poses.position_m, poses.velocity_mps, poses.yaw_rad)
        if [array.shape for array in given] != [(len(rows), 3), (len(rows), 3), (len(rows),)]:
            raise ValueError("the arrays do not match the number of robots")
        if not all(np.isfinite(values).all() for values in (*given, poses.time_s)):
            raise ValueError("a value is not finite")
        self.time_s[rows] = poses.time_s
        self.position_m[rows], self.velocity_mps[rows], self.yaw_rad[rows] = given

    def take(self) -> Poses | None:
        # Judging by the oldest pose lets robots fall back in step after a lost message.
        oldest_s = float(self.time_s.min())
        if oldest_s <= self._taken_s + self._half_slot_s:
            return None
        self._taken_s = oldest_s
        return self._copy(oldest_s)

    def aged(self, now_s: float) -> Poses:
        """Returns the newest poses, however old, with the age of each."""
        return replace(self._copy(now_s), pose_age_s=now_s - self.time_s)

    def _copy(self, time_s: float) -> Poses:
        return Poses(
            time_s=time_s,
            robot=self._robots,
            position_m=self.position_m.copy(),
            velocity_mps=self.velocity_mps.copy(),
            yaw_rad=self.yaw_rad.copy(),
        )
