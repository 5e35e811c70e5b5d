"""Ends an attached run that could be mixed up with another run, or could reach real robots."""

from copy import copy
from dataclasses import replace
from typing import Any

from iort.deployment.ros_domain import NeighbourError
from iort_ros import topics
from iort_ros.node import ScenarioNode


def refuse_neighbours(node: ScenarioNode) -> bool:
    """Returns whether the relay carries anything to a robot, and so must hear no real one.

    It goes by messages, since ROS goes on listing a node that was killed for some time.
    """
    scenarios = 0

    def on_scenario(_: Any) -> None:
        nonlocal scenarios
        scenarios += 1
        if scenarios > 1:
            raise NeighbourError(
                f"Another station or run uses the namespace {node.get_namespace()} on this ROS "
                "domain. Attach in another namespace, or with another ROS_DOMAIN_ID."
            )

    def on_status(status: Any) -> None:
        raise NeighbourError(
            f"The real robot {status.robot} is on this ROS domain, and could obey what the relay "
            "carries. Run the simulation with another ROS_DOMAIN_ID."
        )

    qos = copy(topics.LATCHED)
    qos.depth = 2
    replace(topics.SCENARIO, qos=qos).subscribe(node, on_scenario)
    commands_robots = any(each.direction != "from_robot" for each in node.scenario.relay)
    if commands_robots:
        status = replace(topics.STATUS, name=f"/{topics.STATUS.name}")
        status.subscribe_best_effort(node, on_status)
    return commands_robots
