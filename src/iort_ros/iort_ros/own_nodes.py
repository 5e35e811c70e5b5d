"""The fleet's side of a simulated robot that the user's own node drives."""

from functools import partial
from typing import Any

import numpy as np
from rclpy.node import Node
from rclpy.time import Time
from transforms3d.euler import euler2quat

from iort.fleet import rotated
from iort.simulated.own_commands import OwnCommands
from iort.slot import Poses
from iort.units import wrap_rad
from iort_ros import topics


def hear_own_nodes(node: Node, scenario: Any) -> OwnCommands:
    commands = OwnCommands(scenario)

    def hear(robot: int, message: Any) -> None:
        linear, angular = message.twist.linear, message.twist.angular
        commands.hear(robot, np.array([linear.x, linear.y, linear.z]), angular.z)

    for name, robot in commands.robots.items():
        topics.CMD_VEL.of(name).overhear(node, partial(hear, robot))
    return commands


class KinematicOdometry:
    """`<robot>/odom` for those robots, as Gazebo would publish it."""

    def __init__(self, node: Node, robots: dict[str, int]) -> None:
        self._publishers = {i: topics.ODOM.of(name).publisher(node) for name, i in robots.items()}
        self._last: Poses | None = None

    def publish(self, poses: Poses) -> None:
        last, self._last = self._last or poses, poses
        for robot, publisher in self._publishers.items():
            odometry, yaw_rad = topics.ODOM.type(), poses.yaw_rad[robot]
            odometry.header.stamp = Time(nanoseconds=round(poses.time_s * 1e9)).to_msg()
            odometry.header.frame_id = "map"
            odometry.child_frame_id = f"{poses.robot[robot]}/base_link"
            place, turn = odometry.pose.pose.position, odometry.pose.pose.orientation
            place.x, place.y, place.z = poses.position_m[robot].tolist()
            turn.w, turn.x, turn.y, turn.z = euler2quat(0, 0, yaw_rad).tolist()
            linear, angular = odometry.twist.twist.linear, odometry.twist.twist.angular
            linear.x, linear.y, linear.z = rotated(poses.velocity_mps[robot], -yaw_rad).tolist()
            turned_rad = float(wrap_rad(yaw_rad - last.yaw_rad[robot]))
            angular.z = turned_rad / max(poses.time_s - last.time_s, 1e-9)
            publisher.publish(odometry)
