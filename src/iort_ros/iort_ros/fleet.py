"""The `fleet` node: talks to robots through `<robot>/odom` and `<robot>/cmd_vel`."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
from transforms3d.euler import quat2euler

from iort.fleet import Command, Driver
from iort.slot import Motion, Poses
from iort_ros import topics
from iort_ros.node import ScenarioNode
from iort_ros.own_nodes import hear_own_nodes
from iort_ros.pose_board import PoseBoard
from iort_ros.process import run_alone
from iort_ros.wire import from_message, to_message

STALE_SLOTS = 3  # a robot is stopped once this many slots pass with no motion


class FleetNode(ScenarioNode):
    """Odometry is in `map` and comes once a slot, as the generated world publishes it."""

    def __init__(self, **options: Any) -> None:
        super().__init__("fleet", **options)
        roster = self.setting.roster(self.scenario)
        robots = roster.start.robot
        self._driver = Driver(roster, self.scenario.slot_s)
        self._board = PoseBoard(roster.start, self.scenario.slot_s)
        self._newest: Poses | None = None
        self._slots_without_motion = 0
        self._standstill = Command(np.zeros((len(robots), 3)), np.zeros(len(robots)))
        self._poses = topics.POSES.publisher(self)
        self._commands = [topics.CMD_VEL.of(robot).publisher(self) for robot in robots]
        self._own = hear_own_nodes(self, self.scenario)
        self._ours = [i for i, robot in enumerate(robots) if robot not in self._own.robots]
        self._twist = topics.CMD_VEL.type()
        # Best-effort, because acknowledging every robot's odometry is a large part of its cost.
        for index, robot in enumerate(robots):
            topics.ODOM.of(robot).overhear(self, partial(self._on_odometry, index))
        topics.MOTION.subscribe(self, self._on_motion)

    def _on_odometry(self, index: int, odometry: Any) -> None:
        board, stamp = self._board, odometry.header.stamp
        place, turn = odometry.pose.pose.position, odometry.pose.pose.orientation
        time_s, position_m = stamp.sec + stamp.nanosec / 1e9, (place.x, place.y, place.z)
        if time_s <= board.time_s[index]:
            return
        # Gazebo's own twist is a mean over ten steps, which lags and starts with a spike.
        elapsed_s = time_s - board.time_s[index]
        board.velocity_mps[index] = (position_m - board.position_m[index]) / elapsed_s
        board.time_s[index], board.position_m[index] = time_s, position_m
        board.yaw_rad[index] = quat2euler((turn.w, turn.x, turn.y, turn.z))[2]
        if (poses := board.take()) is None:
            return
        self._newest, self._twist.header.stamp = poses, stamp
        self._poses.publish(to_message(poses, topics.POSES.type))
        self._slots_without_motion += 1
        if self._slots_without_motion > STALE_SLOTS:
            self._send(self._standstill, self._ours)
        if stale := self._own.pass_slot():
            self._send(self._standstill, stale)

    def _on_motion(self, message: Any) -> None:
        if self._newest is not None and tuple(message.robot) == self._newest.robot:
            self._slots_without_motion = 0
            self._send(
                self._driver.command(self._newest, from_message(message, Motion)), self._ours
            )

    def _send(self, command: Command, robots: Iterable[int]) -> None:
        linear, angular = self._twist.twist.linear, self._twist.twist.angular
        rows = np.column_stack([command.linear_mps, command.turn_rad_s]).tolist()
        for robot in robots:
            linear.x, linear.y, linear.z, angular.z = rows[robot]
            self._commands[robot].publish(self._twist)

    def destroy_node(self) -> None:
        # Gazebo's drives have no timeout of their own.
        self._send(self._standstill, range(len(self._commands)))
        super().destroy_node()


def main() -> None:
    run_alone(FleetNode)
