"""The station's `mobility` node, which also takes the operator's commands."""

import time
from functools import partial
from typing import Any

from iort_msgs.srv import Command

from iort.deployment import disaster_stages, warehouse_stages
from iort.deployment.arming import ACTIONS, OrderBook
from iort.deployment.pilot import PERIOD_S
from iort.deployment.ros_domain import callers_domain
from iort.deployment.state_file import StateFile
from iort.deployment.stop_line import StopLine
from iort.errors import InputError
from iort.setting import Stage
from iort.slot import Links, Motion
from iort_ros import topics
from iort_ros.mobility import MobilityNode
from iort_ros.process import every, run_alone


class StationMobilityNode(MobilityNode):
    def __init__(self, **options: Any) -> None:
        self._file = StateFile(f"station-{callers_domain()}")
        super().__init__(**options)
        robots = tuple(robot.name for robot in self.scenario.fleet.members())
        self._book = OrderBook(robots, self._file)
        self._stop_line = StopLine()
        self._orders = topics.ORDERS.publisher(self)
        topics.STATUS.overhear(self, lambda status: self._book.hear(status, time.monotonic()))
        for action in ACTIONS:
            self.create_service(Command, f"iort/{action}", partial(self._on_command, action))
        every(self, PERIOD_S, self._repeat_orders)

    def make_stage(self) -> Stage[Links, Motion]:
        if self.scenario.setting == "warehouse":
            return warehouse_stages.StationMobility(self.scenario, self._file)
        return disaster_stages.StationMobility(self.scenario)

    def _on_command(self, action: str, request: Any, response: Any) -> Any:
        try:
            told, refusals = self._book.give(action, request.robot, time.monotonic())
        except InputError as error:
            told, refusals = [], [str(error)]
        self._repeat_orders()
        response.robots, response.refusals = told, refusals
        return response

    def _repeat_orders(self) -> None:
        for robot in set(self._stop_line.calls()) & {"", *self._book.robots}:
            self._book.give("stop", robot, time.monotonic())
        for robot, action, token in self._book.due(time.monotonic()):
            self._orders.publish(topics.ORDERS.type(robot=robot, action=action, token=token))
        self._book.save()
        waiting = ", ".join(self._book.unconfirmed_stops())
        self.health.report("stop", waiting and f"not yet confirmed by {waiting}")
        self.health.report("station's state file", self._file.problem)


def main() -> None:
    run_alone(StationMobilityNode)
