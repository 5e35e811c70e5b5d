"""An allocator as a ROS node that imports nothing of iort but its messages.

iort run disaster --allocator external
python examples/external_allocator.py --ros-args -r __ns:=/sim
"""

from contextlib import suppress

import numpy as np
import rclpy
from iort_msgs.msg import Allocation, Observation
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile


class Strongest(Node):
    """Each robot takes its strongest free subchannel, at an even share of the power."""

    def __init__(self) -> None:
        super().__init__("strongest")
        self._actions = self.create_publisher(Allocation, "iort/allocation", 1)
        self._waiting = self.create_timer(0.1, self._listen_once_heard)

    def _listen_once_heard(self) -> None:
        """Subscribing starts the run, and an action sent before it can be heard would be lost."""
        if self._actions.get_subscription_count():
            self._waiting.cancel()
            newest = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
            self.create_subscription(Observation, "iort/observation", self._act, newest)

    def _act(self, seen: Observation) -> None:
        robots = len(seen.robot)
        heard_cell = np.reshape(seen.heard_cell, (robots, -1))
        gain = np.reshape(seen.heard_gain, (*heard_cell.shape, -1))
        share_w = np.array(seen.power_budget_w) / gain.shape[-1]
        free = np.outer(share_w > 0, np.ones(gain.shape[-1]))
        action = Allocation(run=seen.run, slot=seen.slot, allocator="strongest")
        action.cell, action.subchannel = [-1] * robots, [-1] * robots
        action.power_w = [0.0] * robots
        for robot in np.argsort(seen.slots_waited)[::-1]:
            free_gain = gain[robot] * free[heard_cell[robot]]
            if free_gain.any():
                rank, subchannel = np.unravel_index(free_gain.argmax(), free_gain.shape)
                cell = action.cell[robot] = heard_cell[robot, rank]
                action.subchannel[robot], action.power_w[robot] = subchannel, share_w[cell]
                free[cell, subchannel] = 0
        self._actions.publish(action)


if __name__ == "__main__":
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(Strongest())
