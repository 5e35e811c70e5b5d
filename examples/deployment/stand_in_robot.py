"""A differential robot that knows nothing of iort: it only has `odom` and `cmd_vel`.

Use it to rehearse a deployment with no hardware. Like a careless base, it has no command timeout.
"""

import argparse
import cmath
import json
import math
import random
import time
from contextlib import suppress
from typing import Any

import rclpy
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node

PERIOD_S = 0.05


class StandIn(Node):
    def __init__(self, given: argparse.Namespace) -> None:
        super().__init__("base", namespace=given.name)
        self._noise_m, self._trace = given.noise, given.trace
        self._speed_mps, self._turn_rad_s = given.wander, given.wander / 2
        self._place_m, self._yaw_rad = 0j, 0.0  # in its own odom frame
        self._moved_s = time.monotonic()
        self._odometry = self.create_publisher(Odometry, "odom", 10)
        self.create_subscription(Twist if given.twist else TwistStamped, "cmd_vel", self._obey, 10)
        self.create_timer(PERIOD_S, self._report)

    def _move(self) -> None:
        elapsed_s, self._moved_s = time.monotonic() - self._moved_s, time.monotonic()
        self._yaw_rad += self._turn_rad_s * elapsed_s
        self._place_m += cmath.rect(self._speed_mps * elapsed_s, self._yaw_rad)

    def _obey(self, message: Any) -> None:
        self._move()
        twist = getattr(message, "twist", message)
        self._speed_mps, self._turn_rad_s = twist.linear.x, twist.angular.z
        self._note(command=[self._speed_mps, self._turn_rad_s])

    def _report(self) -> None:
        self._move()
        self._note(place_m=[self._place_m.real, self._place_m.imag])
        odometry = Odometry(child_frame_id="base_link")
        odometry.header.stamp, odometry.header.frame_id = self.get_clock().now().to_msg(), "odom"
        pose = odometry.pose.pose
        pose.position.x = random.gauss(self._place_m.real, self._noise_m)
        pose.position.y = random.gauss(self._place_m.imag, self._noise_m)
        pose.orientation.z = math.sin(self._yaw_rad / 2)
        pose.orientation.w = math.cos(self._yaw_rad / 2)
        self._odometry.publish(odometry)

    def _note(self, **truth: list[float]) -> None:
        if self._trace:
            print(json.dumps({"time_s": self._moved_s, **truth}), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name")
    parser.add_argument("--twist", action="store_true", help="take Twist, not TwistStamped")
    parser.add_argument("--noise", type=float, default=0.0, help="sigma of its position, in m")
    parser.add_argument("--wander", type=float, default=0.0, help="circle by itself, in m/s")
    parser.add_argument("--trace", action="store_true", help="print its true place and commands")
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(StandIn(parser.parse_args()))
