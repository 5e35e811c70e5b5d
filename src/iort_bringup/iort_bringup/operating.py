"""Gives the station an operator's command, and waits until each robot shows it done."""

import os
import time
from collections.abc import Callable
from typing import Any

import rclpy
from iort_msgs.srv import Command
from rclpy.node import Node

from iort.deployment.arming import ALWAYS_OBEYED, PERMISSION_LIFE_S, confirms
from iort_ros import topics
from iort_ros.process import start_ros

_FIND_STATION_S = 5.0
_CONFIRM_S = PERMISSION_LIFE_S + 2
_REPEAT_S = 0.02
_DONE = {
    "arm_radio": "radio armed",
    "arm_motion": "motion armed",
    "disarm": "disarmed",
    "stop": "stopped",
    "clear": "cleared; motion is not armed until you arm it",
}


class _Operator(Node):
    def __init__(self, action: str, robot: str) -> None:
        super().__init__(
            f"operator_{os.getpid()}", enable_rosout=False, start_parameter_services=False
        )
        self.action, self.robot = action, robot
        self.statuses: dict[str, Any] = {}
        # A stop also goes straight to the robots, which is sooner and needs no station.
        self.orders = topics.ORDERS.publisher(self) if action == "stop" else None
        self.client = self.create_client(Command, f"iort/{action}")
        topics.STATUS.overhear(self, lambda status: self.statuses.update({status.robot: status}))

    def confirmed(self) -> set[str]:
        return {name for name, status in self.statuses.items() if confirms(status, self.action)}


def command(action: str, robot: str) -> tuple[list[str], bool]:
    """A line for each robot, and whether all is as asked."""
    executor = start_ros([])
    operator = _Operator(action, robot)
    executor.add_node(operator)

    def wait(done: Callable[[], bool], limit_s: float) -> bool:
        deadline_s = time.monotonic() + limit_s
        while not done() and time.monotonic() < deadline_s:
            if operator.orders:
                operator.orders.publish(topics.ORDERS.type(robot=robot, action=action))
            pause_s = time.monotonic() + _REPEAT_S
            while time.monotonic() < pause_s:
                executor.spin_once(timeout_sec=_REPEAT_S)
        return done()

    try:
        return _outcome(operator, wait)
    finally:
        executor.shutdown()
        operator.destroy_node()
        rclpy.shutdown()


def _outcome(operator: _Operator, wait: Callable[..., bool]) -> tuple[list[str], bool]:
    action, answer = operator.action, None
    if wait(operator.client.service_is_ready, _FIND_STATION_S):
        answer = operator.client.call_async(Command.Request(robot=operator.robot))
    if answer is None or not wait(answer.done, _FIND_STATION_S):
        lines = [f"{name}: stopped" for name in sorted(operator.confirmed()) if action == "stop"]
        return [*lines, "No station answered. Is `iort station` running on this ROS domain?"], False
    told, refusals = set(answer.result().robots), list(answer.result().refusals)
    wait(lambda: told <= operator.confirmed(), _CONFIRM_S)
    silent = sorted(told - operator.confirmed())
    persists = " The station repeats it until it has." if action in ALWAYS_OBEYED else ""
    lines = [f"{name}: {_DONE[action]}" for name in sorted(told & operator.confirmed())]
    lines += [f"{name}: HAS NOT CONFIRMED.{persists}" for name in silent]
    # In a mixed fleet some robots always drive themselves, so only none at all is a failure.
    return [*lines, *(f"refused: {each}" for each in refusals)], bool(told) and not silent
