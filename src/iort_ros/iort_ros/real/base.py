"""On board: the robot's `cmd_vel`, which is silent unless motion is armed."""

import math
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.node import Node

from iort_ros import topics

_ZEROS_FOR_S = 1.0  # after the last armed command, in case one zero is lost


class Base:
    def __init__(self, node: Node, robot: Any) -> None:
        kind = TwistStamped if robot.cmd_vel_type == "twist_stamped" else Twist
        self.topic = topics.Topic(
            robot.cmd_vel_topic or f"/{robot.name}/cmd_vel", kind, topics.NEWEST
        )
        self._publisher, self._clock = self.topic.publisher(node), node.get_clock()
        self._commanded_s = -math.inf

    def command(self, velocity: tuple[float, ...], now_s: float) -> None:
        self._commanded_s = now_s
        self._publish(*velocity)

    def release(self, now_s: float) -> None:
        """Zero if it was commanded lately, and otherwise nothing: someone else may be driving."""
        if now_s - self._commanded_s < _ZEROS_FOR_S:
            self._publish(0.0, 0.0, 0.0)

    def _publish(self, forward_mps: float, left_mps: float, turn_rad_s: float) -> None:
        message = twist = self.topic.type()
        if isinstance(message, TwistStamped):
            message.header.stamp, message.header.frame_id = self._clock.now().to_msg(), "base_link"
            twist = message.twist
        twist.linear.x, twist.linear.y, twist.angular.z = forward_mps, left_mps, turn_rad_s
        self._publisher.publish(message)
