"""Takes goals on `<robot>/goal_pose`, and answers each on `<robot>/goal_status`."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node

from iort.errors import InputError
from iort_ros import topics


def accept_goals(
    node: Node, robots: tuple[str, ...], set_goal: Callable[[str, float, float], None]
) -> None:
    def on_goal(robot: str, verdicts: Any, goal: Any) -> None:
        place, frame = goal.pose.position, goal.header.frame_id
        try:
            if frame not in ("", "map"):
                raise InputError(f"{robot}: the goal is in the frame '{frame}'. Give it in map.")
            set_goal(robot, place.x, place.y)
            verdict = f"accepted: ({place.x:g}, {place.y:g})"
        except InputError as error:
            verdict = f"refused: {error}"
            node.get_logger().warning(verdict)
        verdicts.publish(topics.GOAL_STATUS.type(data=verdict))

    for robot in robots:
        verdicts = topics.GOAL_STATUS.of(robot).publisher(node)
        topics.GOAL_POSE.of(robot).subscribe(node, partial(on_goal, robot, verdicts))
